package sqltext

import (
	"strconv"

	"qis/catalog"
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
	design := &Design{}
	err := catch(func() {
		q := parseStatement(text).query
		order, limit := q.orderBy, q.limit
		q.orderBy, q.limit = nil, nil
		design.Selects = designSelects(q)
		design.Order = each(order, design.order)
		if limit != nil {
			design.Limit = new(designLimit(limit))
		}
	})
	if err != nil {
		return nil, err
	}
	return design, nil
}

func designSelects(q *queryExpression) []DesignSelect {
	q.beyondOutline(q.with != nil, "WITH")
	q.beyondOutline(q.offset != nil, "OFFSET")
	q.beyondOutline(q.orderBy != nil || q.limit != nil, "ORDER BY or LIMIT inside a set operation")
	if q.core != nil {
		core := *q.core
		core.distinct = false
		for _, item := range core.items {
			item.beyondOutline(item.expr == nil, "*")
		}
		outline := outlineSelect(q.position, &core, true)
		return []DesignSelect{{Outline: outline, Distinct: q.core.distinct, Clauses: clausesOf(core.where.position, outline.Where, false)}}
	}
	chain := designSelects(q.set.inputs[0])
	for _, input := range q.set.inputs[1:] {
		input.beyondOutline(input.set != nil, "a set operation on the right of another")
		next := designSelects(input)[0]
		next.Combine, next.All = q.set.kind, q.set.all
		chain = append(chain, next)
	}
	return chain
}

// clausesOf moves each NOT down to the tests.
func clausesOf(at position, condition *OutlineCondition, negated bool) (clauses [][]DesignTest) {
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
		at.beyondOutline(len(inner) > 1, "AND inside OR")
		alternatives = append(alternatives, inner[0]...)
	}
	return [][]DesignTest{alternatives}
}

// castToText gives the x of CAST(x AS text), or nil.
func castToText(e expression) expression {
	if cast, ok := e.(*castExpression); ok && cast.to == (sqlType{Type: catalog.String.Type()}) {
		return cast.operand
	}
	return nil
}

// argumentsOf gives the n arguments of a plain call of a function, or else n nils.
func argumentsOf(e expression, function string, n int) []expression {
	if call, ok := e.(*functionCall); ok && call.name == function && len(call.args) == n && !call.distinct && call.filter == nil {
		return call.args
	}
	return make([]expression, n)
}

// textSearch reads strpos(lower(text), lower(sought)) > 0 as CONTAINS, and the same with = 1 as STARTS WITH.
// Unlike a pattern, they give no meaning to a % or _ in a parameter.
func textSearch(test *operation) (op query.Op, text, sought expression) {
	if len(test.args) != 2 {
		return "", nil, nil
	}
	search := argumentsOf(test.args[0], "strpos", 2)
	text, sought = argumentsOf(search[0], "lower", 1)[0], argumentsOf(search[1], "lower", 1)[0]
	place, ok := test.args[1].(*literal)
	if !ok || text == nil || sought == nil {
		return "", nil, nil
	}
	return map[string]query.Op{"> 0": "CONTAINS", "= 1": "STARTS WITH"}[string(test.op)+" "+place.text], text, sought
}

func (d *Design) order(item orderItem) DesignOrder {
	name, ok := item.expr.(path)
	item.beyondOutline(!ok, "sorting by anything but a column's name")
	item.beyondOutline(item.nullsFirst != item.desc, "NULLS FIRST or NULLS LAST")
	order := DesignOrder{Name: name.last().text, Descending: item.desc}
	if len(name) > 1 {
		item.beyondOutline(len(d.Selects) > 1, "sorting a set operation by a table's column")
		order.Table = new(d.Selects[0].column(name).Table)
	}
	return order
}

func designLimit(limit expression) int {
	const other = "a LIMIT that is not a plain number"
	number, ok := limit.(*literal)
	limit.pos().beyondOutline(!ok || number.kind != numberLiteral, other)
	rows, err := strconv.ParseInt(number.text, 10, 32)
	limit.pos().beyondOutline(err != nil, other)
	return int(rows)
}
