package syntax

import "qis/query"

func (p *parser) query() *Query {
	start := p.peek()
	p.depth.Enter(start.Position)
	defer p.depth.Leave()

	var with []NamedQuery
	if p.accept("WITH") {
		p.refuse("WITH RECURSIVE is not supported", "RECURSIVE")
		with = commaList(p, p.namedQuery)
	}
	q := p.setOperations(p.intersection, "UNION", "EXCEPT", "MINUS")
	if with != nil {
		if q.With != nil {
			panic(start.Errorf("a query can have only one WITH"))
		}
		q.With = with
	}
	if at := p.peek(); p.accept("ORDER") {
		if q.OrderBy != nil {
			panic(at.Errorf("a query can have only one ORDER BY"))
		}
		p.expect("BY")
		q.OrderBy = commaList(p, p.orderItem)
	}
	p.limits(q)
	return q
}

func (p *parser) namedQuery() NamedQuery {
	named := NamedQuery{Alias: Alias{Name: p.name("a name for the query")}}
	if p.sees("(") {
		named.Columns = p.columnNames()
	}
	p.expect("AS")
	_ = p.accept("MATERIALIZED") || p.accept("NOT", "MATERIALIZED")
	named.Query = p.subquery()
	return named
}

func (p *parser) subquery() *Query {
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

func (p *parser) intersection() *Query { return p.setOperations(p.simpleQuery, "INTERSECT") }

// setOperations reads operators of one precedence, and gathers a run of equal ones into one operation.
func (p *parser) setOperations(input func() *Query, operators ...string) *Query {
	q := input()
	var run *SetOperation
	for p.seesAny(operators...) {
		kind := query.SetKind(p.next().key)
		if kind == "MINUS" {
			kind = query.Except
		}
		all := !p.accept("DISTINCT") && p.accept("ALL")
		if run == nil || run.Kind != kind || run.All != all {
			run = &SetOperation{Kind: kind, All: all, Inputs: []*Query{q}}
			q = &Query{Position: q.Position, Set: run}
		}
		run.Inputs = append(run.Inputs, input())
	}
	return q
}

func (p *parser) simpleQuery() *Query {
	start := p.peek()
	switch {
	case start.key == "(":
		return p.subquery()
	case otherStatements[start.key]:
		panic(start.Errorf("%s is not supported: only SELECT is", start.key))
	}
	p.expect("SELECT")
	core := &Select{}
	switch {
	case p.accept("DISTINCT", "ON"):
		p.expect("(")
		core.DistinctOn = commaList(p, p.clauseItem)
		p.expect(")")
	case !p.accept("ALL"):
		core.Distinct = p.accept("DISTINCT")
	}
	if p.sees("TOP") && p.ahead(1).kind == numberToken {
		panic(p.peek().Errorf("TOP is not supported: use LIMIT"))
	}
	core.Items = commaList(p, p.selectItem)
	if p.accept("FROM") {
		core.From = p.fromList()
	}
	if p.accept("WHERE") {
		core.Where = p.clauseItem()
	}
	if p.accept("GROUP") {
		p.expect("BY")
		core.GroupBy = commaList(p, p.groupItem)
	}
	if p.accept("HAVING") {
		core.Having = p.clauseItem()
	}
	if p.accept("WINDOW") {
		core.Windows = commaList(p, p.namedWindow)
	}
	return &Query{Position: start.Position, Core: core}
}

func (p *parser) clauseItem() ClauseItem {
	start := p.peek().Position
	return ClauseItem{start, p.expression()}
}

func (p *parser) selectItem() SelectItem {
	item := SelectItem{ClauseItem: ClauseItem{Position: p.peek().Position}}
	if p.accept("*") {
		return item
	}
	if start := p.index; p.seesName() {
		if table := p.path("a name"); p.accept(".", "*") {
			item.StarOf = table
			return item
		}
		p.index = start
	}
	item.Expr = p.expression()
	if p.accept("AS") || p.seesName() {
		item.Alias = p.label("a name for the column").Text
	}
	return item
}

func (p *parser) groupItem() ClauseItem {
	p.refuse("ROLLUP is not supported", "ROLLUP", "(")
	p.refuse("CUBE is not supported", "CUBE", "(")
	p.refuse("GROUPING SETS is not supported", "GROUPING", "SETS")
	return p.clauseItem()
}

func (p *parser) orderItem() OrderItem {
	item := OrderItem{ClauseItem: p.clauseItem()}
	p.refuse("ORDER BY ... USING is not supported: use ASC or DESC", "USING")
	item.Desc = !p.accept("ASC") && p.accept("DESC")
	item.NullsFirst = item.Desc
	if p.accept("NULLS") {
		item.NullsFirst = p.accept("FIRST")
		if !item.NullsFirst && !p.accept("LAST") {
			panic(p.unexpected("FIRST or LAST"))
		}
	}
	return item
}

// limits reads LIMIT or FETCH, and OFFSET, in either order.
func (p *parser) limits(q *Query) {
	for p.seesAny("LIMIT", "FETCH", "OFFSET") {
		switch keyword := p.next(); {
		case keyword.key == "OFFSET" && q.Offset == nil:
			q.Offset = p.expression()
			p.acceptAny("ROW", "ROWS")
		case keyword.key == "OFFSET" || q.Limit != nil:
			panic(keyword.Errorf("a query can have only one %s", keyword.key))
		case keyword.key == "FETCH":
			q.Limit = p.fetchCount()
		case p.accept("ALL"):
			q.Limit = &Literal{Position: keyword.Position, Kind: NullLiteral}
		default:
			q.Limit = p.expression()
			p.refuse("LIMIT m, n is not supported: write LIMIT n OFFSET m", ",")
		}
	}
}

func (p *parser) fetchCount() Expr {
	if !p.acceptAny("FIRST", "NEXT") {
		panic(p.unexpected("FIRST or NEXT"))
	}
	var count Expr = &Literal{p.peek().Position, NumberLiteral, "1"}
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
