package lower

import (
	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
)

// filtered is the table's rows that match a field's `where`.
func (r *rows) filtered(s *selected) query.Node {
	return query.Where(r.all(), r.condition(r.argument(s, "where")))
}

func (r *rows) condition(where input) query.Expr { return r.boolean(where, r.member) }

// each is the condition that all the fields of an object hold.
func (l *lowerer) each(object input, lower func(name string, value input) query.Expr) query.Expr {
	var conditions []query.Expr
	for i, name := range object.names {
		switch value := object.items[i]; {
		case !value.given || !l.term():
		case value.null:
			l.fail(refuse(value.at, "the condition on %s is null: leave it out, or test for null with _is_null", name))
		default:
			l.requireContent(name, value)
			conditions = append(conditions, lower(name, value))
		}
	}
	return query.And(conditions...)
}

// boolean is each, for an object that may have _and, _or and _not.
func (l *lowerer) boolean(object input, lower func(name string, value input) query.Expr) query.Expr {
	return l.each(object, func(name string, value input) query.Expr {
		switch name {
		case "_not":
			return query.Not(l.boolean(value, lower))
		case "_and":
			return query.And(l.booleans(name, value, lower)...)
		case "_or":
			return query.Or(l.booleans(name, value, lower)...)
		}
		return lower(name, value)
	})
}

func (l *lowerer) booleans(name string, list input, lower func(name string, value input) query.Expr) (conditions []query.Expr) {
	for _, item := range list.items {
		l.requireContent(name, item)
		if len(item.names) > 0 || l.term() {
			conditions = append(conditions, l.boolean(item, lower))
		}
		if l.err != nil {
			break
		}
	}
	return conditions
}

func (r *rows) member(name string, value input) query.Expr {
	if column, ref := r.named(name); column != nil {
		return r.comparisons(name, ref, value)
	}
	switch way, isWay := schema.WayNamed(r.catalog, r.table, name); {
	case !isWay:
		return r.searchRows(value)
	case name == way.Aggregate:
		return r.byFigures(name, value)
	}
	return r.follow(name).has(value)
}

func (r *rows) comparisons(name string, subject query.Expr, tests input) query.Expr {
	conditions := make([]query.Expr, len(tests.names))
	for i, operator := range tests.names {
		conditions[i] = r.comparison(name, subject, operator, tests.items[i])
	}
	return query.And(conditions...)
}

var (
	operators = map[string]query.Op{
		"_eq": query.OpEq, "_neq": query.OpNe, "_gt": query.OpGt, "_gte": query.OpGe, "_lt": query.OpLt, "_lte": query.OpLe,
		"_like": query.OpLike, "_ilike": query.OpILike, "_regex": query.OpRegexp, "_iregex": query.OpCaselessRegexp,
		"_contains": query.OpContains, "_overlaps": query.OpOverlaps, "_has_keys_any": query.OpHasAnyKey, "_has_keys_all": query.OpHasAllKeys,
	}
	negations = map[string]string{"_nin": "_in", "_nlike": "_like", "_nilike": "_ilike", "_nregex": "_regex", "_niregex": "_iregex"}
)

func (r *rows) comparison(name string, column query.Expr, operator string, value input) query.Expr {
	// Hasura once took these to mean "no condition", and a missing variable then matched every row.
	switch {
	case !value.given:
		r.fail(refuse(value.at, "%s: %s compares with a variable that was not given; to test for null use _is_null", name, operator))
		return query.Bool(false)
	case value.null:
		r.fail(refuse(value.at, "%s: %s cannot compare with null; use _is_null: true or false", name, operator))
		return query.Bool(false)
	}
	if positive, negated := negations[operator]; negated {
		return query.Not(r.comparison(name, column, positive, value))
	}
	switch {
	case operator == "_is_null" && value.word == "true":
		return query.Test(query.OpIsNull, column)
	case operator == "_is_null":
		return query.Not(query.Test(query.OpIsNull, column))
	case (operator == "_concept" || operator == catalog.SearchField) && r.defOf(column) == nil:
		r.fail(refuse(value.at, "%s: %s applies to a column, and not to a figure", name, operator))
		return query.Bool(false)
	case operator == catalog.SearchField:
		return r.search(value.expr, column)
	case operator == "_contained_in":
		return query.Test(query.OpContains, r.operand(value, column.Type()), column)
	case operator == "_has_key":
		return query.Test(query.OpHasKey, column, value.expr)
	case operator == "_has_keys_any", operator == "_has_keys_all":
		return query.Test(operators[operator], column, r.operand(value, catalog.Type{Kind: catalog.String, List: true}))
	case operator == "_concept":
		return query.Test(query.OpConcept, column, value.expr)
	case operator == "_in":
		return query.Test(query.OpIn, column, r.set(value, column.Type()))
	}
	return query.Test(operators[operator], column, r.operand(value, column.Type()))
}

// defOf is the column that an expression reads as it is, or nil.
func (l *lowerer) defOf(e query.Expr) *catalog.ColumnDef {
	if ref, isRef := e.(query.Ref); isRef {
		return l.defs[ref.Slot]
	}
	return nil
}

// operand is an input as a single value of type t, which may be a list.
func (l *lowerer) operand(in input, t catalog.Type) query.Expr {
	switch {
	case !in.present():
		return query.Null(t)
	case !t.List:
		return in.expr
	case in.expr != nil:
		return query.Apply(query.OpList, t, in.expr)
	}
	return query.Apply(query.OpList, t, l.operands(in, t.Kind.Type())...)
}

// set is an input list as a set of values of type t.
func (l *lowerer) set(in input, t catalog.Type) query.Expr {
	if in.expr != nil {
		return in.expr
	}
	return query.Apply(query.OpSet, t, l.operands(in, t)...)
}

func (l *lowerer) operands(list input, t catalog.Type) []query.Expr {
	items := make([]query.Expr, len(list.items))
	for i, item := range list.items {
		items[i] = l.operand(item, t)
	}
	return items
}
