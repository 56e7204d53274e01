package sqltext

import (
	"slices"

	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// from binds a FROM, or a part of one, and gives the scope of its columns.
func (b *binder) from(table syntax.TableExpr, outer *scope) (query.Node, *scope) {
	if table == nil {
		return &query.Values{Rows: [][]query.Expr{{}}}, &scope{outer: outer}
	}
	b.depth.Enter(table.Pos())
	defer b.depth.Leave()
	switch table := table.(type) {
	case *syntax.TableName:
		node, r := b.namedTable(table, outer)
		return node, b.scopeOf(r, table.Alias, outer)
	case *syntax.DerivedTable:
		node, r := b.columnsOf(table.Query, outer).relation(table.Position)
		return node, b.scopeOf(r, table.Alias, outer)
	}
	return b.join(table.(*syntax.Join), outer)
}

func (b *binder) scopeOf(r *relation, a syntax.Alias, outer *scope) *scope {
	b.spend(r.at, 1+len(r.columns))
	if a.Name.Text != "" {
		r.at, r.name = a.Name.Position, []string{a.Name.Text}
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
func rename[T describable](b *binder, columns []T, a syntax.Alias, set func(T, string)) {
	columns = atBaseline(b, columns)
	if len(a.Columns) > len(columns) {
		panic(a.Columns[len(columns)].Errorf("%s names %d columns, but has only %d", Spell(a.Name.Text), len(a.Columns), len(columns)))
	}
	for i, name := range a.Columns {
		set(columns[i], name.Text)
	}
}

func (b *binder) join(parsed *syntax.Join, outer *scope) (query.Node, *scope) {
	leftNode, left := b.from(parsed.Left, outer)
	rightNode, right := b.from(parsed.Right, outer)
	for _, r := range right.relations {
		if r.name != nil && slices.ContainsFunc(left.relations, func(l *relation) bool { return slices.Equal(l.name, r.name) }) {
			panic(r.at.Errorf("%s appears twice in FROM: give each an alias of its own", Spell(r.name...)))
		}
	}
	both := &scope{outer: outer, relations: slices.Concat(left.relations, right.relations), columns: slices.Concat(left.columns, right.columns)}
	join := &query.Join{Kind: parsed.Kind, Left: leftNode, Right: rightNode, On: query.Bool(true)}
	if parsed.Swapped {
		join.Left, join.Right = rightNode, leftNode
	}
	switch {
	case parsed.On != nil:
		join.On = b.condition(parsed.On, both.in("ON"), "ON")
	case parsed.Using != nil:
		join.On, both.columns = b.using(parsed, left.columns, right.columns)
	}
	return join, both
}

// using gives the condition of a join with USING, and its columns: the shared ones once, and first.
func (b *binder) using(parsed *syntax.Join, left, right []*column) (query.Expr, []*column) {
	var conditions []query.Expr
	var shared, taken []*column
	for _, id := range parsed.Using {
		l, r := b.usingColumn(id, left, "left"), b.usingColumn(id, right, "right")
		if slices.Contains(taken, l) {
			panic(id.Errorf("USING names %s twice", Spell(id.Text)))
		}
		taken = append(taken, l, r)
		pair := []value{{at: id.Position, expr: l.read()}, {at: id.Position, expr: r.read()}}
		conditions = append(conditions, b.compare(id.Position, query.OpEq, pair))
		sides, t := b.alike("USING", pair)
		merged := sides[0]
		switch {
		case parsed.Kind == query.FullJoin:
			merged = query.Apply(query.OpCoalesce, t, sides...)
		case parsed.Swapped:
			merged = sides[1]
		}
		shared = append(shared, &column{candidate: candidate{name: l.name}, read: func() query.Expr { return merged }})
	}
	rest := only(slices.Concat(left, right), func(c *column) bool { return !slices.Contains(taken, c) })
	return query.And(conditions...), append(shared, rest...)
}

func (b *binder) usingColumn(id syntax.Identifier, columns []*column, side string) *column {
	found := lookUp(b, id, columns)
	if len(found) == 0 {
		panic(id.Errorf("the %s side of the join has no column %s%s", side, Spell(id.Text), didYouMeanName(id.Text, namesOf(columns))))
	}
	return theColumn(syntax.Path{id}, found, columns)
}
