package sqlgen

import (
	"strings"

	"qis/catalog"
	"qis/query"
)

// onConflict is PostgreSQL's clause. Where a rule hides the row in the way, it evaluates style.Raise.
func (g *generator) onConflict(write *query.Write, row scope, style WriteStyle) string {
	name := func(column query.Ref) string { return g.dialect.Quote(write.Table.DefOf(column).Name) }
	holds := func(condition query.Expr) string {
		return strings.Join(shallow(query.OpAnd, append(g.conditions(condition, row), always)), " AND ")
	}
	conflict := write.Conflict
	text := " ON CONFLICT " + Function("", query.Map(conflict.Columns, name)...)
	ruled := !query.IsTrue(conflict.Visible)
	updated := conflict.Update
	where := holds(write.Where)
	switch {
	case len(updated) == 0 && !ruled:
		return text + " DO NOTHING"
	case len(updated) == 0:
		updated = write.Columns[:min(1, len(write.Columns))] // only DO UPDATE can look at the row
		where = never
	}
	if ruled {
		key, _ := row(conflict.Columns[0].Slot)
		where = "CASE WHEN " + holds(conflict.Visible) + " THEN " + where + " ELSE " + style.Raise(key.SQL) + " END"
	}
	if len(updated) == 0 {
		return Declined
	}
	assignments := query.Map(updated, func(column query.Ref) string { return name(column) + " = EXCLUDED." + name(column) })
	return text + clause(" DO UPDATE SET ", assignments, ", ") + " WHERE " + where
}

// edited is the value that an update computes for its ith column.
func (g *generator) edited(write *query.Write, i int, row scope) string {
	column := write.Columns[i]
	operandType, _ := write.Edits[i].Operand(column.Of)
	if column.Of.Integer() {
		operandType = catalog.BigInt.Type()
	}
	operand := &query.Const{Arg: query.Arg{Value: write.Rows[0][i].Value}, Of: operandType}
	return g.term(write.Edits[i].Of(column, operand), row).SQL
}
