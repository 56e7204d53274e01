package syntax

import "qis/query"

var opposites = map[query.Op]query.Op{
	query.OpEq: query.OpNe, query.OpNe: query.OpEq,
	query.OpLt: query.OpGe, query.OpGe: query.OpLt,
	query.OpGt: query.OpLe, query.OpLe: query.OpGt,
}

func (p *parser) seesQuantifier() bool {
	return p.seesAny("ANY", "SOME", "ALL") && p.ahead(1).key == "("
}

// quantified reads ANY or ALL, and what follows. ALL holds where the opposite holds for none.
func (p *parser) quantified(at Position, op query.Op, operand Expr, negated bool) Expr {
	all := p.next().key == "ALL"
	if all && opposites[op] != "" {
		op = opposites[op]
	} else if all {
		negated = !negated
	}
	if p.seesSubquery() && opposites[op] != "" {
		return negateIf(all, &InSubquery{at, op, operand, p.subquery()})
	}
	p.expect("(")
	list := p.expression()
	p.expect(")")
	array, writtenOut := list.(*Array)
	switch {
	case writtenOut && op == query.OpEq:
		return negateIf(all, &InList{at, operand, array.Items})
	case op == query.OpEq:
		return negateIf(all, &InArray{at, operand, list})
	case !writtenOut:
		panic(at.Errorf("of a list that is not written as ARRAY[...], only = ANY and <> ALL are supported"))
	}
	alternatives := operate(at, query.OpOr)
	for _, item := range array.Items {
		alternatives.Args = append(alternatives.Args, negateIf(negated, operate(at, op, operand, item)))
	}
	return negateIf(all, alternatives)
}

func (p *parser) array(at Position) Expr {
	p.refuse("ARRAY of a subquery is not supported: use array_agg", "(")
	p.expect("[")
	p.refuse("write an empty list as '{}'", "]")
	array := &Array{at, commaList(p, p.expression)}
	p.expect("]")
	return array
}
