package lower

import (
	"slices"
	"strings"

	"qis/query"
)

// order lowers order_by. It joins to tree the to-one relations that the order goes through.
func (r *rows) order(tree query.Node, terms input) (query.Node, []query.SortKey) {
	var keys []query.SortKey
	for _, term := range terms.items {
		tree, keys = r.orderTerm(tree, keys, term)
		if r.err != nil {
			break
		}
	}
	return tree, keys
}

func (r *rows) orderTerm(tree query.Node, keys []query.SortKey, term input) (query.Node, []query.SortKey) {
	if term.unordered && len(term.names) > 1 {
		r.fail(refuse(term.at, "order_by has %s in one object, whose order JSON does not keep: give a list, with one field in each object",
			strings.Join(term.names, " and ")))
	}
	for i, name := range term.names {
		direction := term.items[i]
		if !direction.present() || !r.term() {
			continue
		}
		if column, ref := r.named(name); column != nil {
			keys = append(keys, query.SortKey{
				Expr: ref, Desc: strings.HasPrefix(direction.word, "desc"),
				NullsFirst: direction.word == "desc" || strings.HasSuffix(direction.word, "nulls_first"),
			})
			continue
		}
		way := r.follow(name)
		target := way.target
		var related query.Node = target.scan
		if !target.table.Def.Unique(namesOf(target.table, way.TargetColumns)) || slices.ContainsFunc(way.far, isRespelled) {
			related = &query.Limit{Input: related, Count: one, Per: way.far} // the join must not repeat a row
		}
		tree, keys = target.orderTerm(&query.Join{Kind: query.LeftJoin, Left: tree, Right: related, On: way.condition(way.near)}, keys, direction)
		r.orderedAcrossSources = r.orderedAcrossSources || target.orderedAcrossSources || target.source != r.source
	}
	return tree, keys
}

// thenBy adds to an order those of refs that it does not have. Any order will do for one that its source cannot sort.
func (l *lowerer) thenBy(keys []query.SortKey, refs []query.Ref) []query.SortKey {
	for _, ref := range refs {
		if !slices.ContainsFunc(keys, func(key query.SortKey) bool { return key.Expr == query.Expr(ref) }) {
			keys = append(keys, query.SortKey{Expr: ref, CodePoint: l.defs[ref.Slot] != nil && l.defs[ref.Slot].Unordered})
		}
	}
	return keys
}

func sorted(tree query.Node, keys []query.SortKey) query.Node {
	if len(keys) == 0 {
		return tree
	}
	return &query.Sort{Input: tree, Keys: keys}
}
