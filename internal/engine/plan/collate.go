package plan

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// collate marks each comparison with how its operands compare. It looks at the tree as it was written,
// so no choice of plan can change an answer. A CodePoint that is there already stands.
func (p *planner) collate(n query.Node) query.Node {
	p.comparisons.Learn(n)
	return p.collateNode(n, false)
}

func (p *planner) collateNode(n query.Node, inRule bool) query.Node {
	filter, isFilter := n.(*query.Filter)
	isRule := isFilter && filter.Rule
	n = query.Rebuild(n,
		func(input query.Node) query.Node { return p.collateNode(input, inRule) },
		func(e query.Expr) query.Expr { return p.collateExpr(e, inRule || isRule) })
	// Rebuild has copied the slices that are changed here.
	for _, keys := range query.OrdersOf(n) {
		for i := range keys {
			key := &keys[i]
			key.As, key.CodePoint = p.order(key.CodePoint, key.Expr)
		}
	}
	calls := query.CallsOf(n)
	for i := range calls {
		call := &calls[i]
		if call.Func == query.Min || call.Func == query.Max {
			call.As, call.CodePoint = p.order(call.CodePoint, call.Arg)
		}
	}
	return n
}

// order says how some operands are put in order. Both results are zero where their type says it all.
func (p *planner) order(codePoint bool, operands ...query.Expr) (_ *query.Comparison, byCodePoint bool) {
	as := p.comparisons.Of(operands...)
	isText := as.ComparedAs == "" && as.Enum == ""
	switch {
	case isText && !operands[0].Type().Is(catalog.String):
		return nil, false
	case codePoint, as.ByCodePoint(), isText && p.Sources[as.Source].CodePoint:
		return nil, true
	}
	return &as, false
}

func (p *planner) collateExpr(e query.Expr, inRule bool) query.Expr {
	switch e := e.(type) {
	case *query.Exists:
		return &query.Exists{Query: p.collateNode(e.Query, inRule)}
	case *query.Call:
		if e.As == nil {
			return p.collateCall(e.MapArgs(func(arg query.Expr) query.Expr { return p.collateExpr(arg, inRule) }), inRule)
		}
	}
	return e
}

// collateCall may change the call that it is given.
func (p *planner) collateCall(call *query.Call, inRule bool) query.Expr {
	switch compares := call.Op.Operator().Compares; {
	case compares == query.Ordering:
		as, byCodePoint := p.order(call.CodePoint, call.Args...)
		call.CodePoint = byCodePoint
		if as != nil {
			call.As = []query.Comparison{*as}
		}
	case call.CodePoint:
	case compares == query.KeyEquality:
		return p.collateKey(call)
	case compares == query.Equality:
		return p.collateEquality(call, inRule)
	case call.Op == query.OpLike && p.equality(inRule, call.Args...).ComparedAs == catalog.Caseless:
		call.Op = query.OpILike
	case call.Op == query.OpRegexp && p.equality(inRule, call.Args...).ComparedAs == catalog.Caseless:
		call.Op = query.OpCaselessRegexp
	case call.Op == query.OpNullIf && p.equality(inRule, call.Args...).Native():
		same := p.collateEquality(query.Test(query.OpEq, call.Args...), inRule)
		return query.Apply(query.OpCase, call.Of, same, query.Null(call.Of), call.Args[0])
	}
	return call
}

// equality says how some operands are tested for equality. It is zero where that is exact.
func (p *planner) equality(inRule bool, operands ...query.Expr) query.Comparison {
	as := p.comparisons.Of(operands...)
	// Two logins that differ in case may be two people, and a rule can pass a claim on through any column.
	isLiteral := func(e query.Expr) bool { return query.RowIndependent(e) && !query.IsGiven(e) }
	mayBeClaim := inRule && as.ComparedAs == catalog.Caseless && !slices.ContainsFunc(operands, isLiteral)
	if !as.Native() || mayBeClaim {
		return query.Comparison{}
	}
	return as
}

func (p *planner) collateEquality(call *query.Call, inRule bool) query.Expr {
	half := len(call.Args) / 2
	pairs := make([]query.Comparison, half)
	for i := range pairs {
		pairs[i] = p.equality(inRule, call.Args[i], call.Args[half+i])
	}
	if !slices.ContainsFunc(pairs, query.Comparison.Native) {
		return call
	}
	// No source has a set of lists.
	if members := asCall(call.Args[1], query.OpSet); members != nil && half == 1 && members.Of.List {
		return query.Or(query.Map(members.Args, func(member query.Expr) query.Expr {
			return p.collateEquality(query.Test(query.OpEq, call.Args[0], member), inRule)
		})...)
	}
	call.As = pairs
	return call
}

// collateKey has a value compared as the key that it refers to.
func (p *planner) collateKey(call *query.Call) query.Expr {
	value, key := p.comparisons.Of(call.Args[0]), p.comparisons.Of(call.Args[1])
	if call.Op == query.OpKeyEq && !key.Loose && !key.Native() {
		return query.Test(query.OpEq, call.Args...) // repair has put something else in the key's place
	}
	isText := value.ComparedAs != key.ComparedAs && !query.RowIndependent(call.Args[0])
	key.Parsed = key.Native() && (key.Parsed || value.Parsed || isText)
	call.As = []query.Comparison{key}
	return call
}

// indexable gives the marks for an exact test of keys against the values of others. Where the two are of one type of the
// source's own, whose values are each spelled in one way, its equality is the same and an index can serve it.
func (p *planner) indexable(keys, others []query.Expr) []query.Comparison {
	pairs := make([]query.Comparison, len(keys))
	for i, key := range keys {
		as := p.comparisons.Of(key, others[i])
		if as.Native() && as.Source != "" && !as.Loose && !as.Parsed {
			as.AsStored = true
			pairs[i] = as
		}
	}
	if !slices.ContainsFunc(pairs, query.Comparison.Native) {
		return nil
	}
	return pairs
}

// keyConditions tell whether a row of a nest belongs to a row of its parent.
func (p *planner) keyConditions(n *query.Nest) []query.Expr {
	conditions := make([]query.Expr, len(n.ChildKeys))
	for i := range conditions {
		test := query.Test(query.OpEq, n.ParentKeys[i], n.ChildKeys[i])
		if n.Match == nil || n.Match[i] == query.OpEq {
			test.As = p.indexable(test.Args[:1], test.Args[1:])
			conditions[i] = p.substitute(test)
			continue
		}
		test.Op = n.Match[i]
		conditions[i] = p.substitute(p.collateKey(test))
	}
	return conditions
}
