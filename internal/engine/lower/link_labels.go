package lower

import (
	"qis/catalog"
	"qis/query"
)

// linkKey is the key that a column gives a link to another. If that other is an enum, its old labels still match,
// since a table of codes or a file is seldom changed at the moment when a label is renamed.
func linkKey(key query.Expr, column, other *catalog.Column) query.Expr {
	if len(other.Relabelings) == 0 || !key.Type().Is(catalog.String) {
		return key
	}
	own := column.Def.Enum.Unpack()
	var branches []query.Expr
	for _, step := range other.Relabelings {
		now, _ := other.LabelMeant(step.From, catalog.Present)
		canHold := column.Def.Enum == "" || own.Has(step.From)
		if step.Change == catalog.LabelRenamed && now != step.From && canHold {
			isOld := query.Test(query.OpEq, key, query.Literal(key.Type(), step.From))
			branches = append(branches, isOld, query.Literal(key.Type(), now))
		}
	}
	if branches == nil {
		return key
	}
	return query.Apply(query.OpCase, key.Type(), append(branches, key)...)
}

// isRespelled reports whether linkKey has changed a key, after which two rows of a unique column may give the same one.
func isRespelled(key query.Expr) bool {
	call, ok := key.(*query.Call)
	return ok && call.Op == query.OpCase
}
