package mysql

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/sources"
)

// errUnsettled is a capture that a change overlapped: information_schema has no snapshots.
var errUnsettled = errors.New("the schema kept changing while it was being captured")

const captureAttempts = 8

// Capture implements sources.Connector.
func (c *Connector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	var found *capture
	err := c.use(ctx, func(s *session) error {
		err := errUnsettled
		for attempt := 0; attempt < captureAttempts && errors.Is(err, errUnsettled); attempt++ {
			found = &capture{
				session: s, dialect: newDialect(s.version, c.schemas[0]), validDates: c.validDates, programs: c.programs,
				tables: map[catalog.TableName]*catalog.CapturedTable{}, definitions: map[catalog.TableName]definition{},
				indexNames: map[indexOf]string{},
			}
			err = found.read(ctx, c.schemas, cmp.Or(previous, &catalog.Schema{}))
		}
		return err
	})
	if err != nil {
		return nil, classify(ctx, err)
	}
	latest := c.captured.Load().next(found)
	c.captured.Store(latest)
	schema, dialect := found.schema, found.dialect
	schema.Fingerprint = latest.fingerprint
	c.dialect.Store(&dialect)
	return &schema, nil
}

// capture is one reading of the server's catalog.
type capture struct {
	session    *session
	dialect    dialect
	validDates bool
	programs   sources.Programs
	schema     catalog.Schema
	tables     map[catalog.TableName]*catalog.CapturedTable
	// definitions has the tables that cannot be read too.
	definitions map[catalog.TableName]definition
	indexNames  map[indexOf]string
}

func (c *capture) read(ctx context.Context, schemas []string, previous *catalog.Schema) error {
	listings, err := c.session.list(ctx, schemas, len(c.programs.Routines) > 0)
	if err != nil {
		return err
	}
	if err := c.outwaitNewest(ctx, listings); err != nil {
		return err
	}
	c.schema.Fingerprint = fingerprintOf(listings)
	for _, l := range listings {
		c.addTables(l)
		c.addRevisions(l)
	}
	for _, l := range listings {
		c.addUniques(l)
	}
	for _, table := range c.schema.Tables {
		table.WholeJSON = table.Key == nil
	}
	for _, l := range listings {
		c.addForeignKeys(l, listings)
	}
	if err := c.probeAll(ctx); err != nil {
		return err
	}
	for _, table := range previous.Tables {
		if table.IsRoutine() || table.Name.Schema != "" && !slices.Contains(schemas[1:], table.Name.Schema) {
			continue
		}
		if err := c.keepDenied(ctx, table); err != nil {
			return err
		}
	}
	if err := c.addPrograms(ctx, c.programs, listings, previous); err != nil {
		return err
	}
	if listings, err = c.session.list(ctx, schemas, len(c.programs.Routines) > 0); err == nil && fingerprintOf(listings) != c.schema.Fingerprint {
		return errUnsettled
	}
	return err
}

func (c *capture) nameIn(l listing, table string) catalog.TableName {
	if l.asked == c.dialect.firstSchema {
		return catalog.TableName{Name: table}
	}
	return catalog.TableName{Schema: l.asked, Name: table}
}

