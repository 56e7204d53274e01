// Package rows reads the objects that a root field lists as the rows of a table, for SQL. It asks the gateway's own API
// for them, so that a row can have fields of several subgraphs, and is repaired as any answer is.
package rows

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// Asker answers a GraphQL query whole, or fails. The data is its own to keep.
type Asker func(ctx context.Context, document string, variables map[string]any) (data []byte, notices []query.Notice, err error)

type askerKey struct{}

// With gives a context in which statements can run.
func With(ctx context.Context, ask Asker) context.Context {
	return context.WithValue(ctx, askerKey{}, ask)
}

// Compiler stands in for the connector of a service.
type Compiler struct{}

type statement struct {
	document string
	scan     *query.Scan
	columns  []*catalog.ColumnDef
}

// Compile takes only a bare scan.
func (Compiler) Compile(tree query.Node, columns []query.Ref, _ string) (sources.Statement, error) {
	scan, bare := tree.(*query.Scan)
	if !bare || scan.Field == nil {
		return nil, sources.ErrDeclined
	}
	s := &statement{scan: scan}
	selected := []string{"__typename"}
	for i, ref := range columns {
		at := slices.IndexFunc(scan.Columns, func(column query.ScanColumn) bool { return column.Ref == ref })
		if at < 0 {
			return nil, sources.ErrDeclined
		}
		s.columns = append(s.columns, scan.Columns[at].Def)
		selected = append(selected[:i], fmt.Sprintf("c%d: %s", i, scan.Columns[at].Def.Name))
	}
	var variables, arguments []string
	for _, arg := range scan.Args {
		variables = append(variables, "$"+arg.Name+": "+scan.Field.ArgumentTypes[arg.Name])
		arguments = append(arguments, arg.Name+": $"+arg.Name)
	}
	s.document = fmt.Sprintf("query%s { rows: %s%s { %s } }", parenthesized(variables), scan.Field.Name, parenthesized(arguments), strings.Join(selected, " "))
	return s, nil
}

func parenthesized(parts []string) string {
	if parts == nil {
		return ""
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (s *statement) Text() string { return s.document }

func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	ask, able := ctx.Value(askerKey{}).(Asker)
	if !able {
		return query.Errorf(query.Unsupported, "a GraphQL service cannot be read here")
	}
	data, notices, err := ask(ctx, s.document, s.variables(args))
	if err != nil {
		return err
	}
	unconverted, err := s.unconverted(notices)
	if err != nil {
		return err
	}
	return s.read(data, unconverted, sink)
}

func (s *statement) variables(args []query.Arg) map[string]any {
	variables := map[string]any{}
	for _, arg := range s.scan.Args {
		var value scalar.Value
		switch e := arg.Expr.(type) {
		case *query.Const:
			value = e.Value
		case query.Param:
			value = args[e.Index].Value
		}
		variables[arg.Name] = nil
		if value != nil {
			text, _ := scalar.EncoderFor(arg.Expr.Type())(nil, value)
			variables[arg.Name] = scalar.Decode(text)
		}
	}
	return variables
}

// unconverted marks the columns whose nulls may stand for values of another type. Repair has foreseen every other loss, unless it is new.
func (s *statement) unconverted(notices []query.Notice) ([]bool, error) {
	marked := make([]bool, len(s.columns))
	for _, notice := range notices {
		explained := false
		for i, column := range s.columns {
			if notice.Code == query.ValueUnconvertible && strings.HasSuffix(notice.Element, "."+column.Name) && !strings.HasPrefix(notice.Element, catalog.QueryType+".") {
				marked[i] = true
				explained = true
			}
		}
		switch {
		case explained:
		case notice.Code == query.ElementRemoved:
			return nil, sources.Drift.Errorf("%s", notice.Message)
		default:
			return nil, &query.Error{Code: query.QueryObsolete, Element: notice.Element, Message: notice.Message}
		}
	}
	return marked, nil
}

// read relies on the gateway's own answer, which is valid and has the members in the order of the selection.
func (s *statement) read(data []byte, unconverted []bool, sink sources.Sink) error {
	var answer struct{ Rows []jsontext.Value }
	if err := json.Unmarshal(data, &answer); err != nil {
		return err
	}
	row := make([]scalar.Value, len(s.columns))
	var decoder jsontext.Decoder
	for _, object := range answer.Rows {
		if object.Kind() == 'n' {
			continue
		}
		decoder.Reset(bytes.NewBuffer(object), jsontext.AllowDuplicateNames(true))
		_, _ = decoder.ReadToken()
		for i, column := range s.columns {
			_, _ = decoder.ReadToken()
			value, _ := decoder.ReadValue()
			var fits bool
			row[i], fits = valueOf(column.Type, value)
			if !fits || row[i] == nil && unconverted[i] {
				sink.Unreadable(i)
			}
		}
		if err := sink.Row(row); err != nil {
			return err
		}
	}
	return nil
}

// valueOf is false for a value that the type cannot hold, as a service's own DateTime may be.
func valueOf(t catalog.Type, value jsontext.Value) (scalar.Value, bool) {
	switch {
	case value.Kind() == 'n':
		return nil, true
	case t.List:
		return listOf(t.Kind.Type(), value)
	case t.Is(catalog.JSON):
		return scalar.Value(value.Clone()), true
	case value.Kind() == '"':
		value, _ = jsontext.AppendUnquote([]byte{}, value)
	}
	parsed, err := scalar.Parse(t, string(value))
	if err != nil {
		return nil, false
	}
	return parsed, true
}

func listOf(itemType catalog.Type, list jsontext.Value) (scalar.Value, bool) {
	var texts []jsontext.Value
	if json.Unmarshal(list, &texts) != nil {
		return nil, false
	}
	items := make([]scalar.Value, len(texts))
	for i, text := range texts {
		var fits bool
		items[i], fits = valueOf(itemType, text)
		if !fits {
			return nil, false
		}
	}
	return scalar.AppendList(nil, items), true
}
