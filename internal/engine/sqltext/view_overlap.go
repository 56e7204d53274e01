package sqltext

import (
	"strconv"

	"qis/catalog"
	"qis/query"
)

// Shared is a column that several inputs of a merge have.
type Shared struct {
	Name    string
	Numeric bool
	Inputs  []string
}

// BindOverlap gives the rows that several inputs of a merge have, before reconciling, in the order of the key.
// Its columns are text: the key, and then each shared column as each of its inputs has it.
func BindOverlap(view *catalog.View, env Env) (statement *Statement, shared []Shared, err error) {
	statement, err = bindAs(view, env, func(b *binder) *result {
		m, rows := b.merge(view), &result{}
		show := func(e query.Expr) {
			rows.outputs = append(rows.outputs, newTerm(strconv.Itoa(len(rows.outputs)), query.Cast(e, stringType)))
		}
		order := &query.Sort{}
		for _, key := range m.keys {
			show(key.expr)
			if key.expr.Type().Ordered() {
				order.Keys = append(order.Keys, query.SortKey{Expr: key.expr})
			}
		}
		for _, a := range m.others {
			if len(only(a.columns, func(c *column) bool { return c != nil })) < 2 {
				continue
			}
			t, _ := sharedType(a.columns)
			column := Shared{Name: a.name, Numeric: t.Numeric()}
			for i, c := range a.columns {
				if c != nil {
					show(m.valueOf(i, readAs(c, t)))
					column.Inputs = append(column.Inputs, m.inputs[i].name)
				}
			}
			shared = append(shared, column)
		}
		inputs := m.fold(query.Count, m.groups.Keys[0])
		order.Input = query.Where(m.groups, query.Test(query.OpGt, inputs, integer(1)))
		rows.node, m.rows.Inputs = order, each(m.rows.Inputs, func(in query.SetInput) query.SetInput {
			in.Needed = true
			return in
		})
		return rows
	})
	return statement, shared, err
}
