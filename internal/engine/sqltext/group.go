package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// grouping gathers the aggregates of one SELECT while its clauses are bound over the rows of FROM.
type grouping struct {
	input query.Node
	calls []query.AggregateCall
	// uses lists the columns named outside aggregates, for the message about one that is not grouped.
	uses []columnUse
}

type columnUse struct {
	at     syntax.Position
	column *column
}

func (g *grouping) defines(ref query.Ref) bool {
	return slices.ContainsFunc(g.calls, func(call query.AggregateCall) bool { return call.Ref == ref })
}

// groupKey binds an item of GROUP BY, where a name means a column of FROM before it means an output.
func (b *binder) groupKey(item syntax.ClauseItem, outputs []*term, s *scope) query.Expr {
	var output *term
	if name, ok := item.Expr.(syntax.Path); !ok || len(atBaseline(b, lookUp(b, name[0], s.columns))) == 0 {
		output = b.outputOf(item, outputs, "GROUP BY")
	}
	if output == nil {
		return b.typed(item.Expr, s.in("GROUP BY"))
	}
	output.value = value{at: output.at, expr: b.settle(output.value)}
	if slices.ContainsFunc(query.Reads(output.expr), s.grouping.defines) {
		panic(item.Errorf("aggregates are not allowed in GROUP BY"))
	}
	if slices.ContainsFunc(query.Reads(output.expr), s.windows.defines) {
		panic(item.Errorf("window functions are not allowed in GROUP BY"))
	}
	return output.expr
}

// group puts an Aggregate on a result, and makes its outputs and the other terms read that.
func (b *binder) group(r *result, g *grouping, keys []query.Expr, others []*term) {
	grouped := &regrouper{binder: b, input: slotsOf(g.input)}
	for _, key := range keys {
		if !slices.ContainsFunc(grouped.keys, func(other query.Expr) bool { return same(key, other) }) {
			grouped.keys = append(grouped.keys, key)
		}
	}
	grouped.refs = b.store(r, each(grouped.keys, func(key query.Expr) *term { return &term{value: value{expr: key}} }))
	r.outputs = only(r.outputs, func(output *term) bool { return grouped.term(output, g) })
	for _, t := range others {
		grouped.term(t, g)
	}
	r.node = &query.Aggregate{Input: r.node, Keys: grouped.refs, Calls: g.calls}
}

// regrouper rewrites expressions over the rows of FROM as expressions over groups.
type regrouper struct {
	*binder
	input map[query.Slot]bool
	// refs has the slot of each key, and then the columns that the keys determine.
	keys []query.Expr
	refs []query.Ref
	// stray is a column of the current term that has no single value in a group.
	stray *query.Ref
	// vetted is set for a term that the text had at its baseline.
	vetted bool
}

// term rewrites a term. It is false for a column that * has gained and that is not grouped.
func (r *regrouper) term(t *term, g *grouping) bool {
	if t.expr == nil {
		return true
	}
	r.stray, r.vetted = nil, !r.gained(t)
	t.expr = r.rewrite(t.expr)
	if r.stray == nil || r.gained(t) {
		return r.stray == nil
	}
	uses := only(g.uses, func(use columnUse) bool { return slices.Contains(query.Reads(use.column.read()), *r.stray) })
	uses = prefer(uses, func(use columnUse) bool { return !use.at.Before(t.at) })
	if len(uses) == 0 {
		panic(t.at.Errorf("this reads a column that must be in GROUP BY or inside an aggregate"))
	}
	panic(uses[0].at.Errorf("the column %s must be in GROUP BY or inside an aggregate", uses[0].column))
}

func (r *regrouper) rewrite(e query.Expr) query.Expr {
	switch e.(type) {
	case *query.Const, query.Param:
		return e
	}
	if i := slices.IndexFunc(r.keys, func(key query.Expr) bool { return same(key, e) }); i >= 0 {
		return r.refs[i]
	}
	switch e := e.(type) {
	case *query.Call:
		return query.Apply(e.Op, e.Of, each(e.Args, r.rewrite)...)
	case *query.Exists:
		return &query.Exists{Query: r.rewriteAll(e.Query)}
	case query.Ref:
		if r.input[e.Slot] && (r.determined(e) || r.vetted && r.markKeyLost(e)) {
			r.refs = query.AddRefs(r.refs, e)
		} else if r.input[e.Slot] && r.stray == nil {
			r.stray = &e
		}
	}
	return e
}

func (r *regrouper) rewriteAll(n query.Node) query.Node {
	return query.Rebuild(n, r.rewriteAll, r.rewrite)
}

// markKeyLost lets an ungrouped column bind if its table has changed since the text was accepted,
// when a key must have determined it. Repair then finds the query obsolete.
func (r *regrouper) markKeyLost(ref query.Ref) bool {
	c, ok := r.scanned[ref.Slot]
	if !ok || c.table.Version <= r.baseline {
		return false
	}
	i := slices.IndexFunc(c.scan.Columns, func(column query.ScanColumn) bool { return column.Ref == ref })
	c.scan.Columns[i].KeyLost = true
	return true
}

// determined reports whether the keys hold the primary key of the table that a slot is read from.
// Grouping by that slot as well then changes no group.
func (r *regrouper) determined(ref query.Ref) bool {
	c, ok := r.scanned[ref.Slot]
	if !ok || c.table.Def.KeyAssumed || len(c.table.Def.Key) == 0 {
		return false
	}
	return !slices.ContainsFunc(c.table.Def.Key, func(part string) bool {
		return !slices.ContainsFunc(r.refs, func(key query.Ref) bool {
			k := r.scanned[key.Slot]
			return k.scan == c.scan && k.column.Def.Name == part && k.column.Def.NotNull &&
				(k.column.Status == catalog.Live || k.column.Status == catalog.Renamed)
		})
	})
}
