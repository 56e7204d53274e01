package postgres

import (
	"maps"
	"slices"
	"strconv"

	"qis/catalog"
	"qis/query/scalar"
)

const (
	noCollation       = 0
	databaseCollation = 100

	collationsQuery = `SELECT oid, collnamespace::regnamespace || '.' || quote_ident(collname), NOT collisdeterministic,
			collprovider = 'b' OR collprovider = 'c' AND collcollate IN ('C', 'POSIX')
		FROM pg_catalog.pg_collation WHERE oid = ANY($1::oid[])`
)

// oidList is the parameters of a query that takes an array of oids.
func oidList(oids []uint32) [][]byte {
	values := make([]scalar.Value, len(oids))
	for i, oid := range oids {
		values[i] = scalar.Integer(int64(oid))
	}
	return [][]byte{scalar.AppendList(nil, values)}
}

// readCollations says of each column of text how it is ordered.
func (c *capture) readCollations() {
	collations := map[uint32]catalog.Comparison{}
	for column := range c.allColumns {
		collations[column.collation] = catalog.Comparison{}
	}
	c.each(collationsQuery, oidList(slices.Collect(maps.Keys(collations))), func(r row) {
		found := catalog.Comparison{Collation: catalog.Collation(r[1]), Loose: r.flag(2)}
		byBytes := r.flag(3)
		if r.number(0) == databaseCollation {
			found = catalog.Comparison{Collation: defaultCollation, WeakCollation: true}
			byBytes = c.dialect.codePointDefault
		}
		if byBytes && c.dialect.utf8 {
			found.Collation = ""
		}
		collations[r.number(0)] = found
	})
	for column := range c.allColumns {
		column.Comparison = collations[column.collation]
		read := reading{method: column.Reading, loose: column.Loose}
		if column.collation != noCollation && column.collation != databaseCollation {
			read.collation = strconv.FormatUint(uint64(column.collation), 10)
		}
		column.Reading = read.String()
		column.Padded = read.method == readPadded
		column.Loose = column.Loose || column.Padded
	}
}

func (c *capture) allColumns(yield func(*column) bool) {
	for _, t := range c.tables {
		for i := range t.columns {
			if !yield(&t.columns[i]) {
				return
			}
		}
	}
}
