package mysql

import (
	"context"
	"database/sql/driver"
	"hash/maphash"
	"regexp"
	"strconv"
	"sync/atomic"

	"qis/catalog"
	"qis/sources/sqlgen"
)

// The statements that describe a table. The first is quicker, but needs more than SELECT on a view or on some columns.
const (
	showTable   = "SHOW CREATE TABLE "
	showColumns = "SHOW FULL COLUMNS FROM "
)

// definition is what the server can tell of a table, having no ids for tables or columns.
type definition struct {
	// show is the statement that describes it, and hash is that of the answer. show is empty for a table that could not be read.
	show string
	hash uint64
	// created is when it was made or last rebuilt, on that one server.
	created, server string
}

var (
	descriptionSeed = maphash.MakeSeed()
	// nextValue is the one part of a table's text that moves with its rows.
	nextValue = regexp.MustCompile(`(\n\) ENGINE=\w+) AUTO_INCREMENT=\d+`)
)

// readDescription reads the answer to showTable or showColumns.
func readDescription(r result) (text []byte, err error) {
	err = eachValues(r, func(row []driver.Value) error {
		for _, cell := range row {
			bytes, _ := cell.([]byte)
			text = append(text, bytes...)
			text = append(text, 0)
		}
		return nil
	})
	return nextValue.ReplaceAll(text, []byte("$1")), err
}

func (c *capture) noteDescription(table *catalog.CapturedTable, show string, r result) (string, error) {
	text, err := readDescription(r)
	if err != nil {
		return "", err
	}
	addChecks(table, string(text))
	described := c.definitions[table.Name]
	described.show = show
	described.hash = maphash.Bytes(descriptionSeed, text)
	c.definitions[table.Name] = described
	return string(text), nil
}

func (c *capture) describeColumns(ctx context.Context, table *catalog.CapturedTable) error {
	return c.session.query(ctx, showColumns+c.dialect.Table(&table.TableDef), func(r result) error {
		_, err := c.noteDescription(table, showColumns, r)
		return err
	})
}

// captured is what a connector keeps of its captures.
type captured struct {
	history *sqlgen.History[definition]
	// listed is the hash of the latest one's listing, and fingerprint what it was given.
	listed, fingerprint string
	number              int
	// indexNames has the name under which each unique index is a constraint.
	indexNames map[indexOf]string
	// refuted is set once a statement has found a table that is not as the latest one has it.
	refuted atomic.Bool
}

// fingerprintFor is the hash of a listing, unless a statement has met a change that listings do not show, such
// as a new check or partition. That too must lead to a capture, or the statement would fail for good.
func (c *captured) fingerprintFor(listed string) string {
	switch {
	case c == nil || listed != c.listed:
		return listed
	case c.refuted.Load():
		return listed + "/" + strconv.Itoa(c.number)
	}
	return c.fingerprint
}

// next adds a capture. c may be nil.
func (c *captured) next(found *capture) *captured {
	next := &captured{listed: found.schema.Fingerprint, fingerprint: c.fingerprintFor(found.schema.Fingerprint)}
	next.indexNames = found.indexNames
	if c != nil {
		next.history = c.history
		next.number = c.number + 1
	}
	next.history = next.history.With(next.fingerprint, found.definitions, func(a, b definition) bool { return a == b })
	return next
}
