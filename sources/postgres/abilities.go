package postgres

import (
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources/sqlgen"
)

// These take the array of the tables' oids as $1.
const (
	constraintsQuery = `SELECT conrelid, conname, contype, coalesce(conkey, '{}') FROM pg_catalog.pg_constraint
		WHERE conrelid ` + isListed + ` AND contype IN ('f', 'c', 'x')
		UNION ALL SELECT indrelid, relname, CASE WHEN indisvalid AND indimmediate AND indpred IS NULL AND indexprs IS NULL THEN 'a' ELSE 'u' END::"char",
		(indkey::int2[])[0:indnkeyatts - 1] FROM pg_catalog.pg_index JOIN pg_catalog.pg_class c ON c.oid = indexrelid
		WHERE indrelid ` + isListed + ` AND indisunique AND NOT indisexclusion ORDER BY 1, 2`
	// generatedQuery gives the expression of a generated column, if it has one.
	generatedQuery = `SELECT attrelid, attnum, pg_get_expr(adbin, adrelid) FROM pg_catalog.pg_attribute
		LEFT JOIN pg_catalog.pg_attrdef ON adrelid = attrelid AND adnum = attnum
		WHERE attrelid ` + isListed + ` AND attnum > 0 AND (attgenerated <> '' OR attidentity = 'a')`
	// viewWritesQuery gives the bits of the writes that each view takes, and the columns that it does not.
	viewWritesQuery = `SELECT oid, pg_relation_is_updatable(oid, true), ARRAY(SELECT attnum FROM pg_catalog.pg_attribute
		WHERE attrelid = c.oid AND attnum > 0 AND NOT pg_column_is_updatable(attrelid, attnum, true) AND pg_relation_is_updatable(c.oid, false) <> 0)
		FROM pg_catalog.pg_class c WHERE relkind = 'v' AND oid ` + isListed
	expressionIndexesQuery = `SELECT indrelid, pg_get_expr(indexprs, indrelid) FROM pg_catalog.pg_index
		WHERE indrelid ` + isListed + ` AND indexprs IS NOT NULL ORDER BY indexrelid DESC`
)

var constraintKinds = map[string]catalog.ConstraintKind{
	"a": catalog.UniqueConstraint, "u": catalog.UniqueConstraint,
	"f": catalog.ForeignKeyConstraint, "c": catalog.CheckConstraint, "x": catalog.CheckConstraint,
}

// readAbilities finds how each table can be written to and searched.
func (c *capture) readAbilities(oids [][]byte) {
	c.each(constraintsQuery, oids, func(r row) {
		t := c.tables[r.number(0)]
		names, _ := t.names(r[3])
		arbiter := string(r[2]) == "a" && names != nil && !t.inherited
		t.Constraints = append(t.Constraints, catalog.Constraint{Name: string(r[1]), Kind: constraintKinds[string(r[2])], Columns: names, Arbiter: arbiter})
	})
	c.each(viewWritesQuery, oids, func(r row) {
		const update, insert, remove = 1 << 2, 1 << 3, 1 << 4
		t, bits := c.tables[r.number(0)], r.number(1)
		t.Takes = catalog.ViewWrites{Insert: bits&insert != 0, Update: bits&update != 0, Delete: bits&remove != 0}
		for _, number := range scalar.Leaves(r[2]) {
			t.column(uint32(number.Int64())).Generated = true
		}
	})
	c.readSearches(oids)
	c.each(generatedQuery, oids, func(r row) {
		column := c.tables[r.number(0)].column(r.number(1))
		if column == nil {
			return
		}
		column.Generated = true
		if found := vectorCall.FindSubmatch(r[2]); found != nil && column.Search == searchVector {
			column.Search += " " + string(found[1])
		}
	})
}

// vectorCall finds the configuration in a call of to_tsvector as the server prints it, and the column if that is all that it takes.
var vectorCall = regexp.MustCompile(`to_tsvector\('([^']+)'::regconfig, (?:\(?("(?:[^"]|"")+"|\w+)\)?(?:::text)?\))?`)

// readSearches lets each text be searched: under the configuration of its index if it has one, and otherwise under the server's default.
func (c *capture) readSearches(oids [][]byte) {
	for _, t := range c.tables {
		var vectors []string
		for i := range t.columns {
			column := &t.columns[i]
			switch {
			case column.baseType == pgtype.TSVectorOID:
				column.Search = searchVector
				vectors = append(vectors, column.Name)
			case column.Type.Is(catalog.String) && column.Enum == "" && (column.ComparedAs == "" || column.ComparedAs == catalog.Caseless):
				column.Search = searchText
			}
		}
		if len(vectors) == 1 {
			t.Searched = vectors
		}
	}
	c.each(expressionIndexesQuery, oids, func(r row) {
		t := c.tables[r.number(0)]
		found := vectorCall.FindStringSubmatch(string(r[1]))
		for i := range t.columns {
			column := &t.columns[i]
			if found != nil && strings.HasPrefix(column.Search, searchText) && (found[2] == column.Name || found[2] == sqlgen.QuoteIdentifier(column.Name)) {
				column.Search = searchText + " " + found[1]
			}
		}
	})
}
