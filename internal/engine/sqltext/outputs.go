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
		if isCount(output.expr, counts) {
			output.expr = query.Cast(output.expr, intType)
		}
	}
}

func isCount(e query.Expr, counts map[query.Ref]bool) bool {
	if subquery, ok := e.(*query.Exists); ok {
		findCounts(subquery.Query, counts)
		e, _ = subquery.Value()
	}
	ref, ok := e.(query.Ref)
	return ok && counts[ref]
}

func findCounts(n query.Node, counts map[query.Ref]bool) {
	for _, input := range query.Inputs(n) {
		findCounts(input, counts)
	}
	switch n := n.(type) {
	case *query.Aggregate, *query.Window:
		for _, call := range query.CallsOf(n) {
			counting := slices.Contains([]query.AggregateFunc{query.Count, query.RowNumber, query.Rank, query.DenseRank}, call.Func)
			counts[call.Ref] = counting || call.Func == query.Only && isCount(call.Arg, counts)
		}
	case *query.Project:
		for _, column := range n.Columns {
			_, isSubquery := column.Expr.(*query.Exists)
			counts[column.Ref] = isSubquery && isCount(column.Expr, counts)
		}
	case *query.SetOp:
		for i, ref := range n.Columns {
			counts[ref] = !slices.ContainsFunc(n.Inputs, func(input query.SetInput) bool { return !counts[input.Columns[i]] })
		}
	}
}
