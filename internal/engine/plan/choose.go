package plan

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// maxOptions bounds the plans that are made for one join of many inputs.
const maxOptions = 6

// maxNestedChoices bounds the choices inside choices, whose options multiply.
const maxNestedChoices = 3

// choose plans to start from whichever of inputs has the fewest rows. whole, which may be nil, plans Option.Whole.
func (p *planner) choose(inputs []query.Node, startFrom, whole func(first int) Op) Op {
	if first := slices.IndexFunc(inputs, p.bounded); first >= 0 || len(inputs) == 1 || p.Plain {
		return startFrom(max(first, 0))
	}
	order := make([]int, len(inputs))
	for i := range order {
		order[i] = i
	}
	likelySmall, others := partition(order, func(i int) bool { return filtered(inputs[i]) })
	order = slices.Concat(likelySmall, others)
	if readable, _ := partition(order, func(i int) bool { return !hasAccess(inputs[i], catalog.ByKey) }); len(readable) > 0 {
		order = readable
	}
	if len(order) == 1 {
		return startFrom(order[0])
	}

	if p.choices == maxNestedChoices {
		return startFrom(order[0])
	}
	p.choices++
	defer func() { p.choices-- }()

	limit := p.newParam(catalog.BigInt.Type(), false)
	choice := &Choose{Cap: limit.Index, Costly: true}
	for _, first := range order[:min(len(order), maxOptions)] {
		option := Option{Count: p.slots.New(catalog.BigInt.Type()), Then: startFrom(first)}
		if streams(inputs[first]) && !isPaged(inputs[first]) {
			option.Size = p.op(&query.Aggregate{
				Input: &query.Limit{Input: inputs[first], Count: limit},
				Calls: []query.AggregateCall{{Ref: option.Count, Func: query.Count}},
			}, []query.Ref{option.Count})
		}
		if whole != nil && len(order) == len(inputs) && !slices.ContainsFunc(inputs, isPaged) {
			option.Whole = whole(first)
		}
		choice.Costly = choice.Costly && (option.Size != nil || isPaged(inputs[first]) && !filtered(inputs[first]))
		choice.Options = append(choice.Options, option)
	}
	return choice
}

// hasAccess reports whether some rows of n come from a service in a given way.
func hasAccess(n query.Node, access catalog.Access) bool {
	return slices.ContainsFunc(rowSources(n), func(scan *query.Scan) bool { return scan.Def.Access == access })
}

func isPaged(n query.Node) bool { return hasAccess(n, catalog.InPages) }

// bounded reports whether the request itself limits the rows of n, so that they need no counting.
func (p *planner) bounded(n query.Node) bool {
	switch n := n.(type) {
	case *query.Values:
		return true
	case *query.Limit:
		if n.Count != nil && len(n.Per) == 0 {
			return true
		}
	case *query.Aggregate:
		if len(n.Keys) == 0 {
			return true
		}
	case *query.Filter:
		if p.pinsKey(n) {
			return true
		}
	}
	inputs := query.Inputs(n)
	return len(inputs) == 1 && p.bounded(inputs[0])
}

// pinsKey reports whether a filter names the rows that it wants: by a unique key, or by another step's keys.
func (p *planner) pinsKey(filter *query.Filter) bool {
	var pinned []query.Expr
	for _, condition := range query.Conjuncts(filter.Cond) {
		call := asCall(condition, query.OpEq, query.OpIn)
		if call == nil {
			continue
		}
		if set, ok := call.Args[len(call.Args)-1].(query.Param); ok && p.keySets[set.Index] {
			return true
		}
		if query.RowIndependent(call.Args[1]) {
			pinned = append(pinned, call.Args[0])
		}
	}
	return uniqueIn(filter.Input, pinned)
}

// uniqueIn reports whether n is a table, filtered or not, in which keys identify a row.
func uniqueIn(n query.Node, keys []query.Expr) bool {
	if filter, ok := n.(*query.Filter); ok {
		n = filter.Input
	}
	scan, ok := n.(*query.Scan)
	if !ok {
		return false
	}
	var names []string
	for _, column := range scan.Columns {
		if slices.Contains(keys, query.Expr(column.Ref)) {
			names = append(names, column.Def.Name)
		}
	}
	return scan.Def.Unique(names)
}

func filtered(n query.Node) bool {
	_, is := n.(*query.Filter)
	return is || slices.ContainsFunc(query.Inputs(n), filtered)
}

// streams reports whether the first rows of n come without the work for all of them, which makes them cheap to count.
func streams(n query.Node) bool {
	switch n.(type) {
	case *query.Aggregate, *query.Window, *query.Sort, *query.SetOp:
		return false
	case *query.Join:
		if soleSource(n) == "" {
			return false
		}
	}
	return !slices.ContainsFunc(query.Inputs(n), func(input query.Node) bool { return !streams(input) })
}
