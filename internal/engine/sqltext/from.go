package sqltext

import (
	"slices"

	"qis/query"
)

// from binds a FROM, or a part of one, and gives the scope of its columns.
func (b *binder) from(table tableExpression, outer *scope) (query.Node, *scope) {
	if table == nil {
		return &query.Values{Rows: [][]query.Expr{{}}}, &scope{outer: outer}
	}
	b.depth.enter(table.pos())
	defer b.depth.leave()
	switch table := table.(type) {
	case *tableName:
		node, r := b.namedTable(table.path, outer)
		return node, b.scopeOf(r, table.alias, outer)
	case *derivedTable:
		node, r := b.columnsOf(table.query, outer).relation(table.position)
		return node, b.scopeOf(r, table.alias, outer)
	}
	return b.join(table.(*joinedTables), outer)
}

func (b *binder) scopeOf(r *relation, a alias, outer *scope) *scope {
	b.spend(r.at, 1+len(r.columns))
	if a.name.text != "" {
		r.at, r.name = a.name.position, []string{a.name.text}
	}
	rename(b, r.columns, a, func(c *column, name string) { c.name = name })
	for _, c := range r.columns {
		c.owner = r
	}
	return &scope{outer: outer, relations: []*relation{r}, columns: r.columns}
}

// atBaseline lists the columns that had a position when the text was written.
func atBaseline[T describable](b *binder, columns []T) []T {
	return only(columns, func(c T) bool { return !b.gained(c) && !c.described().gone })
}

// rename applies an alias's column names.
func rename[T describable](b *binder, columns []T, a alias, set func(T, string)) {
	columns = atBaseline(b, columns)
	if len(a.columns) > len(columns) {
		panic(a.columns[len(columns)].errorf("%s names %d columns, but has only %d", dotted(a.name.text), len(a.columns), len(columns)))
	}
	for i, name := range a.columns {
		set(columns[i], name.text)
	}
}

func (b *binder) join(syntax *joinedTables, outer *scope) (query.Node, *scope) {
	leftNode, left := b.from(syntax.left, outer)
	rightNode, right := b.from(syntax.right, outer)
	for _, r := range right.relations {
		if r.name != nil && slices.ContainsFunc(left.relations, func(l *relation) bool { return slices.Equal(l.name, r.name) }) {
			panic(r.at.errorf("%s appears twice in FROM: give each an alias of its own", dotted(r.name...)))
		}
	}
	both := &scope{outer: outer, relations: slices.Concat(left.relations, right.relations), columns: slices.Concat(left.columns, right.columns)}
	join := &query.Join{Kind: syntax.kind, Left: leftNode, Right: rightNode, On: query.Bool(true)}
	if syntax.swapped {
		join.Left, join.Right = rightNode, leftNode
	}
	switch {
	case syntax.on != nil:
		join.On = b.condition(syntax.on, both.in("ON"), "ON")
	case syntax.using != nil:
		join.On, both.columns = b.using(syntax, left.columns, right.columns)
	}
	return join, both
}

// using gives the condition of a join with USING, and its columns: the shared ones once, and first.
func (b *binder) using(syntax *joinedTables, left, right []*column) (query.Expr, []*column) {
	var conditions []query.Expr
	var shared, taken []*column
	for _, id := range syntax.using {
		l, r := b.usingColumn(id, left, "left"), b.usingColumn(id, right, "right")
		if slices.Contains(taken, l) {
			panic(id.errorf("USING names %s twice", dotted(id.text)))
		}
		taken = append(taken, l, r)
		pair := []value{{at: id.position, expr: l.read()}, {at: id.position, expr: r.read()}}
		conditions = append(conditions, b.compare(id.position, query.OpEq, pair))
		sides, t := b.alike("USING", pair)
		merged := sides[0]
		switch {
		case syntax.kind == query.FullJoin:
			merged = query.Apply(query.OpCoalesce, t, sides...)
		case syntax.swapped:
			merged = sides[1]
		}
		shared = append(shared, &column{candidate: candidate{name: l.name}, read: func() query.Expr { return merged }})
	}
	rest := only(slices.Concat(left, right), func(c *column) bool { return !slices.Contains(taken, c) })
	return query.And(conditions...), append(shared, rest...)
}

func (b *binder) usingColumn(id identifier, columns []*column, side string) *column {
	found := lookUp(b, id, columns)
	if len(found) == 0 {
		panic(id.errorf("the %s side of the join has no column %s%s", side, dotted(id.text), didYouMeanName(id.text, namesOf(columns))))
	}
	return theColumn(path{id}, found, columns)
}
