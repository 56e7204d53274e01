package sqlite

import (
	"database/sql/driver"
	"slices"
	"strings"

	"qis/catalog"
)

// keys fills in a table's primary key and unique indexes, and reports whether the key has an index.
func (c capture) keys(table *catalog.TableDef) (keyIndexed bool, err error) {
	name := []driver.Value{table.Name.Name}
	err = c.each("SELECT name FROM pragma_table_info(?1) WHERE pk ORDER BY pk", name, func(r row) error {
		table.Key = append(table.Key, r.string(0))
		return nil
	})
	if err != nil {
		return false, err
	}
	if table.Key != nil {
		addUnique(table, "", table.Key, true)
	}
	const indexes = `SELECT name, origin = 'pk' FROM pragma_index_list(?1) WHERE "unique" AND NOT partial ORDER BY name`
	err = c.each(indexes, name, func(index row) error {
		if index.flag(1) {
			keyIndexed = true
			return nil
		}
		var columns []string
		plain := true
		err := c.each("SELECT name FROM pragma_index_info(?1) ORDER BY seqno", []driver.Value{index.string(0)}, func(r row) error {
			plain = plain && r.cell(0).class() != classNull
			columns = append(columns, r.string(0))
			return nil
		})
		if plain {
			table.Uniques = append(table.Uniques, columns)
			addUnique(table, index.string(0), columns, false)
		}
		return err
	})
	slices.SortFunc(table.Uniques, slices.Compare)
	table.Uniques = slices.CompactFunc(table.Uniques, slices.Equal)
	return keyIndexed, err
}

// foreignKeys keeps those that refer to unique columns, which SQLite does not check when they are declared.
func (c capture) foreignKeys(tables []*catalog.CapturedTable) error {
	byName := make(map[string]*catalog.CapturedTable, len(tables))
	for _, table := range tables {
		byName[foldName(table.Name.Name)] = table
	}
	for _, table := range tables {
		declared, err := c.declaredForeignKeys(table.Name.Name)
		if err != nil {
			return err
		}
		for _, key := range declared {
			if target := byName[foldName(key.Target.Name)]; target != nil && resolve(&key, target) {
				table.ForeignKeys = append(table.ForeignKeys, key)
			}
		}
	}
	return nil
}

func (c capture) declaredForeignKeys(table string) (keys []catalog.ForeignKey, err error) {
	const list = `SELECT seq, "table", "from", "to" FROM pragma_foreign_key_list(?1) ORDER BY id DESC, seq`
	err = c.each(list, []driver.Value{table}, func(r row) error {
		if !r.flag(0) {
			keys = append(keys, catalog.ForeignKey{Target: catalog.TableName{Name: r.string(1)}})
		}
		key := &keys[len(keys)-1]
		key.Columns = append(key.Columns, r.string(2))
		if r.cell(3).class() != classNull {
			key.TargetColumns = append(key.TargetColumns, r.string(3))
		}
		return nil
	})
	return keys, err
}

// resolve spells a key's target as the target does, and reports whether the key is sound.
func resolve(key *catalog.ForeignKey, target *catalog.CapturedTable) bool {
	key.Target = target.Name
	if key.TargetColumns == nil {
		key.TargetColumns = slices.Clone(target.Key)
	}
	for i, name := range key.TargetColumns {
		found := slices.IndexFunc(target.Columns, func(c catalog.ColumnDef) bool { return foldName(c.Name) == foldName(name) })
		if found < 0 {
			return false
		}
		key.TargetColumns[i] = target.Columns[found].Name
	}
	return len(key.TargetColumns) == len(key.Columns) && target.Unique(key.TargetColumns)
}

// foldName ignores the case of ASCII letters only, as SQLite does in names.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}
