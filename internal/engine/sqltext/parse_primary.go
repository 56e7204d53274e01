package sqltext

import (
	"strings"

	"qis/catalog"
	"qis/query"
)

// primary reads an expression that has no operator outside parentheses.
func (p *parser) primary() expression {
	t := p.peek()
	switch {
	case t.kind == numberToken:
		return &literal{t.position, numberLiteral, p.next().text}
	case t.kind == stringToken:
		return &literal{t.position, stringLiteral, p.next().text}
	case t.kind == paramToken:
		return p.placeholder()
	case p.acceptAny("TRUE", "FALSE"):
		return &literal{t.position, booleanLiteral, t.key}
	case p.accept("NULL"):
		return &literal{position: t.position, kind: nullLiteral}
	case p.sees("("):
		return p.parenthesized()
	case p.accept("CASE"):
		return p.caseExpression(t.position)
	case p.accept("CAST", "("):
		operand := p.expression()
		p.expect("AS")
		cast := &castExpression{t.position, operand, p.sqlType()}
		p.expect(")")
		return cast
	case p.sees("EXISTS", "("):
		return &existsSubquery{p.next().position, p.subquery()}
	case p.acceptAny("CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP"):
		return &functionCall{position: t.position, name: strings.ToLower(t.key)}
	case p.seesTypedLiteral():
		to := p.sqlType()
		return &castExpression{t.position, p.primary(), to}
	case p.ahead(1).key == "(" && (p.seesName() || p.seesAny("LEFT", "RIGHT")):
		return p.functionCall()
	}
	name := p.path("an expression")
	p.refuse("a function's name cannot be qualified", "(")
	p.refuse(".* is allowed only as a whole item of SELECT", ".", "*")
	return name
}

func (p *parser) placeholder() *placeholder {
	t := p.next()
	switch {
	case p.claims: // a claim is no GraphQL argument, and may have any name
	case t.text == "limit" || t.text == "offset":
		panic(t.errorf("a parameter cannot be called :%s, as every stored query has an argument of that name", t.text))
	case !catalog.Legal(t.text):
		panic(t.errorf("the parameter :%s needs a name that GraphQL allows: ASCII letters, digits and _, with no __ at the start", t.text))
	}
	found := &placeholder{t.position, t.text}
	p.placeholders = append(p.placeholders, found)
	return found
}

func (p *parser) parenthesized() expression {
	if p.seesSubquery() {
		panic(p.peek().errorf("a subquery as a value is not supported: use a join, IN or EXISTS"))
	}
	open := p.next()
	e := p.expression()
	if p.sees(",") {
		panic(open.errorf("row values such as (a, b) are not supported"))
	}
	p.expect(")")
	return e
}

func (p *parser) caseExpression(at position) expression {
	var operand expression
	if !p.sees("WHEN") {
		operand = p.expression()
	}
	e := &caseExpression{position: at}
	for len(e.conditions) == 0 || p.sees("WHEN") {
		p.expect("WHEN")
		condition := p.expression()
		if operand != nil {
			condition = operate(condition.pos(), query.OpEq, operand, condition)
		}
		p.expect("THEN")
		e.conditions, e.results = append(e.conditions, condition), append(e.results, p.expression())
	}
	var otherwise expression = &literal{position: at, kind: nullLiteral}
	if p.accept("ELSE") {
		otherwise = p.expression()
	}
	p.expect("END")
	e.results = append(e.results, otherwise)
	return e
}

func (p *parser) functionCall() expression {
	name := p.next()
	call := &functionCall{position: name.position, name: strings.ToLower(name.text)}
	p.expect("(")
	switch call.name {
	case "extract":
		call.args = p.extractArguments()
	case "position":
		needle := p.above(membershipLevel)
		p.expect("IN")
		call.args = []expression{p.expression(), needle}
	case "substring":
		call.args = p.substringArguments()
	case "trim":
		p.trimArguments(call)
	default:
		p.plainArguments(call)
	}
	p.expect(")")
	p.refuse("WITHIN GROUP is not supported", "WITHIN", "GROUP")
	if p.accept("FILTER", "(") {
		p.expect("WHERE")
		call.filter = p.expression()
		p.expect(")")
	}
	p.refuse("window functions are not supported", "OVER")
	return call
}

func (p *parser) plainArguments(call *functionCall) {
	if call.star = p.accept("*"); call.star || p.sees(")") {
		return
	}
	call.distinct = !p.accept("ALL") && p.accept("DISTINCT")
	call.args = commaList(p, p.expression)
	p.refuse("ORDER BY inside a function call is not supported", "ORDER", "BY")
}

// extractArguments reads "field FROM moment".
func (p *parser) extractArguments() []expression {
	if kind := p.peek().kind; kind != wordToken && kind != stringToken {
		panic(p.unexpected("a field such as year"))
	}
	field := p.next()
	p.expect("FROM")
	return []expression{&literal{field.position, stringLiteral, field.text}, p.expression()}
}

// substringArguments reads "text FROM start FOR count", of which either part may be missing, or a plain list.
func (p *parser) substringArguments() []expression {
	args := commaList(p, p.expression)
	if len(args) > 1 {
		return args
	}
	switch {
	case p.accept("FROM"):
		args = append(args, p.expression())
	case p.sees("FOR"):
		args = append(args, &literal{p.peek().position, numberLiteral, "1"})
	}
	if p.accept("FOR") {
		args = append(args, p.expression())
	}
	return args
}

// trimArguments reads "[side] [characters] FROM text", or a plain list.
func (p *parser) trimArguments(call *functionCall) {
	switch {
	case p.accept("LEADING"):
		call.name = "ltrim"
	case p.accept("TRAILING"):
		call.name = "rtrim"
	default:
		p.accept("BOTH")
	}
	if !p.sees("FROM") {
		call.args = commaList(p, p.expression)
	}
	if p.accept("FROM") {
		call.args = append(commaList(p, p.expression), call.args...)
	}
}
