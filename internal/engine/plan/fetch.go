package plan

import (
	"errors"
	"slices"

	"qis/query"
	"qis/sources"
)

// pushable reports whether one source can run all of n.
func (p *planner) pushable(n query.Node, columns ...query.Ref) bool {
	defer func(args int) { p.args = args }(p.args)
	return p.fetch(n, columns) != nil
}

// fetch gives all of n to its source, or is nil if no one source takes it.
func (p *planner) fetch(n query.Node, columns []query.Ref) *Fetch {
	if _, bare := n.(*query.Scan); p.Plain && !bare {
		return nil
	}
	name, elements := soleSource(n)
	if name == "" {
		return nil
	}
	fetch, args, source := &Fetch{Source: name, Columns: columns}, p.args, p.Sources[name]
	statement, err := source.Connector.Compile(p.hoist(withoutFractionTests(n), fetch), columns, source.Fingerprint)
	if err != nil {
		if !errors.Is(err, sources.ErrDeclined) {
			p.fail(&query.Error{Code: query.Internal, Message: "source " + name + " cannot compile the query", Cause: err})
		}
		p.args = args
		return nil
	}
	fetch.Statement = statement
	for _, column := range columns {
		fetch.Elements = append(fetch.Elements, elements[column.Slot])
		if p.deferredCells[column.Slot] {
			fetch.Deferred = append(fetch.Deferred, column.Slot)
		}
	}
	for slot, element := range elements {
		if p.ruleSlots[slot] {
			fetch.Muted = append(fetch.Muted, element)
		}
	}
	return fetch
}

// soleSource names the one source that n and its subqueries read, and the element behind each scanned slot.
func soleSource(n query.Node) (string, map[query.Slot]string) {
	var names []string
	elements := map[query.Slot]string{}
	query.Walk(n, func(n query.Node) {
		if scan, ok := n.(*query.Scan); ok {
			names = append(names, scan.Source)
			for _, column := range scan.Columns {
				elements[column.Slot] = query.ElementName(scan.Def.Name, column.Def.Name)
			}
		}
	})
	if names = slices.Compact(names); len(names) != 1 {
		return "", nil
	}
	return names[0], elements
}

// hoist replaces each expression that is the same for every row by an argument, so that a source
// need not know its operators, and sees a plain value that its indexes can serve.
func (p *planner) hoist(n query.Node, fetch *Fetch) query.Node {
	return query.Rebuild(n,
		func(input query.Node) query.Node { return p.hoist(input, fetch) },
		func(e query.Expr) query.Expr { return p.hoistExpr(e, fetch, false) })
}

// hoistExpr leaves in place what often fails where it is guarded: in a branch that may not be taken.
// It also leaves OpTry, which is there to keep its node in the gateway.
func (p *planner) hoistExpr(e query.Expr, fetch *Fetch, guarded bool) query.Expr {
	switch e := e.(type) {
	case *query.Exists:
		return &query.Exists{Query: p.hoist(e.Query, fetch)}
	case *query.Call:
		if e.Op != query.OpTry && query.RowIndependent(e) && (!guarded || query.RiskOf(e) < query.FailsOften) {
			param := p.newParam(e.Of, query.IsSet(e))
			fetch.Computed = append(fetch.Computed, ComputedArg{param, e})
			return param
		}
		call, branches := *e, asCall(e, query.OpCase, query.OpCoalesce, query.OpOr) != nil
		call.Args = make([]query.Expr, len(e.Args))
		for i, arg := range e.Args {
			call.Args[i] = p.hoistExpr(arg, fetch, guarded || (branches && i > 0))
		}
		return &call
	}
	return e
}
