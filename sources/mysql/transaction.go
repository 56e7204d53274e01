package mysql

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/sqlgen"
)

// maxCells keeps the statement of a long insert well under max_allowed_packet.
const maxCells = 2000

// transaction does writes. MySQL has no RETURNING, so it reads the rows that are returned or checked by their keys.
type transaction struct {
	*session
	dialect *dialect
	// vetted has the counter of each table that has been, since an upsert or an edit makes many writes of one.
	vetted map[*query.Scan]string
}

func (t transaction) write(ctx context.Context, write *query.Write, g *guard, into *sources.Written) error {
	if write.Kind == query.Invoke {
		return t.call(ctx, write, into)
	}
	counter, err := t.vet(ctx, write, g)
	switch {
	case err != nil:
		return err
	case write.Check == nil && len(write.Returning) == 0:
		return sqlgen.InParts(write, maxCells, func(part *query.Write) error {
			_, err := t.change(ctx, part, into)
			return err
		})
	case write.Kind == query.Delete:
		if _, err := t.read(ctx, write, write.Where, write.Returning, into.MarkUnreadable, keeper(write, into)); err != nil {
			return err
		}
		_, err := t.change(ctx, write, into)
		return err
	}
	key := write.Table.Key()
	switch {
	case key == nil:
		return sources.Refuse(sources.Unsupported, "%s has no primary key, by which MySQL would find a written row to return or check it", write.Table.Def.Name)
	case write.Kind == query.Update:
		return t.update(ctx, write, key, into)
	}
	return sqlgen.InParts(write, 1, func(part *query.Write) error { return t.insert(ctx, part, key, counter, into) })
}

// vet runs the guard of a write, and refuses a table whose engine has no rollback. It names the table's AUTO_INCREMENT column.
func (t transaction) vet(ctx context.Context, write *query.Write, g *guard) (counter string, err error) {
	if counter, done := t.vetted[write.Table]; done {
		return counter, nil
	}
	text := g.text
	readers := slices.Clip(g.checks)
	name, engine := write.Table.Def.Name, ""
	itself := fmt.Sprintf("table_schema = %s AND table_name = %s",
		appendText(nil, scalar.Text(cmp.Or(name.Schema, t.dialect.firstSchema))), appendText(nil, scalar.Text(name.Name)))
	text += "SELECT engine FROM information_schema.tables JOIN information_schema.engines USING (engine) WHERE transactions <> 'YES' AND " + itself +
		"; SELECT column_name FROM information_schema.columns WHERE extra LIKE '%auto_increment%' AND " + itself
	err = t.query(ctx, text, append(readers, eachRow(func(r []string) { engine = r[0] }), eachRow(func(r []string) { counter = r[0] }))...)
	if err == nil && engine != "" {
		err = sources.Refuse(sources.Unsupported, "%s is a %s table, in which a write cannot be rolled back", name, engine)
	}
	t.vetted[write.Table] = counter
	return counter, g.explain(err)
}

// computes reports whether the server can make all the edits of an update, and its rows still be found by their keys.
func computes(write *query.Write) bool {
	for i, edit := range write.Edits {
		if edit != "" && (edit != query.Increment || slices.Contains(write.Table.Key(), write.Columns[i])) {
			return false
		}
	}
	return true
}

// lock is the Read of a transaction.
func (t transaction) lock(ctx context.Context, write *query.Write, g *guard, condition query.Expr, columns []query.Ref) (found sources.Written, err error) {
	if _, err := t.vet(ctx, write, g); err != nil {
		return found, err
	}
	reading := &query.Write{Kind: query.Update, Table: write.Table, Returning: columns}
	found.Count, err = t.read(ctx, reading, condition, columns, found.MarkUnreadable, keeper(reading, &found))
	return found, err
}

func (t transaction) change(ctx context.Context, write *query.Write, into *sources.Written) (driver.Result, error) {
	sql, err := sqlgen.GenerateWrite(t.dialect, write, sqlgen.WriteStyle{CopiesToRead: !t.dialect.mariaDB, Assigned: t.dialect.assigned})
	if err != nil {
		return nil, err
	}
	text, err := sqlgen.NewTemplate(sql).Append(nil, nil, spell)
	if err != nil {
		return nil, sources.Refuse(sources.ValueRefused, "%v", err)
	}
	outcome, err := t.ExecContext(ctx, string(text), nil)
	if err != nil {
		return nil, err
	}
	count, err := outcome.RowsAffected()
	into.Count += count
	return outcome, err
}

