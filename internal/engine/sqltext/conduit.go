package sqltext

import (
	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// Conduit is a view that a write can pass through: each of its columns is one of a single table,
// as it is or through functions that have inverses.
type Conduit struct {
	Table   catalog.ID
	binder  *binder
	outputs map[string]query.Expr
}

// application is a call of a function that has an inverse.
type application struct {
	name string
	arg  query.Expr
}

// BindConduit is nil for a view that is no Conduit.
func BindConduit(view *catalog.View, c *catalog.Catalog) *Conduit {
	if view.SQL == "" {
		return nil
	}
	b := newBinder(Env{Catalog: c, Baseline: view.Baseline, Slots: &query.Slots{}, Granted: true})
	b.applied = map[query.Expr]application{}
	rows, err := syntax.Try(func() *result { return b.view(view) })
	if err != nil {
		return nil
	}
	scan, whole := rows.node.(*query.Scan)
	if !whole || scan.Routine != 0 || scan.Args != nil || scan.Field != nil {
		return nil
	}
	conduit := &Conduit{Table: scan.Table, binder: b, outputs: map[string]query.Expr{}}
	for _, output := range rows.outputs {
		inner := output.expr
		for call, ok := b.applied[inner]; ok; call, ok = b.applied[inner] {
			inner = call.arg
		}
		if _, plain := inner.(query.Ref); !plain {
			return nil
		}
		conduit.outputs[output.name] = output.expr
	}
	return conduit
}

// Undo gives the column of Table behind one of the view's, and the value there that shows as given.
// It is false if the view no longer has the column, or an inverse does not take its function's result.
func (c *Conduit) Undo(name string, given query.Expr) (column query.Assigned, stored query.Expr, ok bool) {
	b, shown := c.binder, c.outputs[name]
	err := syntax.Catch(func() {
		for call, more := b.applied[shown]; more; call, more = b.applied[shown] {
			f := b.catalog.Functions()[call.name]
			given, shown = query.Cast(b.body(call.name, f.Inverse, f.Args, []value{{expr: given}}), call.arg.Type()), call.arg
		}
	})
	ref, found := shown.(query.Ref)
	if err != nil || !found {
		return column, nil, false
	}
	return query.Assigned{Column: b.scanned[ref.Slot].column.ID, Of: ref.Of}, given, true
}
