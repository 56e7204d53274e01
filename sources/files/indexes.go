package files

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources/files/fault"
	"qis/sources/files/format"
	"qis/sources/files/infer"
)

// Bounds on the indexes that nobody asked for. A large table gets fewer, but at least one.
const (
	maxGuessedIndexes = 8
	maxGuessedEntries = 1_000_000
	// Below minIndexedRows, a scan is as quick.
	minIndexedRows = 500
)

const keyWords = `id|identifier|key|code|symbol|accession|uuid|sku|isbn|doi`

var keyLikeName = regexp.MustCompile(`(?i:(^|[^a-z])(` + keyWords + `))$|[a-z](I[dD]|Identifier|Key|Code|Symbol)$|^(?i:id)[_ ]`)

// chooseIndexes lists the columns that links use, and then those whose names suggest that they are joined on.
func chooseIndexes(table *loadedTable, linked [][]string, rows int) [][]string {
	var indexes [][]string
	add := func(columns []string) bool {
		covers := func(index []string) bool {
			return len(index) >= len(columns) && slices.Equal(index[:len(columns)], columns)
		}
		if columns == nil || covers(table.Key) || slices.ContainsFunc(indexes, covers) {
			return false
		}
		indexes = append(indexes, columns)
		return true
	}
	if table.numbered() {
		add([]string{format.RowColumn})
	}
	if table.Parent != "" {
		add([]string{format.ParentColumn})
	}
	for _, columns := range linked {
		add(table.resolve(columns))
	}
	if rows < minIndexedRows {
		return indexes
	}
	guesses := min(maxGuessedIndexes, max(1, maxGuessedEntries/rows))
	for _, c := range table.Columns {
		likely := c.Found != 0 && !c.Type.Is(catalog.Float, catalog.Boolean) && keyLikeName.MatchString(c.Name)
		if guesses > 0 && likely && add([]string{c.Name}) {
			guesses--
		}
	}
	return indexes
}

func (d *draft) index(ctx context.Context, table *loadedTable) error {
	create := func(kind, suffix string, columns []string) error {
		return d.exec(ctx, fmt.Sprintf("CREATE %s main.%s ON %s (%s)",
			kind, quote(table.Stored+"/"+suffix), quote(table.Stored), quoteAll(table.storedNames(columns))))
	}
	if len(table.Key) > 0 {
		if err := create("UNIQUE INDEX", "key", table.Key); err != nil {
			return err
		}
	}
	for i, columns := range table.Indexes {
		if err := create("INDEX", fmt.Sprint(i+1), columns); err != nil {
			return err
		}
	}
	return nil
}

// setKey makes the columns of the key NOT NULL. A key that names a missing column is left out: whether that
// is a mistake in qis.yaml or a change in the file is for the catalog to say.
func (t *loadedTable) setKey(declared []string) {
	t.Key = t.resolve(declared)
	if t.Key == nil && t.numbered() {
		t.Key = []string{format.RowColumn}
	}
	for _, name := range t.Key {
		t.column(name).NotNull = true
	}
}

// resolve spells names from qis.yaml as the table does. It is nil unless the table has them all.
func (t *loadedTable) resolve(names []string) (resolved []string) {
	own := byName(t.columnNames())
	for _, name := range names {
		found := lookUp(own, name)
		if found == "" {
			return nil
		}
		resolved = append(resolved, found)
	}
	return resolved
}

func isDuplicate(err error) bool {
	failure, ok := errors.AsType[*driver.Error](err)
	return ok && failure.Code() == codes.SQLITE_CONSTRAINT_UNIQUE
}

// findDuplicate is the fault of the first row whose key an earlier row has.
func (d *draft) findDuplicate(ctx context.Context, text *format.Table, table *loadedTable, columns []infer.Column) error {
	var first, second int
	err := d.conn.QueryRowContext(ctx, fmt.Sprintf(
		"SELECT first, own FROM (SELECT %[1]s AS own, min(%[1]s) OVER (PARTITION BY %s) AS first FROM main.%s) WHERE own > first ORDER BY own LIMIT 1",
		rowNumber, quoteAll(table.storedNames(table.Key)), quote(table.Stored))).Scan(&first, &second)
	if err != nil {
		return fault.Storage(err)
	}
	row, firstLine := 0, 0
	err = text.Each(ctx, func(line int, cells []string) error {
		row++
		if row == first {
			firstLine = line
		}
		if row < second {
			return nil
		}
		parts := make([]string, len(table.Key))
		for i, name := range table.Key {
			parts[i] = name + " = " + scalar.Excerpt(cells[columns[table.position(name)].Position])
		}
		return fault.At(line, "the key %s is also on line %d: mend the row, or change keys", strings.Join(parts, ", "), firstLine)
	})
	if err == nil {
		return errChanging
	}
	return err
}
