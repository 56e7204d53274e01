package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources"
)

// Fingerprint implements sources.Connector.
func (c *Connector) Fingerprint(ctx context.Context) (fingerprint string, err error) {
	last := cmp.Or(c.lastSeen.Load(), &sighting{})
	err = c.useForCheck(ctx, func(s *session) error {
		return s.each(ctx, watchQuery, c.watchParameters(last.moment), func(r row) {
			fingerprint = cmp.Or(string(r[1]), last.fingerprint)
			c.lastSeen.Store(&sighting{string(r[0]), fingerprint})
		})
	})
	return fingerprint, err
}

// sighting is the fingerprint as of one moment in the server's history of transactions.
type sighting struct{ moment, fingerprint string }

func (c *Connector) watchParameters(moment string) [][]byte {
	var routines []scalar.Value
	for dotted := range c.programs.Routines {
		routines = append(routines, scalar.Text(sources.RoutineName(dotted, "").Name))
	}
	return append(c.schemaList(), scalar.Text(moment), scalar.AppendList(nil, routines))
}

func (c *Connector) schemaList() [][]byte {
	names := make([]scalar.Value, len(c.schemas))
	for i, name := range c.schemas {
		names[i] = scalar.Text(name)
	}
	return [][]byte{scalar.AppendList(nil, names)}
}

// Capture implements sources.Connector.
func (c *Connector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	var found *capture
	var seen sighting
	err := c.use(ctx, func(s *session) error {
		found = &capture{ctx: ctx, session: s, previous: cmp.Or(previous, &catalog.Schema{}), tables: map[uint32]*table{}}
		found.programs = c.programs
		found.finite = c.settings.Finite
		// A failure leaves the transaction open, and the pool then closes the connection.
		found.exec("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off")
		found.each(watchQuery, c.watchParameters(""), func(r row) { seen = sighting{string(r[0]), string(r[1])} })
		found.schema.Fingerprint = seen.fingerprint
		found.readDatabase(c.schemas, c.schemaList())
		found.readTables(c.schemaList())
		found.exec("COMMIT")
		return found.err
	})
	if err != nil {
		return nil, err
	}
	c.lastSeen.Store(&seen) // so the check that follows a capture need not read the catalogs again
	if c.captured != found.schema.Fingerprint {
		c.captured = found.schema.Fingerprint
		c.changes.Add(1)
	}
	c.history.Store(c.history.Load().With(found.schema.Fingerprint, found.definitions(), sameDefinition))
	schema, dialect := found.schema, found.dialect
	c.dialect.Store(&dialect)
	return &schema, nil
}

// capture is one reading of the catalog. After its first error it runs no more queries.
type capture struct {
	ctx     context.Context
	session *session
	err     error

	previous *catalog.Schema
	schema   catalog.Schema
	dialect  dialect
	tables   map[uint32]*table
	enums    enums
	finite   bool
	programs sources.Programs
	// called are those of the tables that stand for programs, and faults report the programs that cannot be served.
	called []*table
	faults []func()
}

func (c *capture) exec(sql string) {
	if c.err == nil {
		c.err = c.session.conn.Exec(c.ctx, sql).Close()
	}
}

func (c *capture) each(sql string, params [][]byte, visit func(row)) {
	if c.err == nil {
		c.err = c.session.each(c.ctx, sql, params, visit)
	}
}

func (c *capture) readDatabase(schemas []string, schemaList [][]byte) {
	var database string
	var identifiable bool
	c.each(databaseQuery, nil, func(r row) {
		c.dialect.firstSchema = string(r[0])
		database = string(r[1])
		identifiable = r.flag(2)
		c.dialect.codePointDefault = r.flag(3)
	})
	if identifiable {
		c.each(clusterQuery, nil, func(r row) { c.schema.Epoch = string(r[0]) + "/" + database })
	}
	c.dialect.utf8 = c.session.conn.ParameterStatus("server_encoding") == "UTF8"
	if c.dialect.utf8 {
		c.each(foldingQuery, nil, func(r row) { c.dialect.folding = string(r[0]) })
	}
	if len(schemas) > 0 {
		c.dialect.firstSchema = schemas[0]
	} else if c.dialect.firstSchema == "" {
		const problem = "no schema on the search path exists and may be used: name one in `schemas`, and grant USAGE on it"
		c.schema.Report(catalog.TableName{}, "%s", problem)
		if c.err == nil && len(c.previous.Tables) > 0 { // they are out of sight, which is no proof that they are gone
			c.err = sources.Denied.Wrap(errors.New(problem))
		}
	}
	var existing []string
	c.each(schemasQuery, schemaList, func(r row) { existing = append(existing, string(r[0])) })
	for _, name := range schemas {
		if !slices.Contains(existing, name) {
			c.schema.Report(catalog.TableName{}, "the schema %q does not exist", name)
		}
	}
}

// table is a table as the catalog has it, with the columns that qis may not read.
type table struct {
	catalog.TableDef
	columns []column
	// indexes has the oids of its unique indexes.
	indexes []uint32
	// foreignKeys is the sum of the oids of its foreign keys.
	foreignKeys uint64
	// inherited is set for a table whose rows include those of others, which its constraints do not cover.
	inherited, foreign, rowSecurity bool
	usable, granted, materialized   bool
}

