package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// Rule is a bound condition on the rows of one table.
type Rule struct {
	// Scan has the columns of the table that Cond reads, within its subqueries too.
	Scan *query.Scan
	Cond query.Expr
	// Params is what query.Param.Index indexes.
	Params []Parameter
}

// BindRule reads a condition on a table's rows, as it would stand after WHERE. Names mean what they did
// at the baseline, but columns have the types that they have now: a value lost in conversion could let a row through.
func BindRule(text string, source *catalog.Source, table *catalog.Table, env Env) (*Rule, error) {
	b := newBinder(env)
	b.granted, b.currentTypes = true, true
	b.sourceNames = true
	return syntax.Try(func() *Rule { return b.rule(text, tableCandidate{candidate{name: table.Name.Name}, source, table}) })
}

func (b *binder) rule(text string, table tableCandidate) *Rule {
	parsed, claims := syntax.ParseRule(text)
	rule := &Rule{}
	rule.Params = b.inPasses(claims, nil, func() {
		rows := &relation{at: syntax.Start, name: table.fullName()}
		rule.Scan, rows.columns = b.scan(table.table)
		for _, c := range rows.columns {
			c.owner = rows
		}
		rule.Cond = b.condition(parsed, &scope{relations: []*relation{rows}, columns: slices.Clone(rows.columns), clause: "a row rule"}, "a row rule")
	})
	return rule
}

// BindValue reads an expression of a type that reads no row, and lists its claims.
func BindValue(text string, t catalog.Type, c *catalog.Catalog) (query.Expr, []Parameter, error) {
	b := newBinder(Env{Catalog: c})
	b.noSubqueries = true
	var claims []Parameter
	bound, err := syntax.Try(func() (e query.Expr) {
		parsed, placeholders := syntax.ParseRule(text)
		claims = b.inPasses(placeholders, nil, func() {
			v := b.value(parsed, &scope{clause: "a value to set"})
			// As in an assignment, now() can be stored in a column that has no zone.
			if v.expr != nil && v.currentType() == instantType && t.Is(catalog.Date, catalog.LocalDateTime) {
				v.expr = query.Cast(v.expr, t)
			}
			e = b.as(v, t, "the column")
		})
		return e
	})
	return bound, claims, err
}
