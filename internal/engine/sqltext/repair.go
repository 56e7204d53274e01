package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/versioning/repair"
)

// Repair is repair.Repair, with the SQL of views and restored columns bound as it is met. guard may be nil.
func Repair(c *catalog.Catalog, root *query.Object, slots *query.Slots, guard repair.Guard) (*query.Object, *repair.Report) {
	c = c.Whole()
	restore := func(table *catalog.Table, column *catalog.Column) (query.Expr, []query.ScanColumn, error) {
		return BindExpression(column.Expression, table, Env{Catalog: c, Baseline: column.ExpressionAt, Slots: slots})
	}
	expand := func(view *catalog.View, columns []string) (*repair.Expansion, error) {
		wanted := func(name string) bool { return slices.Contains(columns, name) }
		statement, err := BindView(view, Env{Catalog: c, Slots: slots, Granted: true}, wanted)
		if err != nil {
			return nil, err
		}
		outputs := map[string]query.Ref{}
		for _, column := range statement.Columns {
			outputs[column.Name] = column.Ref
		}
		return &repair.Expansion{Root: statement.Root, Outputs: outputs, Unreadable: statement.Unreadable}, nil
	}
	return repair.Repair(root, slots, c, restore, expand, guard)
}
