package sqltext

import (
	"slices"

	"qis/query"
)

// finish turns the result of the last pass into a Statement.
func (b *binder) finish(r *result, params []Parameter) *Statement {
	statement := &Statement{Root: prune(r.node, each(r.outputs, (*term).ref), b.slots), Params: params}
	nulls := nullability{b, map[query.Slot]presence{}}
	nulls.node(statement.Root)
	named := map[string]bool{}
	for _, t := range r.outputs {
		if named[t.name] {
			panic(t.at.Errorf("two columns are named %s: rename one with AS", Spell(t.name)))
		}
		named[t.name] = true
		output := Output{Name: t.name, Ref: t.ref(), NonNull: nulls.slots[t.ref().Slot] == always}
		if origin, ok := b.scanned[output.Ref.Slot]; ok {
			output.Table, output.Column = origin.table.ID, origin.column.ID
		}
		statement.Columns = append(statement.Columns, output)
	}
	return statement
}

// narrowCounts serves an output that is a plain count as an Int, as the generated schema does,
// so that clients get a JSON number. Inside the query a count is a BigInt.
func narrowCounts(r *result) {
	counts := map[query.Ref]bool{}
	findCounts(r.node, counts)
	for _, output := range r.outputs {
		if ref, ok := output.expr.(query.Ref); ok && counts[ref] {
			output.expr = query.Cast(output.expr, intType)
		}
	}
}

func findCounts(n query.Node, counts map[query.Ref]bool) {
	for _, input := range query.Inputs(n) {
		findCounts(input, counts)
	}
	switch n := n.(type) {
	case *query.Aggregate:
		for _, call := range n.Calls {
			counts[call.Ref] = call.Func == query.Count
		}
	case *query.SetOp:
		for i, ref := range n.Columns {
			counts[ref] = !slices.ContainsFunc(n.Inputs, func(input query.SetInput) bool { return !counts[input.Columns[i]] })
		}
	}
}
