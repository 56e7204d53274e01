package lower

import (
	"iter"
	"slices"
	"strings"

	"qis/internal/engine/schema"
	"qis/query"
)

// order lowers order_by. It joins to tree the relations that the order goes through.
func (r *rows) order(tree query.Node, terms input) (query.Node, []query.SortKey) {
	var keys []query.SortKey
	for _, term := range terms.items {
		var more []query.SortKey
		tree, more = r.orderTerm(tree, term)
		keys = append(keys, more...)

		if r.err != nil {
			break
		}
	}
	return tree, keys
}

func (r *rows) orderTerm(tree query.Node, term input) (query.Node, []query.SortKey) {
	var keys []query.SortKey
	for name, direction := range r.sortTerms(term) {
		if column, ref := r.named(name); column != nil {
			keys = append(keys, sortKey(ref, direction))
			continue
		}
		var more []query.SortKey
		switch way, isWay := schema.WayNamed(r.catalog, r.table, name); {
		case !isWay:
			more = append(more, sortKey(r.rank(direction.at), direction))
		case way.Many:
			tree, more = r.orderByFigures(tree, name, direction)
		default:
			tree, more = r.orderThrough(tree, r.follow(name), direction)
		}
		keys = append(keys, more...)
	}
	return tree, keys
}

func (r *rows) orderThrough(tree query.Node, way followed, term input) (query.Node, []query.SortKey) {
	target := way.target
	var related query.Node = target.scan
	if !target.table.Def.Unique(target.table.SourceNames(way.TargetColumns)) || slices.ContainsFunc(way.far, isRespelled) {
		related = &query.Limit{Input: related, Count: one, Per: way.far} // the join must not repeat a row
	}
	tree, keys := target.orderTerm(&query.Join{Kind: query.LeftJoin, Left: tree, Right: related, On: way.condition(way.near)}, term)
	for i, key := range keys {
		if _, isColumn := key.Expr.(query.Ref); !isColumn { // a row that is not there has no count, not even 0
			found := query.Not(query.Test(query.OpIsNull, way.far[0]))
			keys[i].Expr = query.Apply(query.OpCase, key.Expr.Type(), found, key.Expr, query.Null(key.Expr.Type()))
		}
	}

	r.orderedAcrossSources = r.orderedAcrossSources || target.orderedAcrossSources || target.source != r.source
	return tree, keys
}

// sortTerms yields the fields of one object in an order_by that have a value.
func (l *lowerer) sortTerms(term input) iter.Seq2[string, input] {
	if term.unordered && len(term.names) > 1 {
		l.fail(refuse(term.at, "order_by has %s in one object, whose order JSON does not keep: give a list, with one field in each object",
			strings.Join(term.names, " and ")))
	}
	return func(yield func(string, input) bool) {
		for i, name := range term.names {
			if term.items[i].present() && l.term() && !yield(name, term.items[i]) {
				return
			}
		}
	}
}

func sortKey(e query.Expr, direction input) query.SortKey {
	return query.SortKey{
		Expr:       e,
		Desc:       strings.HasPrefix(direction.word, "desc"),
		NullsFirst: direction.word == "desc" || strings.HasSuffix(direction.word, "nulls_first"),
	}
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
