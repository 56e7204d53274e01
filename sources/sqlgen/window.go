package sqlgen

import (
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query"
)

// window is only for a database whose window functions are PostgreSQL's.
func (g *generator) window(n *query.Window) *block {
	g.declined = g.declined || !g.traits.Windows
	b := g.node(n.Input)
	b = g.unordered(b, mustNest(b, n))
	partition := query.Map(n.Partition, func(e query.Expr) Term { return g.groupedTerm(e, b.scope) })
	over := clause("PARTITION BY ", Forms(g.dialect, partition, Equated), ", ") + g.orderBy(g.sortKeys(n.Order, b.scope)) + frameClause(n.Frame)
	terms := map[query.Slot]Term{}
	for _, call := range n.Calls {
		sql := "(" + g.windowCall(call, b.scope) + " OVER (" + strings.TrimSpace(over) + "))"
		terms[call.Slot] = Term{SQL: g.checked(g.dialect.Typed(sql, call.Of)), Type: call.Of}
	}
	b.scope = scopeOf(terms).or(b.scope)
	b, _ = g.nest(b) // only a select list can hold a window
	return b
}

func (g *generator) windowCall(call query.AggregateCall, s scope) string {
	isExtreme := call.Func == query.Min || call.Func == query.Max
	switch {
	case call.Func.Collects(), isExtreme && !call.Of.Numeric() && !call.Of.Is(catalog.Date, catalog.LocalDateTime, catalog.DateTime):
		return Declined
	case call.Func == query.Count && call.Arg == nil:
		return "count(*)"
	}
	return Function(string(call.Func), Forms(g.dialect, g.terms(call.Exprs(), s), Operand)...)
}

func frameClause(frame query.Frame) string {
	unit := " ROWS"
	if frame.Peers {
		unit = " RANGE"
	}
	return unit + " BETWEEN " + frameBound(frame.Start) + " AND " + frameBound(frame.End)
}

func frameBound(distance int64) string {
	count := strconv.FormatInt(max(distance, -distance), 10)
	if max(distance, -distance) == query.Unbounded {
		count = "UNBOUNDED"
	}
	switch {
	case distance < 0:
		return count + " PRECEDING"
	case distance > 0:
		return count + " FOLLOWING"
	}
	return "CURRENT ROW"
}

// collected writes string_agg or array_agg.
func (g *generator) collected(call query.AggregateCall, s scope) string {
	if !g.traits.Collects || call.Distinct {
		return Declined
	}
	value := g.dialect.Form(g.term(call.Arg, s), Operand)
	extra := g.dialect.Form(g.term(call.Extra[0], s), Operand)
	order := g.orderBy(g.sortKeys(call.Order, s))
	if call.Func == query.StringAgg {
		return "string_agg(" + value + ", " + extra + order + ")"
	}
	return g.dialect.Typed("(array_agg("+value+order+") FILTER (WHERE "+extra+"))", call.Of)
}

// valueOf writes a subquery that stands for a value.
func (g *generator) valueOf(e *query.Exists, s scope) string {
	only, plain := e.Query.(*query.Aggregate)
	if !plain || len(only.Calls) > 1 || !g.traits.Values || g.traits.LaxValues && only.Calls[0].Element != "" {
		return Declined
	}
	rows := only.Input
	if summary, ok := rows.(*query.Aggregate); ok && len(summary.Keys) == 0 {
		rows = summary.Input
	}
	if g.traits.NoLateral && needsLateral(rows) {
		return Declined
	}
	g.enclosing = append(g.enclosing, s)
	defer func() { g.enclosing = g.enclosing[:len(g.enclosing)-1] }()
	b := g.node(only.Input)
	b.dropNeedlessOrder()
	item := func() []string { return []string{g.dialect.Form(g.term(only.Calls[0].Arg, b.scope), Operand)} }
	if b.grouped && b.needsCount(item()) || mustNest(b, only) {
		g.declined = g.declined || g.traits.NoLateral
		b, _ = g.nest(b)
	}
	return "(" + g.render(b, item(), nil) + ")"
}
