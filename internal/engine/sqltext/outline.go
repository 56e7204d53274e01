package sqltext

import (
	"slices"

	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// Outline is a SELECT of plain columns from tables that are joined on equal columns, as it was written.
type Outline struct {
	// Combine joins this SELECT to the result of all before it. It is empty for the first.
	Combine query.SetKind
	Tables  []OutlineTable
	Columns []OutlineColumn
	// Where is nil where there is no condition.
	Where *OutlineCondition
	// designed admits what only a Design has: keys compared as text, searches in text, and concepts.
	designed bool
}

// OutlineTable is a table, with how it joins those before it: INNER, LEFT, RIGHT or FULL.
type OutlineTable struct {
	Path        []string
	Alias, Join string
	// On pairs columns of earlier tables with columns of this one.
	On [][2]OutlineColumn
}

// OutlineColumn is a column of one of an Outline's Tables, or with no Name all of them.
type OutlineColumn struct {
	Table    int
	Name, As string
	// AsText marks both columns of a pair that a Design's join compares as text.
	AsText bool
}

// OutlineCondition is AND, OR or NOT over Args, or a test of Column.
type OutlineCondition struct {
	Op     query.Op
	Args   []*OutlineCondition
	Column OutlineColumn
	// Parameter or Value is what Column is compared with. Bare marks a number or a Boolean.
	Parameter, Value string
	Bare             bool
}

// Spell writes a dotted name as SQL, with quotes where they are needed.
func Spell(parts ...string) string { return syntax.Spell(parts...) }

// Outlines reads a text that is a chain of Outlines. The error for any other is an *Error that names the first obstacle.
func Outlines(text string) ([]*Outline, error) {
	return syntax.Try(func() []*Outline { return outlineQuery(syntax.Parse(text).Query) })
}

// refuseIf fails where a text has something that an Outline cannot hold.
func refuseIf(at syntax.Position, found bool, what string) {
	if found {
		panic(at.Errorf("the form has no place for %s", what))
	}
}

func outlineQuery(q *syntax.Query) []*Outline {
	refuseIf(q.Position, q.With != nil, "WITH")
	refuseIf(q.Position, q.OrderBy != nil, "ORDER BY")
	refuseIf(q.Position, q.Limit != nil || q.Offset != nil, "LIMIT or OFFSET")
	if q.Core != nil {
		return []*Outline{outlineSelect(q.Position, q.Core, false)}
	}
	refuseIf(q.Position, q.Set.All, string(q.Set.Kind)+" ALL")
	chain := outlineQuery(q.Set.Inputs[0])
	for _, input := range q.Set.Inputs[1:] {
		refuseIf(input.Position, input.Set != nil, "a set operation on the right of another")
		next := outlineQuery(input)[0]
		next.Combine = q.Set.Kind
		chain = append(chain, next)
	}
	return chain
}

func outlineSelect(at syntax.Position, core *syntax.Select, designed bool) *Outline {
	refuseIf(at, core.Distinct || core.DistinctOn != nil, "DISTINCT")
	refuseIf(at, core.GroupBy != nil || core.Having.Expr != nil, "GROUP BY or HAVING")
	refuseIf(at, core.From == nil, "a SELECT without FROM")
	o := &Outline{designed: designed}
	o.addTables(core.From)
	for _, item := range core.Items {
		switch {
		case item.Expr != nil:
			column := o.column(item.Expr)
			column.As = item.Alias
			o.Columns = append(o.Columns, column)
		case item.StarOf != nil:
			o.Columns = append(o.Columns, OutlineColumn{Table: o.table(item.StarOf)})
		default:
			for i := range o.Tables {
				o.Columns = append(o.Columns, OutlineColumn{Table: i})
			}
		}
	}
	if core.Where.Expr != nil {
		o.Where = o.condition(core.Where.Expr)
	}
	return o
}

func (o *Outline) addTables(from syntax.TableExpr) {
	switch from := from.(type) {
	case *syntax.TableName:
		refuseIf(from.Pos(), from.Args != nil, "a table with arguments")
		refuseIf(from.Pos(), from.Alias.Columns != nil, "column names after an alias")
		table := OutlineTable{Path: from.Texts(), Alias: from.Alias.Name.Text}
		if table.Alias == "" {
			table.Alias = from.Last().Text
		}
		o.Tables = append(o.Tables, table)
	case *syntax.Join:
		refuseIf(from.Position, from.On == nil, "a join without ON")
		_, nested := from.Right.(*syntax.Join)
		refuseIf(from.Position, nested, "a join on the right of another")
		o.addTables(from.Left)
		o.addTables(from.Right)
		joined := &o.Tables[len(o.Tables)-1]
		joined.Join = map[query.JoinKind]string{query.InnerJoin: "INNER", query.LeftJoin: "LEFT", query.FullJoin: "FULL"}[from.Kind]
		if from.Swapped {
			joined.Join = "RIGHT"
		}
		joined.On = o.pairs(from.On)
	default:
		refuseIf(from.Pos(), true, "a subquery")
	}
}

// pairs reads the condition on which the last table is joined.
func (o *Outline) pairs(on syntax.Expr) (pairs [][2]OutlineColumn) {
	const other = "a join condition other than equal columns of the joined table and an earlier one"
	test, ok := on.(*syntax.Operation)
	refuseIf(on.Pos(), !ok || test.Op != query.OpAnd && test.Op != query.OpEq, other)
	if test.Op == query.OpAnd {
		for _, arg := range test.Args {
			pairs = append(pairs, o.pairs(arg)...)
		}
		return pairs
	}
	left, right, asText := test.Args[0], test.Args[1], false
	if a, b := castToText(left), castToText(right); o.designed && a != nil && b != nil {
		left, right, asText = a, b, true
	}
	earlier, joined := o.column(left), o.column(right)
	earlier.AsText, joined.AsText = asText, asText
	if earlier.Table > joined.Table {
		earlier, joined = joined, earlier
	}
	refuseIf(on.Pos(), earlier.Table == joined.Table || joined.Table != len(o.Tables)-1, other)
	return [][2]OutlineColumn{{earlier, joined}}
}

func (o *Outline) table(name syntax.Path) int {
	i := slices.IndexFunc(o.Tables, func(t OutlineTable) bool { return t.Alias == name.Last().Text })
	if i < 0 {
		i = slices.IndexFunc(o.Tables, func(t OutlineTable) bool { return name.Last().Matches(t.Alias) })
	}
	repeated := i >= 0 && slices.ContainsFunc(o.Tables[i+1:], func(t OutlineTable) bool { return t.Alias == o.Tables[i].Alias })
	if i < 0 || repeated {
		panic(name.Pos().Errorf("%s must be the alias of one table", name))
	}
	return i
}

func (o *Outline) column(e syntax.Expr) OutlineColumn {
	name, ok := e.(syntax.Path)
	refuseIf(e.Pos(), !ok, "an expression where it takes a column")
	if len(name) > 1 {
		return OutlineColumn{Table: o.table(name[:len(name)-1]), Name: name.Last().Text}
	}
	if len(o.Tables) > 1 {
		panic(name.Pos().Errorf("the form names each column's table: write it before %s", name))
	}
	return OutlineColumn{Name: name.Last().Text}
}

func (o *Outline) condition(e syntax.Expr) *OutlineCondition {
	if in, ok := e.(*syntax.InList); ok {
		if _, isSet := in.Items[0].(*syntax.Placeholder); isSet && len(in.Items) == 1 {
			return o.comparison(query.OpIn, in.Operand, in.Items[0])
		}
		return &OutlineCondition{Op: query.OpOr, Args: each(in.Items, func(item syntax.Expr) *OutlineCondition {
			return o.comparison(query.OpEq, in.Operand, item)
		})}
	}
	if test := argumentsOf(e, "has_concept", 2); o.designed && test[0] != nil {
		return o.comparison("HAS CONCEPT", test[0], test[1])
	}
	if test, ok := e.(*syntax.Operation); ok {
		if op, text, sought := textSearch(test); o.designed && op != "" {
			return o.comparison(op, text, sought)
		}
		switch test.Op {
		case query.OpAnd, query.OpOr, query.OpNot:
			return &OutlineCondition{Op: test.Op, Args: each(test.Args, o.condition)}
		case query.OpIsNull:
			return &OutlineCondition{Op: test.Op, Column: o.column(test.Args[0])}
		case query.OpEq, query.OpNe, query.OpLt, query.OpLe, query.OpGt, query.OpGe, query.OpLike, query.OpILike:
			return o.comparison(test.Op, test.Args[0], test.Args[1])
		}
	}
	panic(e.Pos().Errorf("the form has no place for a condition that does not compare a column with a value"))
}

func (o *Outline) comparison(op query.Op, column, with syntax.Expr) *OutlineCondition {
	test := &OutlineCondition{Op: op, Column: o.column(column)}
	if parameter, ok := with.(*syntax.Placeholder); ok {
		test.Parameter = parameter.Name
		return test
	}
	value, ok := with.(*syntax.Literal)
	refuseIf(with.Pos(), !ok || value.Kind == syntax.NullLiteral, "a comparison with anything but a value or a parameter")
	test.Value, test.Bare = value.Text, value.Kind != syntax.StringLiteral
	return test
}