func (c *capture) addTables(l listing) {
	if len(l.schema) == 0 {
		c.schema.Report(catalog.TableName{}, "the database %q does not exist, or the account has no privilege in it", l.asked)
	}
	for _, r := range l.tables {
		table := &catalog.CapturedTable{TableDef: catalog.TableDef{Name: c.nameIn(l, r[0]), View: strings.HasSuffix(r[1], "VIEW")}}
		if !table.View {
			table.Comment = r[2]
		}
		c.definitions[table.Name] = definition{created: r[4], server: c.session.server}
		c.tables[table.Name] = table
		c.schema.Tables = append(c.schema.Tables, table)
	}
	for _, r := range l.updatableViews {
		if table := c.tables[c.nameIn(l, r[0])]; table != nil {
			table.Takes = catalog.ViewWrites{Insert: true, Update: true, Delete: true}
		}
	}
	checks := map[[2]string]bool{}
	for _, r := range l.jsonChecks {
		checks[[2]string(r)] = true
	}
	for _, r := range l.columns {
		table := c.tables[c.nameIn(l, r[0])]
		name, typeName, fullType, nullable, charset, collation, comment, privileges := r[2], r[3], r[4], r[5], r[6], r[7], r[8], r[9]
		if table == nil || !strings.Contains(privileges, "select") {
			continue
		}
		kind, method := mapType(typeName, fullType)
		column := catalog.ColumnDef{Name: name, Native: fullType, NotNull: nullable == "NO" && !table.View, Comment: comment}
		switch {
		case method == readChecked && kind != catalog.Time && c.validDates:
			method = readPlain
		case checks[[2]string{r[0], "json_valid(" + quote(name) + ")"}] && method == readText:
			kind, method, column.Lossy = catalog.JSON, readPlain, true // the check is more lenient than JSON
		}
		column.Type, column.Lossy = kind.Type(), column.Lossy || method == readChecked
		column.Enum = enumOf(fullType, charset)
		column.Generated = generated.MatchString(r[extraColumn])
		read := reading{method: method, charset: charset, collation: collation}
		if method == readGeometry && len(r) > srsColumn {
			read.srid = r[srsColumn]
		}
		column.Reading = read.String()
		column.Comparison = c.dialect.comparisonOf(&column, read)
		table.Columns = append(table.Columns, column)
	}
}

// generated leaves out DEFAULT_GENERATED, which is a default.
var generated = regexp.MustCompile(`(VIRTUAL|STORED|PERSISTENT) GENERATED`)

// columnsAt finds the columns that rows name at an index, or is nil unless all are captured.
func columnsAt(table *catalog.CapturedTable, rows [][]string, index int) (names []string) {
	for _, r := range rows {
		found := slices.IndexFunc(table.Columns, func(c catalog.ColumnDef) bool { return strings.EqualFold(c.Name, r[index]) })
		if found < 0 {
			return nil
		}
		names = append(names, table.Columns[found].Name)
	}
	return names
}

func (c *capture) addUniques(l listing) {
	for _, index := range runs(l.uniques) {
		table := c.tables[c.nameIn(l, index[0][0])]
		if table == nil {
			continue
		}
		names := columnsAt(table, index, 3)
		if index[0][4] == "FULLTEXT" {
			addSearch(table, names)
			continue
		}
		name := uniqueName(table.Name.Name, index[0][1], names)
		whole := !slices.ContainsFunc(index, func(r []string) bool { return r[5] != "" })
		table.Constraints = append(table.Constraints, catalog.Constraint{Name: name, Kind: catalog.UniqueConstraint, Columns: names, Arbiter: names != nil && whole})
		c.indexNames[indexOf{table.Name, index[0][1]}] = name
		switch {
		case names == nil:
		case index[0][1] == "PRIMARY":
			table.Key = names
		case !slices.ContainsFunc(table.Uniques, func(known []string) bool { return slices.Equal(known, names) }):
			table.Uniques = append(table.Uniques, names)
		}
	}
}

// addForeignKeys marks none as enforced, since any session may turn foreign_key_checks off, and every restore does.
func (c *capture) addForeignKeys(l listing, all []listing) {
	for _, key := range runs(l.foreignKeys) {
		home := slices.IndexFunc(all, func(other listing) bool { return len(other.schema) > 0 && other.schema[0][0] == key[0][4] })
		if home < 0 {
			continue
		}
		table, target := c.tables[c.nameIn(l, key[0][0])], c.tables[c.nameIn(all[home], key[0][5])]
		if table == nil || target == nil {
			continue
		}
		if columns, targetColumns := columnsAt(table, key, 3), columnsAt(target, key, 6); columns != nil && target.Unique(targetColumns) {
			table.ForeignKeys = append(table.ForeignKeys, catalog.ForeignKey{Columns: columns, Target: target.Name, TargetColumns: targetColumns})
			table.Constraints = append(table.Constraints, catalog.Constraint{Name: key[0][1], Kind: catalog.ForeignKeyConstraint, Columns: columns})
		}
	}
}

func (c *Connector) currentDialect() (*dialect, error) {
	if d := c.dialect.Load(); d != nil {
		return d, nil
	}
	return nil, sources.ErrNotCaptured
}
