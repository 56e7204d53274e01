package lower

import (
	"cmp"

	"qis/catalog"
	"qis/query"
)

// filtered is the table's rows that match a field's `where`.
func (r *rows) filtered(s *selected) query.Node {
	return query.Where(cmp.Or(r.joined, query.Node(r.scan)), r.condition(r.argument(s, "where")))
}

func (r *rows) condition(where input) query.Expr {
	var conditions []query.Expr
	for i, name := range where.names {
		switch value := where.items[i]; {
		case !value.given || !r.term():
		case value.null:
			r.fail(refuse(value.at, "the condition on %s is null: leave it out, or test for null with _is_null", name))
		default:
			conditions = append(conditions, r.member(name, value))
		}
	}
	return query.And(conditions...)
}

func (r *rows) member(name string, value input) query.Expr {
	r.requireContent(name, value)
	switch name {
	case "_not":
		return query.Not(r.condition(value))
	case "_and", "_or":
		var conditions []query.Expr
		for _, item := range value.items {
			r.requireContent(name, item)
			if len(item.names) > 0 || r.term() {
				conditions = append(conditions, r.condition(item))
			}
			if r.err != nil {
				break
			}
		}
		if name == "_or" {
			return query.Or(conditions...)
		}
		return query.And(conditions...)
	}
	if column, ref := r.named(name); column != nil {
		conditions := make([]query.Expr, len(value.names))
		for i, operator := range value.names {
			conditions[i] = r.comparison(name, ref, operator, value.items[i])
		}
		return query.And(conditions...)
	}
	way := r.follow(name)
	return &query.Exists{Query: query.Where(way.target.scan, way.condition(way.near), way.target.condition(value))}
}

var (
	operators = map[string]query.Op{
		"_eq": query.OpEq, "_neq": query.OpNe, "_gt": query.OpGt, "_gte": query.OpGe, "_lt": query.OpLt, "_lte": query.OpLe,
		"_like": query.OpLike, "_ilike": query.OpILike,
	}
	negations = map[string]string{"_nin": "_in", "_nlike": "_like", "_nilike": "_ilike"}
)

func (r *rows) comparison(name string, column query.Ref, operator string, value input) query.Expr {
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
	case operator == "_concept":
		return query.Test(query.OpConcept, column, value.expr)
	case operator == "_in":
		return query.Test(query.OpIn, column, r.set(value, column.Of))
	}
	return query.Test(operators[operator], column, r.operand(value, column.Of))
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
