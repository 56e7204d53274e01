package sqltext

import (
	"slices"
	"testing"

	"qis/catalog"
	"qis/query"
)

// checkWellFormed holds a statement to the rules of package query, which later stages rely on.
func checkWellFormed(t *testing.T, s *Statement, slots *query.Slots) {
	t.Helper()
	if free := query.OuterReads(s.Root); len(free) > 0 {
		t.Errorf("the tree reads slots that it lacks: %v", free)
	}
	for _, output := range s.Columns {
		if !slices.Contains(query.Outputs(s.Root), output.Ref) {
			t.Errorf("the root lacks the output %s", output.Name)
		}
	}
	defined := map[query.Slot]bool{}
	query.Walk(s.Root, func(n query.Node) {
		for _, ref := range definedBy(t, n) {
			if defined[ref.Slot] || int(ref.Slot) >= slots.Count || !known(ref.Of) {
				t.Errorf("slot %v is defined twice, was not given out, or has no type", ref)
			}
			defined[ref.Slot] = true
		}
		for _, e := range query.Exprs(n) {
			query.Inspect(e, func(part query.Expr) { checkTypes(t, part, s.Params) })
		}
	})
}

func definedBy(t *testing.T, n query.Node) []query.Ref {
	switch n := n.(type) {
	case *query.Scan:
		return query.Outputs(n)
	case *query.Project:
		return each(n.Columns, func(c query.Computed) query.Ref { return c.Ref })
	case *query.Aggregate:
		return query.Outputs(n)[len(n.Keys):]
	case *query.SetOp:
		for _, input := range n.Inputs {
			if !slices.EqualFunc(input.Columns, n.Columns, func(a, b query.Ref) bool { return a.Of == b.Of }) {
				t.Errorf("%s has an input of %v for %v", n.Kind, input.Columns, n.Columns)
			}
		}
		return n.Columns
	}
	return nil
}

func checkTypes(t *testing.T, e query.Expr, params []Parameter) {
	if !known(e.Type()) {
		t.Errorf("%#v has no type", e)
	}
	if p, ok := e.(query.Param); ok && (params[p.Index].Type != p.Of || params[p.Index].IsSet != p.IsSet) {
		t.Errorf("%v disagrees with %v", p, params[p.Index])
	}
	call, ok := e.(*query.Call)
	if !ok {
		return
	}
	types := each(call.Args, query.Expr.Type)
	if !call.WellTyped() {
		t.Errorf("the table of operators has no %s from %v to %s", call.Op, types, call.Of)
	}
	switch call.Op {
	case query.OpEq, query.OpNe, query.OpLt, query.OpLe, query.OpGt, query.OpGe, query.OpNotDistinct, query.OpIn, query.OpMul, query.OpDiv:
		ok = types[0] == types[1] || (types[0].Integer() && types[1].Integer())
	case query.OpAnd, query.OpOr, query.OpNot, query.OpCoalesce, query.OpNullIf, query.OpGreatest, query.OpLeast, query.OpConcat:
		ok = !slices.ContainsFunc(types, func(operand catalog.Type) bool { return operand != call.Of })
	case query.OpCase:
		ok = types[0] == booleanType && types[1] == call.Of && types[len(types)-1] == call.Of
	}
	if !ok {
		t.Errorf("%s of type %s has operands of %v", call.Op, call.Of, types)
	}
}

func FuzzBind(f *testing.F) {
	for _, c := range slices.Concat(treeCases, driftCases, errorCases, parameterCases) {
		f.Add(c.sql, false)
		f.Add(c.sql, true)
	}
	for _, c := range expressionCases {
		f.Add("SELECT "+c.sql+" FROM shop.t", false)
	}
	c := testCatalog()
	f.Fuzz(func(t *testing.T, sql string, drifted bool) {
		env := Env{Catalog: c, Slots: &query.Slots{}}
		if drifted {
			env.Baseline = beforeDrift
		}
		statement, err := Bind(sql, env)
		if err == nil {
			checkWellFormed(t, statement, env.Slots)
		} else if e := asError(t, err); e.Line < 1 || e.Column < 1 || e.Message == "" {
			t.Errorf("the error lacks a place or a cause: %v", e)
		}
	})
}
