package eav

import (
	"slices"

	"qis/query"
)

// required reports whether one of the conditions is sure not to be true where a slot is null.
func required(conditions []query.Expr, ref query.Ref) bool {
	return slices.ContainsFunc(conditions, func(condition query.Expr) bool {
		return slices.Contains(query.NeededNotNull(condition), query.Expr(ref))
	})
}

// keyConditions finds the conditions that single out entities by their key. The function that it returns restates
// them for other slots, which lets an index serve below a grouping, where few sources would take them unaided.
func keyConditions(p *pivot, own []query.ScanColumn, conditions []query.Expr) func(key []query.Ref) []query.Expr {
	places := map[query.Ref]int{}
	for _, c := range own {
		if i := slices.Index(p.key, p.own[c.Def.Name]); i >= 0 {
			places[c.Ref] = i
		}
	}
	onKey := slices.DeleteFunc(slices.Clone(conditions), func(condition query.Expr) bool {
		call, ok := condition.(*query.Call)
		// Two tables may order text in two ways, but they agree on what is equal.
		return !ok || call.Op != query.OpEq && call.Op != query.OpIn || len(query.Subqueries(call)) > 0 ||
			slices.ContainsFunc(call.Args, func(arg query.Expr) bool { _, computed := arg.(*query.Call); return computed }) ||
			slices.ContainsFunc(query.Reads(call), func(ref query.Ref) bool { _, isKey := places[ref]; return !isKey })
	})
	return func(key []query.Ref) []query.Expr {
		restated := make([]query.Expr, len(onKey))
		for i, condition := range onKey {
			restated[i] = query.Rewrite(condition, func(part query.Expr) query.Expr {
				if ref, ok := part.(query.Ref); ok {
					return key[places[ref]]
				}
				return part
			})
		}
		return restated
	}
}
