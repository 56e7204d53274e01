package lower

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
	"qis/query/scalar"
)

// reading starts a reading of a field's rows. On a relation, per has the keys that deal them to their parents.
type reading func() (r *rows, per []query.Expr)

// summary lowers an `_aggregate` field. On a relation, each parent has figures of its own.
func (l *lowerer) summary(s *selected, read reading) *query.Nest {
	r, per := read()
	counted := r.filtered(s)
	if l.argument(s, "limit").present() || l.argument(s, "offset").present() || l.argument(s, "distinct_on").present() {
		counted = r.choose(s, counted, per, nil)
	}
	g := r.groupBy(counted, per)

	object := l.object(s, func(child *selected, field *query.Field) {
		if child.Name == schema.AggregateField {
			field.Object = g.figures(child)
			return
		}
		again, per := read()
		field.Nest = again.list(s, child, per)
		field.Nest.ParentKeys = query.AsExprs(g.Keys)
	})
	return g.summary(object)
}

// grouping is an aggregate over a table's rows, which gains calls as the fields and arguments ask for them.
type grouping struct {
	*query.Aggregate
	rows *rows
}

func (r *rows) groupBy(input query.Node, keys []query.Expr) grouping {
	keyed := &query.Project{Input: input}
	g := grouping{&query.Aggregate{Input: keyed}, r}
	for _, key := range keys {
		g.Keys = append(g.Keys, r.define(keyed, key))
	}
	return g
}

func (l *lowerer) define(in *query.Project, e query.Expr) query.Ref {
	ref := l.Slots.New(e.Type())
	in.Columns = append(in.Columns, query.Computed{Ref: ref, Expr: e})
	return ref
}

func (g grouping) summary(object *query.Object) *query.Nest {
	g.call(query.Count, nil) // an aggregate needs a call, even where only __typename is selected
	return &query.Nest{From: g.Aggregate, ChildKeys: query.AsExprs(g.Keys), Shape: query.Summary, Object: object}
}

// figures lowers `aggregate { count sum {…} }`.
func (g grouping) figures(s *selected) *query.Object {
	r := g.rows
	return r.object(s, func(function *selected, field *query.Field) {
		if function.Name == schema.CountField {
			showCount(field, g.count(r.argument(function, "columns"), r.argument(function, "distinct")))
			return
		}
		field.Object = r.object(function, func(operand *selected, field *query.Field) {
			column, _ := r.named(operand.Name)
			field.Value = g.figure(function.Name, operand.Name)
			field.Element = query.ElementName(r.table.Name, column.Name)
		})
	})
}

func showCount(field *query.Field, count query.Expr) {
	field.Value = query.Cast(count, catalog.Int.Type())
	field.OrElse = scalar.Integer(0)
}

// figure is a function, other than count, of the column behind a field.
func (g grouping) figure(function, name string) query.Expr {
	_, column := g.rows.named(name)
	if spread, found := query.Spreads[function]; found {
		return spread.Of(func() query.Expr { return column }, g.call)
	}
	return g.call(query.AggregateFunc(function), column)
}

// count is of the rows that have a value in each of some columns, or of the different values that those have.
func (g grouping) count(names, distinct input) query.Expr {
	columns := query.AsExprs(g.rows.listed(names))
	once := distinct.word == "true"
	switch {
	case len(columns) == 0:
		if once {
			g.rows.failOfValue(refuse(distinct.at, "a distinct count needs the columns whose values it is to count"))
		}

		return g.call(query.Count, nil)
	case len(columns) == 1:
		return g.add(query.AggregateCall{Func: query.Count, Arg: columns[0], Distinct: once})
	}

	counts := query.Map(columns, func(column query.Expr) query.Expr { return query.Not(query.Test(query.OpIsNull, column)) })
	if once {
		place := query.AggregateCall{Ref: g.rows.Slots.New(catalog.BigInt.Type()), Func: query.RowNumber}
		partition := slices.Concat(query.AsExprs(g.Keys), columns)
		g.Input = &query.Window{Input: g.Input, Partition: partition, Frame: query.WholePartition, Calls: []query.AggregateCall{place}}
		counts = append(counts, query.Test(query.OpEq, place.Ref, one))
	}
	return g.call(query.Count, query.Apply(query.OpCase, one.Of, query.And(counts...), one, query.Null(one.Of)))
}

func (g grouping) call(function query.AggregateFunc, arg query.Expr) query.Expr {
	return g.add(query.AggregateCall{Func: function, Arg: arg})
}

// add defines a call, unless the aggregate has it.
func (g grouping) add(call query.AggregateCall) query.Ref {
	for _, known := range g.Calls {
		if known.Func == call.Func && known.Arg == call.Arg && known.Distinct == call.Distinct {
			return known.Ref
		}
	}
	var argType catalog.Type
	if call.Arg != nil {
		argType = call.Arg.Type()
	}
	call.Ref = g.rows.Slots.New(call.Func.Result(argType))
	g.Calls = append(g.Calls, call)
	return call.Ref
}

// test lowers a condition such as `sum: {total: {_gt: 100}}`.
func (g grouping) test(function string, columns input) query.Expr {
	return g.rows.each(columns, func(name string, comparisons input) query.Expr {
		return g.rows.comparisons(name, g.figure(function, name), comparisons)
	})
}

// order lowers a term such as `sum: {total: desc}`.
func (g grouping) order(function string, term input) (keys []query.SortKey) {
	if function == schema.CountField {
		return []query.SortKey{sortKey(g.call(query.Count, nil), term)}
	}
	for name, direction := range g.rows.sortTerms(term) {
		keys = append(keys, sortKey(g.figure(function, name), direction))
	}
	return keys
}
