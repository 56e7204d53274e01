package files

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qis/sources/files/fault"
	"qis/sources/sqlgen"
	"qis/sources/sqlite"
)

// manifestTable cannot clash with a stored table, and neither can the indexes: only their names hold a slash.
const manifestTable = `"qis/manifest"`

// draft is a copy that is being written. Nobody else sees it until it is sealed, so it needs no journal on disk.
type draft struct {
	path   string
	db     *sql.DB
	conn   *sql.Conn
	tables namespace
}

func fileURI(path, parameters string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + parameters
}

var quote = sqlgen.QuoteIdentifier

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return strings.Join(quoted, ", ")
}

func newDraft(ctx context.Context, path string) (*draft, error) {
	const tuning = "_pragma=page_size(8192)&_pragma=journal_mode(memory)&_pragma=synchronous(off)&_pragma=cache_size(-32000)"
	db, err := sql.Open("sqlite", fileURI(path, tuning))
	if err != nil {
		return nil, fault.Storage(err)
	}
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, fault.Storage(errors.Join(err, db.Close()))
	}
	return &draft{path: path, db: db, conn: conn, tables: namespace{}}, nil
}

func (d *draft) exec(ctx context.Context, text string, args ...any) error {
	_, err := d.conn.ExecContext(ctx, text, args...)
	return fault.Storage(err)
}

// transaction may be nested.
func (d *draft) transaction(ctx context.Context, work func() error) error {
	if err := d.exec(ctx, "SAVEPOINT work"); err != nil {
		return err
	}
	err := work()
	if err == nil {
		return d.exec(ctx, "RELEASE work")
	}
	if undoErr := d.exec(context.WithoutCancel(ctx), "ROLLBACK TO work; RELEASE work"); undoErr != nil {
		return &fault.StorageError{Err: err}
	}
	return err
}

// create makes an empty table, and sets its stored name.
func (d *draft) create(ctx context.Context, table *loadedTable) error {
	wanted := strings.ReplaceAll(table.Name, "/", "_")
	if strings.HasPrefix(strings.ToLower(wanted), "sqlite_") {
		wanted = "_" + wanted
	}
	table.Stored = d.tables.claim(wanted)
	definitions := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		definitions[i] = quote(c.Stored) + " " + sqlite.ColumnType(c.Type)
	}
	return d.exec(ctx, fmt.Sprintf("CREATE TABLE main.%s (%s)", quote(table.Stored), strings.Join(definitions, ", ")))
}

// carryOver copies the tables of unchanged files from an earlier copy. With the same indexes
// on both sides, SQLite moves their records without decoding or sorting them.
func (d *draft) carryOver(ctx context.Context, from string, files manifest) (manifest, error) {
	if err := d.exec(ctx, "ATTACH ? AS earlier", fileURI(from, "immutable=1")); err != nil {
		return nil, err
	}
	carried := manifest{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		carried[name] = &loadedFile{Stamp: files[name].Stamp, Answers: files[name].Answers, Unread: files[name].Unread}
		for _, earlier := range files[name].Tables {
			table := *earlier
			if err := errors.Join(d.create(ctx, &table), d.index(ctx, &table)); err != nil {
				return nil, err
			}
			if err := d.exec(ctx, fmt.Sprintf("INSERT INTO main.%s SELECT * FROM earlier.%s", quote(table.Stored), quote(earlier.Stored))); err != nil {
				return nil, err
			}
			carried[name].Tables = append(carried[name].Tables, &table)
		}
	}
	return carried, d.exec(ctx, "DETACH earlier")
}

// seal adds the manifest and the planner's statistics, and closes the file.
func (d *draft) seal(ctx context.Context, m manifest) error {
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if err := d.exec(ctx, "CREATE TABLE "+manifestTable+" AS SELECT ? AS json", string(text)); err != nil {
		return err
	}
	if err := d.exec(ctx, "PRAGMA analysis_limit = 10000; ANALYZE"); err != nil {
		return err
	}
	return errors.Join(d.conn.Close(), d.db.Close())
}

func (d *draft) abandon() {
	if d != nil {
		_ = errors.Join(d.conn.Close(), d.db.Close(), os.Remove(d.path)) // the workspace is deleted in the end anyway
	}
}
