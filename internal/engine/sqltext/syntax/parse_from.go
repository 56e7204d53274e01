package syntax

import "qis/query"

func (p *parser) fromList() TableExpr {
	tables := commaList(p, func() TableExpr { return p.joins(p.table()) })
	from := tables[0]
	for _, table := range tables[1:] {
		from = &Join{Position: table.Pos(), Left: from, Right: table}
	}
	return from
}

// joins reads the joins, if any, that follow a table.
func (p *parser) joins(left TableExpr) TableExpr {
	p.depth.Enter(left.Pos())
	defer p.depth.Leave()
	for p.seesAny("JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS") {
		join := &Join{Position: p.peek().Position, Left: left, Swapped: p.sees("RIGHT")}
		cross := p.sees("CROSS")
		switch {
		case p.acceptAny("LEFT", "RIGHT"):
			join.Kind = query.LeftJoin
			p.accept("OUTER")
		case p.accept("FULL"):
			join.Kind = query.FullJoin
			p.accept("OUTER")
		default:
			p.acceptAny("INNER", "CROSS")
		}
		p.expect("JOIN")
		join.Right = p.table()
		if !cross {
			join.Right = p.joins(join.Right)
			p.joinCondition(join)
		}
		left = join
	}
	return left
}

func (p *parser) joinCondition(join *Join) {
	switch {
	case p.accept("ON"):
		join.On = p.expression()
	case p.accept("USING"):
		join.Using = p.columnNames()
	default:
		panic(p.unexpected("ON or USING"))
	}
}

func (p *parser) table() TableExpr {
	start := p.peek().Position
	if p.seesSubquery() {
		return &DerivedTable{start, p.subquery(), p.alias()}
	}
	if p.accept("(") {
		inner := p.joins(p.table())
		p.expect(")")
		if p.sees("AS") || p.seesName() {
			panic(p.peek().Errorf("an alias for a join is not supported: use a subquery"))
		}
		return inner
	}
	table := &TableName{Path: p.path("a table name")}
	if p.accept("(") {
		table.Args = []Argument{}
		if !p.sees(")") {
			table.Args = commaList(p, p.argument)
		}
		p.expect(")")
	}
	table.Alias = p.alias()
	return table
}

func (p *parser) argument() (arg Argument) {
	if p.ahead(1).key == "=>" {
		arg.Name = p.label("the name of an argument")
		p.next()
	}
	arg.Value = p.expression()
	return arg
}

func (p *parser) alias() Alias {
	if !p.accept("AS") && !p.seesName() {
		return Alias{}
	}
	a := Alias{Name: p.name("a name for the table")}
	if p.sees("(") {
		a.Columns = p.columnNames()
	}
	return a
}
