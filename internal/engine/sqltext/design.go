package sqltext

import (
	"strconv"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// Design is a query that can be put together by pointing: Outlines, with an order and a limit.
type Design struct {
	Selects []DesignSelect
	Order   []DesignOrder
	Limit   *int
}

// DesignSelect is an Outline whose condition is a list of clauses. A row must pass one test of each.
type DesignSelect struct {
	*Outline
	// All marks a Combine that keeps duplicates.
	Distinct, All bool
	Clauses       [][]DesignTest
}

// DesignTest is a test of one column.
type DesignTest struct {
	*OutlineCondition
	Negated bool
}

// DesignOrder sorts by a column of a table of the only SELECT or, with no Table, by a bare name.
type DesignOrder struct {
	Table      *int
	Name       string
	Descending bool
}

// ReadDesign reads a text that is a Design. The error for any other is an *Error that names the first obstacle.
func ReadDesign(text string) (*Design, error) {
	return syntax.Try(func() *Design {
		q := syntax.Parse(text).Query
		order, limit := q.OrderBy, q.Limit
		q.OrderBy, q.Limit = nil, nil
		design := &Design{Selects: designSelects(q)}
		design.Order = each(order, design.order)
		if limit != nil {
			design.Limit = new(designLimit(limit))
		}
		return design
	})
}

func designSelects(q *syntax.Query) []DesignSelect {
	refuseIf(q.Position, q.With != nil, "WITH")
	refuseIf(q.Position, q.Offset != nil, "OFFSET")
	refuseIf(q.Position, q.OrderBy != nil || q.Limit != nil, "ORDER BY or LIMIT inside a set operation")
	if q.Core != nil {
		core := *q.Core
		core.Distinct = false
		for _, item := range core.Items {
			refuseIf(item.Position, item.Expr == nil, "*")
		}
		outline := outlineSelect(q.Position, &core, true)
		return []DesignSelect{{Outline: outline, Distinct: q.Core.Distinct, Clauses: clausesOf(core.Where.Position, outline.Where, false)}}
	}
	chain := designSelects(q.Set.Inputs[0])
	for _, input := range q.Set.Inputs[1:] {
		refuseIf(input.Position, input.Set != nil, "a set operation on the right of another")
		next := designSelects(input)[0]
		next.Combine, next.All = q.Set.Kind, q.Set.All
		chain = append(chain, next)
	}
	return chain
}

// clausesOf moves each NOT down to the tests.
func clausesOf(at syntax.Position, condition *OutlineCondition, negated bool) (clauses [][]DesignTest) {
	switch {
	case condition == nil:
		return nil
	case condition.Op == query.OpNot:
		return clausesOf(at, condition.Args[0], !negated)
	case condition.Args == nil:
		return [][]DesignTest{{{condition, negated}}}
	case (condition.Op == query.OpAnd) != negated:
		for _, arg := range condition.Args {
			clauses = append(clauses, clausesOf(at, arg, negated)...)
		}
		return clauses
	}
	var alternatives []DesignTest
	for _, arg := range condition.Args {
		inner := clausesOf(at, arg, negated)
		refuseIf(at, len(inner) > 1, "AND inside OR")
		alternatives = append(alternatives, inner[0]...)
	}
	return [][]DesignTest{alternatives}
}

// castToText gives the x of CAST(x AS text), or nil.
func castToText(e syntax.Expr) syntax.Expr {
	if cast, ok := e.(*syntax.Cast); ok && cast.To == (syntax.Type{Type: catalog.String.Type()}) {
		return cast.Operand
	}
	return nil
}

// argumentsOf gives the n arguments of a plain call of a function, or else n nils.
func argumentsOf(e syntax.Expr, function string, n int) []syntax.Expr {
	if call, ok := e.(*syntax.Call); ok && call.Name == function && len(call.Args) == n && !call.Distinct && call.Filter == nil {
		return call.Args
	}
	return make([]syntax.Expr, n)
}

// textSearch reads strpos(lower(text), lower(sought)) > 0 as CONTAINS, and the same with = 1 as STARTS WITH.
// Unlike a pattern, they give no meaning to a % or _ in a parameter.
func textSearch(test *syntax.Operation) (op query.Op, text, sought syntax.Expr) {
	if len(test.Args) != 2 {
		return "", nil, nil
	}
	search := argumentsOf(test.Args[0], "strpos", 2)
	text, sought = argumentsOf(search[0], "lower", 1)[0], argumentsOf(search[1], "lower", 1)[0]
	place, ok := test.Args[1].(*syntax.Literal)
	if !ok || text == nil || sought == nil {
		return "", nil, nil
	}
	return map[string]query.Op{"> 0": "CONTAINS", "= 1": "STARTS WITH"}[string(test.Op)+" "+place.Text], text, sought
}

func (d *Design) order(item syntax.OrderItem) DesignOrder {
	name, ok := item.Expr.(syntax.Path)
	refuseIf(item.Position, !ok, "sorting by anything but a column's name")
	refuseIf(item.Position, item.NullsFirst != item.Desc, "NULLS FIRST or NULLS LAST")
	order := DesignOrder{Name: name.Last().Text, Descending: item.Desc}
	if len(name) > 1 {
		refuseIf(item.Position, len(d.Selects) > 1, "sorting a set operation by a table's column")
		order.Table = new(d.Selects[0].column(name).Table)
	}
	return order
}

func designLimit(limit syntax.Expr) int {
	const other = "a LIMIT that is not a plain number"
	number, ok := limit.(*syntax.Literal)
	refuseIf(limit.Pos(), !ok || number.Kind != syntax.NumberLiteral, other)
	rows, err := strconv.ParseInt(number.Text, 10, 32)
	refuseIf(limit.Pos(), err != nil, other)
	return int(rows)
}
