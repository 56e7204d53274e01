package repair

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// origins holds, for each slot, the columns whose values it has unchanged, and so whose mappings apply to it.
type origins map[query.Slot][]query.Origin

func (o origins) of(e query.Expr) []query.Origin {
	switch e := e.(type) {
	case query.Ref:
		return o[e.Slot]
	case *query.Call:
		var found []query.Origin
		for i, arg := range e.Args {
			if passesOn(e, i) {
				found = append(found, o.of(arg)...)
			}
		}
		return found
	}
	return nil
}

// passesOn reports whether the result of a call may be one of its operands.
func passesOn(call *query.Call, operand int) bool {
	switch call.Op {
	case query.OpCoalesce, query.OpGreatest, query.OpLeast, query.OpConvert:
		return true
	case query.OpCast:
		return call.Args[0].Type().Integer() || call.Of.Is(catalog.String) // any other may round
	case query.OpNullIf:
		return operand == 0
	case query.OpCase:
		return operand%2 == 1 || operand == len(call.Args)-1
	}
	return false
}

// name records that a slot is a column of the catalog, which e computes.
func (o origins) name(slot query.Slot, use Use, e query.Expr) {
	o[slot] = []query.Origin{{Table: use.Table.ID, Column: use.Column.ID, From: o.of(e)}}
}

// add records one more expression that a slot takes values from.
func (o origins) add(slot query.Slot, e query.Expr) {
	if more := o.of(e); len(more) > 0 {
		o[slot] = slices.Concat(o[slot], more)
	}
}

// concept writes OpConcept as membership of a set, which a source can test by its indexes.
func (r *repairer) concept(call *query.Call) query.Expr {
	if r.ruling > 0 && r.broken == nil {
		// Curators make mappings, and only an admin may change what a role sees.
		r.broken, r.missing = query.Errorf(query.Forbidden, "a row rule cannot use has_concept"), false
	}
	column := call.Args[0]
	mapped := &query.Mapped{Origins: r.origins.of(column), Of: column.Type(), Concept: call.Args[1]}
	r.report.Mapped = append(r.report.Mapped, mapped)
	values := &query.Call{Op: query.OpMapped, Args: call.Args[1:], Of: mapped.Of, Mapped: mapped}
	// IN alone is null or false for a null according to whether the set is empty, which would show a role that hidden rows have a value.
	return query.And(query.Test(query.OpIn, column, values), query.Not(query.Test(query.OpIsNull, column)))
}
