package sqltext

import (
	"slices"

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
func Spell(parts ...string) string { return dotted(parts...) }

// Outlines reads a text that is a chain of Outlines. The error for any other is an *Error that names the first obstacle.
func Outlines(text string) ([]*Outline, error) {
	var outlines []*Outline
	if err := catch(func() { outlines = outlineQuery(parseStatement(text).query) }); err != nil {
		return nil, err
	}
	return outlines, nil
}

func (p position) beyondOutline(found bool, what string) {
	if found {
		panic(p.errorf("the form has no place for %s", what))
	}
}

func outlineQuery(q *queryExpression) []*Outline {
	q.beyondOutline(q.with != nil, "WITH")
	q.beyondOutline(q.orderBy != nil, "ORDER BY")
	q.beyondOutline(q.limit != nil || q.offset != nil, "LIMIT or OFFSET")
	if q.core != nil {
		return []*Outline{outlineSelect(q.position, q.core, false)}
	}
	q.beyondOutline(q.set.all, string(q.set.kind)+" ALL")
	chain := outlineQuery(q.set.inputs[0])
	for _, input := range q.set.inputs[1:] {
		input.beyondOutline(input.set != nil, "a set operation on the right of another")
		next := outlineQuery(input)[0]
		next.Combine, chain = q.set.kind, append(chain, next)
	}
	return chain
}

func outlineSelect(at position, core *selectCore, designed bool) *Outline {
	at.beyondOutline(core.distinct || core.distinctOn != nil, "DISTINCT")
	at.beyondOutline(core.groupBy != nil || core.having.expr != nil, "GROUP BY or HAVING")
	at.beyondOutline(core.from == nil, "a SELECT without FROM")
	o := &Outline{designed: designed}
	o.addTables(core.from)
	for _, item := range core.items {
		switch {
		case item.expr != nil:
			column := o.column(item.expr)
			column.As = item.alias
			o.Columns = append(o.Columns, column)
		case item.starOf != nil:
			o.Columns = append(o.Columns, OutlineColumn{Table: o.table(item.starOf)})
		default:
			for i := range o.Tables {
				o.Columns = append(o.Columns, OutlineColumn{Table: i})
			}
		}
	}
	if core.where.expr != nil {
		o.Where = o.condition(core.where.expr)
	}
	return o
}

func (o *Outline) addTables(from tableExpression) {
	switch from := from.(type) {
	case *tableName:
		from.pos().beyondOutline(from.alias.columns != nil, "column names after an alias")
		table := OutlineTable{Path: from.texts(), Alias: from.alias.name.text}
		if table.Alias == "" {
			table.Alias = from.last().text
		}
		o.Tables = append(o.Tables, table)
	case *joinedTables:
		from.beyondOutline(from.on == nil, "a join without ON")
		_, nested := from.right.(*joinedTables)
		from.beyondOutline(nested, "a join on the right of another")
		o.addTables(from.left)
		o.addTables(from.right)
		joined := &o.Tables[len(o.Tables)-1]
		if joined.Join = map[query.JoinKind]string{query.InnerJoin: "INNER", query.LeftJoin: "LEFT", query.FullJoin: "FULL"}[from.kind]; from.swapped {
			joined.Join = "RIGHT"
		}
		joined.On = o.pairs(from.on)
	default:
		from.pos().beyondOutline(true, "a subquery")
	}
}

// pairs reads the condition on which the last table is joined.
func (o *Outline) pairs(on expression) (pairs [][2]OutlineColumn) {
	const other = "a join condition other than equal columns of the joined table and an earlier one"
	test, ok := on.(*operation)
	on.pos().beyondOutline(!ok || test.op != query.OpAnd && test.op != query.OpEq, other)
	if test.op == query.OpAnd {
		for _, arg := range test.args {
			pairs = append(pairs, o.pairs(arg)...)
		}
		return pairs
	}
	left, right, asText := test.args[0], test.args[1], false
	if a, b := castToText(left), castToText(right); o.designed && a != nil && b != nil {
		left, right, asText = a, b, true
	}
	earlier, joined := o.column(left), o.column(right)
	earlier.AsText, joined.AsText = asText, asText
	if earlier.Table > joined.Table {
		earlier, joined = joined, earlier
	}
	on.pos().beyondOutline(earlier.Table == joined.Table || joined.Table != len(o.Tables)-1, other)
	return [][2]OutlineColumn{{earlier, joined}}
}

func (o *Outline) table(name path) int {
	i := slices.IndexFunc(o.Tables, func(t OutlineTable) bool { return t.Alias == name.last().text })
	if i < 0 {
		i = slices.IndexFunc(o.Tables, func(t OutlineTable) bool { return name.last().matches(t.Alias) })
	}
	repeated := i >= 0 && slices.ContainsFunc(o.Tables[i+1:], func(t OutlineTable) bool { return t.Alias == o.Tables[i].Alias })
	if i < 0 || repeated {
		panic(name.pos().errorf("%s must be the alias of one table", name))
	}
	return i
}

func (o *Outline) column(e expression) OutlineColumn {
	name, ok := e.(path)
	e.pos().beyondOutline(!ok, "an expression where it takes a column")
	if len(name) > 1 {
		return OutlineColumn{Table: o.table(name[:len(name)-1]), Name: name.last().text}
	}
	if len(o.Tables) > 1 {
		panic(name.pos().errorf("the form names each column's table: write it before %s", name))
	}
	return OutlineColumn{Name: name.last().text}
}

func (o *Outline) condition(e expression) *OutlineCondition {
	if in, ok := e.(*inList); ok {
		if _, isSet := in.items[0].(*placeholder); isSet && len(in.items) == 1 {
			return o.comparison(query.OpIn, in.operand, in.items[0])
		}
		return &OutlineCondition{Op: query.OpOr, Args: each(in.items, func(item expression) *OutlineCondition {
			return o.comparison(query.OpEq, in.operand, item)
		})}
	}
	if test := argumentsOf(e, "has_concept", 2); o.designed && test[0] != nil {
		return o.comparison("HAS CONCEPT", test[0], test[1])
	}
	if test, ok := e.(*operation); ok {
		if op, text, sought := textSearch(test); o.designed && op != "" {
			return o.comparison(op, text, sought)
		}
		switch test.op {
		case query.OpAnd, query.OpOr, query.OpNot:
			return &OutlineCondition{Op: test.op, Args: each(test.args, o.condition)}
		case query.OpIsNull:
			return &OutlineCondition{Op: test.op, Column: o.column(test.args[0])}
		case query.OpEq, query.OpNe, query.OpLt, query.OpLe, query.OpGt, query.OpGe, query.OpLike, query.OpILike:
			return o.comparison(test.op, test.args[0], test.args[1])
		}
	}
	panic(e.pos().errorf("the form has no place for a condition that does not compare a column with a value"))
}

func (o *Outline) comparison(op query.Op, column, with expression) *OutlineCondition {
	test := &OutlineCondition{Op: op, Column: o.column(column)}
	if parameter, ok := with.(*placeholder); ok {
		test.Parameter = parameter.name
		return test
	}
	value, ok := with.(*literal)
	with.pos().beyondOutline(!ok || value.kind == nullLiteral, "a comparison with anything but a value or a parameter")
	test.Value, test.Bare = value.text, value.kind != stringLiteral
	return test
}
