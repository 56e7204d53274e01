package sqltext

import (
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
	"^": powerLevel, "::": castLevel,
}

func operate(at position, op query.Op, args ...expression) *operation {
	return &operation{at, op, args}
}

func negateIf(negated bool, e expression) expression {
	if negated {
		return operate(e.pos(), query.OpNot, e)
	}
	return e
}

func (p *parser) expression() expression { return p.above(0) }

// above reads an expression whose operators bind more tightly than a level.
func (p *parser) above(level precedence) expression {
	p.depth.enter(p.peek().position)
	defer p.depth.leave()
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

func (p *parser) prefixed() expression {
	at := p.peek().position
	switch {
	case p.accept("NOT"):
		return operate(at, query.OpNot, p.above(notLevel))
	case p.accept("+"):
		return operate(at, opPlus, p.above(signLevel))
	case p.accept("-"):
		operand := p.above(signLevel)
		// The sign is part of a number, so that -2147483648 is an Int.
		if number, ok := operand.(*literal); ok && number.kind == numberLiteral && !strings.HasPrefix(number.text, "-") {
			return &literal{at, numberLiteral, "-" + number.text}
		}
		return operate(at, query.OpNeg, operand)
	}
	return p.primary()
}

func (p *parser) infix(left expression) expression {
	operator := p.peek()
	level := p.nextLevel()
	switch level {
	case orLevel, andLevel:
		chain := operate(operator.position, query.Op(operator.key), left)
		for p.accept(operator.key) {
			chain.args = append(chain.args, p.above(level))
		}
		return chain
	case zoneLevel:
		p.accept("AT", "TIME", "ZONE")
		return &functionCall{position: operator.position, name: timeZoneOperator, args: []expression{p.above(level), left}}
	case isLevel:
		return p.isTest(left)
	case membershipLevel:
		negated := p.accept("NOT")
		return negateIf(negated, p.membership(left))
	}
	p.next()
	switch level {
	case castLevel:
		return &castExpression{operator.position, left, p.sqlType()}
	case powerLevel:
		return &functionCall{position: operator.position, name: "^", args: []expression{left, p.above(level)}}
	}
	right := p.above(level)
	if next := p.peek(); level == comparisonLevel && precedences[next.key] == level {
		panic(next.errorf("comparisons cannot be chained: join them with AND"))
	}
	return operate(operator.position, query.Op(operator.key), left, right)
}

func (p *parser) isTest(operand expression) expression {
	keyword := p.next()
	if keyword.key != "IS" {
		return negateIf(keyword.key == "NOTNULL", operate(keyword.position, query.OpIsNull, operand))
	}
	negated := p.accept("NOT")
	switch {
	case p.seesAny("NULL", "TRUE", "FALSE", "UNKNOWN"):
		return negateIf(negated, operate(keyword.position, query.Op("IS "+p.next().key), operand))
	case p.accept("DISTINCT"):
		p.expect("FROM")
		return negateIf(!negated, operate(keyword.position, query.OpNotDistinct, operand, p.above(isLevel)))
	}
	panic(p.unexpected("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM"))
}

func (p *parser) membership(operand expression) expression {
	keyword := p.peek()
	at := keyword.position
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
				panic(escape.errorf("ESCAPE is supported only with a backslash, which is the default"))
			}
		}
		return operate(at, query.Op(keyword.key), operand, pattern)
	}
	panic(p.unexpected("IN, BETWEEN, LIKE or ILIKE"))
}

func (p *parser) in(at position, operand expression) expression {
	if p.seesSubquery() {
		return &inSubquery{at, operand, p.subquery()}
	}
	p.expect("(")
	list := &inList{at, operand, []expression{p.expression()}}
	for p.accept(",") {
		list.items = append(list.items, p.expression())
	}
	p.expect(")")
	return list
}
