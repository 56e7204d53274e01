package sqlite

import (
	"hash/fnv"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// revisions hashes each table's text with its root page, which shows a copy that has taken the table's name.
func (c capture) revisions() (map[string]string, error) {
	revisions := map[string]string{}
	err := c.each("SELECT name, rootpage || sql FROM sqlite_schema WHERE type IN ('table', 'view')", nil, func(r row) error {
		hash := fnv.New64a()
		hash.Write(r.cell(1).text())
		revisions[r.string(0)] = strconv.FormatUint(hash.Sum64(), 36)
		return nil
	})
	return revisions, err
}

// keyOrdered asks the planner, since a key's index may have its own collations and directions.
func (c capture) keyOrdered(table *catalog.CapturedTable) (bool, error) {
	var slots query.Slots
	scan := &query.Scan{Def: &table.TableDef}
	sort := &query.Sort{Input: scan}
	for _, name := range table.Key {
		column := table.Column(name)
		ref := slots.New(column.Type)
		scan.Columns = append(scan.Columns, query.ScanColumn{Ref: ref, Def: column})
		sort.Keys = append(sort.Keys, query.SortKey{Expr: ref})
	}
	sql, err := sqlgen.Generate(dialect{}, sort, nil)
	if err != nil {
		return false, nil //nolint:nilerr // a sort that is declined runs in the gateway
	}
	ordered := true
	err = c.each("EXPLAIN QUERY PLAN "+sql.Text, nil, func(r row) error {
		ordered = ordered && !strings.Contains(r.string(3), "TEMP B-TREE")
		return nil
	})
	if refused(err) {
		return false, nil // as for a collation that only the file's owner has
	}
	return ordered, err
}
