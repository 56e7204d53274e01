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
	// Clauses are those of WHERE.
	Clauses, Having [][]DesignTest
	// GroupBy has keys that are never Descending.
	GroupBy []DesignOrder
	// items are the syntax of Columns.
	items []syntax.SelectItem
}

// DesignTest is a test of one column.
type DesignTest struct {
	*OutlineCondition
	Negated bool
}

// DesignOrder is a key to sort or group by: the place of an Output, a column of a Table, or with neither a bare name.
type DesignOrder struct {
	Output     *int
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
		design := &Design{Selects: designSelects(text, q)}
		design.Order = each(order, design.order)
		if limit != nil {
			design.Limit = new(designLimit(limit))
		}
		return design
	})
}

func designSelects(text string, q *syntax.Query) []DesignSelect {
	refuseIf(q.Position, q.With != nil, "WITH")
	refuseIf(q.Position, q.Offset != nil, "OFFSET")
	refuseIf(q.Position, q.OrderBy != nil || q.Limit != nil, "ORDER BY or LIMIT inside a set operation")
	if q.Core != nil {
		return []DesignSelect{designSelect(text, q.Position, q.Core)}
	}
	chain := designSelects(text, q.Set.Inputs[0])
	for _, input := range q.Set.Inputs[1:] {
		refuseIf(input.Position, input.Set != nil, "a set operation on the right of another")
		next := designSelects(text, input)[0]
		next.Combine, next.All = q.Set.Kind, q.Set.All
		chain = append(chain, next)
	}
	return chain
}

func designSelect(text string, at syntax.Position, core *syntax.Select) DesignSelect {
	refuseIf(at, core.DistinctOn != nil, "DISTINCT ON")
	refuseIf(at, core.Windows != nil, "WINDOW")
	s := DesignSelect{Outline: outlineFrom(at, core, true), Distinct: core.Distinct, items: core.Items}
	for _, item := range core.Items {
		refuseIf(item.Position, item.Expr == nil, "*")
		s.Columns = append(s.Columns, s.output(text, item))
	}
	s.Clauses = s.clauses(core.Where)
	s.GroupBy = each(core.GroupBy, s.key)
	s.operand = s.total
	s.Having = s.clauses(core.Having)
	return s
}

func (s *DesignSelect) clauses(condition syntax.ClauseItem) [][]DesignTest {
	if condition.Expr == nil {
		return nil
	}
	return clausesOf(condition.Position, s.condition(condition.Expr), false)
}

// clausesOf moves each NOT down to the tests.
func clausesOf(at syntax.Position, condition *OutlineCondition, negated bool) (clauses [][]DesignTest) {
	switch {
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

// castOperand gives the x of CAST(x AS type), or nil.
func castOperand(e syntax.Expr, to catalog.Kind) syntax.Expr {
	if cast, ok := e.(*syntax.Cast); ok && cast.To == (syntax.Type{Type: to.Type()}) {
		return cast.Operand
	}
	return nil
}

// argumentsOf gives the n arguments of a plain call of a function, or else n nils.
func argumentsOf(e syntax.Expr, function string, n int) []syntax.Expr {
	if call, ok := e.(*syntax.Call); ok && call.Name == function && len(call.Args) == n && syntax.Same(call, &syntax.Call{Name: function, Args: call.Args}) {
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
	refuseIf(item.Position, item.NullsFirst != item.Desc, "NULLS FIRST or NULLS LAST")
	order := d.Selects[0].key(item.ClauseItem)
	order.Descending = item.Desc
	refuseIf(item.Position, order.Table != nil && len(d.Selects) > 1, "sorting a set operation by a table's column")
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
