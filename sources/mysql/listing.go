package mysql

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"qis/query/scalar"
)

// The queries take one database, since only an equality lets MariaDB skip the others.
// Each row starts with its table, and then has what puts it in order.
const (
	schemaQuery = `SELECT schema_name FROM information_schema.schemata WHERE schema_name = %s`
	tablesQuery = `SELECT table_name, table_type, table_comment, engine, create_time FROM information_schema.tables
		WHERE table_schema = %s AND ` + servedTypes
	servedTypes  = `table_type NOT IN ('SEQUENCE', 'TEMPORARY')`
	columnsQuery = `SELECT table_name, lpad(ordinal_position, 5, '0'), column_name, data_type, column_type, is_nullable,
		character_set_name, collation_name, column_comment, privileges, column_default, extra /*!80003 , srs_id */
		FROM information_schema.columns WHERE table_schema = %s`
	// srsColumn is the place of srs_id, which MariaDB does not have.
	srsColumn    = 12
	extraColumn  = 11
	uniquesQuery = `SELECT table_name, index_name, lpad(seq_in_index, 5, '0'), column_name, index_type, sub_part
		FROM information_schema.statistics WHERE table_schema = %s AND (non_unique = 0 OR index_type = 'FULLTEXT')`
	viewsQuery       = `SELECT table_name FROM information_schema.views WHERE table_schema = %s AND is_updatable = 'YES'`
	foreignKeysQuery = `SELECT table_name, constraint_name, lpad(ordinal_position, 5, '0'), column_name,
		referenced_table_schema, referenced_table_name, referenced_column_name FROM information_schema.key_column_usage
		WHERE table_schema = %s AND referenced_table_name IS NOT NULL`
	// jsonQuery finds MariaDB's JSON columns, which are text with a check.
	jsonQuery = `SELECT table_name, check_clause FROM information_schema.check_constraints
		WHERE constraint_schema = %s AND check_clause LIKE 'json_valid(%%'`
)

// listing is what information_schema says of one database, in an order that does not vary.
type listing struct {
	// asked is the database's name as the user wrote it. schema has a row with the server's spelling, if it exists.
	asked                                                                                 string
	schema, tables, columns, uniques, foreignKeys, jsonChecks, updatableViews, parameters [][]string
}

func (s *session) list(ctx context.Context, schemas []string, withRoutines bool) ([]listing, error) {
	listings := make([]listing, len(schemas))
	for i, name := range schemas {
		l := &listings[i]
		l.asked = name
		queries := []string{schemaQuery, tablesQuery, columnsQuery, uniquesQuery, foreignKeysQuery, viewsQuery}
		parts := []*[][]string{&l.schema, &l.tables, &l.columns, &l.uniques, &l.foreignKeys, &l.updatableViews}
		if withRoutines {
			queries = append(queries, parametersQuery)
			parts = append(parts, &l.parameters)
		}
		if s.isMariaDB() {
			queries = append(queries, jsonQuery)
			parts = append(parts, &l.jsonChecks)
		}
		readers := make([]func(result) error, len(parts))
		for j, part := range parts {
			queries[j] = fmt.Sprintf(queries[j], appendText(nil, scalar.Text(name)))
			readers[j] = eachRow(func(r []string) { *part = append(*part, r) })
		}
		if err := s.query(ctx, strings.Join(queries, ";"), readers...); err != nil {
			return nil, err
		}
		for _, part := range parts {
			slices.SortFunc(*part, slices.Compare)
		}
	}
	return listings, nil
}

func fingerprintOf(listings []listing) string {
	hash := sha256.New()
	for _, l := range listings {
		for _, part := range [][][]string{l.schema, l.tables, l.columns, l.uniques, l.foreignKeys, l.jsonChecks, l.updatableViews, l.parameters} {
			for _, row := range part {
				hash.Write([]byte(strings.Join(row, "\x00") + "\x01"))
			}
			hash.Write([]byte{2})
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// Fingerprint implements sources.Connector.
func (c *Connector) Fingerprint(ctx context.Context) (fingerprint string, err error) {
	err = c.useForCheck(ctx, func(s *session) error {
		listings, err := s.list(ctx, c.schemas, len(c.programs.Routines) > 0)
		fingerprint = c.captured.Load().fingerprintFor(fingerprintOf(listings))
		return err
	})
	return fingerprint, classify(ctx, err)
}

// runs splits sorted rows where their first two cells change.
func runs(rows [][]string) (split [][][]string) {
	for i, row := range rows {
		if i == 0 || !slices.Equal(rows[i-1][:2], row[:2]) {
			split = append(split, nil)
		}
		split[len(split)-1] = append(split[len(split)-1], row)
	}
	return split
}
