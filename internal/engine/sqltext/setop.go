package sqltext

import (
	"fmt"
	"slices"

	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

func (b *binder) setOperation(q *syntax.Query, outer *scope, need purpose) *result {
	set := q.Set
	inputs := each(set.Inputs, func(input *syntax.Query) *result { return b.query(input, outer, forRows) })
	b.alignGained(inputs)
	first := inputs[0].outputs
	for i, input := range inputs {
		if len(input.outputs) != len(first) {
			panic(set.Inputs[i].Errorf("each query of %s needs the same number of columns: the first has %d, and this has %d",
				set.Kind, len(first), len(input.outputs)))
		}
	}
	node := &query.SetOp{Kind: set.Kind, All: set.All}
	r := &result{node: node}
	for i, output := range first {
		values := each(inputs, func(input *result) value { return input.outputs[i].value })
		exprs, t := b.alike(fmt.Sprintf("column %d of %s", i+1, set.Kind), values)
		for j, input := range inputs {
			input.outputs[i].value = value{at: values[j].at, expr: exprs[j]}
		}
		ref := b.slots.New(t)
		node.Columns = append(node.Columns, ref)
		r.outputs = append(r.outputs, &term{output.candidate, value{at: output.at, expr: ref}})
	}
	for _, input := range inputs {
		columns := b.store(input, input.outputs)
		node.Inputs = append(node.Inputs, query.SetInput{Node: input.node, Columns: columns})
	}
	_, combined := r.relation(q.Position)
	s := &scope{outer: outer, columns: combined.columns, clause: "the ORDER BY of " + string(set.Kind)}
	b.sort(r, b.ordering(q.OrderBy, nil, r.outputs, s), need)
	return r
}

// alignGained keeps the columns that * has gained only where every input has gained the same ones,
// since the inputs are matched by position.
func (b *binder) alignGained(inputs []*result) {
	paired := func(x, y *term) bool {
		if !b.gained(x) || !b.gained(y) {
			return b.gained(x) == b.gained(y)
		}
		return x.name == y.name && x.expr.Type() == y.expr.Type()
	}
	if slices.ContainsFunc(inputs, func(input *result) bool { return !slices.EqualFunc(inputs[0].outputs, input.outputs, paired) }) {
		for _, input := range inputs {
			input.outputs = atBaseline(b, input.outputs)
		}
	}
}