// assigned reads a geometry from its well-known text. That has no reference system, so an update keeps the row's.
func (d dialect) assigned(kind query.WriteKind, column *catalog.ColumnDef, value string) string {
	r := parseReading(column.Reading)
	if r.method != readGeometry {
		return value
	}
	srid := cmp.Or(r.srid, "0")
	if kind == query.Update {
		srid = "coalesce(ST_SRID(" + quote(column.Name) + "), " + srid + ")"
	}
	// MariaDB makes null of a text that it cannot read. The text itself is then refused as no geometry.
	geometry := sqlgen.Function("ST_GeomFromText", value, srid)
	if !d.mariaDB {
		return geometry
	}
	return sqlgen.Function("coalesce", "CAST("+geometry+" AS BINARY)", "CAST("+value+" AS BINARY)")
}

// read visits and counts the rows of a write's table that meet a condition.
func (t transaction) read(
	ctx context.Context, write *query.Write, condition query.Expr, columns []query.Ref, unreadable func(int), visit func([]scalar.Value) error,
) (count int64, _ error) {
	sql, err := sqlgen.Generate(t.dialect, query.Where(write.Table, condition), columns)
	if err != nil {
		return 0, sources.Refuse(sources.Unsupported, "%w", err)
	}
	text, err := sqlgen.NewTemplate(sql).Append(nil, nil, spell)
	if err != nil {
		return 0, err
	}
	// FOR UPDATE takes a privilege that an account which only inserts does not have, and new rows are locked already.
	if write.Kind == query.Update || write.Kind == query.Delete {
		text = append(text, " FOR UPDATE"...)
	}
	reader := newRowReader(sql.Columns)
	err = t.query(ctx, string(text), func(r result) error {
		return eachValues(r, func(row []driver.Value) error {
			values, err := reader.read(row, unreadable)
			count++
			if err != nil {
				return err
			}
			return visit(values)
		})
	})
	return count, err
}

func keeper(write *query.Write, into *sources.Written) func([]scalar.Value) error {
	return func(row []scalar.Value) error { return into.Keep(write, row) }
}

// givenTo is the value that the one row of a write gives a column, or nil.
func givenTo(write *query.Write, column query.Ref) scalar.Value {
	for i, set := range write.Columns {
		if write.Table.DefOf(set).Name == write.Table.DefOf(column).Name {
			return write.Rows[0][i].Value
		}
	}
	return nil
}

func (t transaction) update(ctx context.Context, write *query.Write, key []query.Ref, into *sources.Written) error {
	keys := make([][]scalar.Value, len(key))
	_, err := t.read(ctx, write, write.Where, key, func(int) {}, func(row []scalar.Value) error {
		for i, part := range key {
			value := givenTo(write, part)
			if value == nil {
				value = slices.Clone(row[i])
			}
			keys[i] = append(keys[i], value)
		}
		return nil
	})
	if err == nil {
		_, err = t.change(ctx, write, into)
	}
	if err != nil {
		return err
	}
	return t.readBack(ctx, write, key, keys, into.Count, into)
}

func (t transaction) insert(ctx context.Context, write *query.Write, key []query.Ref, counter string, into *sources.Written) error {
	outcome, err := t.change(ctx, write, into)
	if err != nil {
		return err
	}
	generated, err := outcome.LastInsertId()
	if err != nil {
		return err
	}
	keys := make([][]scalar.Value, len(key))
	for i, part := range key {
		value := givenTo(write, part)
		if value == nil {
			if name := write.Table.DefOf(part).Name; name != counter {
				return sources.Refuse(sources.Unsupported, "give a value for %s, by which MySQL would find the new row to return or check it", name)
			}
			value = fmt.Appendf(nil, "%d", uint64(generated))
		}
		keys[i] = []scalar.Value{value}
	}
	return t.readBack(ctx, write, key, keys, 1, into)
}

// readBack returns and checks some rows that have been written.
func (t transaction) readBack(ctx context.Context, write *query.Write, key []query.Ref, keys [][]scalar.Value, count int64, into *sources.Written) error {
	operands := query.AsExprs(key)
	for i, part := range key {
		operands = append(operands, &query.Const{Arg: query.Arg{Set: keys[i]}, Of: part.Of, IsSet: true})
	}
	written := query.Test(query.OpIn, operands...)
	found, err := t.read(ctx, write, query.And(written, write.Check), write.Returning, into.MarkUnreadable, keeper(write, into))
	switch {
	case err != nil || found == count:
		return err
	case write.Check != nil:
		return sources.Refuse(sources.CheckFailed, "a row would not meet its rules")
	}
	return sources.Refuse(sources.Unsupported, "a written row is not under the key that it was given, so it cannot be returned")
}
