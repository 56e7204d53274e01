package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// definition is what tells a table from one that has taken its name, and its columns from others of their names and types.
type definition struct {
	oid     uint32
	columns []columnVersion
	indexes []uint32
	// foreignKeys changes when a key leads elsewhere, after which its relation would join unrelated rows.
	foreignKeys uint64
	// lockable is set where the account may use LOCK on it.
	lockable bool
}

type columnVersion struct {
	name string
	xmin uint32
}

func sameDefinition(a, b definition) bool {
	return a.oid == b.oid && slices.Equal(a.columns, b.columns) && slices.Equal(a.indexes, b.indexes) && a.foreignKeys == b.foreignKeys
}

// definitions covers the tables and columns that qis may not read too, since their names are taken.
func (c *capture) definitions() map[catalog.TableName]definition {
	definitions := make(map[catalog.TableName]definition, len(c.tables))
	for oid, t := range c.tables {
		columns := make([]columnVersion, len(t.columns))
		for i, column := range t.columns {
			columns[i] = columnVersion{column.Name, column.xmin}
		}
		definitions[t.Name] = definition{oid, columns, t.indexes, t.foreignKeys, t.granted && !t.foreign && !t.materialized}
	}
	return definitions
}

var errChanged = sources.Drift.Errorf("a table has changed since it was captured")

// guard is a catalog query that tells whether some scans would read what was captured. It locks their tables first, so its answer
// holds for the rest of its transaction. The fingerprint covers all that it looks at, so a capture always follows its failure.
type guard struct {
	sql    string
	params [][]byte
	// locks are the statements by which a snapshot locks the tables.
	locks []string
	// sum is that of the xmins which the query must give.
	sum uint64
	// everyRun is set where a change that it looks for would not make the server analyse a prepared statement again.
	everyRun bool
}

// guardOf is nil for no scans. It looks only at the columns that they name, so that a change to another stops nothing.
func (c *Connector) guardOf(d *dialect, fingerprint string, scans []*query.Scan) (*guard, error) {
	scans = storedScans(scans)
	if len(scans) == 0 {
		return nil, nil //nolint:nilnil // nothing is to be guarded
	}
	g := &guard{}
	history := c.history.Load()
	var tables, oids, conditions, names []string
	var versions []columnVersion
	for _, scan := range scans {
		captured, found := history.At(fingerprint, scan.Def.Name)
		if !found || len(captured.columns) == 0 {
			return nil, errChanged
		}
		if table := d.Table(scan.Def); !slices.Contains(tables, table) {
			tables = append(tables, table)
			oids = append(oids, strconv.FormatUint(uint64(captured.oid), 10))
			versions = append(versions, captured.columns...)
			conditions = append(conditions, g.sameTable(table, captured))
			g.locks = append(g.locks, lockOf(table, captured))
		}
		names = append(names, scan.FormerColumns...)
		for _, column := range scan.Columns {
			names = append(names, column.Def.Name)
		}
		if len(scan.Columns) == 0 {
			names = append(names, captured.columns[0].name) // a sum of nothing would prove nothing
		}
		if c.wasVacant(fingerprint, scan.FormerName) {
			g.everyRun = true
			conditions = append(conditions, g.stillVacant(cmp.Or(scan.FormerName.Schema, d.firstSchema), scan.FormerName.Name))
		}
	}
	g.sql = fmt.Sprintf("WITH locked AS (SELECT FROM %s) SELECT xmin FROM pg_catalog.pg_attribute WHERE attrelid = ANY('{%s}') AND %s AND %s",
		aliased(tables), strings.Join(oids, ","), g.named(names, versions), strings.Join(conditions, " AND "))
	return g, nil
}

// storedScans leaves out routines, which the server looks up at each call. One that returns a table's rows counts as a scan of that.
func storedScans(scans []*query.Scan) (stored []*query.Scan) {
	for _, scan := range scans {
		switch returned := scan.Def.Routine.Returns; {
		case returned != catalog.TableName{}:
			stored = append(stored, &query.Scan{Def: &catalog.TableDef{Name: returned}, Columns: scan.Columns})
		case !scan.Def.IsRoutine():
			stored = append(stored, scan)
		}
	}
	return stored
}

func lockOf(table string, captured definition) string {
	if captured.lockable {
		return "LOCK TABLE " + table + " IN ACCESS SHARE MODE;"
	}
	return "SELECT FROM " + table + " WHERE false;"
}

// aliased lets tables of one name in two schemas stand side by side.
func aliased(tables []string) string {
	items := make([]string, len(tables))
	for i, table := range tables {
		items[i] = table + " t" + strconv.Itoa(i)
	}
	return strings.Join(items, ", ")
}

// wasVacant reports whether a capture would have found a table of a name, and did not.
func (c *Connector) wasVacant(fingerprint string, name *catalog.TableName) bool {
	if name == nil || name.Schema != "" && slices.Index(c.schemas, name.Schema) < 1 {
		return false
	}
	_, taken := c.history.Load().At(fingerprint, *name)
	return !taken
}

func (g *guard) bind(value []byte) string {
	g.params = append(g.params, value)
	return "$" + strconv.Itoa(len(g.params))
}

// sameTable finds a lost index by pg_table_is_visible, which is null for an oid that is gone and needs no planning.
func (g *guard) sameTable(table string, captured definition) string {
	condition := fmt.Sprintf("%s::regclass::oid = '%d'", g.bind(scalar.Text(table)), captured.oid)
	if !captured.lockable {
		// A snapshot is taken before it has this table's lock, and so must see that the table has not been rewritten since.
		condition += fmt.Sprintf(" AND (SELECT relfilenode = coalesce(pg_catalog.pg_relation_filenode(oid), 0)"+
			" FROM pg_catalog.pg_class WHERE oid = '%d')", captured.oid)
	}
	for _, index := range captured.indexes {
		condition += fmt.Sprintf(" AND pg_catalog.pg_table_is_visible('%d') IS NOT NULL", index)
	}
	return condition + fmt.Sprintf(" AND (SELECT coalesce(sum(oid::int8), 0) FROM pg_catalog.pg_constraint"+
		" WHERE conrelid = '%d' AND contype = 'f' AND conparentid = 0) = %d", captured.oid, captured.foreignKeys)
}

func (g *guard) stillVacant(schema, table string) string {
	return "NOT EXISTS (SELECT FROM pg_catalog.pg_class c WHERE relname = " + g.bind(scalar.Text(table)) +
		" AND relnamespace = (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = " + g.bind(scalar.Text(schema)) + ") AND " + servedKinds + ")"
}

// named is the condition for the columns of some names. It adds up those that were captured.
func (g *guard) named(names []string, versions []columnVersion) string {
	slices.Sort(names)
	names = slices.Compact(names)
	for _, version := range versions {
		if _, named := slices.BinarySearch(names, version.name); named {
			g.sum += uint64(version.xmin)
		}
	}
	values := make([]scalar.Value, len(names))
	for i, name := range names {
		values[i] = scalar.Text(name)
	}
	// IS TRUE keeps the planner from weighing each name.
	return "(attname = ANY(" + g.bind(scalar.AppendList(nil, values)) + ")) IS TRUE"
}

// verdict reads the result of the guard's query, and closes it.
func (g *guard) verdict(result *pgconn.ResultReader) error {
	var sum uint64
	for result.NextRow() {
		sum += uint64(row(result.Values()).number(0))
	}
	if _, err := result.Close(); err != nil {
		return err
	}
	if sum != g.sum {
		return errChanged
	}
	return nil
}
