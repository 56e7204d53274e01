package sqltext

import (
	"bytes"
	"slices"

	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// result is a bound query. Its outputs stay expressions over node until something needs them
// in slots, so that EXISTS can drop them and a set operation can choose the types of literals.
type result struct {
	node    query.Node
	outputs []*term
}

// term is an output, or another expression that a query sorts by.
type term struct {
	candidate
	value
}

// ref is the slot of a term that has been stored.
func (t *term) ref() query.Ref { return t.expr.(query.Ref) }

// store puts terms into slots of the result's rows.
func (b *binder) store(r *result, terms []*term) []query.Ref {
	held := slotsOf(r.node)
	var computed []query.Computed
	for _, t := range terms {
		e := b.settle(t.value)
		if ref, ok := e.(query.Ref); ok && held[ref.Slot] {
			continue
		}
		ref := b.slots.New(e.Type())
		computed = append(computed, query.Computed{Ref: ref, Expr: e})
		t.value, held[ref.Slot] = value{at: t.at, expr: ref}, true
	}
	if computed != nil {
		r.node = &query.Project{Input: r.node, Columns: computed}
	}
	return each(terms, (*term).ref)
}

// columnsOf binds a query with all its outputs in slots.
func (b *binder) columnsOf(q *syntax.Query, outer *scope) *result {
	r := b.query(q, outer, forRows)
	b.store(r, r.outputs)
	return r
}

// relation offers a result, whose outputs are stored, as a table.
func (r *result) relation(at syntax.Position, name ...string) (query.Node, *relation) {
	columns := each(r.outputs, func(output *term) *column {
		return &column{candidate: output.candidate, read: func() query.Expr { return output.expr }}
	})
	return r.node, &relation{at: at, name: name, columns: columns}
}

func slotsOf(n query.Node) map[query.Slot]bool {
	slots := map[query.Slot]bool{}
	for _, ref := range query.Outputs(n) {
		slots[ref.Slot] = true
	}
	return slots
}

// same reports whether two expressions are written alike. Subqueries are the same only as themselves.
func same(a, b query.Expr) bool {
	switch a := a.(type) {
	case *query.Const:
		b, ok := b.(*query.Const)
		return ok && a.Of == b.Of && (a.Value == nil) == (b.Value == nil) && bytes.Equal(a.Value, b.Value) &&
			slices.EqualFunc(a.Set, b.Set, slices.Equal)
	case *query.Call:
		b, ok := b.(*query.Call)
		return ok && a.Op == b.Op && a.Of == b.Of && slices.EqualFunc(a.Args, b.Args, same)
	}
	return a == b
}
