package syntax

import (
	"strings"

	"qis/catalog"
	"qis/query"
)

// primary reads an expression that has no operator outside parentheses.
func (p *parser) primary() Expr {
	t := p.peek()
	switch {
	case t.kind == numberToken:
		return &Literal{t.Position, NumberLiteral, p.next().text}
	case t.kind == stringToken:
		return &Literal{t.Position, StringLiteral, p.next().text}
	case t.kind == paramToken:
		return p.placeholder()
	case p.acceptAny("TRUE", "FALSE"):
		return &Literal{t.Position, BooleanLiteral, t.key}
	case p.accept("NULL"):
		return &Literal{Position: t.Position, Kind: NullLiteral}
	case p.sees("("):
		return p.parenthesized()
	case p.accept("ARRAY"):
		return p.array(t.Position)
	case p.accept("CASE"):
		return p.caseExpression(t.Position)
	case p.accept("CAST", "("):
		operand := p.expression()
		p.expect("AS")
		cast := &Cast{t.Position, operand, p.sqlType()}
		p.expect(")")
		return cast
	case p.sees("EXISTS", "("):
		return &Exists{p.next().Position, p.subquery()}
	case p.acceptAny("CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP"):
		return &Call{Position: t.Position, Name: strings.ToLower(t.key)}
	case p.seesTypedLiteral():
		return p.typedLiteral()
	case p.ahead(1).key == "(" && (p.seesName() || p.seesAny("LEFT", "RIGHT")):
		return p.functionCall()
	}
	name := p.path("an expression")
	p.refuse("a function's name cannot be qualified", "(")
	p.refuse(".* is allowed only as a whole item of SELECT", ".", "*")
	return name
}

// typedLiteral reads the like of DATE '2024-03-10', and of INTERVAL '3' DAY.
func (p *parser) typedLiteral() Expr {
	at := p.peek().Position
	to := p.sqlType()
	text := p.next()
	if to.Kind == catalog.Interval && p.seesAny("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND") {
		text.text += " " + p.next().text
	}
	return &Cast{at, &Literal{text.Position, StringLiteral, text.text}, to}
}

func (p *parser) placeholder() *Placeholder {
	t := p.next()
	switch {
	case p.claims: // a claim is no GraphQL argument, and may have any name
	case t.text == "limit" || t.text == "offset":
		panic(t.Errorf("a parameter cannot be called :%s, as every stored query has an argument of that name", t.text))
	case !catalog.Legal(t.text):
		panic(t.Errorf("the parameter :%s needs a name that GraphQL allows: ASCII letters, digits and _, with no __ at the start", t.text))
	}
	found := &Placeholder{t.Position, t.text}
	p.placeholders = append(p.placeholders, found)
	return found
}

func (p *parser) parenthesized() Expr {
	if p.seesSubquery() {
		return &Subquery{p.peek().Position, p.subquery()}
	}
	open := p.next()
	e := p.expression()
	if p.sees(",") {
		panic(open.Errorf("row values such as (a, b) are not supported"))
	}
	p.expect(")")
	return e
}

func (p *parser) caseExpression(at Position) Expr {
	var operand Expr
	if !p.sees("WHEN") {
		operand = p.expression()
	}
	e := &Case{Position: at}
	for len(e.Conditions) == 0 || p.sees("WHEN") {
		p.expect("WHEN")
		condition := p.expression()
		if operand != nil {
			condition = operate(condition.Pos(), query.OpEq, operand, condition)
		}
		p.expect("THEN")
		e.Conditions, e.Results = append(e.Conditions, condition), append(e.Results, p.expression())
	}
	var otherwise Expr = &Literal{Position: at, Kind: NullLiteral}
	if p.accept("ELSE") {
		otherwise = p.expression()
	}
	p.expect("END")
	e.Results = append(e.Results, otherwise)
	return e
}

func (p *parser) functionCall() Expr {
	name := p.next()
	call := &Call{Position: name.Position, Name: strings.ToLower(name.text)}
	p.expect("(")
	switch call.Name {
	case "extract":
		call.Args = p.extractArguments()
	case "position":
		needle := p.above(membershipLevel)
		p.expect("IN")
		call.Args = []Expr{p.expression(), needle}
	case "substring":
		call.Args = p.substringArguments()
	case "trim":
		p.trimArguments(call)
	default:
		p.plainArguments(call)
	}
	p.expect(")")
	p.refuse("WITHIN GROUP is not supported", "WITHIN", "GROUP")
	if p.accept("FILTER", "(") {
		p.expect("WHERE")
		call.Filter = p.expression()
		p.expect(")")
	}
	if p.accept("OVER") {
		call.Over = p.over()
	}
	return call
}

func (p *parser) plainArguments(call *Call) {
	call.Star = p.accept("*")
	if call.Star || p.sees(")") {
		return
	}
	call.Distinct = !p.accept("ALL") && p.accept("DISTINCT")
	call.Args = commaList(p, p.expression)
	if p.accept("ORDER", "BY") {
		call.Order = commaList(p, p.orderItem)
	}
}

// extractArguments reads "field FROM moment".
func (p *parser) extractArguments() []Expr {
	if kind := p.peek().kind; kind != wordToken && kind != stringToken {
		panic(p.unexpected("a field such as year"))
	}
	field := p.next()
	p.expect("FROM")
	return []Expr{&Literal{field.Position, StringLiteral, field.text}, p.expression()}
}

// substringArguments reads "text FROM start FOR count", of which either part may be missing, or a plain list.
func (p *parser) substringArguments() []Expr {
	args := commaList(p, p.expression)
	if len(args) > 1 {
		return args
	}
	switch {
	case p.accept("FROM"):
		args = append(args, p.expression())
	case p.sees("FOR"):
		args = append(args, &Literal{p.peek().Position, NumberLiteral, "1"})
	}
	if p.accept("FOR") {
		args = append(args, p.expression())
	}
	return args
}

// trimArguments reads "[side] [characters] FROM text", or a plain list.
func (p *parser) trimArguments(call *Call) {
	switch {
	case p.accept("LEADING"):
		call.Name = "ltrim"
	case p.accept("TRAILING"):
		call.Name = "rtrim"
	default:
		p.accept("BOTH")
	}
	if !p.sees("FROM") {
		call.Args = commaList(p, p.expression)
	}
	if p.accept("FROM") {
		call.Args = append(commaList(p, p.expression), call.Args...)
	}
}
