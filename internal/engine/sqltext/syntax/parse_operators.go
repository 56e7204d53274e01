package syntax

import (
	"slices"
	"strings"

	"qis/query"
)

// precedence is how tightly an operator binds, in PostgreSQL's order.
type precedence int

const (
	orLevel precedence = iota + 1
	andLevel
	notLevel
	isLevel
	comparisonLevel
	membershipLevel
	concatLevel
	sumLevel
	productLevel
	powerLevel
	zoneLevel
	signLevel
	castLevel
)

var precedences = map[string]precedence{
	"OR": orLevel, "AND": andLevel, "IS": isLevel, "ISNULL": isLevel, "NOTNULL": isLevel,
	"=": comparisonLevel, "<>": comparisonLevel, "<": comparisonLevel, "<=": comparisonLevel, ">": comparisonLevel, ">=": comparisonLevel,
	"NOT": membershipLevel, "IN": membershipLevel, "BETWEEN": membershipLevel, "LIKE": membershipLevel, "ILIKE": membershipLevel,
	"||": concatLevel, "+": sumLevel, "-": sumLevel, "*": productLevel, "/": productLevel, "%": productLevel,
	"^": powerLevel, "::": castLevel, "[": castLevel,
	"->": concatLevel, "->>": concatLevel, "#>": concatLevel, "#>>": concatLevel, "#-": concatLevel,
	"@>": concatLevel, "<@": concatLevel, "&&": concatLevel, "?": concatLevel, "?|": concatLevel, "?&": concatLevel,
	"~": concatLevel, "~*": concatLevel, "!~": concatLevel, "!~*": concatLevel,
}

func operate(at Position, op query.Op, args ...Expr) *Operation {
	return &Operation{at, op, args}
}

func negateIf(negated bool, e Expr) Expr {
	if negated {
		return operate(e.Pos(), query.OpNot, e)
	}
	return e
}

func (p *parser) expression() Expr { return p.above(0) }

// above reads an expression whose operators bind more tightly than a level.
func (p *parser) above(level precedence) Expr {
	p.depth.Enter(p.peek().Position)
	defer p.depth.Leave()
	e := p.prefixed()
	for p.nextLevel() > level {
		e = p.infix(e)
	}
	return e
}

// nextLevel is the precedence of the operator that comes next, or 0. AT alone may be an alias.
func (p *parser) nextLevel() precedence {
	if p.sees("AT", "TIME", "ZONE") {
		return zoneLevel
	}
	return precedences[p.peek().key]
}

func (p *parser) prefixed() Expr {
	at := p.peek().Position
	switch {
	case p.accept("NOT"):
		return operate(at, query.OpNot, p.above(notLevel))
	case p.accept("+"):
		return operate(at, OpPlus, p.above(signLevel))
	case p.accept("-"):
		operand := p.above(signLevel)
		// The sign is part of a number, so that -2147483648 is an Int.
		if number, ok := operand.(*Literal); ok && number.Kind == NumberLiteral && !strings.HasPrefix(number.Text, "-") {
			return &Literal{at, NumberLiteral, "-" + number.Text}
		}
		return operate(at, query.OpNeg, operand)
	}
	return p.primary()
}

func (p *parser) infix(left Expr) Expr {
	operator := p.peek()
	level := p.nextLevel()
	switch level {
	case orLevel, andLevel:
		chain := operate(operator.Position, query.Op(operator.key), left)
		for p.accept(operator.key) {
			chain.Args = append(chain.Args, p.above(level))
		}
		return chain
	case zoneLevel:
		p.accept("AT", "TIME", "ZONE")
		return &Call{Position: operator.Position, Name: TimeZoneOperator, Args: []Expr{p.above(level), left}}
	case isLevel:
		return p.isTest(left)
	case membershipLevel:
		negated := p.accept("NOT")
		return p.membership(left, negated)
	}
	p.next()
	spelling, negated := strings.CutPrefix(operator.key, "!")
	op := query.Op(spelling)
	switch {
	case operator.key == "[":
		position := p.expression()
		p.expect("]")
		return operate(operator.Position, OpSubscript, left, position)
	case p.seesQuantifier() && (level == comparisonLevel || op[0] == '~'):
		return p.quantified(operator.Position, op, left, negated)
	case level == castLevel:
		return &Cast{operator.Position, left, p.sqlType()}
	case level == powerLevel:
		return &Call{Position: operator.Position, Name: "^", Args: []Expr{left, p.above(level)}}
	}
	right := p.above(level)
	if next := p.peek(); level == comparisonLevel && precedences[next.key] == level {
		panic(next.Errorf("comparisons cannot be chained: join them with AND"))
	}
	return negateIf(negated, operate(operator.Position, op, left, right))
}

func (p *parser) isTest(operand Expr) Expr {
	keyword := p.next()
	if keyword.key != "IS" {
		return negateIf(keyword.key == "NOTNULL", operate(keyword.Position, query.OpIsNull, operand))
	}
	negated := p.accept("NOT")
	switch {
	case p.seesAny("NULL", "TRUE", "FALSE", "UNKNOWN"):
		return negateIf(negated, operate(keyword.Position, query.Op("IS "+p.next().key), operand))
	case p.accept("DISTINCT"):
		p.expect("FROM")
		return negateIf(!negated, operate(keyword.Position, query.OpNotDistinct, operand, p.above(isLevel)))
	}
	panic(p.unexpected("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM"))
}

func (p *parser) membership(operand Expr, negated bool) Expr {
	keyword := p.peek()
	if p.seesAny("LIKE", "ILIKE") && slices.Contains([]string{"ANY", "SOME", "ALL"}, p.ahead(1).key) {
		p.next()
		return p.quantified(keyword.Position, query.Op(keyword.key), operand, negated)
	}
	return negateIf(negated, p.plainMembership(operand))
}

func (p *parser) plainMembership(operand Expr) Expr {
	keyword := p.peek()
	at := keyword.Position
	switch {
	case p.accept("IN"):
		return p.in(at, operand)
	case p.accept("BETWEEN"):
		p.refuse("BETWEEN SYMMETRIC is not supported", "SYMMETRIC")
		low := p.above(membershipLevel)
		p.expect("AND")
		high := p.above(membershipLevel)
		return operate(at, query.OpAnd, operate(at, query.OpGe, operand, low), operate(at, query.OpLe, operand, high))
	case p.acceptAny("LIKE", "ILIKE"):
		pattern := p.above(membershipLevel)
		if p.accept("ESCAPE") {
			if escape := p.next(); escape.kind != stringToken || escape.text != `\` {
				panic(escape.Errorf("ESCAPE is supported only with a backslash, which is the default"))
			}
		}
		return operate(at, query.Op(keyword.key), operand, pattern)
	}
	panic(p.unexpected("IN, BETWEEN, LIKE or ILIKE"))
}

func (p *parser) in(at Position, operand Expr) Expr {
	if p.seesSubquery() {
		return &InSubquery{at, query.OpEq, operand, p.subquery()}
	}
	p.expect("(")
	list := &InList{at, operand, []Expr{p.expression()}}
	for p.accept(",") {
		list.Items = append(list.Items, p.expression())
	}
	p.expect(")")
	return list
}
