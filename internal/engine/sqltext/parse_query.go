package sqltext

import "qis/query"

func (p *parser) query() *queryExpression {
	start := p.peek()
	p.depth.enter(start.position)
	defer p.depth.leave()

	var with []namedQuery
	if p.accept("WITH") {
		p.refuse("WITH RECURSIVE is not supported", "RECURSIVE")
		with = commaList(p, p.namedQuery)
	}
	q := p.setOperations(p.intersection, "UNION", "EXCEPT", "MINUS")
	if with != nil {
		if q.with != nil {
			panic(start.errorf("a query can have only one WITH"))
		}
		q.with = with
	}
	if at := p.peek(); p.accept("ORDER") {
		if q.orderBy != nil {
			panic(at.errorf("a query can have only one ORDER BY"))
		}
		p.expect("BY")
		q.orderBy = commaList(p, p.orderItem)
	}
	p.limits(q)
	return q
}

func (p *parser) namedQuery() namedQuery {
	named := namedQuery{alias: alias{name: p.name("a name for the query")}}
	if p.sees("(") {
		named.columns = p.columnNames()
	}
	p.expect("AS")
	_ = p.accept("MATERIALIZED") || p.accept("NOT", "MATERIALIZED")
	named.query = p.subquery()
	return named
}

func (p *parser) subquery() *queryExpression {
	p.expect("(")
	q := p.query()
	p.expect(")")
	return q
}

// seesSubquery tells a query in parentheses from a join or expression that only starts with one.
func (p *parser) seesSubquery() bool { return p.sees("(") && p.queryStartsAt(p.index+1) }

func (p *parser) queryStartsAt(index int) bool {
	t := p.tokens[index]
	if t.closer == 0 {
		return t.key == "SELECT" || t.key == "WITH" || (t.key == "VALUES" && p.tokens[index+1].key == "(")
	}
	switch p.tokens[t.closer+1].key {
	case ")", "UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT", "OFFSET", "FETCH":
		return p.queryStartsAt(index + 1)
	}
	return false
}

func (p *parser) intersection() *queryExpression { return p.setOperations(p.simpleQuery, "INTERSECT") }

// setOperations reads operators of one precedence, and gathers a run of equal ones into one operation.
func (p *parser) setOperations(input func() *queryExpression, operators ...string) *queryExpression {
	q := input()
	var run *setOperation
	for p.seesAny(operators...) {
		kind := query.SetKind(p.next().key)
		if kind == "MINUS" {
			kind = query.Except
		}
		all := !p.accept("DISTINCT") && p.accept("ALL")
		if run == nil || run.kind != kind || run.all != all {
			run = &setOperation{kind: kind, all: all, inputs: []*queryExpression{q}}
			q = &queryExpression{position: q.position, set: run}
		}
		run.inputs = append(run.inputs, input())
	}
	return q
}

func (p *parser) simpleQuery() *queryExpression {
	start := p.peek()
	switch {
	case start.key == "(":
		return p.subquery()
	case otherStatements[start.key]:
		panic(start.errorf("%s is not supported: only SELECT is", start.key))
	}
	p.expect("SELECT")
	core := &selectCore{}
	switch {
	case p.accept("DISTINCT", "ON"):
		p.expect("(")
		core.distinctOn = commaList(p, p.clauseItem)
		p.expect(")")
	case !p.accept("ALL"):
		core.distinct = p.accept("DISTINCT")
	}
	if p.sees("TOP") && p.ahead(1).kind == numberToken {
		panic(p.peek().errorf("TOP is not supported: use LIMIT"))
	}
	core.items = commaList(p, p.selectItem)
	if p.accept("FROM") {
		core.from = p.fromList()
	}
	if p.accept("WHERE") {
		core.where = p.clauseItem()
	}
	if p.accept("GROUP") {
		p.expect("BY")
		core.groupBy = commaList(p, p.groupItem)
	}
	if p.accept("HAVING") {
		core.having = p.clauseItem()
	}
	return &queryExpression{position: start.position, core: core}
}

func (p *parser) clauseItem() clauseItem {
	start := p.peek().position
	return clauseItem{start, p.expression()}
}

func (p *parser) selectItem() selectItem {
	item := selectItem{clauseItem: clauseItem{position: p.peek().position}}
	if p.accept("*") {
		return item
	}
	if start := p.index; p.seesName() {
		if table := p.path("a name"); p.accept(".", "*") {
			item.starOf = table
			return item
		}
		p.index = start
	}
	item.expr = p.expression()
	if p.accept("AS") || p.seesName() {
		item.alias = p.label("a name for the column").text
	}
	return item
}

func (p *parser) groupItem() clauseItem {
	p.refuse("ROLLUP is not supported", "ROLLUP", "(")
	p.refuse("CUBE is not supported", "CUBE", "(")
	p.refuse("GROUPING SETS is not supported", "GROUPING", "SETS")
	return p.clauseItem()
}

func (p *parser) orderItem() orderItem {
	item := orderItem{clauseItem: p.clauseItem()}
	p.refuse("ORDER BY ... USING is not supported: use ASC or DESC", "USING")
	item.desc = !p.accept("ASC") && p.accept("DESC")
	item.nullsFirst = item.desc
	if p.accept("NULLS") {
		if item.nullsFirst = p.accept("FIRST"); !item.nullsFirst && !p.accept("LAST") {
			panic(p.unexpected("FIRST or LAST"))
		}
	}
	return item
}

// limits reads LIMIT or FETCH, and OFFSET, in either order.
func (p *parser) limits(q *queryExpression) {
	for p.seesAny("LIMIT", "FETCH", "OFFSET") {
		switch keyword := p.next(); {
		case keyword.key == "OFFSET" && q.offset == nil:
			q.offset = p.expression()
			p.acceptAny("ROW", "ROWS")
		case keyword.key == "OFFSET" || q.limit != nil:
			panic(keyword.errorf("a query can have only one %s", keyword.key))
		case keyword.key == "FETCH":
			q.limit = p.fetchCount()
		case p.accept("ALL"):
			q.limit = &literal{position: keyword.position, kind: nullLiteral}
		default:
			q.limit = p.expression()
			p.refuse("LIMIT m, n is not supported: write LIMIT n OFFSET m", ",")
		}
	}
}

func (p *parser) fetchCount() expression {
	if !p.acceptAny("FIRST", "NEXT") {
		panic(p.unexpected("FIRST or NEXT"))
	}
	var count expression = &literal{p.peek().position, numberLiteral, "1"}
	if !p.seesAny("ROW", "ROWS") {
		count = p.expression()
	}
	if !p.accept("ROW") {
		p.expect("ROWS")
	}
	p.refuse("WITH TIES is not supported", "WITH", "TIES")
	p.expect("ONLY")
	return count
}
