package sqlgen

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
)

const (
	always = "1 = 1"
	never  = "1 = 0"
)

func (g *generator) node(n query.Node) *block {
	switch n := n.(type) {
	case *query.Scan:
		return g.scan(n)
	case *query.Values:
		return g.values(n)
	case *query.Filter:
		return g.filter(n)
	case *query.Project:
		return g.project(n)
	case *query.Join:
		return g.join(n)
	case *query.Aggregate:
		return g.aggregate(n)
	case *query.Window:
		return g.window(n)
	case *query.SetOp:
		return g.setOp(n)
	case *query.Sort:
		return g.sort(n)
	case *query.Limit:
		return g.limit(n)
	}
	g.declined = true
	return g.values(&query.Values{})
}

func (g *generator) scan(n *query.Scan) *block {
	g.scans = append(g.scans, n)
	alias := g.alias()
	table := g.table(n)
	b := &block{from: func() string { return table + " " + alias }, scope: columnsOf(g.dialect, n, alias)}
	if g.copied != nil && (n.Def.Name == *g.copied || n.Def.View) {
		b.limit = g.dialect.Limit("", "") // which keeps the subquery from being merged
		b, _ = g.nest(b)
	}
	return b
}

func (g *generator) table(n *query.Scan) string {
	if !n.Def.IsCalled() {
		return g.dialect.Table(n.Def)
	}
	dialect, ok := g.dialect.(Calling)
	if !ok {
		return g.checked(Declined)
	}
	args := map[string]string{}
	for _, arg := range n.Args {
		args[arg.Name] = g.term(arg.Expr, scopeOf(nil)).SQL
	}
	return g.checked(dialect.Called(n.Def, args))
}

func columnsOf(dialect Dialect, n *query.Scan, alias string) scope {
	return func(slot query.Slot) (Term, bool) {
		i := slices.IndexFunc(n.Columns, func(c query.ScanColumn) bool { return c.Slot == slot })
		if i < 0 {
			return Term{}, false
		}
		c := n.Columns[i]
		term := Term{SQL: alias + "." + dialect.Quote(c.Def.Name), Type: c.Of, Stored: c.Def, Row: Row{n.Def, alias}}
		term.NotNull = c.Def.NotNull && !n.Def.IsRoutine() // a routine can put null in any column of a table's row
		if computing, ok := dialect.(Computing); ok && c.Def.Routine != (catalog.TableName{}) {
			term.SQL = computing.Computed(c.Def, alias)
		}
		return term, true
	}
}

func (g *generator) values(n *query.Values) *block {
	alias := g.alias()
	terms := map[query.Slot]Term{}
	nulls := make([]string, len(n.Columns))
	for i, column := range n.Columns {
		terms[column.Slot] = Term{SQL: alias + "." + valuesColumn(i), Type: column.Of}
		nulls[i] = g.dialect.Typed("NULL", column.Of)
	}
	row := func(cells []string) []string {
		if len(cells) == 0 {
			return []string{"1"}
		}
		return cells
	}
	b := &block{scope: scopeOf(terms)}
	var rows [][]string
	for _, exprs := range n.Rows {
		rows = append(rows, row(Forms(g.dialect, g.terms(exprs, scopeOf(nil)), Operand)))
	}
	if len(rows) == 0 {
		rows, b.where = [][]string{row(nulls)}, []string{never}
	}
	from := g.checked("(" + g.valuesOf(rows) + ") " + alias)
	b.from = func() string { return from }
	return b
}

// mustNest reports whether a node has a subquery over groups, which cannot read their keys and aggregates in place.
func mustNest(b *block, n query.Node) bool {
	return b.grouped && len(query.Subqueries(query.Exprs(n)...)) > 0
}

func (g *generator) filter(n *query.Filter) *block {
	b := g.node(n.Input)
	b = g.ordered(b, b.limit != "" || mustNest(b, n) || b.grouped && g.traits.NoHaving)
	if conditions := g.conditions(n.Cond, b.scope); b.grouped {
		b.having = append(b.having, conditions...)
	} else {
		b.where = append(b.where, conditions...)
	}
	return b
}

