package sqlgen

import (
	"qis/catalog"
	"qis/query"
)

func (g *generator) terms(exprs []query.Expr, s scope) []Term {
	return query.Map(exprs, func(e query.Expr) Term { return g.term(e, s) })
}

func (g *generator) term(e query.Expr, s scope) Term {
	sql := Declined
	if e.Type().Is(catalog.Interval) && !g.traits.Intervals {
		g.declined = true
	}
	switch e := e.(type) {
	case query.Ref:
		if term, ok := g.lookUp(e.Slot, s); ok {
			return term
		}
	case *query.Const, query.Param:
		if !query.IsSet(e) {
			sql = g.dialect.Typed(g.bind(Binding{Parts: []query.Expr{e}}), e.Type())
		}
	case *query.Call:
		if e.IsAsText() {
			return g.term(e.Args[0], s)
		}
		sql = g.call(e, s, false)
	case *query.Exists:
		sql = g.exists(e, s)
	}
	return Term{SQL: g.checked(sql), Type: e.Type()}
}

func (g *generator) lookUp(slot query.Slot, s scope) (Term, bool) {
	term, ok := s(slot)
	for i := len(g.enclosing) - 1; i >= 0 && !ok; i-- {
		term, ok = g.enclosing[i](slot)
	}
	return term, ok
}

// conditions writes the conjuncts of a filter or join, with their hints.
func (g *generator) conditions(condition query.Expr, s scope) []string {
	return query.Map(query.Conjuncts(condition), func(conjunct query.Expr) string {
		if call, ok := conjunct.(*query.Call); ok {
			return g.checked(g.call(call, s, true))
		}
		return g.dialect.Form(g.term(conjunct, s), Sorted)
	})
}

// call writes a call. Where it filters, the result may be several conditions joined by AND.
func (g *generator) call(call *query.Call, s scope, filters bool) string {
	switch {
	case call.Op.Operator().Place == query.GatewayOnly, call.Op == query.OpRank:
		return Declined
	case call.Op.Operator().Compares == query.KeyEquality && len(call.As) == 0:
		return Declined
	case call.Op.Operator().Validator == query.OpValidRegexp && !isBound(call.Args[1]):
		return Declined // only the gateway can check each row's pattern
	case call.Op == query.OpIn:
		return g.in(call, s, filters)
	}
	args := g.terms(call.Args, s)
	g.compare(call, args, call.Args, comparisonOf(call, 0, args, filters))
	sql := g.dialect.Call(call, args)
	if filters {
		if hint := g.dialect.Hint(call, args); hint != "" {
			return hint + " AND " + sql
		}
	}
	return sql
}

func (g *generator) in(call *query.Call, s scope, filters bool) string {
	keys, sets := call.Args[:len(call.Args)/2], call.Args[len(call.Args)/2:]
	for _, set := range sets {
		if _, computed := set.(*query.Call); computed || !query.IsSet(set) {
			return Declined
		}
	}
	terms := g.terms(keys, s)
	for i := range terms {
		g.compare(call, terms[i:i+1], keys[i:], comparisonOf(call, i, terms[i:i+1], filters))
	}
	return g.dialect.In(Membership{
		Keys: terms,
		BindAs: func(set query.Expr, as *query.Comparison) string {
			return g.bindAs(set, as, query.Equality)
		},
		Sets:    sets,
		Bind:    func(sets ...query.Expr) string { return g.bind(Binding{Parts: sets, IsSet: true}) },
		Filters: filters,
	})
}

func (g *generator) exists(e *query.Exists, s scope) string {
	if _, isValue := e.Value(); isValue {
		return g.valueOf(e, s)
	}
	if g.traits.NoLateral && needsLateral(e.Query) {
		return Declined
	}
	g.enclosing = append(g.enclosing, s)
	b := g.node(e.Query)
	b.dropNeedlessOrder()
	sql := "(EXISTS (" + g.render(b, nil, nil) + "))"
	g.enclosing = g.enclosing[:len(g.enclosing)-1]
	return sql
}
