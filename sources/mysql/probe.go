package mysql

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources"
)

// A probe selects no rows. It locks a table's definition, and shows the types in which its columns would come, unless it is a view.
type probe struct {
	table   *catalog.TableDef
	columns []*catalog.ColumnDef
}

// probesOf covers the tables and columns that some scans read.
func probesOf(scans []*query.Scan) (probes []probe) {
	for _, scan := range scans {
		if scan.Def.IsRoutine() {
			continue
		}
		i := slices.IndexFunc(probes, func(p probe) bool { return p.table.Name == scan.Def.Name })
		if i < 0 {
			i = len(probes)
			probes = append(probes, probe{table: scan.Def})
		}
		for _, column := range scan.Columns {
			if !slices.Contains(probes[i].columns, column.Def) {
				probes[i].columns = append(probes[i].columns, column.Def)
			}
		}
	}
	return probes
}

func (p probe) sql(d *dialect) string {
	names := make([]string, len(p.columns))
	for i, column := range p.columns {
		names[i] = quote(column.Name)
	}
	return selectNothing(d, p.table, cmp.Or(strings.Join(names, ", "), "1")) + ";"
}

// selectNothing has a view only in a subquery, since MySQL computes one of a single row while it plans a statement, whatever the limit.
func selectNothing(d *dialect, table *catalog.TableDef, items string) string {
	sql := "SELECT " + items + " FROM " + d.Table(table)
	if table.View {
		sql = "SELECT EXISTS (" + sql + ")"
	}
	return sql + " LIMIT 0"
}

func (p probe) check(r result) error {
	if p.table.View {
		return nil // its description shows the types
	}
	for i, column := range p.columns {
		if wireType(r, i) != parseReading(column.Reading).wire {
			return sources.Drift.Errorf("%s is no longer a %s", query.ElementName(p.table.Name, column.Name), column.Native)
		}
	}
	return nil
}

// probeAll notes what a probe of each table shows, and leaves out the tables that cannot be read.
func (c *capture) probeAll(ctx context.Context) error {
	listed := c.schema.Tables
	c.schema.Tables = nil
	for _, table := range listed {
		err := c.probe(ctx, table)
		switch number := numberOf(err); {
		case err == nil:
			c.schema.Tables = append(c.schema.Tables, table)
		case number == 0:
			return err
		case !table.View && failureOf(err) == sources.Drift:
			return errUnsettled
		default:
			delete(c.tables, table.Name)
			c.schema.Report(table.Name, "%s cannot be read: %v", table.Name, err)
		}
	}
	for _, table := range c.schema.Tables {
		table.ForeignKeys = slices.DeleteFunc(table.ForeignKeys, func(key catalog.ForeignKey) bool { return c.tables[key.Target] == nil })
	}
	return nil
}

// probe takes samples too, since the server has no ids to prove a rename by.
func (c *capture) probe(ctx context.Context, table *catalog.CapturedTable) error {
	if len(table.Columns) == 0 { // the server then has the reason
		if err := c.session.query(ctx, selectNothing(&c.dialect, &table.TableDef, "*")); err != nil {
			return err
		}
		return errUnsettled
	}
	p, starts := probe{table: &table.TableDef}, make([]string, len(table.Columns))
	for i := range table.Columns {
		column := &table.Columns[i]
		p.columns, starts[i] = append(p.columns, column), "left(CAST("+quote(column.Name)+" AS BINARY), 200)"
		if method := parseReading(column.Reading).method; method == readGeometry || column.Type.Is(catalog.Bytes) {
			starts[i] = "NULL"
		}
	}
	note := func(r result) error {
		for i, column := range p.columns {
			column.Reading += wireType(r, i)
		}
		return nil
	}
	if table.View {
		if err := c.session.query(ctx, p.sql(&c.dialect)); err != nil {
			return err
		}
		return c.describeColumns(ctx, table)
	}
	values := make([][]string, len(starts))
	sample := fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(starts, ", "), c.dialect.Table(p.table), catalog.SampleRows)
	keep := eachRow(func(r []string) {
		for i, text := range r {
			if text != "" {
				values[i] = append(values[i], text)
			}
		}
	})
	sampled := false
	noteSample := func(r result) error {
		err := keep(r)
		sampled = err == nil
		return err
	}
	noteText := func(r result) error {
		text, err := c.noteDescription(table, showTable, r)
		table.KeyOrdered = c.dialect.keyOrdered(table, text)
		return err
	}
	err := c.session.query(ctx, p.sql(&c.dialect)+sample+";"+showTable+c.dialect.Table(p.table), note, noteSample, noteText)
	if sampled && numberOf(err) == errTableDenied {
		err = c.describeColumns(ctx, table) // privileges on columns alone do not show the table's text
	}
	for i, column := range p.columns {
		column.Sample = catalog.NewSample(values[i])
	}
	return err
}

// keepDenied keeps what was captured before and has only lost its privilege, which information_schema shows as a drop.
func (c *capture) keepDenied(ctx context.Context, before *catalog.CapturedTable) error {
	now := c.tables[before.Name]
	var denied []catalog.ColumnDef
	var names []string
	for _, column := range before.Columns {
		if now != nil && slices.ContainsFunc(now.Columns, func(c catalog.ColumnDef) bool { return strings.EqualFold(c.Name, column.Name) }) {
			continue
		}
		err := c.session.query(ctx, probe{&before.TableDef, []*catalog.ColumnDef{&column}}.sql(&c.dialect))
		if err != nil && numberOf(err) == 0 {
			return err
		}
		if failureOf(err) == sources.Denied {
			denied = append(denied, column)
			names = append(names, column.Name)
		}
	}
	if denied == nil {
		return nil
	}
	if now == nil {
		now = &catalog.CapturedTable{}
		c.schema.Tables = append(c.schema.Tables, now)
	}
	now.TableDef = before.TableDef
	now.Columns = append(now.Columns, denied...)
	c.schema.Problems = append(c.schema.Problems, catalog.Problem{
		Table: before.Name, Denied: names,
		Message: fmt.Sprintf("%s cannot be read in full: the SELECT privilege on its columns %q is missing", before.Name, names),
	})
	return nil
}
