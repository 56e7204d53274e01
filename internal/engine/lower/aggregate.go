package lower

import (
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// summary lowers an `_aggregate` field. On a relation, each value of per has figures of its own.
func (r *rows) summary(s *selected, per []query.Expr) *query.Nest {
	keyed := &query.Project{Input: r.filtered(s)}
	aggregate := &query.Aggregate{Input: keyed}
	for _, key := range per {
		ref := r.Slots.New(key.Type())
		keyed.Columns = append(keyed.Columns, query.Computed{Ref: ref, Expr: key})
		aggregate.Keys = append(aggregate.Keys, ref)
	}
	object := r.object(s, func(child *selected, field *query.Field) { field.Object = r.figures(child, aggregate) })
	r.call(aggregate, query.Count, nil) // an aggregate needs a call, even where only __typename is selected
	return &query.Nest{From: aggregate, ChildKeys: query.AsExprs(aggregate.Keys), Shape: query.Summary, Object: object}
}

func (r *rows) groups(s *selected) *query.Nest {
	by := r.argument(s, "by")
	aggregate := &query.Aggregate{Input: r.filtered(s), Keys: r.listed(by)}
	if len(aggregate.Keys) == 0 {
		r.fail(refuse(by.at, "`by` needs at least one column"))
	}
	object := r.object(s, func(child *selected, field *query.Field) {
		if child.Name == "aggregate" {
			field.Object = r.figures(child, aggregate)
			return
		}
		field.Object = r.object(child, func(key *selected, field *query.Field) {
			column, ref := r.named(key.Name)
			if !slices.Contains(aggregate.Keys, ref) {
				r.fail(refuse(key.Position, "%s is not among the columns in `by`", key.Name))
			}
			field.Value, field.Element = ref, query.ElementName(r.table.Name, column.Name)
		})
	})
	tree := limited(sorted(aggregate, r.thenBy(nil, aggregate.Keys)), r.argument(s, "limit").expr, r.argument(s, "offset").expr, nil)
	return &query.Nest{From: tree, Object: object}
}

// figures lowers `aggregate { count sum {…} }`, and adds the calls that it needs.
func (r *rows) figures(s *selected, aggregate *query.Aggregate) *query.Object {
	return r.object(s, func(function *selected, field *query.Field) {
		if function.Name == "count" {
			field.Value = query.Cast(r.call(aggregate, query.Count, nil), catalog.Int.Type())
			field.OrElse = scalar.Integer(0)
			return
		}
		field.Object = r.object(function, func(operand *selected, field *query.Field) {
			column, ref := r.named(operand.Name)
			field.Value = r.call(aggregate, query.AggregateFunc(function.Name), ref)
			field.Element = query.ElementName(r.table.Name, column.Name)
		})
	})
}

func (r *rows) call(aggregate *query.Aggregate, function query.AggregateFunc, arg query.Expr) query.Ref {
	for _, call := range aggregate.Calls {
		if call.Func == function && call.Arg == arg {
			return call.Ref
		}
	}
	var argType catalog.Type
	if arg != nil {
		argType = arg.Type()
	}
	ref := r.Slots.New(function.Result(argType))
	aggregate.Calls = append(aggregate.Calls, query.AggregateCall{Ref: ref, Func: function, Arg: arg})
	return ref
}
