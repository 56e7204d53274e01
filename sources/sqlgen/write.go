package sqlgen

import (
	"slices"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources"
)

// WriteStyle is what differs between databases in a statement that writes.
type WriteStyle struct {
	// Modifier follows INSERT and UPDATE.
	Modifier string
	// NoDefault is for a database whose VALUES has no DEFAULT. An insert then takes one row.
	NoDefault bool
	// Returning is for a database that has the clause. Without it, the write's Returning and Check are left to the caller.
	Returning bool
	// CopiesToRead is for a database that lets a subquery read the table that is written only through a copy.
	CopiesToRead bool
	// Assigned, if it is set, gives the SQL that stores a value in a column.
	Assigned func(kind query.WriteKind, column *catalog.ColumnDef, value string) string
}

// Passed is the text of the last column of a row that meets its write's Check.
const Passed = "1"

// GenerateWrite writes the statement for a write. Its result has the Columns, the Witnesses, and last, if the write has a Check, whether the row has Passed.
func GenerateWrite(dialect Dialect, write *query.Write, style WriteStyle) (*Statement, error) {
	g := newGenerator(dialect)
	g.tree = query.Where(write.Table, write.Where, write.Check)
	if style.CopiesToRead {
		g.copied = &write.Table.Def.Name
	}
	g.written = write.Table.Def.Name.Name
	g.scans = []*query.Scan{write.Table}
	// SQLite's RETURNING knows the table by no alias.
	row := columnsOf(dialect, write.Table, dialect.Quote(g.written))
	table := dialect.Table(write.Table.Def)
	where := clause(" WHERE ", shallow(query.OpAnd, g.conditions(write.Where, row)), " AND ")
	statement := &Statement{}
	switch write.Kind {
	case query.Insert:
		statement.Text = "INSERT" + style.Modifier + " INTO " + table + g.inserted(write, style)
	case query.Update:
		names, values := g.assigned(write, write.Rows[0], style)
		for i := range names {
			names[i] += " = " + values[i]
		}
		statement.Text = "UPDATE" + style.Modifier + " " + table + clause(" SET ", names, ", ") + where
	case query.Delete:
		statement.Text = "DELETE FROM " + table + where
	}
	if style.Returning {
		statement.Text += g.returning(write, row, statement)
	}
	g.checked(statement.Text)
	if g.declined {
		return nil, sources.Refuse(sources.Unsupported, "the source cannot test the condition of the write with exactly its meaning")
	}
	statement.Text, statement.Bindings = g.numberParameters(statement.Text)
	return statement, nil
}

func (g *generator) returning(write *query.Write, row scope, statement *Statement) string {
	statement.Columns = g.terms(query.AsExprs(write.Returning), row)
	items := Forms(g.dialect, statement.Columns, Output)
	var check []string
	if write.Check != nil {
		holds := shallow(query.OpAnd, append(g.conditions(write.Check, row), always))
		check = append(check, "CASE WHEN "+strings.Join(holds, " AND ")+" THEN "+Passed+" ELSE 0 END")
	}
	statement.Witnesses = g.witnesses(statement.Columns, items)
	for _, witness := range statement.Witnesses {
		items = append(items, witness.SQL)
	}
	return clause(" RETURNING ", append(items, check...), ", ")
}

func (g *generator) inserted(write *query.Write, style WriteStyle) string {
	var names, rows []string
	for _, cells := range write.Rows {
		var values []string
		names, values = g.assigned(write, cells, style)
		rows = append(rows, Function("", values...))
	}
	if len(names) == 0 && style.Returning {
		return " DEFAULT VALUES"
	}
	return " " + Function("", names...) + clause(" VALUES ", rows, ", ")
}

// assigned leaves its placeholders untyped, so that the database reads each as its column's own type.
func (g *generator) assigned(write *query.Write, cells []query.Cell, style WriteStyle) (names, values []string) {
	for i, cell := range cells {
		if cell.Default && style.NoDefault {
			continue
		}
		ref, value := write.Columns[i], "DEFAULT"
		if !cell.Default {
			value = marker + strconv.Itoa(len(g.bindings)) + marker
			g.bindings = append(g.bindings, Binding{Parts: []query.Expr{&query.Const{Arg: query.Arg{Value: cell.Value}, Of: ref.Of}}})
		}
		if !cell.Default && style.Assigned != nil {
			value = style.Assigned(write.Kind, ColumnOf(write.Table, ref), value)
		}
		names, values = append(names, g.dialect.Quote(ColumnOf(write.Table, ref).Name)), append(values, value)
	}
	return names, values
}

// ColumnOf is the column that a scan reads into a slot.
func ColumnOf(scan *query.Scan, ref query.Ref) *catalog.ColumnDef {
	return scan.Columns[slices.IndexFunc(scan.Columns, func(c query.ScanColumn) bool { return c.Slot == ref.Slot })].Def
}

// InParts calls do with an insert in parts of at most so many cells, or else one row, and with any other write as it is.
func InParts(write *query.Write, maxCells int, do func(part *query.Write) error) error {
	if write.Kind != query.Insert {
		return do(write)
	}
	size := 1
	if len(write.Columns) > 0 {
		size = max(1, maxCells/len(write.Columns))
	}
	for rows := range slices.Chunk(write.Rows, size) {
		part := *write
		part.Rows = rows
		if err := do(&part); err != nil {
			return err
		}
	}
	return nil
}
