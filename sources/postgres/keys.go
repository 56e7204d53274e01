package postgres

import (
	"slices"

	"qis/catalog"
	"qis/query/scalar"
)

func (c *capture) readKeys(oids [][]byte) {
	c.each(uniquesQuery, oids, c.addUnique)
	c.each(foreignKeysQuery, oids, func(r row) {
		t := c.tables[r.number(0)]
		t.foreignKeys += uint64(r.number(6))
		if key, ok := c.foreignKey(r); ok {
			t.ForeignKeys = append(t.ForeignKeys, key)
		}
	})
	ofPartitions := map[*table][]catalog.ForeignKey{}
	c.each(partitionKeysQuery, oids, func(r row) {
		t := c.tables[r.number(0)]
		if key, ok := c.foreignKey(r); ok {
			ofPartitions[t] = append(ofPartitions[t], key)
		}
	})
	for t, keys := range ofPartitions {
		t.adoptKeys(keys)
	}
}

// names reads a list of column numbers. It is nil unless all are columns that qis may read.
// exact is set where the source's equality on them is that of qis.
func (t *table) names(list scalar.Value) (names []string, exact bool) {
	numbers, _ := scalar.Items(list)
	exact = true
	for _, number := range numbers {
		column := t.column(uint32(number.Int64()))
		if column == nil || !column.granted && !column.known {
			return nil, false
		}
		r := parseReading(column.Reading)
		exact = exact && !r.loose && (r.method == readPlain || r.method == readSmall)
		names = append(names, column.Name)
	}
	return names, exact
}

func (c *capture) addUnique(r row) {
	t := c.tables[r.number(0)]
	t.indexes = append(t.indexes, r.number(3))
	switch names, _ := t.names(r[2]); {
	case names == nil, t.inherited:
	case r.flag(1):
		t.Key = names
	case !slices.ContainsFunc(t.Uniques, func(known []string) bool { return slices.Equal(known, names) }):
		t.Uniques = append(t.Uniques, names)
	}
}

// foreignKey is false for a key whose columns or target qis may not read.
func (c *capture) foreignKey(r row) (catalog.ForeignKey, bool) {
	t, target := c.tables[r.number(0)], c.tables[r.number(2)]
	if target == nil {
		return catalog.ForeignKey{}, false
	}
	columns, exact := t.names(r[1])
	targetColumns, targetExact := target.names(r[3])
	return catalog.ForeignKey{
		Columns: columns, Target: target.Name, TargetColumns: targetColumns, Period: r.flag(5),
		Enforced: r.flag(4) && !target.rowSecurity && !t.inherited && exact && targetExact,
	}, columns != nil && target.Unique(targetColumns)
}

// adoptKeys gives a table the foreign keys of its partitions, except on columns where those disagree or it has its own.
func (t *table) adoptKeys(keys []catalog.ForeignKey) {
	all := slices.Concat(t.ForeignKeys, keys)
	for _, key := range keys {
		onSameColumns := 0
		for _, other := range all {
			if slices.Equal(other.Columns, key.Columns) {
				onSameColumns++
			}
		}
		if onSameColumns == 1 {
			t.ForeignKeys = append(t.ForeignKeys, key)
		}
	}
}
