package sqltext

import "qis/query"

func (p *parser) fromList() tableExpression {
	tables := commaList(p, func() tableExpression { return p.joins(p.table()) })
	from := tables[0]
	for _, table := range tables[1:] {
		from = &joinedTables{position: table.pos(), left: from, right: table}
	}
	return from
}

// joins reads the joins, if any, that follow a table.
func (p *parser) joins(left tableExpression) tableExpression {
	p.depth.enter(left.pos())
	defer p.depth.leave()
	for p.seesAny("JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS") {
		join := &joinedTables{position: p.peek().position, left: left, swapped: p.sees("RIGHT")}
		cross := p.sees("CROSS")
		switch {
		case p.acceptAny("LEFT", "RIGHT"):
			join.kind = query.LeftJoin
			p.accept("OUTER")
		case p.accept("FULL"):
			join.kind = query.FullJoin
			p.accept("OUTER")
		default:
			p.acceptAny("INNER", "CROSS")
		}
		p.expect("JOIN")
		if join.right = p.table(); !cross {
			join.right = p.joins(join.right)
			p.joinCondition(join)
		}
		left = join
	}
	return left
}

func (p *parser) joinCondition(join *joinedTables) {
	switch {
	case p.accept("ON"):
		join.on = p.expression()
	case p.accept("USING"):
		join.using = p.columnNames()
	default:
		panic(p.unexpected("ON or USING"))
	}
}

func (p *parser) table() tableExpression {
	start := p.peek().position
	if p.seesSubquery() {
		return &derivedTable{start, p.subquery(), p.alias()}
	}
	if p.accept("(") {
		inner := p.joins(p.table())
		p.expect(")")
		if p.sees("AS") || p.seesName() {
			panic(p.peek().errorf("an alias for a join is not supported: use a subquery"))
		}
		return inner
	}
	name := p.path("a table name")
	if p.sees("(") {
		panic(start.errorf("functions in FROM are not supported"))
	}
	return &tableName{name, p.alias()}
}

func (p *parser) alias() alias {
	if !p.accept("AS") && !p.seesName() {
		return alias{}
	}
	a := alias{name: p.name("a name for the table")}
	if p.sees("(") {
		a.columns = p.columnNames()
	}
	return a
}
