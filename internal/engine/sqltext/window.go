package sqltext

import (
	"cmp"
	"slices"

	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// windowing gathers the window functions of one SELECT. Those of one window share a node, which has no input yet.
type windowing struct {
	named []*syntax.Window
	nodes []*query.Window
}

func (w *windowing) defines(ref query.Ref) bool {
	return slices.ContainsFunc(w.nodes, func(n *query.Window) bool {
		return slices.ContainsFunc(n.Calls, func(call query.AggregateCall) bool { return call.Ref == ref })
	})
}

// windowFunctions has the least and the most arguments of each function that needs OVER.
var windowFunctions = map[query.AggregateFunc][2]int{
	query.RowNumber: {}, query.Rank: {}, query.DenseRank: {}, query.PercentRank: {}, query.CumeDist: {}, query.Ntile: {1, 1},
	query.Lag: {1, 3}, query.Lead: {1, 3}, query.FirstValue: {1, 1}, query.LastValue: {1, 1}, query.NthValue: {2, 2},
}

func (b *binder) windowed(parsed *syntax.Call, s *scope) query.Expr {
	if s.windows == nil {
		panic(parsed.Errorf("window functions are not allowed in %s", s.clause))
	}
	inner := s.withoutWindows("a window function")
	node := b.window(parsed.Over, s.windows, inner)
	add := func(call query.AggregateCall) query.Expr { return b.addCall(parsed, &node.Calls, call) }
	counts, own := windowFunctions[query.AggregateFunc(parsed.Name)]
	switch {
	case parsed.Distinct || parsed.Order != nil:
		panic(parsed.Errorf("a window function takes no DISTINCT, and no ORDER BY among its arguments"))
	case isAggregate(parsed.Name):
		return b.aggregateOf(parsed, inner, add)
	case !own:
		panic(parsed.Errorf("%s is no window function, so it takes no OVER", parsed.Name))
	case parsed.Star || parsed.Filter != nil:
		panic(parsed.Errorf("%s is not an aggregate, so it takes no * or FILTER", parsed.Name))
	case len(parsed.Args) < counts[0] || len(parsed.Args) > counts[1]:
		panic(parsed.Errorf("%s takes %s, not %d", parsed.Name, function{least: counts[0], most: counts[1]}.arity(), len(parsed.Args)))
	}
	return add(b.windowCall(query.AggregateFunc(parsed.Name), b.values(parsed.Args, inner)))
}

func (b *binder) windowCall(f query.AggregateFunc, args []value) query.AggregateCall {
	call := query.AggregateCall{Func: f}
	count := func(v value) query.Expr { return b.as(v, intType, string(f)) }
	switch f {
	case query.Ntile:
		call.Arg = count(args[0])
	case query.FirstValue, query.LastValue:
		call.Arg = b.settle(args[0])
	case query.NthValue:
		call.Arg = b.settle(args[0])
		call.Extra = []query.Expr{count(args[1])}
	case query.Lag, query.Lead:
		choices, t := b.alike(string(f), slices.Concat(args[:1], args[min(2, len(args)):]))
		call.Arg = choices[0]
		call.Extra = []query.Expr{integer(1), append(choices, query.Null(t))[1]}
		if len(args) > 1 {
			call.Extra[0] = count(args[1])
		}
	}
	return call
}

// window finds the node of a window, or adds it.
func (b *binder) window(parsed *syntax.Window, w *windowing, s *scope) *query.Window {
	parsed = withBase(parsed, w.named)
	node := &query.Window{
		Partition: each(parsed.Partition, func(e syntax.Expr) query.Expr { return b.typed(e, s) }),
		Order:     b.sortKeys(parsed.Order, s),
		Frame:     query.Frame{Start: -query.Unbounded, Peers: true},
	}
	if parsed.Frame != nil {
		node.Frame = *parsed.Frame
	}
	for _, known := range w.nodes {
		if known.Frame == node.Frame && slices.EqualFunc(known.Partition, node.Partition, same) && sameOrder(known.Order, node.Order) {
			return known
		}
	}
	w.nodes = append(w.nodes, node)
	return node
}

// withBase completes a window by the one that it names, which must have been defined before it.
func withBase(w *syntax.Window, named []*syntax.Window) *syntax.Window {
	if w.Base.Text == "" {
		return w
	}
	i := slices.IndexFunc(named, func(other *syntax.Window) bool { return w.Base.Matches(other.Name.Text) })
	if i < 0 {
		panic(w.Base.Errorf("unknown window %s", Spell(w.Base.Text)))
	}
	whole := *withBase(named[i], named[:i])
	if w.Partition != nil || w.Order != nil && whole.Order != nil || (w.Order != nil || w.Frame != nil) && whole.Frame != nil {
		panic(w.Errorf("this can only add an order or a frame to the window %s", Spell(w.Base.Text)))
	}
	whole.Order = append(slices.Clip(whole.Order), w.Order...)
	whole.Frame = cmp.Or(w.Frame, whole.Frame)
	return &whole
}

// sortKeys binds an ORDER BY in which a name is never an output's.
func (b *binder) sortKeys(items []syntax.OrderItem, s *scope) []query.SortKey {
	return query.Map(items, func(item syntax.OrderItem) query.SortKey {
		e := b.typed(item.Expr, s)
		if !e.Type().Ordered() {
			panic(item.Errorf("values of type %s cannot be sorted", e.Type()))
		}
		return query.SortKey{Expr: e, Desc: item.Desc, NullsFirst: item.NullsFirst}
	})
}

func sameOrder(a, b []query.SortKey) bool {
	return slices.EqualFunc(a, b, func(x, y query.SortKey) bool {
		return x.Desc == y.Desc && x.NullsFirst == y.NullsFirst && same(x.Expr, y.Expr)
	})
}

// terms lists all that the windows evaluate, so that grouping can rewrite it.
func (w *windowing) terms(at syntax.Position) (terms []*term) {
	for _, node := range w.nodes {
		for _, e := range query.Exprs(node) {
			terms = append(terms, &term{value: value{at: at, expr: e}})
		}
	}
	return terms
}

// over puts the windows on rows, with their expressions as terms has them now.
func (w *windowing) over(rows query.Node, terms []*term) query.Node {
	for _, node := range w.nodes {
		rows = query.Rebuild(node, func(query.Node) query.Node { return rows }, func(query.Expr) query.Expr {
			next := terms[0]
			terms = terms[1:]
			return next.expr
		})
	}
	return rows
}
