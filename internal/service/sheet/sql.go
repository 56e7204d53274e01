package sheet

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/engine/execute"
	"qis/internal/engine/plan"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/query/scalar"
)

// Select runs the SQL of stored queries over sheets, which are its only tables. A mistake in the text is a *sqltext.Error.
func Select(ctx context.Context, name, sql string, sheets []Sheet) (Sheet, error) {
	slots := &query.Slots{}
	statement, err := bind(sql, sheets, slots)
	if err != nil {
		return Sheet{}, err
	}
	layout, row := Layout{Name: name, Path: []string{"rows"}}, &query.Object{}
	for _, output := range statement.Columns {
		column := layout.Add(output.Name, output.Ref.Of)
		column.Path = []string{column.Name}
		row.Fields = append(row.Fields, query.Field{Name: column.Name, Value: output.Ref, Element: column.Name})
	}
	root := &query.Object{Fields: []query.Field{{Name: "rows", Nest: &query.Nest{From: statement.Root, Object: row}}}}
	result := execute.Compile(plan.New(access.AuthorizeValues(root, slots, 0), plan.Options{})).Run(ctx, nil, nil, false)
	if len(result.Failures) > 0 {
		return Sheet{}, result.Failures[0].Err
	}
	if len(result.Notices) > 0 {
		return Sheet{}, query.Errorf(query.DataError, "%s", result.Notices[0].Message)
	}
	read, err := Read(result.Data, []Layout{layout})
	if err != nil {
		return Sheet{}, err
	}
	return read[0], nil
}

// Add appends a column, and numbers its name if that is taken.
func (l *Layout) Add(name string, t catalog.Type, path ...string) *Column {
	free := name
	for n := 2; l.Index(free) >= 0; n++ {
		free = fmt.Sprint(name, "_", n)
	}
	l.Columns = append(l.Columns, Column{Name: free, Type: t, Path: path})
	return &l.Columns[len(l.Columns)-1]
}

func bind(sql string, sheets []Sheet, slots *query.Slots) (*sqltext.Statement, error) {
	tables := make([]sqltext.Given, len(sheets))
	for i, s := range sheets {
		tables[i] = sqltext.Given{Name: s.Name, Rows: sync.OnceValue(s.constants)}
		for _, column := range s.Columns {
			tables[i].Columns = append(tables[i].Columns, sqltext.GivenColumn{Name: column.Name, Type: column.sqlType()})
		}
	}
	statement, err := sqltext.Bind(sql, sqltext.Env{Catalog: &catalog.Catalog{}, Slots: slots, Given: tables})
	if err == nil && len(statement.Params) > 0 {
		err = &sqltext.Error{Message: "SQL over a result takes no parameters: write a value in place of :" + statement.Params[0].Name}
	}
	return statement, err
}

func (c Column) sqlType() catalog.Type {
	if c.Type.List {
		return catalog.JSON.Type()
	}
	return c.Type
}

func (s Sheet) constants() [][]query.Expr {
	rows := make([][]query.Expr, len(s.Rows))
	for r, row := range s.Rows {
		rows[r] = make([]query.Expr, len(row))
		for c, cell := range row {
			t := s.Columns[c].sqlType()
			rows[r][c] = &query.Const{Of: t, Arg: query.Arg{Value: valueOf(t, cell)}}
		}
	}
	return rows
}

func valueOf(t catalog.Type, cell json.RawMessage) scalar.Value {
	switch {
	case isNull(cell):
		return nil
	case t.Is(catalog.JSON):
		return scalar.Value(cell)
	}
	text := string(cell)
	if cell[0] == '"' {
		_ = json.Unmarshal(cell, &text) // it has been read as JSON once
	}
	if t.Is(catalog.String) {
		return scalar.Text(text)
	}
	value, _ := scalar.Parse(t, text) // qis wrote it, as a value of this type
	return value
}
