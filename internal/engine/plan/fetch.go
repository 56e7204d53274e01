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

func (p *planner) allPushable(trees []query.Node) bool {
	return !slices.ContainsFunc(trees, func(tree query.Node) bool { return !p.pushable(tree) })
}

// fetch gives all of n to its source, or is nil if no one source takes it.
func (p *planner) fetch(n query.Node, columns []query.Ref) *Fetch {
	if _, bare := n.(*query.Scan); p.Plain && !bare && !p.isDelegated(n) {
		return nil
	}
	name := soleSource(n)
	if name == "" {
		return nil
	}
	fetch := &Fetch{Source: name, Columns: columns}
	args := p.args
	source := p.Sources[name]
	statement, err := source.Connector.Compile(p.hoist(withoutFractionTests(n), fetch), columns, source.Fingerprint)
	if err != nil {
		if !errors.Is(err, sources.ErrDeclined) {
			p.fail(&query.Error{Code: query.Internal, Message: "source " + name + " cannot compile the query", Cause: err})
		}
		p.args = args
		return nil
	}
	fetch.Statement = statement
	elements := map[query.Slot]string{}
	for _, scan := range query.Scans(n) {
		for _, column := range scan.Columns {
			elements[column.Slot] = query.ElementName(scan.Def.Name, column.Def.Name)
		}
	}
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

// soleSource names the one source that n and its subqueries read. It is "" if there is no such source.
func soleSource(n query.Node) string {
	names := slices.Compact(query.Map(query.Scans(n), func(scan *query.Scan) string { return scan.Source }))
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// hoist replaces each expression that is the same for every row by an argument, so that a source
// need not know its operators, and sees a plain value that its indexes can serve.
func (p *planner) hoist(n query.Node, fetch *Fetch) query.Node {
	return query.Rebuild(n,
		func(input query.Node) query.Node { return p.hoist(input, fetch) },
		func(e query.Expr) query.Expr { return p.hoistExpr(e, fetch, false) })
}

// hoistExpr leaves in place what often fails where it is guarded: in a branch that may not be taken.
// It also leaves OpTry, which is there to keep its node in the gateway, and what only the source can compare.
func (p *planner) hoistExpr(e query.Expr, fetch *Fetch, guarded bool) query.Expr {
	switch e := e.(type) {
	case *query.Exists:
		return &query.Exists{Query: p.hoist(e.Query, fetch)}
	case *query.Call:
		if e.Op != query.OpTry && query.RowIndependent(e) && !needsSource(e) && (!guarded || query.RiskOf(e) < query.FailsOften) {
			param := p.newParam(e.Of, query.IsSet(e))
			fetch.Computed = append(fetch.Computed, ComputedArg{param, e})
			return param
		}
		call := *e
		branches := asCall(e, query.OpCase, query.OpCoalesce, query.OpOr) != nil
		call.Args = make([]query.Expr, len(e.Args))
		for i, arg := range e.Args {
			call.Args[i] = p.hoistExpr(arg, fetch, guarded || (branches && i > 0))
		}
		return &call
	}
	return e
}