type column struct {
	catalog.ColumnDef
	number uint32
	// baseType is the oid of its type, under any domains, and collation that of its collation.
	baseType, collation uint32
	// xmin is the transaction that last wrote the column's row of pg_attribute.
	xmin uint32
	// known marks a column that may not be read now, but was captured before. It is captured still.
	granted, known bool
}

func (t *table) column(number uint32) *column {
	i, ok := slices.BinarySearchFunc(t.columns, number, func(c column, n uint32) int { return cmp.Compare(c.number, n) })
	if !ok {
		return nil
	}
	return &t.columns[i]
}

func (c *capture) readTables(schemaList [][]byte) {
	var tables []*table
	var all, ungranted []scalar.Value
	c.each(tablesQuery, schemaList, func(r row) {
		kind := string(r[3])
		t := &table{
			TableDef: catalog.TableDef{Name: catalog.TableName{Name: string(r[2])}, View: kind == "v" || kind == "m", Origin: string(r[0])},
			foreign:  kind == "f", materialized: kind == "m", rowSecurity: r.flag(4), inherited: r.flag(5), usable: r.flag(6), granted: r.flag(6) && r.flag(7),
		}
		if schema := string(r[1]); schema != c.dialect.firstSchema {
			t.Name.Schema = schema
		}
		c.tables[r.number(0)], tables, all = t, append(tables, t), append(all, scalar.Text(t.Origin))
		if t.usable && !t.granted {
			ungranted = append(ungranted, scalar.Text(t.Origin))
		}
	})
	oids := [][]byte{scalar.AppendList(nil, all)}
	c.readColumns(oids)
	c.each(grantedColumnsQuery, [][]byte{scalar.AppendList(nil, ungranted)}, func(r row) {
		if column := c.tables[r.number(0)].column(r.number(1)); column != nil {
			column.granted = true
		}
	})
	c.markKnown(tables)
	c.each(commentsQuery, oids, func(r row) {
		if t := c.tables[r.number(0)]; r.number(1) == 0 {
			t.Comment = string(r[2])
		} else if column := t.column(r.number(1)); column != nil {
			column.Comment = string(r[2])
		}
	})
	c.each(uncheckedNotNullsQuery, oids, func(r row) {
		if column := c.tables[r.number(0)].column(r.number(1)); column != nil {
			column.NotNull = false
		}
	})
	c.readKeys(oids)
	c.readAbilities(oids)
	for _, t := range append(tables, c.called...) {
		c.publish(t)
	}
	for _, report := range c.faults {
		report()
	}
}

func (c *capture) readColumns(oids [][]byte) {
	derived := map[uint32]derivedType{}
	c.each(typesQuery, nil, func(r row) { derived[r.number(0)] = derivedType{r.number(1), r.number(2), r.flag(3)} })
	c.enums = c.readEnums(derived)
	c.each(columnsQuery, oids, func(r row) {
		t, mapped := c.tables[r.number(0)], mapType(r.number(3), derived)
		def := catalog.ColumnDef{
			Name: string(r[2]), Type: mapped.Type, Native: string(r[4]), Origin: string(r[1]), Reading: mapped.method,
			NotNull: r.flag(5) && !t.foreign, Lossy: lossy(mapped.Type), Enum: c.enums.of(r.number(3), mapped.Type),
		}
		t.columns = append(t.columns, column{
			ColumnDef: def, number: r.number(1), xmin: r.number(7), granted: t.granted,
			baseType: baseOf(r.number(3), derived), collation: r.number(6),
		})
	})
	c.readPrograms(derived)
	c.readCollations()
	c.readNativeTypes(derived)
	for _, t := range c.tables {
		slices.SortFunc(t.columns, func(a, b column) int { return cmp.Compare(a.number, b.number) })
	}
}

func (c *capture) publish(t *table) {
	captured := &catalog.CapturedTable{TableDef: t.TableDef, Columns: make([]catalog.ColumnDef, 0, len(t.columns))}
	captured.Revision = t.revision()
	captured.KeyOrdered = t.keyOrdered()
	var denied, lost []string
	for _, column := range t.columns {
		column.Lossy = column.Lossy && (column.Type.List || !c.finite)
		if column.granted || column.known {
			captured.Columns = append(captured.Columns, column.ColumnDef)
		}
		if !column.granted {
			denied = append(denied, column.Name)
		}
		if column.known {
			lost = append(lost, column.Name)
		}
	}
	switch {
	case len(t.columns) == 0:
		c.schema.Report(t.Name, "%s has no columns", t.Name)
	case !t.usable:
		c.schema.Report(t.Name, "%s cannot be read: the USAGE privilege on its schema is missing", t.Name)
	case len(denied) == len(t.columns):
		c.schema.Report(t.Name, "%s cannot be read: the SELECT privilege on it is missing", t.Name)
	case len(denied) > 0:
		c.schema.Report(t.Name, "%s cannot be read in full: the SELECT privilege on its columns %q is missing", t.Name, denied)
	}
	if lost != nil {
		c.schema.Problems[len(c.schema.Problems)-1].Denied = lost
	}
	if len(captured.Columns) > 0 {
		c.schema.Tables = append(c.schema.Tables, captured)
	}
}
