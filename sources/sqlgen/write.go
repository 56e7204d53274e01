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
	// Default, if it is set, gives the SQL that stands for DEFAULT in an update.
	Default func(column *catalog.ColumnDef) string
	// Raise gives a condition on a column that fails whenever it is evaluated. An upsert needs it.
	Raise func(column string) string
}

// Passed is the text of the last column of a row that meets its write's Check.
const Passed = "1"

// GenerateWrite writes the statement for a write. Its result has the Columns, the Witnesses, and then, if the write has a Check, whether the row has Passed.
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
	where := func() string { return clause(" WHERE ", shallow(query.OpAnd, g.conditions(write.Where, row)), " AND ") }
	statement := &Statement{}
	switch write.Kind {
	case query.Insert:
		statement.Text = "INSERT" + style.Modifier + " INTO " + table + g.inserted(write, style)
		if write.Conflict != nil {
			statement.Text += g.onConflict(write, row, style)
		}
	case query.Update:
		names, values := g.assigned(write, write.Rows[0], style)
		for i := range names {
			if write.Edits != nil && write.Edits[i] != "" {
				values[i] = g.edited(write, i, row)
			}
			names[i] += " = " + values[i]
		}
		statement.Text = "UPDATE" + style.Modifier + " " + table + clause(" SET ", names, ", ") + where()
	case query.Delete:
		statement.Text = "DELETE FROM " + table + where()
	}
	if write.Kind == query.Invoke {
		statement.Text = "SELECT " + strings.Join(append(g.returned(write, row, statement), "1"), ", ") + " FROM " + g.table(write.Table) + " " + dialect.Quote(g.written)
	} else if style.Returning {
		statement.Text += clause(" RETURNING ", g.returned(write, row, statement), ", ")
	}
	g.checked(statement.Text)
	if g.declined {
		return nil, sources.Refuse(sources.Unsupported, "the source cannot test the condition of the write with exactly its meaning")
	}
	statement.Text, statement.Bindings = g.numberParameters(statement.Text)
	return statement, nil
}

// GenerateCall writes the statement that calls a procedure.
func GenerateCall(dialect Dialect, procedure *query.Scan) (*Statement, error) {
	g := newGenerator(dialect)
	text := "CALL " + g.table(procedure)
	if g.declined {
		return nil, sources.Refuse(sources.Unsupported, "the source cannot take the arguments of %s", procedure.Def.Name)
	}
	statement := &Statement{}
	statement.Text, statement.Bindings = g.numberParameters(text)
	return statement, nil
}

func (g *generator) returned(write *query.Write, row scope, statement *Statement) []string {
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
	return append(items, check...)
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
		if cell.Default && style.NoDefault && write.Kind == query.Insert {
			continue
		}
		ref, value := write.Columns[i], "DEFAULT"
		if cell.Default && style.Default != nil {
			value = style.Default(write.Table.DefOf(ref))
		}
		if !cell.Default {
			value = marker + strconv.Itoa(len(g.bindings)) + marker
			g.bindings = append(g.bindings, Binding{Parts: []query.Expr{&query.Const{Arg: query.Arg{Value: cell.Value}, Of: ref.Of}}})
		}
		if !cell.Default && style.Assigned != nil {
			value = style.Assigned(write.Kind, write.Table.DefOf(ref), value)
		}
		names, values = append(names, g.dialect.Quote(write.Table.DefOf(ref).Name)), append(values, value)
	}
	return names, values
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