func (g *generator) project(n *query.Project) *block {
	b := g.node(n.Input)
	ranks := slices.ContainsFunc(n.Columns, func(c query.Computed) bool { return rankOf(c.Expr) != nil })
	b = g.ordered(b, mustNest(b, n) || ranks && b.limit != "")
	terms := make(map[query.Slot]Term, len(n.Columns))
	for _, column := range n.Columns {
		if rank := rankOf(column.Expr); rank != nil {
			terms[column.Slot] = g.rank(rank, b.scope)
			continue
		}
		terms[column.Slot] = g.term(column.Expr, b.scope)
		// A copy of one of the block's own columns turns null with it; that of an enclosing row does not.
		if _, copied := column.Expr.(query.Ref); !copied || len(g.enclosing) > 0 {
			b.computed = true
		}
	}
	b.scope = scopeOf(terms).or(b.scope)
	return g.ordered(b, ranks) // only a select list can hold a window
}

func (g *generator) join(n *query.Join) *block {
	full := n.Kind == query.FullJoin
	if full && (g.traits.NoFullJoin || !hashable(n)) {
		g.declined = true
	}
	left := g.joinInput(n.Left, full, full)
	right := g.joinInput(n.Right, n.Kind != query.InnerJoin, full)
	b := &block{joined: true, where: left.where, computed: left.computed || right.computed}
	on := append(g.conditions(n.On, left.scope.or(right.scope)), right.where...)
	if len(on) == 0 {
		on = []string{always}
	}
	keyword := " JOIN "
	switch n.Kind {
	case query.InnerJoin:
		b.scope = left.scope.or(right.scope)
	case query.LeftJoin:
		keyword, b.scope = " LEFT JOIN ", left.scope.or(right.scope.nullable())
	case query.FullJoin:
		keyword, b.scope = " FULL JOIN ", left.scope.or(right.scope).nullable()
	}
	b.from = func() string {
		second := right.from()
		if right.joined {
			second = "(" + second + ")"
		}
		return left.from() + keyword + second + clause(" ON ", on, " AND ")
	}
	return b
}

func (g *generator) joinInput(n query.Node, nullable, full bool) *block {
	b := g.node(n)
	return g.unordered(b, b.grouped || (nullable && b.computed) || (full && len(b.where) > 0))
}

// hashable reports whether a join has an equality between its sides, as a full join needs to.
func hashable(n *query.Join) bool {
	within := func(e query.Expr, side query.Node) bool {
		reads := query.Reads(e)
		return len(reads) > 0 && len(query.Subqueries(e)) == 0 && query.HasAll(query.Outputs(side), reads)
	}
	return slices.ContainsFunc(query.Conjuncts(n.On), func(e query.Expr) bool {
		call, ok := e.(*query.Call)
		return ok && call.Op == query.OpEq && (within(call.Args[0], n.Left) && within(call.Args[1], n.Right) ||
			within(call.Args[1], n.Left) && within(call.Args[0], n.Right))
	})
}

func (g *generator) aggregate(n *query.Aggregate) *block {
	b := g.node(n.Input)
	b = g.unordered(b, b.grouped)
	terms := map[query.Slot]Term{}
	for _, key := range n.Keys {
		term := g.groupKey(g.groupedTerm(key, b.scope))
		terms[key.Slot] = term
		b.groupBy = append(b.groupBy, term.SQL)
	}
	for _, call := range n.Calls {
		// SQL would move an aggregate of an enclosing row's columns out to that row's query.
		if len(g.enclosing) > 0 && !query.HasAll(query.Outputs(n.Input), query.Reads(call.Exprs()...)) {
			g.declined = true
		}
		sql := g.checked(g.aggregateCall(call, b.scope))
		terms[call.Slot] = Term{SQL: sql, Type: call.Of}
		b.aggregates = append(b.aggregates, sql)
	}
	b.grouped, b.scope = true, scopeOf(terms)
	return b
}

