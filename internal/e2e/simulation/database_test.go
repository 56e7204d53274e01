//go:build linux

package simulation

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"qis/internal/testkit/mysqltest"
	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/testproc"
)

type engine string

const (
	postgres engine = "PostgreSQL"
	mariadb  engine = "MariaDB"
	sqlite   engine = "SQLite"
)

var engines = []engine{postgres, mariadb, sqlite}

// database is the owner's own connection to the source.
type database struct {
	engine engine
	url    string
	pool   *sql.DB
}

func openDatabase(t *testing.T, kind engine, folder string, wal bool) *database {
	d := &database{engine: kind}
	var err error
	switch kind {
	case mariadb:
		made := mysqltest.New(t)
		d.url = made.URL
		d.pool = made.Open(t)
	case postgres:
		d.url = pgtest.New(t).URL
		// A prepared statement would not survive the migrations.
		d.pool, err = sql.Open("pgx", d.url+"&default_query_exec_mode=simple_protocol&timezone=UTC")
	case sqlite:
		d.url = filepath.Join(folder, "source.db")
		options := "?_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=synchronous(off)"
		if wal {
			options += "&_pragma=journal_mode(wal)"
		}
		d.pool, err = sql.Open("sqlite", "file:"+d.url+options)
	}
	testproc.Check(t, err)
	t.Cleanup(func() { _ = d.pool.Close() })
	return d
}

// execute runs statements as one transaction, except on MariaDB, whose DDL commits at once.
func (d *database) execute(statements []string) error {
	if d.engine != mariadb {
		return d.retrying(statements)
	}
	for _, statement := range statements {
		if err := d.retrying([]string{statement}); err != nil {
			return err
		}
	}
	return nil
}

// retrying runs a transaction again if it lost a deadlock to one of qis's reads.
func (d *database) retrying(statements []string) error {
	for {
		err := d.transact(statements)
		if !deadlocked(err) {
			return err
		}
	}
}

func deadlocked(err error) bool {
	var fromPostgres *pgconn.PgError
	if errors.As(err, &fromPostgres) {
		return fromPostgres.Code == "40P01"
	}
	var fromMariaDB *mysql.MySQLError
	return errors.As(err, &fromMariaDB) && fromMariaDB.Number == 1213
}

func (d *database) transact(statements []string) error {
	transaction, err := d.pool.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = transaction.Rollback() }()
	for _, statement := range statements {
		if _, err := transaction.Exec(statement); err != nil {
			return fmt.Errorf("%w, in: %.400s", err, statement)
		}
	}
	return transaction.Commit()
}

// read returns a table's rows as they are stored, by column name.
func (d *database) read(t *table) ([]row, error) {
	names := t.columnNames()
	result, err := d.pool.Query("SELECT " + strings.Join(names, ", ") + " FROM " + t.name + " ORDER BY 1, 2")
	if err != nil {
		return nil, err
	}
	defer result.Close()
	cells := make([]any, len(names))
	targets := make([]any, len(names))
	for i := range cells {
		targets[i] = &cells[i]
	}
	var rows []row
	for result.Next() {
		if err := result.Scan(targets...); err != nil {
			return nil, err
		}
		r := make(row, len(names))
		for i, name := range names {
			r[name] = valueOf(cells[i])
		}
		rows = append(rows, r)
	}
	return rows, result.Err()
}
