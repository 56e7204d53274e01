package query

import (
	"fmt"
	"slices"
)

// Inputs lists the nodes that n reads rows from. Subqueries in its expressions are not among them.
func Inputs(n Node) []Node {
	switch n := n.(type) {
	case *Filter:
		return []Node{n.Input}
	case *Project:
		return []Node{n.Input}
	case *Join:
		return []Node{n.Left, n.Right}
	case *Aggregate:
		return []Node{n.Input}
	case *Window:
		return []Node{n.Input}
	case *SetOp:
		return Map(n.Inputs, func(in SetInput) Node { return in.Node })
	case *Sort:
		return []Node{n.Input}
	case *Limit:
		return []Node{n.Input}
	}
	return nil
}

// Outputs lists the slots that hold values in the rows of n.
func Outputs(n Node) []Ref {
	switch n := n.(type) {
	case *Scan:
		return Map(n.Columns, func(c ScanColumn) Ref { return c.Ref })
	case *Values:
		return slices.Clip(n.Columns)
	case *Project:
		return append(Outputs(n.Input), Map(n.Columns, func(c Computed) Ref { return c.Ref })...)
	case *Join:
		return append(Outputs(n.Left), Outputs(n.Right)...)
	case *Aggregate:
		return slices.Concat(n.Keys, Map(n.Calls, func(c AggregateCall) Ref { return c.Ref }))
	case *Window:
		return append(Outputs(n.Input), Map(n.Calls, func(c AggregateCall) Ref { return c.Ref })...)
	case *SetOp:
		return slices.Clip(n.Columns)
	}
	return Outputs(Inputs(n)[0])
}

// Exprs lists the expressions that n itself evaluates, and the slots that it reads without one.
func Exprs(n Node) []Expr {
	var exprs []Expr
	Rebuild(n, Keep[Node], func(e Expr) Expr {
		exprs = append(exprs, e)
		return e
	})
	switch n := n.(type) {
	case *Aggregate:
		exprs = append(exprs, AsExprs(n.Keys)...)
	case *SetOp:
		for _, input := range n.Inputs {
			exprs = append(exprs, AsExprs(input.Columns)...)
		}
	}
	return exprs
}

// AsExprs widens references to expressions.
func AsExprs(refs []Ref) []Expr { return Map(refs, func(r Ref) Expr { return r }) }

// Keep is the identity, for the half of Rebuild that a caller does not need.
func Keep[T any](x T) T { return x }

// Rebuild copies n with each of its inputs, and then each of its own expressions, replaced.
func Rebuild(n Node, input func(Node) Node, expr func(Expr) Expr) Node {
	optional := func(e Expr) Expr {
		if e == nil {
			return nil
		}
		return expr(e)
	}
	call := func(c AggregateCall) AggregateCall { return c.MapExprs(expr) }
	switch n := n.(type) {
	case *Scan:
		return n.mapArgs(expr)
	case *Values:
		return &Values{n.Columns, Map(n.Rows, func(row []Expr) []Expr { return Map(row, expr) })}
	case *Filter:
		return &Filter{input(n.Input), expr(n.Cond), n.Rule}
	case *Project:
		return &Project{input(n.Input), Map(n.Columns, func(c Computed) Computed { return Computed{c.Ref, expr(c.Expr)} })}
	case *Join:
		return &Join{n.Kind, input(n.Left), input(n.Right), expr(n.On)}
	case *Aggregate:
		return &Aggregate{input(n.Input), n.Keys, Map(n.Calls, call)}
	case *Window:
		return &Window{input(n.Input), Map(n.Partition, expr), mapKeys(n.Order, expr), n.Frame, Map(n.Calls, call)}
	case *SetOp:
		inputs := Map(n.Inputs, func(in SetInput) SetInput {
			in.Node = input(in.Node)
			return in
		})
		return &SetOp{n.Kind, n.All, inputs, n.Columns, n.Partial}
	case *Sort:
		return &Sort{input(n.Input), mapKeys(n.Keys, expr)}
	case *Limit:
		return &Limit{input(n.Input), optional(n.Count), optional(n.Offset), Map(n.Per, expr), n.Fence}
	}
	panic(fmt.Sprintf("query: unknown node %T", n))
}

func (n *Scan) mapArgs(change func(Expr) Expr) *Scan {
	if len(n.Args) == 0 {
		return n
	}
	copied := *n
	copied.original = n.Identity()
	copied.Args = Map(n.Args, func(arg ScanArg) ScanArg { return ScanArg{arg.Name, change(arg.Expr)} })
	return &copied
}

