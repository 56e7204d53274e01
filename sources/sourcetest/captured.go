package sourcetest

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// Captured builds and runs trees over one capture of a source. Connectors' own tests use it too.
type Captured struct {
	query.Slots
	Schema *catalog.Schema
	// MayDecline lets an expectation pass where the connector declines its tree.
	MayDecline bool

	t         *testing.T
	connector sources.Connector
}

// Capture captures a source for the first time.
func Capture(t *testing.T, connector sources.Connector) *Captured {
	t.Helper()
	c := &Captured{t: t, connector: connector}
	c.Recapture()
	return c
}

func (s Source) capture(t *testing.T, tables ...Table) *Captured {
	t.Helper()
	for _, table := range tables {
		s.Write(table)
	}
	c := Capture(t, s.Connector)
	c.MayDecline = !s.Complete
	return c
}

// Recapture replaces the Schema.
func (c *Captured) Recapture() {
	c.t.Helper()
	schema, err := c.connector.Capture(c.t.Context(), c.Schema)
	if err != nil {
		c.t.Fatalf("capture: %v", err)
	}
	c.Schema = schema
}

// Table finds a table by its dotted name.
func (c *Captured) Table(name string) *catalog.CapturedTable {
	c.t.Helper()
	for _, table := range c.Schema.Tables {
		if table.Name.String() == name || table.Name == (catalog.TableName{Name: name}) {
			return table
		}
	}
	c.t.Fatalf("no table %s was captured; the problems are %v", name, c.Schema.Problems)
	return nil
}

// Scan is a scan of all of a table's columns, with a way to find their slots by name.
func (c *Captured) Scan(name string) (*query.Scan, func(column string) query.Ref) {
	c.t.Helper()
	table := c.Table(name)
	scan := &query.Scan{Def: &table.TableDef}
	for i := range table.Columns {
		scan.Columns = append(scan.Columns, query.ScanColumn{Ref: c.New(table.Columns[i].Type), Def: &table.Columns[i]})
	}
	return scan, func(column string) query.Ref {
		c.t.Helper()
		i := slices.IndexFunc(scan.Columns, func(s query.ScanColumn) bool { return s.Def.Name == column })
		if i < 0 {
			c.t.Fatalf("%s has no column %s", name, column)
		}
		return scan.Columns[i].Ref
	}
}

// Compile compiles a tree for the capture.
func (c *Captured) Compile(tree query.Node, columns ...query.Ref) (sources.Statement, error) {
	return c.connector.Compile(tree, columns, c.Schema.Fingerprint)
}

// Rows runs a tree, and gives each row with bars between its cells.
func (c *Captured) Rows(tree query.Node, columns []query.Ref, args ...query.Arg) ([]string, error) {
	statement, err := c.Compile(tree, columns...)
	if err != nil {
		return nil, err
	}
	var sink Collector
	err = statement.Run(c.t.Context(), args, &sink)
	return sink.Rows, err
}

// Expect checks the rows of a tree: in their order if it has one.
func (c *Captured) Expect(tree query.Node, columns []query.Ref, want ...string) {
	c.t.Helper()
	c.expectWith(nil, tree, columns, want...)
}

func (c *Captured) expectWith(args []query.Arg, tree query.Node, columns []query.Ref, want ...string) {
	c.t.Helper()
	statement, err := c.Compile(tree, columns...)
	if _, bare := tree.(*query.Scan); errors.Is(err, sources.ErrDeclined) && c.MayDecline && !bare {
		return
	}
	if err != nil {
		c.t.Errorf("compile: %v", err)
		return
	}
	var got Collector
	if err := statement.Run(c.t.Context(), args, &got); err != nil {
		c.t.Errorf("%v\nin: %s", err, statement.Text())
		return
	}
	if !sorted(tree) {
		slices.Sort(got.Rows)
		want = slices.Sorted(slices.Values(want))
	}
	if !slices.Equal(got.Rows, want) {
		c.t.Errorf("%s\n got %q\nwant %q", statement.Text(), got.Rows[:min(len(got.Rows), 40)], want[:min(len(want), 40)])
	}
}

func sorted(n query.Node) bool {
	switch n := n.(type) {
	case *query.Sort:
		return true
	case *query.Filter, *query.Project:
		return sorted(query.Inputs(n)[0])
	case *query.Limit:
		return len(n.Per) == 0 && sorted(n.Input)
	}
	return false
}

// ExpectFailure checks that reading a tree's columns fails in a given way.
func (c *Captured) ExpectFailure(tree query.Node, want sources.Failure) {
	c.t.Helper()
	if got, err := c.Rows(tree, query.Outputs(tree)); sources.FailureOf(err) != want {
		c.t.Errorf("got %q and failure %d (%v), want failure %d", got, sources.FailureOf(err), err, want)
	}
}

// Collector is a Sink that keeps each row with bars between its cells.
type Collector struct {
	Rows       []string
	unreadable []int
}

// Row implements sources.Sink.
func (c *Collector) Row(values []scalar.Value) error {
	cells := make([]string, len(values))
	for i, value := range values {
		switch {
		case value != nil:
			cells[i] = string(value)
		case slices.Contains(c.unreadable, i):
			cells[i] = Unreadable
		default:
			cells[i] = Null
		}
	}
	c.Rows, c.unreadable = append(c.Rows, strings.Join(cells, "|")), nil
	return nil
}

// Unreadable implements sources.Sink.
func (c *Collector) Unreadable(column int) { c.unreadable = append(c.unreadable, column) }

// Refs lists slots.
func Refs(refs ...query.Ref) []query.Ref { return refs }

// Compare tests a value against a constant of its own type.
func Compare(e query.Expr, op query.Op, text string) query.Expr {
	return query.Test(op, e, query.Literal(e.Type(), text))
}

// In tests a value against a set of constants of its own type.
func In(e query.Expr, members ...string) query.Expr {
	return query.Test(query.OpIn, e, set(e.Type(), members...))
}

func set(t catalog.Type, members ...string) *query.Const {
	c := &query.Const{Of: t, IsSet: true}
	for _, member := range members {
		c.Set = append(c.Set, scalar.Text(member))
	}
	return c
}

// Ascending sorts with nulls last, and text by code point.
func Ascending(input query.Node, refs ...query.Ref) *query.Sort {
	sort := &query.Sort{Input: input}
	for _, ref := range refs {
		sort.Keys = append(sort.Keys, query.SortKey{Expr: ref, CodePoint: true})
	}
	return sort
}

// Compute adds one column to a tree.
func (c *Captured) Compute(input query.Node, e query.Expr) (query.Node, query.Ref) {
	ref := c.New(e.Type())
	return &query.Project{Input: input, Columns: []query.Computed{{Ref: ref, Expr: e}}}, ref
}

// Call is an aggregate call with a slot of its own. arg is nil for count(*).
func (c *Captured) Call(f query.AggregateFunc, arg query.Expr) query.AggregateCall {
	var of catalog.Type
	if arg != nil {
		of = arg.Type()
	}
	return query.AggregateCall{Ref: c.New(f.Result(of)), Func: f, Arg: arg, CodePoint: true}
}
