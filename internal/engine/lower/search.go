package lower

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/query"
)

// search is the condition that a full-text index finds some words in its columns. The rows can then be sorted by how well.
func (r *rows) search(words query.Expr, columns ...query.Expr) query.Expr {
	args := slices.Insert(columns, 1, words)
	r.searches = append(r.searches, args)
	return query.Test(query.OpSearch, args...)
}

// searchRows searches the index that stands for the whole row.
func (r *rows) searchRows(words input) query.Expr {
	return r.search(words.expr, query.Map(r.table.Def.Searched, func(name string) query.Expr {
		column := r.table.Holder(name)
		return r.column(column.ID, column.Current().Type)
	})...)
}

// rank is the sum of a row's relevance to each search so far.
func (r *rows) rank(at *ast.Position) query.Expr {
	float := catalog.Float.Type()
	if r.searches == nil {
		r.failOfValue(refuse(at, "%s needs a %s of the same table in `where`", catalog.RankField, catalog.SearchField))
		return query.Null(float)
	}
	var sum query.Expr = query.Apply(query.OpRelevance, float, r.searches[0]...)
	for _, args := range r.searches[1:] {
		sum = query.Apply(query.OpAdd, float, sum, query.Apply(query.OpRelevance, float, args...))
	}
	return sum
}