func (g *generator) aggregateCall(call query.AggregateCall, s scope) string {
	if call.Arg == nil {
		return "count(*)"
	}
	switch arg := g.term(call.Arg, s); {
	case call.Func == query.Once, call.Func == query.Only:
		return Declined
	case call.Func.Collects():
		return g.collected(call, s)
	case call.Func != query.Count:
		return g.dialect.Aggregate(call, sortedAs(arg, call.As, call.CodePoint))
	case call.Distinct:
		return "count(DISTINCT " + g.dialect.Form(g.groupedTerm(call.Arg, s), Grouped) + ")"
	default:
		return "count(" + g.dialect.Form(arg, Operand) + ")"
	}
}

func (g *generator) setOp(n *query.SetOp) *block {
	operator := " " + g.checked(g.dialect.SetOperator(n)) + " "
	compares := n.Kind != query.Union || !n.All
	inputs := make([]*block, len(n.Inputs))
	for i, input := range n.Inputs {
		b := g.node(input.Node)
		inputs[i] = g.unordered(b, b.grouped && len(b.groupBy) == 0)
	}
	alias := g.alias()
	items := make([][]string, len(inputs))
	terms := map[query.Slot]Term{}
	selectColumn := func(column int) {
		ref := n.Columns[column]
		united := Term{SQL: alias + "." + columnName(len(items[0])), Type: ref.Of}
		for i, b := range inputs {
			term := g.term(n.Inputs[i].Columns[column], b.scope)
			item := g.dialect.Form(term, Operand)
			if compares {
				term.As = g.grouping(ref)
				key := g.groupKey(term)
				if term.As != nil {
					item = key.SQL
					united.Stored = key.Stored
				}
			}
			items[i] = append(items[i], g.checked(item))
		}
		terms[ref.Slot] = united
	}
	if compares {
		for column := range n.Columns {
			selectColumn(column)
		}
	}
	return &block{
		scope: scopeOf(terms).or(func(slot query.Slot) (Term, bool) {
			column := slices.IndexFunc(n.Columns, func(ref query.Ref) bool { return ref.Slot == slot })
			if column >= 0 {
				selectColumn(column)
			}
			return terms[slot], column >= 0
		}),
		from: func() string {
			selects := make([]string, len(inputs))
			for i, b := range inputs {
				selects[i] = g.render(b, items[i], columnNames(len(items[i])))
			}
			return "(" + strings.Join(selects, operator) + ") " + alias
		},
	}
}

func (g *generator) sort(n *query.Sort) *block {
	b := g.node(n.Input)
	b = g.unordered(b, mustNest(b, n))
	b.order = g.sortKeys(n.Keys, b.scope)
	return b
}

func (g *generator) sortKeys(keys []query.SortKey, s scope) []sortKey {
	return query.Map(keys, func(key query.SortKey) sortKey {
		return sortKey{key, sortedAs(g.term(key.Expr, s), key.As, key.CodePoint)}
	})
}

func (g *generator) limit(n *query.Limit) *block {
	b := g.node(n.Input)
	if n.Count == nil && n.Offset == nil {
		return b
	}
	b = g.ordered(b, b.limit != "" || mustNest(b, n))
	count, offset := g.amount(n.Count), g.amount(n.Offset)
	if len(n.Per) == 0 {
		b.limit = g.dialect.Limit(count, offset)
		return b
	}
	per := query.Map(n.Per, func(e query.Expr) Term { return g.groupedTerm(e, b.scope) })
	partition := strings.Join(Forms(g.dialect, per, Equated), ", ")
	window := g.checked("row_number() OVER (PARTITION BY " + partition + g.orderBy(b.order) + ")")
	sorted := len(b.order) > 0
	outer, sub := g.nest(b)
	rank := sub.export(Term{SQL: window, Type: catalog.BigInt.Type(), NotNull: true})
	if sorted {
		outer.order = []sortKey{{term: rank}}
	}
	position := rank.SQL
	if offset != "" {
		if g.traits.UnsignedRowNumbers {
			position = "CAST(" + position + " AS SIGNED)"
		}
		position += " - coalesce(" + offset + ", 0)"
		outer.where = append(outer.where, position+" > 0")
	}
	if count != "" {
		outer.where = append(outer.where, position+" <= coalesce("+count+", 9223372036854775807)")
	}
	return outer
}

func (g *generator) amount(e query.Expr) string {
	if e == nil {
		return ""
	}
	return g.term(e, scopeOf(nil)).SQL
}
