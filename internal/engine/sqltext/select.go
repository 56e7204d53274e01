package sqltext

import (
	"cmp"
	"fmt"
	"slices"

	"qis/query"
)

// purpose is how much of a query's result its reader needs.
type purpose uint8

const (
	forRows       purpose = iota
	forMembership         // which values it has, in any order and number
	forExistence          // whether it has a row
)

func (b *binder) query(q *queryExpression, outer *scope, need purpose) *result {
	b.depth.enter(q.position)
	defer b.depth.leave()
	with := withScope(q.with, outer)
	limit := &query.Limit{Count: b.rowCount(q.limit, "LIMIT"), Offset: b.rowCount(q.offset, "OFFSET")}
	if count, ok := limit.Count.(*query.Const); ok && need == forExistence && limit.Offset == nil && count.Value.Int64() > 0 {
		limit.Count = nil
	}
	limited := limit.Count != nil || limit.Offset != nil
	if limited {
		need = forRows
	}
	var r *result
	if q.core != nil {
		r = b.selection(q, with, need)
	} else {
		r = b.setOperation(q, with, need)
	}
	if limited {
		limit.Input = r.node
		r.node = limit
	}
	b.checkUnused(with.with)
	return r
}

// rowCount binds the expression of LIMIT or OFFSET. It is nil where there is none.
func (b *binder) rowCount(e expression, clause string) query.Expr {
	if e == nil {
		return nil
	}
	before := b.noSubqueries
	b.noSubqueries = true
	defer func() { b.noSubqueries = before }()
	v := b.value(e, &scope{clause: clause})
	count := v.expr
	if count == nil || !count.Type().Integer() {
		count = b.as(v, intType, clause)
	}
	if constant, ok := count.(*query.Const); ok {
		if constant.Value == nil {
			return nil
		}
		if constant.Value.Int64() < 0 {
			panic(e.pos().errorf("%s cannot be negative", clause))
		}
	}
	return count
}

func (b *binder) selection(q *queryExpression, outer *scope, need purpose) *result {
	core := q.core
	node, s := b.from(core.from, outer)
	s.grouping = &grouping{input: node}
	r := &result{node: node, outputs: b.selectList(core.items, s)}
	if core.where.expr != nil {
		r.node = query.Where(node, b.condition(core.where.expr, s.in("WHERE"), "WHERE"))
	}
	keys := each(core.groupBy, func(item clauseItem) query.Expr { return b.groupKey(item, r.outputs, s) })
	order := b.ordering(q.orderBy, core.distinctOn, r.outputs, s)
	if core.distinct && len(order.extra) > 0 {
		panic(order.extra[0].at.errorf("with SELECT DISTINCT, ORDER BY can use only what is selected"))
	}
	having := &term{value: value{at: core.having.position, expr: query.Bool(true)}}
	if core.having.expr != nil {
		having.expr = b.condition(core.having.expr, s, "HAVING")
	}
	if len(keys) > 0 || len(s.grouping.calls) > 0 || core.having.expr != nil {
		b.group(r, s.grouping, keys, append(slices.Clip(order.extra), having))
		r.node = query.Where(r.node, having.expr)
	}
	if core.distinct && need == forRows {
		distinct := query.AddRefs(nil, b.store(r, r.outputs)...)
		r.node = &query.Aggregate{Input: r.node, Keys: distinct}
	}
	b.sort(r, order, need)
	return r
}

func (b *binder) selectList(items []selectItem, s *scope) []*term {
	var outputs []*term
	place := 0
	for _, item := range items {
		if item.expr == nil {
			starred := b.star(item, s)
			outputs, place = append(outputs, starred...), place+len(atBaseline(b, starred))
			continue
		}
		place++
		v := b.value(item.expr, s)
		v.at = item.position
		name := item.alias
		if name == "" {
			name = cmp.Or(b.defaultName(item.expr, s), fmt.Sprintf("column%d", place))
		}
		outputs = append(outputs, &term{candidate{name: name}, v})
	}
	if len(outputs) > maxItems {
		panic(items[0].errorf("a query can have at most %d columns", maxItems))
	}
	return b.withoutGainedDuplicates(outputs)
}

func (b *binder) star(item selectItem, s *scope) []*term {
	columns := s.columns
	if item.starOf != nil {
		table, _ := s.relation(item.starOf)
		columns = table.columns
	}
	columns = only(columns, func(c *column) bool { return !c.gone })
	if len(columns) == 0 {
		panic(item.errorf("* needs a table with columns in FROM"))
	}
	b.spend(item.position, len(columns))
	return each(columns, func(c *column) *term {
		s.grouping.uses = append(s.grouping.uses, columnUse{item.position, c})
		return &term{c.candidate, value{at: item.position, expr: c.read()}}
	})
}

// withoutGainedDuplicates leaves out what * has gained under a name that an older output has.
func (b *binder) withoutGainedDuplicates(outputs []*term) []*term {
	oldest := map[string]*term{}
	for _, output := range outputs {
		if other := oldest[output.name]; other == nil || output.added < other.added {
			oldest[output.name] = output
		}
	}
	return only(outputs, func(output *term) bool { return !b.gained(output) || oldest[output.name] == output })
}

// defaultName is the name of the column or function that an output shows, if it shows one.
func (b *binder) defaultName(e expression, s *scope) string {
	switch e := e.(type) {
	case path:
		return b.column(e, s).name
	case *castExpression:
		return b.defaultName(e.operand, s)
	case *existsSubquery:
		return "exists"
	case *functionCall:
		if startsWord(e.name) {
			return e.name
		}
	}
	return ""
}
