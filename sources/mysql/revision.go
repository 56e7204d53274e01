package mysql

import (
	"context"
	"hash"
	"hash/fnv"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"qis/catalog"
	"qis/query"
	"qis/sources/sqlgen"
)

// addRevisions hashes each table's columns with the time of its making, which is all that shows a rebuild or a swap.
// The server keeps that time to the second.
func (c *capture) addRevisions(l listing) {
	hashes := make(map[string]hash.Hash64, len(l.tables))
	for _, r := range l.tables {
		name, created := r[0], r[4]
		hashes[name] = fnv.New64a()
		hashCells(hashes[name], created)
	}
	for _, r := range l.columns {
		name, definition, defaults := r[0], r[1:8], r[10:]
		if sum := hashes[name]; sum != nil {
			hashCells(sum, definition...)
			hashCells(sum, defaults...)
		}
	}
	for name, sum := range hashes {
		c.tables[c.nameIn(l, name)].Revision = strconv.FormatUint(sum.Sum64(), 36)
	}
}

// outwaitNewest lets the second end in which a table was made or altered. A further change within it would leave no sign.
func (c *capture) outwaitNewest(ctx context.Context, listings []listing) error {
	const fileClockLag = 20 * time.Millisecond
	var clock []string
	if err := c.session.query(ctx, `SELECT NOW(), MICROSECOND(NOW(6))`, eachRow(func(r []string) { clock = r })); err != nil {
		return err
	}
	now := clock[0]
	elapsed, _ := strconv.Atoi(clock[1])
	for _, l := range listings {
		if slices.ContainsFunc(l.tables, func(r []string) bool { return r[4] == now }) {
			time.Sleep(time.Second + fileClockLag - time.Duration(elapsed)*time.Microsecond)
			break
		}
	}
	return nil
}

func hashCells(sum hash.Hash64, cells ...string) {
	sum.Write([]byte(strings.Join(cells, "\x00") + "\x01"))
}

// orderedEngine finds, in the text of SHOW CREATE TABLE, an engine whose keys are B-trees.
var orderedEngine = regexp.MustCompile(`\n\) ENGINE=(InnoDB|MyISAM|Aria)\b`)

// keyOrdered reports whether the key is sorted as it is stored, and its index has whole values in one direction.
func (d dialect) keyOrdered(table *catalog.CapturedTable, createTable string) bool {
	names := make([]string, len(table.Key))
	for i, name := range table.Key {
		column := table.Column(name)
		names[i] = quote(name)
		term := sqlgen.Term{SQL: names[i], Type: column.Type, Stored: column, NotNull: column.NotNull}
		if d.Form(term, sqlgen.Sorted) != term.SQL || d.NullsKey(term, query.SortKey{}) != "" {
			return false
		}
	}
	// A prefix's length or a DESC would stand within the parentheses.
	plainKey := "\n  PRIMARY KEY (" + strings.Join(names, ",") + ")"
	return strings.Contains(createTable, plainKey) && orderedEngine.MatchString(createTable)
}
