package sourcetest

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"golang.org/x/sync/errgroup"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

const randomTrees = 1000

// domains has the few values that the random tables hold, so that they often match.
var domains = map[catalog.Kind][]string{
	catalog.Int:     {"1", "2", "3", "10"},
	catalog.BigInt:  {"0", "1", "2"},
	catalog.String:  {"a", "A", "b", "10"},
	catalog.Decimal: {"1.500", "9.000", "10.000"},
	catalog.Date:    {"2024-03-09", "2024-03-10"},
	catalog.Boolean: {"t", "f"},
}

// testRandomTrees compares a connector with the reference on every way of stacking nodes.
func testRandomTrees(t *testing.T, source Source) {
	g := &trees{random: rand.New(rand.NewPCG(1, 2))}
	tables := reference{"a": g.table("a"), "b": g.table("b")}
	g.Captured = source.capture(t, tables["a"], tables["b"])
	g.MayDecline = true
	accepted, count := 0, cmp.Or(source.Trees, randomTrees)
	var running errgroup.Group
	running.SetLimit(4)
	for i := 0; i < count && !t.Failed(); i++ {
		tree := g.node(1+i%5, nil)
		columns := g.some(query.Outputs(tree), 4)
		if _, err := g.Compile(tree, columns...); err != nil {
			continue
		}
		var want Collector
		for _, row := range tables.rows(tree, record{}) {
			values := make([]scalar.Value, len(columns))
			for i, column := range columns {
				values[i] = row[column.Slot]
			}
			_ = want.Row(values)
		}
		running.Go(func() error { g.Expect(tree, columns, want.Rows...); return nil })
		accepted++
	}
	_ = running.Wait()
	t.Logf("ran %d of %d trees", accepted, count)
}

// trees makes trees whose answer is fully defined: a limit is always above a total order.
type trees struct {
	*Captured
	random *rand.Rand
}

func oneOf[T any](g *trees, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *trees) coin() bool { return oneOf(g, true, false) }

func (g *trees) some(refs []query.Ref, most int) (chosen []query.Ref) {
	for range g.random.IntN(most + 1) {
		chosen = query.AddRefs(chosen, oneOf(g, refs...))
	}
	return chosen
}

func (g *trees) table(name string) Table {
	table := Table{Name: name, Key: []string{"id"}, Columns: []Column{
		{"id", catalog.Int}, {"n", catalog.Int}, {"s", catalog.String}, {"d", catalog.Decimal}, {"day", catalog.Date}, {"flag", catalog.Boolean},
	}}
	for id := range 5 {
		row := []string{strconv.Itoa(id)}
		for _, column := range table.Columns[1:] {
			row = append(row, oneOf(g, append([]string{Null}, domains[column.Kind]...)...))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// node makes a tree of at least one column, whose expressions may read the outer slots too.
func (g *trees) node(depth int, outer []query.Ref) query.Node {
	if depth == 0 {
		scan, _ := g.Scan(oneOf(g, "a", "b"))
		return scan
	}
	input := g.node(depth-1, outer)
	own := query.Outputs(input)
	switch g.random.IntN(8) {
	case 0, 1:
		return &query.Filter{Input: input, Cond: g.condition(2, slices.Concat(own, outer))}
	case 2:
		projected, _ := g.Compute(input, g.value(slices.Concat(own, outer)))
		return projected
	case 3:
		right := g.node(g.random.IntN(min(depth, 3)), outer)
		key := oneOf(g, own...)
		on := query.Expr(query.Test(query.OpEq, key, g.like(key, query.Outputs(right))))
		if g.coin() {
			on = query.And(on, g.condition(0, slices.Concat(own, query.Outputs(right))))
		}
		return &query.Join{Kind: oneOf(g, query.InnerJoin, query.LeftJoin, query.FullJoin), Left: input, Right: right, On: on}
	case 4:
		calls := []query.AggregateCall{g.Call(query.Count, nil), g.Call(oneOf(g, query.Count, query.Min, query.Max), oneOf(g, own...))}
		return &query.Aggregate{Input: input, Keys: g.some(own, 2), Calls: calls[:1+g.random.IntN(2)]}
	case 5:
		return g.setOp(input, g.node(g.random.IntN(depth), outer))
	case 6:
		return g.sort(input)
	}
	if !sorted(input) {
		input = g.sort(input)
	}
	return &query.Limit{Input: input, Count: integer(1 + g.random.IntN(4)), Offset: integer(g.random.IntN(2)), Per: query.AsExprs(g.some(own, 1))}
}

func (g *trees) sort(input query.Node) query.Node {
	sort, own := &query.Sort{Input: input}, query.Outputs(input)
	for _, ref := range query.AddRefs(g.some(own, 2), own...) {
		sort.Keys = append(sort.Keys, query.SortKey{Expr: ref, Desc: g.coin(), NullsFirst: g.coin(), CodePoint: true})
	}
	return sort
}

func (g *trees) setOp(left, right query.Node) query.Node {
	op := &query.SetOp{Kind: oneOf(g, query.Union, query.Intersect, query.Except), All: g.coin(), Inputs: []query.SetInput{{Node: left}, {Node: right}}}
	for range 1 + g.random.IntN(2) {
		first := oneOf(g, query.Outputs(left)...)
		projected, second := g.Compute(op.Inputs[1].Node, g.like(first, query.Outputs(right)))
		op.Inputs[0].Columns = append(op.Inputs[0].Columns, first)
		op.Inputs[1] = query.SetInput{Node: projected, Columns: append(op.Inputs[1].Columns, second)}
		op.Columns = append(op.Columns, g.New(first.Of))
	}
	return op
}

// like is a slot of the same type as model if there is one, or else a constant.
func (g *trees) like(model query.Ref, refs []query.Ref) query.Expr {
	refs = slices.DeleteFunc(slices.Clone(refs), func(ref query.Ref) bool { return ref.Of != model.Of })
	if len(refs) == 0 {
		return query.Literal(model.Of, oneOf(g, domains[model.Of.Kind]...))
	}
	return oneOf(g, refs...)
}

func (g *trees) value(refs []query.Ref) query.Expr {
	ref := oneOf(g, refs...)
	switch g.random.IntN(5) {
	case 0:
		return ref
	case 1:
		return g.like(ref, nil)
	case 2:
		return query.Apply(query.OpCoalesce, ref.Of, ref, g.like(ref, nil))
	case 3:
		return query.Apply(query.OpCase, ref.Of, g.condition(0, refs), ref, g.like(ref, refs))
	}
	return g.condition(1, refs)
}

func (g *trees) condition(depth int, refs []query.Ref) query.Expr {
	ref := oneOf(g, refs...)
	switch g.random.IntN(4 + 4*min(depth, 1)) {
	case 0:
		return query.Test(query.OpIsNull, ref)
	case 1:
		return In(ref, domains[ref.Of.Kind][:g.random.IntN(3)]...)
	case 2, 3:
		test := query.Test(oneOf(g, query.OpEq, query.OpNe, query.OpLt, query.OpGe), ref, g.like(ref, oneOf(g, refs, nil)))
		test.CodePoint = true
		return test
	case 4:
		return query.Not(g.condition(depth-1, refs))
	case 5:
		return query.Test(oneOf(g, query.OpAnd, query.OpOr), g.condition(depth-1, refs), g.condition(depth-1, refs))
	}
	inner := g.node(g.random.IntN(depth+1), refs)
	if g.coin() {
		inner = query.Where(inner, query.Test(query.OpEq, ref, g.like(ref, query.Outputs(inner))))
	}
	return &query.Exists{Query: inner}
}
