package repair

import (
	"slices"

	"qis/query"
)

// mergeInput is an input that a merge may go on without. The columns that it would have fed are then
// null, which does no harm where they are only shown, or where a null can only lose the row.
type mergeInput struct {
	// input is its place in the repaired union. It is nil, and gone says why, if it has been left out already.
	input *query.SetInput
	gone  *query.Error
}

// need keeps merges from going on without the inputs that feed some expressions.
func (r *repairer) need(exprs ...query.Expr) {
	for _, use := range r.provenance.of(exprs...) {
		switch {
		case use.merged == nil:
		case use.merged.gone != nil:
			r.fail(use.merged.gone.Element, use.merged.gone.Cause, true)
		default:
			use.merged.input.Needed = true
		}
	}
}

// needWhereNullsCount applies need to the parts of expressions that make something of a null.
func (r *repairer) needWhereNullsCount(exprs ...query.Expr) {
	for _, e := range exprs {
		query.Inspect(e, func(part query.Expr) {
			switch part := part.(type) {
			case *query.Exists:
				r.need(query.AsExprs(query.OuterReads(part.Query))...)
			case *query.Call:
				if part.Op.Operator().Nulls == query.NullAware {
					r.need(part)
				}
			}
		})
	}
}

// reconciles reports whether a Project is that of a merge, whose expressions allow for skipped inputs themselves.
func reconciles(n *query.Project) bool {
	aggregate, ok := n.Input.(*query.Aggregate)
	return ok && aggregate.Merges()
}

// flagSkipped ties each Skipped column of a merge's union to its input, and makes it true for the inputs that are gone.
func (r *repairer) flagSkipped(union *query.SetOp, gone map[query.Ref]*query.Error) {
	for i := range union.Inputs {
		input := &union.Inputs[i]
		if input.Skipped != nil && union.Partial {
			r.provenance[input.Skipped.Slot] = []Use{{merged: &mergeInput{input: input}}}
		}
		for j, column := range union.Columns {
			if gone[column] == nil {
				continue
			}
			r.provenance[column.Slot] = []Use{{merged: &mergeInput{gone: gone[column]}}}
			flag := query.Computed{Ref: r.slots.New(column.Of), Expr: query.Bool(true)}
			input.Node, input.Columns = &query.Project{Input: input.Node, Columns: []query.Computed{flag}}, slices.Clone(input.Columns)
			input.Columns[j] = flag.Ref
		}
	}
}
