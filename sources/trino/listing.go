package trino

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"qis/sources/sqlgen"
)

// listQuery takes a catalog as a name and as text, and then a test of a schema's name for each part.
// Its rows sort so that a schema comes before its tables, and a table before its comment and its columns.
const listQuery = `SELECT schema_name, '', 'schema', '', '', '', '' FROM %[1]s.information_schema.schemata WHERE schema_name %[3]s
	UNION ALL SELECT table_schema, table_name, '', table_type, '', '', '' FROM %[1]s.information_schema.tables WHERE table_schema %[3]s
	UNION ALL SELECT schema_name, table_name, '#', '', '', '', comment FROM system.metadata.table_comments
		WHERE catalog_name = %[2]s AND comment IS NOT NULL AND schema_name %[3]s
	UNION ALL SELECT table_schema, table_name, format('%%06d', ordinal_position), column_name, data_type, is_nullable, comment
		FROM %[1]s.information_schema.columns WHERE table_schema %[3]s`

// catalogsQuery leaves out the catalogs that describe the server itself.
const catalogsQuery = `SELECT catalog_name FROM system.metadata.catalogs WHERE connector_name NOT IN ('system', 'jmx') ORDER BY 1`

// listing is what information_schema says of one catalog, in an order that does not vary.
type listing struct {
	catalog string
	rows    [][]string
	// err is why the server, though it is up, could not list this catalog.
	err error
}

// list fails only if no catalog can be listed.
func (c *Connector) list(ctx context.Context) (listings []listing, err error) {
	names, err := c.catalogs(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		l := listing{catalog: name}
		l.rows, l.err = c.client.rows(ctx, fmt.Sprintf(listQuery, sqlgen.QuoteIdentifier(name), quoteText(name), c.scope.schemaTest(name)))
		if l.err != nil && !isRefusal(l.err) {
			return nil, l.err
		}
		slices.SortFunc(l.rows, slices.Compare)
		l.rows = slices.CompactFunc(l.rows, slices.Equal) // some catalogs list a view once for each schema asked for
		listings = append(listings, l)
	}
	if len(listings) > 0 && !slices.ContainsFunc(listings, func(l listing) bool { return l.err == nil }) {
		return nil, unavailable(listings[0].err)
	}
	return listings, nil
}

func (c *Connector) catalogs(ctx context.Context) (names []string, err error) {
	for _, p := range c.scope.places {
		if p.catalog == every {
			rows, err := c.client.rows(ctx, catalogsQuery)
			return slices.Concat(rows...), err
		}
		if !slices.Contains(names, p.catalog) {
			names = append(names, p.catalog)
		}
	}
	return names, nil
}

// schemaTest names the schemas where it can, so that the server does not list the others.
func (sc scope) schemaTest(catalog string) string {
	if sc.covers(place{catalog, every}) {
		return "NOT IN ('information_schema', 'pg_catalog')"
	}
	var names []string
	for _, p := range sc.places {
		if p.catalog == catalog {
			names = append(names, quoteText(p.schema))
		}
	}
	return "IN " + sqlgen.Function("", names...)
}

func fingerprintOf(listings []listing) string {
	hash := sha256.New()
	for _, l := range listings {
		if l.err != nil {
			fmt.Fprintf(hash, "%q %t\n", l.catalog, isMissing(l.err))
			continue
		}
		for _, row := range l.rows {
			fmt.Fprintf(hash, "%s\x00%s\x01", l.catalog, strings.Join(row, "\x00"))
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// Fingerprint implements sources.Connector.
func (c *Connector) Fingerprint(ctx context.Context) (string, error) {
	listings, err := c.list(ctx)
	return fingerprintOf(listings), err
}
