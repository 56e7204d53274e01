package trino

import (
	"context"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/sources"
	"qis/sources/sqlgen"
)

// capture is one reading of the server's catalogs. Trino has no keys, and no ids to prove a rename by.
type capture struct {
	*Connector
	schema catalog.Schema
	tables map[catalog.TableName]*catalog.CapturedTable
	found  map[place]bool
	// unlisted has the reason for each catalog that could not be listed.
	unlisted map[string]error
}

// Capture implements sources.Connector.
func (c *Connector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	listings, err := c.list(ctx)
	if err != nil {
		return nil, err
	}
	read := &capture{Connector: c, tables: map[catalog.TableName]*catalog.CapturedTable{}, found: map[place]bool{}, unlisted: map[string]error{}}
	read.schema.Fingerprint = fingerprintOf(listings)
	read.schema.Costly = true // the systems behind Trino may have to scan for a LIMIT, and bill for it
	for _, l := range listings {
		read.add(l)
	}
	read.reportAbsent()
	if previous != nil {
		for _, table := range previous.Tables {
			if err := read.keepHidden(ctx, table); err != nil {
				return nil, err
			}
		}
	}
	return &read.schema, nil
}

func (c *capture) add(l listing) {
	if l.err != nil {
		c.unlisted[l.catalog] = l.err
		c.schema.Report(catalog.TableName{}, "the catalog %q cannot be read: %v", l.catalog, l.err)
		return
	}
	for _, r := range l.rows {
		at := place{l.catalog, r[0]}
		name, part, detail, native, nullable, comment := c.scope.nameOf(at, r[1]), r[2], r[3], r[4], r[5], r[6]
		switch table := c.tables[name]; {
		case part == "schema":
			c.found[at] = true
		case part == "":
			table = &catalog.CapturedTable{TableDef: catalog.TableDef{Name: name, View: detail == "VIEW"}}
			c.tables[name] = table
			c.schema.Tables = append(c.schema.Tables, table)
		case table == nil: // made while the server was listing, so the next fingerprint will differ
		case part == "#":
			table.Comment = comment
		default:
			column := catalog.ColumnDef{Name: detail, Native: native, NotNull: nullable == "NO", Comment: comment}
			column.Type, column.Reading = mapType(native)
			column.Comparison = comparisonOf(&column)
			column.Lossy = isLossy(column.Type.Kind)
			table.Columns = append(table.Columns, column)
		}
	}
}

// reportAbsent tells of the schemas that were asked for and not found, and takes out the tables with no columns.
func (c *capture) reportAbsent() {
	for _, p := range c.scope.places {
		if p.schema != every && !c.found[p] && c.unlisted[p.catalog] == nil {
			c.schema.Report(catalog.TableName{}, "the schema %s does not exist, or the user may not see it", p)
		}
	}
	c.schema.Tables = slices.DeleteFunc(c.schema.Tables, func(table *catalog.CapturedTable) bool {
		if len(table.Columns) == 0 {
			delete(c.tables, table.Name)
			c.schema.Report(table.Name, "Trino shows no columns of %s", table.Name)
		}
		return len(table.Columns) == 0
	})
}

// keepHidden keeps what was captured before and is missing from the listing, unless it is really gone:
// information_schema also leaves out what the user may not read, and what a catalog fails to describe.
func (c *capture) keepHidden(ctx context.Context, before *catalog.CapturedTable) error {
	at, now := c.scope.placeOf(before.Name), c.tables[before.Name]
	if !c.scope.covers(at) || at.schema == every || c.scope.nameOf(at, before.Name.Name) != before.Name {
		return nil // the source's settings have changed
	}
	missing := slices.DeleteFunc(slices.Clone(before.Columns), func(column catalog.ColumnDef) bool {
		return now != nil && now.Column(column.Name) != nil
	})
	reason := c.unlisted[at.catalog]
	if now == nil && reason == nil {
		reason = c.probe(ctx, before.Name, "1")
	}
	if isMissing(reason) {
		return nil
	}
	var hidden []catalog.ColumnDef
	for _, column := range missing {
		err := reason
		if err == nil || now != nil {
			err = c.probe(ctx, before.Name, sqlgen.QuoteIdentifier(column.Name))
		}
		if err != nil && !isRefusal(err) {
			return err
		}
		if err != nil && !isMissing(err) {
			hidden = append(hidden, column)
			reason = err
		}
	}
	if hidden != nil {
		c.keep(before.TableDef, hidden, reason)
	}
	return nil
}

func (c *capture) probe(ctx context.Context, table catalog.TableName, item string) error {
	_, err := c.client.rows(ctx, "SELECT "+item+" FROM "+c.scope.sql(table)+" WHERE false")
	return err
}

func (c *capture) keep(def catalog.TableDef, columns []catalog.ColumnDef, reason error) {
	table := c.tables[def.Name]
	if table == nil {
		table = &catalog.CapturedTable{TableDef: def}
		c.schema.Tables = append(c.schema.Tables, table)
	}
	table.Columns = append(table.Columns, columns...)
	problem := catalog.Problem{Table: def.Name, Message: fmt.Sprintf("%s cannot be read in full: %v", def.Name, reason)}
	if sources.FailureOf(reason) == sources.Denied {
		for _, column := range columns {
			problem.Denied = append(problem.Denied, column.Name)
		}
	}
	if c.unlisted[c.scope.placeOf(def.Name).catalog] == nil { // or the catalog's own problem covers it
		c.schema.Problems = slices.DeleteFunc(c.schema.Problems, func(p catalog.Problem) bool { return p.Table == def.Name })
		c.schema.Problems = append(c.schema.Problems, problem)
	}
}
