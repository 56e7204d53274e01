package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// inList binds IN with a list: a set where that can be, and otherwise equalities.
func (b *binder) inList(e *syntax.InList, s *scope) query.Expr {
	if p, ok := e.Items[0].(*syntax.Placeholder); ok && len(e.Items) == 1 && b.params.byName[p.Name].canBeSet() {
		return b.inParameter(b.value(e.Operand, s), p)
	}
	values := b.values(append([]syntax.Expr{e.Operand}, e.Items...), s)
	exprs, t := b.comparable("IN", values)
	varies := func(item query.Expr) bool {
		_, isConstant := item.(*query.Const)
		return !isConstant
	}
	if t.List || slices.ContainsFunc(exprs[1:], varies) {
		return query.Or(each(values[1:], func(item value) query.Expr {
			return b.compare(item.at, query.OpEq, []value{b.value(e.Operand, s), item})
		})...)
	}
	return inSet(exprs, t)
}

// inSet tests the first of some expressions against the others, which are constants.
func inSet(exprs []query.Expr, t catalog.Type) query.Expr {
	set := &query.Const{Of: t, IsSet: true}
	for _, item := range exprs[1:] {
		if member := item.(*query.Const).Value; member != nil {
			set.Set = append(set.Set, member)
		}
	}
	in := query.Test(query.OpIn, exprs[0], set)
	if len(set.Set) < len(exprs)-1 {
		return query.Or(in, query.Null(booleanType))
	}
	return in
}

func (b *binder) inParameter(operand value, parsed *syntax.Placeholder) query.Expr {
	p := b.params.use(parsed, true)
	b.params.tell(p, operand.currentType(), parsed.Position)
	if operand.isString() {
		p.suggest(stringType)
	}
	members := value{at: parsed.Position, expr: p.expr()}
	exprs, t := b.comparable("IN", []value{operand, members})
	switch {
	case t.List:
		panic(operand.at.Errorf("IN (:%s) needs a single value on its left, not %s", p.Name, t))
	case known(p.Type) && exprs[1] != members.expr:
		panic(parsed.Errorf("the parameter :%s must be a list of %s to be compared here, not of %s", p.Name, t, p.Type))
	}
	return query.Test(query.OpIn, exprs...)
}

func (b *binder) subquery(q *syntax.Query, s *scope, need purpose) *result {
	if b.noSubqueries {
		panic(q.Errorf("subqueries are not allowed in %s", s.clause))
	}
	return b.query(q, s, need)
}

// valueOf binds a subquery that stands for a value.
func (b *binder) valueOf(e *syntax.Subquery, s *scope) query.Expr {
	r := b.subquery(e.Query, s, forRows)
	outputs := atBaseline(b, r.outputs)
	if len(outputs) != 1 {
		panic(e.Errorf("a subquery that stands for a value needs 1 column, and has %d", len(outputs)))
	}
	value := b.settle(outputs[0].value)
	call := query.AggregateCall{Ref: b.slots.New(value.Type()), Func: query.Only, Arg: value}
	if !hasAtMostOneRow(r.node) {
		call.Element = "a subquery that stands for a value"
	}
	return &query.Exists{Query: &query.Aggregate{Input: r.node, Calls: []query.AggregateCall{call}}}
}

func hasAtMostOneRow(n query.Node) bool {
	switch n := n.(type) {
	case *query.Aggregate:
		return len(n.Keys) == 0
	case *query.Values:
		return len(n.Rows) <= 1
	case *query.Limit:
		if count, fixed := n.Count.(*query.Const); fixed && len(n.Per) == 0 && count.Value.Int64() <= 1 {
			return true
		}
	}
	inputs := query.Inputs(n)
	return len(inputs) == 1 && hasAtMostOneRow(inputs[0])
}

// exists tests for a row that meets the conditions. They join the subquery's own WHERE
// in one Filter on top, which is where the planner looks for a correlation.
func exists(rows query.Node, conditions ...query.Expr) query.Expr {
	if filter, ok := rows.(*query.Filter); ok {
		rows = filter.Input
		conditions = append([]query.Expr{filter.Cond}, conditions...)
	}
	return &query.Exists{Query: query.Where(rows, conditions...)}
}

// membership writes `x IN (SELECT y ...)` in terms of Exists. Each of its tests binds the subquery afresh.
type membership struct {
	*binder
	parsed *syntax.InSubquery
	scope  *scope
}

func (m membership) members() (query.Node, value) {
	r := m.subquery(m.parsed.Query, m.scope, forMembership)
	outputs := atBaseline(m.binder, r.outputs)
	if len(outputs) != 1 {
		panic(m.parsed.Query.Errorf("the subquery of IN needs 1 column, and has %d", len(outputs)))
	}
	return r.node, outputs[0].value
}

// holds is true where IN is, and false elsewhere.
func (m membership) holds() query.Expr {
	x := m.value(m.parsed.Operand, m.scope)
	rows, y := m.members()
	return exists(rows, m.compare(m.parsed.Position, m.parsed.Op, []value{x, y}))
}

func (m membership) hasNull() query.Expr {
	rows, y := m.members()
	return exists(rows, query.Test(query.OpIsNull, m.settle(y)))
}

func (m membership) hasRows() query.Expr {
	rows, _ := m.members()
	return exists(rows)
}

func (m membership) operandIsNull() query.Expr {
	return query.Test(query.OpIsNull, m.typed(m.parsed.Operand, m.scope))
}

// fails is true where NOT IN is, and false elsewhere.
func (m membership) fails() query.Expr {
	return query.And(query.Not(m.holds()), query.Not(m.hasNull()), query.Or(query.Not(m.operandIsNull()), query.Not(m.hasRows())))
}

// exact is true, false or null as IN is.
func (m membership) exact() query.Expr {
	return query.Test(query.OpCase,
		m.holds(), query.Bool(true),
		query.Or(m.hasNull(), query.And(m.operandIsNull(), m.hasRows())), query.Null(booleanType),
		query.Bool(false))
}