func mapKeys(keys []SortKey, change func(Expr) Expr) []SortKey {
	return Map(keys, func(key SortKey) SortKey {
		key.Expr = change(key.Expr)
		return key
	})
}

// Rewrite copies e from the leaves up, with each part replaced by change, inside subqueries too.
func Rewrite(e Expr, change func(Expr) Expr) Expr {
	switch e := e.(type) {
	case *Call:
		return change(e.MapArgs(func(arg Expr) Expr { return Rewrite(arg, change) }))
	case *Exists:
		return change(&Exists{RewriteAll(e.Query, change)})
	}
	return change(e)
}

// Replace copies e from the top down. Where change gives a part's replacement, rather than nil,
// that is not looked into. Nor is a subquery, unless change does so.
func Replace(e Expr, change func(Expr) Expr) Expr {
	if changed := change(e); changed != nil {
		return changed
	}
	if call, ok := e.(*Call); ok {
		return call.MapArgs(func(arg Expr) Expr { return Replace(arg, change) })
	}
	return e
}

// MapArgs copies a call with each operand replaced.
func (c *Call) MapArgs(change func(Expr) Expr) *Call {
	copied := *c
	copied.Args = Map(c.Args, change)
	return &copied
}

// RewriteAll applies Rewrite to every expression in a tree.
func RewriteAll(n Node, change func(Expr) Expr) Node {
	return Rebuild(n,
		func(input Node) Node { return RewriteAll(input, change) },
		func(e Expr) Expr { return Rewrite(e, change) })
}

// Inspect visits e and its operands, but not the inside of a subquery.
func Inspect(e Expr, visit func(Expr)) {
	visit(e)
	if call, ok := e.(*Call); ok {
		for _, arg := range call.Args {
			Inspect(arg, visit)
		}
	}
}

// Walk visits every node of a tree, parents first, inside subqueries too.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, input := range Inputs(n) {
		Walk(input, visit)
	}
	for _, subquery := range Subqueries(Exprs(n)...) {
		Walk(subquery.Query, visit)
	}
}

// Scans lists the scans of a tree, those in subqueries too.
func Scans(tree Node) (scans []*Scan) {
	Walk(tree, func(n Node) {
		if scan, ok := n.(*Scan); ok {
			scans = append(scans, scan)
		}
	})
	return scans
}

// Subqueries lists the outermost subqueries of some expressions.
func Subqueries(exprs ...Expr) (found []*Exists) {
	for _, e := range exprs {
		switch e := e.(type) {
		case *Exists:
			found = append(found, e)
		case *Call:
			found = append(found, Subqueries(e.Args...)...)
		}
	}
	return found
}

// Reads lists, once each, the slots of the current row that the expressions read.
func Reads(exprs ...Expr) []Ref {
	var refs []Ref
	for _, e := range exprs {
		Inspect(e, func(part Expr) {
			switch part := part.(type) {
			case Ref:
				refs = AddRefs(refs, part)
			case *Exists:
				refs = AddRefs(refs, OuterReads(part.Query)...)
			}
		})
	}
	return refs
}

// RowIndependent reports whether e is the same for every row, and so can be computed before any is read.
func RowIndependent(e Expr) bool { return len(Reads(e)) == 0 && len(Subqueries(e)) == 0 }

// IsGiven reports whether an expression holds an argument or a claim.
func IsGiven(e Expr) (found bool) {
	Inspect(e, func(part Expr) {
		switch part := part.(type) {
		case Param:
			found = true
		case *Const:
			found = found || part.Given
		}
	})
	return found
}

// OuterReads lists the slots that a subquery reads of an enclosing row.
func OuterReads(n Node) []Ref {
	var refs, own []Ref
	for _, input := range Inputs(n) {
		refs = AddRefs(refs, OuterReads(input)...)
		own = append(own, Outputs(input)...)
	}
	for _, ref := range Reads(Exprs(n)...) {
		if !slices.Contains(own, ref) {
			refs = AddRefs(refs, ref)
		}
	}
	return refs
}

// HasAll reports whether each of refs is among available.
func HasAll(available, refs []Ref) bool {
	return !slices.ContainsFunc(refs, func(ref Ref) bool { return !slices.Contains(available, ref) })
}

// AddRefs is AppendNew for references.
func AddRefs(refs []Ref, more ...Ref) []Ref { return AppendNew(refs, more...) }

// AppendNew appends those of more that items does not hold yet. It never writes to the array behind items.
func AppendNew[T comparable](items []T, more ...T) []T {
	items = slices.Clip(items)
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

// Map returns the result of change for each item, and nil for nil.
func Map[T, U any](items []T, change func(T) U) []U {
	if items == nil {
		return nil
	}
	changed := make([]U, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}
