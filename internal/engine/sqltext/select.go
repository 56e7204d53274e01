package sqltext

import (
	"cmp"
	"fmt"
	"slices"

	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// purpose is how much of a query's result its reader needs.
type purpose uint8

const (
	forRows       purpose = iota
	forMembership         // which values it has, in any order and number
	forExistence          // whether it has a row
)

func (b *binder) query(q *syntax.Query, outer *scope, need purpose) *result {
	b.depth.Enter(q.Position)
	defer b.depth.Leave()
	with := withScope(q.With, outer)
	limit := &query.Limit{Count: b.rowCount(q.Limit, "LIMIT"), Offset: b.rowCount(q.Offset, "OFFSET")}
	if count, ok := limit.Count.(*query.Const); ok && need == forExistence && limit.Offset == nil && count.Value.Int64() > 0 {
		limit.Count = nil
	}
	limited := limit.Count != nil || limit.Offset != nil
	if limited {
		need = forRows
	}
	var r *result
	if q.Core != nil {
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
func (b *binder) rowCount(e syntax.Expr, clause string) query.Expr {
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
			panic(e.Pos().Errorf("%s cannot be negative", clause))
		}
	}
	return count
}

func (b *binder) selection(q *syntax.Query, outer *scope, need purpose) *result {
	core := q.Core
	node, s := b.from(core.From, outer)
	s.grouping = &grouping{input: node}
	s.windows = &windowing{named: core.Windows}
	r := &result{node: node, outputs: b.selectList(core.Items, s)}
	if core.Where.Expr != nil {
		r.node = query.Where(node, b.condition(core.Where.Expr, s.in("WHERE"), "WHERE"))
	}
	keys := each(core.GroupBy, func(item syntax.ClauseItem) query.Expr { return b.groupKey(item, r.outputs, s) })
	order := b.ordering(q.OrderBy, core.DistinctOn, r.outputs, s)
	if core.Distinct && len(order.extra) > 0 {
		panic(order.extra[0].at.Errorf("with SELECT DISTINCT, ORDER BY can use only what is selected"))
	}
	having := &term{value: value{at: core.Having.Position, expr: query.Bool(true)}}
	if core.Having.Expr != nil {
		having.expr = b.condition(core.Having.Expr, s.withoutWindows("HAVING"), "HAVING")
	}
	windowed := s.windows.terms(q.Position)
	if len(keys) > 0 || len(s.grouping.calls) > 0 || core.Having.Expr != nil {
		b.group(r, s.grouping, keys, slices.Concat(order.extra, windowed, []*term{having}))
		r.node = query.Where(r.node, having.expr)
	}
	r.node = s.windows.over(r.node, windowed)
	if core.Distinct && need == forRows {
		distinct := query.AddRefs(nil, b.store(r, r.outputs)...)
		r.node = &query.Aggregate{Input: r.node, Keys: distinct}
	}
	b.sort(r, order, need)
	return r
}

func (b *binder) selectList(items []syntax.SelectItem, s *scope) []*term {
	var outputs []*term
	place := 0
	for _, item := range items {
		if item.Expr == nil {
			starred := b.star(item, s)
			outputs = append(outputs, starred...)
			place += len(atBaseline(b, starred))
			continue
		}
		place++
		v := b.value(item.Expr, s)
		v.at = item.Position
		name := item.Alias
		if name == "" {
			name = cmp.Or(b.defaultName(item.Expr, s), fmt.Sprintf("column%d", place))
		}
		outputs = append(outputs, &term{candidate{name: name}, v})
	}
	if len(outputs) > syntax.MaxItems {
		panic(items[0].Errorf("a query can have at most %d columns", syntax.MaxItems))
	}
	return b.withoutGainedDuplicates(outputs)
}

func (b *binder) star(item syntax.SelectItem, s *scope) []*term {
	columns := s.columns
	if item.StarOf != nil {
		table, _ := s.relation(item.StarOf)
		columns = table.columns
	}
	columns = only(columns, func(c *column) bool { return !c.gone })
	if len(columns) == 0 {
		panic(item.Errorf("* needs a table with columns in FROM"))
	}
	b.spend(item.Position, len(columns))
	return each(columns, func(c *column) *term {
		s.grouping.uses = append(s.grouping.uses, columnUse{item.Position, c})
		return &term{c.candidate, value{at: item.Position, expr: c.read()}}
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
func (b *binder) defaultName(e syntax.Expr, s *scope) string {
	switch e := e.(type) {
	case syntax.Path:
		return b.column(e, s).name
	case *syntax.Cast:
		return b.defaultName(e.Operand, s)
	case *syntax.Exists:
		return "exists"
	case *syntax.Call:
		if syntax.StartsWord(e.Name) {
			return e.Name
		}
	}
	return ""
}
