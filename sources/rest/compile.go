package rest

import (
	"context"
	"errors"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources"
	"qis/sources/files/format"
	"qis/sources/rest/shape"
)

// statement reads one table, perhaps with conditions and a limit.
type statement struct {
	connector   *Connector
	fingerprint string
	table       *table
	inputs      []query.ScanArg
	conditions  []condition
	// count and offset are nil where there is no limit.
	count, offset query.Expr

	// columns are those that it gives, which are the first given, and then those that it only tests.
	columns []string
	given   int
	// levels lead from the list's own rows down to the table's.
	levels []*level
	// numbered says that the ids of rows are their places in the whole list, which must then be read from its start.
	numbered bool
}

// condition keeps the rows whose values in some columns are among those of a request.
type condition struct {
	// columns are places in the statement's.
	columns []int
	// values has a set for each, or for one column a single value.
	values []query.Expr
	isSet  bool
}

// level is what is read of the rows of one table.
type level struct {
	*table
	paths []shape.Path
	// nested is the cell of the list that holds the next level.
	nested int
}

// cell is the place among a level's cells of a path, which it adds if need be.
func (l *level) cell(path shape.Path) int {
	i := slices.IndexFunc(l.paths, func(other shape.Path) bool { return slices.Equal(other, path) })
	if i >= 0 {
		return i
	}
	l.paths = append(l.paths, path)
	return len(l.paths) - 1
}

// Compile takes a scan, with any conditions that can spare the service work, and a limit.
func (c *Connector) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	s := &statement{connector: c, fingerprint: fingerprint, given: len(columns)}
	scan, conditions := s.takeApart(tree)
	if scan == nil {
		return nil, sources.ErrDeclined
	}
	for _, ref := range columns {
		if _, read := s.addColumn(scan, ref); !read {
			return nil, sources.ErrDeclined
		}
	}
	current := c.current.Load()
	if current == nil {
		return nil, sources.ErrNotCaptured
	}
	s.table = current.tables[scan.Def.Name.Name]
	if current.fingerprint != fingerprint || s.table == nil {
		return current.unreadable(scan, fingerprint), nil
	}
	for _, e := range conditions {
		if !s.addCondition(scan, e) {
			return nil, sources.ErrDeclined
		}
	}
	s.inputs = scan.Args
	s.planLevels()
	return s, nil
}

// takeApart gives nil for a tree that has more than a limit and filters over a scan.
func (s *statement) takeApart(tree query.Node) (*query.Scan, []query.Expr) {
	if limit, ok := tree.(*query.Limit); ok {
		if len(limit.Per) > 0 || limit.Count != nil && !isArgument(limit.Count) || limit.Offset != nil && !isArgument(limit.Offset) {
			return nil, nil
		}
		s.count = limit.Count
		s.offset = limit.Offset
		tree = limit.Input
	}
	var conditions []query.Expr
	for {
		filter, ok := tree.(*query.Filter)
		if !ok {
			scan, _ := tree.(*query.Scan)
			return scan, conditions
		}
		conditions = append(conditions, query.Conjuncts(filter.Cond)...)
		tree = filter.Input
	}
}

func isArgument(e query.Expr) bool {
	switch e.(type) {
	case *query.Const, query.Param:
		return true
	}
	return false
}

// valueOf takes an expression for which isArgument holds, or nil.
func valueOf(e query.Expr, args []query.Arg) query.Arg {
	switch e := e.(type) {
	case *query.Const:
		return e.Arg
	case query.Param:
		return args[e.Index]
	}
	return query.Arg{}
}

// addColumn is false for anything but a column of the scan.
func (s *statement) addColumn(scan *query.Scan, e query.Expr) (place int, read bool) {
	i := slices.IndexFunc(scan.Columns, func(column query.ScanColumn) bool { return query.Expr(column.Ref) == e })
	if i < 0 {
		return 0, false
	}
	s.columns = append(s.columns, scan.Columns[i].Def.Name)
	return len(s.columns) - 1, true
}

func (s *statement) addCondition(scan *query.Scan, e query.Expr) bool {
	call, ok := e.(*query.Call)
	if !ok || call.Op != query.OpEq && call.Op != query.OpIn || slices.ContainsFunc(call.As, query.Comparison.Native) {
		return false
	}
	operands := call.Args
	if call.Op == query.OpEq && isArgument(operands[0]) {
		operands = []query.Expr{operands[1], operands[0]}
	}
	half := len(operands) / 2
	added := condition{values: operands[half:], isSet: call.Op == query.OpIn}
	useful := false
	for i, operand := range operands[:half] {
		place, read := s.addColumn(scan, operand)
		if !read || !isArgument(added.values[i]) {
			return false
		}
		added.columns = append(added.columns, place)
		useful = useful || s.table.canAskFor(s.columns[place])
	}
	s.conditions = append(s.conditions, added)
	return useful
}

// canAskFor reports whether it helps to know the values that a column is to have.
func (t *table) canAskFor(column string) bool {
	if t.parent != nil {
		return column == format.ParentColumn
	}
	_, isFilter := t.list.Filters[column]
	return isFilter || slices.Contains(t.Key, column)
}

func (s *statement) planLevels() {
	for t := s.table; t != nil; t = t.parent {
		s.levels = slices.Insert(s.levels, 0, &level{table: t})
	}
	root := s.levels[0]
	for _, name := range root.Key {
		root.cell(root.table.paths[name])
	}
	for i, below := range s.levels[1:] {
		s.levels[i].nested = s.levels[i].cell(below.within)
	}
	last := s.levels[len(s.levels)-1]
	for _, name := range s.columns {
		if path, isValue := last.table.paths[name]; isValue {
			last.cell(path)
		}
	}
	s.numbered = root.idColumn() == format.RowColumn && (len(s.levels) > 1 || slices.Contains(s.columns, format.RowColumn))
}

// Text implements sources.Statement.
func (s *statement) Text() string {
	text := "GET " + s.table.list.Path
	for _, l := range s.levels[1:] {
		text += ", each of " + l.within.String()
	}
	var tested []string
	for _, c := range s.conditions {
		for _, place := range c.columns {
			tested = append(tested, s.columns[place])
		}
	}
	if tested != nil {
		text += ", by " + strings.Join(tested, " and ")
	}
	if s.count != nil {
		text += ", up to a limit"
	}
	return text
}

var errOutdated = sources.Drift.Errorf("the service has been captured anew")

// unreadable is the statement for a table that this capture cannot give.
func (c *capture) unreadable(scan *query.Scan, fingerprint string) sources.Statement {
	i := slices.IndexFunc(c.schema.Problems, func(p catalog.Problem) bool { return p.Table == scan.Def.Name })
	if i < 0 || fingerprint != c.fingerprint {
		return failing{errOutdated}
	}
	return failing{sources.Unavailable.Wrap(errors.New(c.schema.Problems[i].Message))}
}

type failing struct{ err error }

func (failing) Text() string { return "(not sent)" }

func (f failing) Run(context.Context, []query.Arg, sources.Sink) error { return f.err }
