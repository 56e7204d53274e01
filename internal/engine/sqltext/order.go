package sqltext

import (
	"slices"
	"strconv"

	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// ordering is a bound ORDER BY and DISTINCT ON.
type ordering struct {
	items []syntax.OrderItem
	// keys has a term for each item, and per has those of DISTINCT ON. Equal expressions share a term.
	keys, per []*term
	// extra lists the terms that are not outputs.
	extra []*term
}

func (b *binder) ordering(orderBy []syntax.OrderItem, distinctOn []syntax.ClauseItem, outputs []*term, s *scope) *ordering {
	o := &ordering{items: orderBy}
	resolve := func(item syntax.ClauseItem, clause string) *term {
		t := b.outputOf(item, outputs, clause)
		if t == nil {
			t = &term{value: value{at: item.Position, expr: b.typed(item.Expr, s)}}
		}
		for _, known := range slices.Concat(outputs, o.extra) {
			if known == t || (t.expr != nil && same(known.expr, t.expr) && !b.gained(known)) {
				return known
			}
		}
		o.extra = append(o.extra, t)
		return t
	}
	o.keys = each(orderBy, func(item syntax.OrderItem) *term { return resolve(item.ClauseItem, "ORDER BY") })
	o.per = each(distinctOn, func(item syntax.ClauseItem) *term { return resolve(item, "DISTINCT ON") })
	for i, key := range o.keys {
		if !slices.Contains(o.per, key) && slices.ContainsFunc(o.per, func(t *term) bool { return !slices.Contains(o.keys[:i], t) }) {
			panic(orderBy[i].Errorf("ORDER BY must start with the expressions of DISTINCT ON"))
		}
	}
	return o
}

// outputOf finds the output that an item means by its position or name. It is nil for any other expression.
func (b *binder) outputOf(item syntax.ClauseItem, outputs []*term, clause string) *term {
	outputs = atBaseline(b, outputs)
	switch e := item.Expr.(type) {
	case *syntax.Placeholder:
		panic(e.Errorf("a parameter cannot choose the column of %s: use CASE", clause))
	case *syntax.Literal:
		place, err := strconv.Atoi(e.Text)
		if e.Kind != syntax.NumberLiteral || err != nil {
			panic(e.Errorf("a constant in %s must be the position of a column", clause))
		}
		if place < 1 || place > len(outputs) {
			panic(e.Errorf("%s %d is not a position in the select list, which ends at %d", clause, place, len(outputs)))
		}
		return outputs[place-1]
	case syntax.Path:
		if found := lookUp(b, e[0], outputs); len(e) == 1 && len(found) > 0 {
			if slices.ContainsFunc(found[1:], func(t *term) bool { return t.expr == nil || !same(t.expr, found[0].expr) }) {
				panic(e.Pos().Errorf("%s %s is ambiguous: more than one output has that name", clause, e))
			}
			return found[0]
		}
	}
	return nil
}

// sort applies an ordering, or as much of it as the reader needs.
func (b *binder) sort(r *result, o *ordering, need purpose) {
	for i, key := range o.keys {
		if t := b.settle(key.value).Type(); !t.Ordered() {
			panic(o.items[i].Errorf("values of type %s cannot be sorted", t))
		}
	}
	if need == forExistence || (need == forMembership && len(o.per) == 0) {
		return
	}
	refs := b.store(r, slices.Concat(o.keys, o.per))
	keys := make([]query.SortKey, len(o.keys))
	for i, item := range o.items {
		keys[i] = query.SortKey{Expr: refs[i], Desc: item.Desc, NullsFirst: item.NullsFirst}
	}
	r.node = sorted(r.node, keys)
	if len(o.per) > 0 {
		per := query.AsExprs(query.AddRefs(nil, refs[len(keys):]...))
		r.node = &query.Limit{Input: r.node, Count: integer(1), Per: per}
		if need == forRows {
			// The Limit keeps the order only within each group.
			r.node = sorted(r.node, keys)
		}
	}
}

func sorted(input query.Node, keys []query.SortKey) query.Node {
	if len(keys) == 0 {
		return input
	}
	return &query.Sort{Input: input, Keys: keys}
}
