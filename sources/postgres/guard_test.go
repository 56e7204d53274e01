package postgres

import (
	"slices"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/testkit/pgtest"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	st "qis/sources/sourcetest"
)

const swapColumns = "ALTER TABLE t RENAME title TO x; ALTER TABLE t RENAME secret TO title; ALTER TABLE t RENAME x TO secret"

var migrations = map[string]string{
	"columns swap names":      swapColumns,
	"a column takes a name":   "ALTER TABLE t DROP title; ALTER TABLE t RENAME secret TO title",
	"a filter's column again": "ALTER TABLE t DROP n, ADD n int DEFAULT 1",
	"another scale":           "ALTER TABLE t ALTER price TYPE numeric(12,4) USING price / 100",
	"the same type":           "ALTER TABLE t ALTER n TYPE int USING n * n",
	"a table takes the name":  "ALTER TABLE t RENAME TO old; ALTER TABLE twin RENAME TO t",
	"the key gains a column":  "ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id, extra)",
	"a dropped name is back":  "ALTER TABLE t ADD gone int",
	"an alias is taken":       "ALTER TABLE twin RENAME TO former",
}

func TestMigrationsAreDrift(t *testing.T) {
	const strict = `DO $$ BEGIN
		EXECUTE format('ALTER DATABASE %I SET default_transaction_isolation = serializable', current_database());
		EXECUTE format('ALTER DATABASE %I SET client_min_messages = error', current_database()); END $$`
	for _, variant := range []string{"direct", "pgbouncer", "serializable and quiet"} {
		t.Run(variant, func(t *testing.T) {
			db := pgtest.New(t)
			url := db.URL
			switch variant {
			case "pgbouncer":
				url = pgtest.Bouncer(t, db)
			case "serializable and quiet":
				db.Exec(t, strict)
			}
			for name, change := range migrations {
				t.Run(name, func(t *testing.T) {
					db.Exec(t, "DROP TABLE IF EXISTS t, twin, old, former;"+st.MigratedTables+"; ALTER TABLE t ADD extra int NOT NULL DEFAULT 0")
					st.ExpectDrift(t, connect(t, url), name == "an alias is taken", func() { db.Exec(t, change) })
				})
			}
		})
	}
}

// byKey is a prepared read of one title, on a connector with one connection.
func byKey(tb testing.TB, url string) (*statement, func() ([]string, error)) {
	tb.Helper()
	connector, err := New(url+"&pool_max_conns=1", nil)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { connector.Close() })
	schema, err := connector.Capture(tb.Context(), nil)
	if err != nil {
		tb.Fatal(err)
	}
	var slots query.Slots
	table := schema.Tables[slices.IndexFunc(schema.Tables, func(t *catalog.CapturedTable) bool { return t.Name.Name == "t" })]
	id, title := slots.New(catalog.Int.Type()), slots.New(catalog.String.Type())
	scan := &query.Scan{Def: &table.TableDef, Columns: []query.ScanColumn{{Ref: id, Def: &table.Columns[0]}, {Ref: title, Def: &table.Columns[1]}}}
	compiled, err := connector.Compile(query.Where(scan, query.Test(query.OpEq, id, query.Param{Of: id.Of})), st.Refs(title), schema.Fingerprint)
	if err != nil {
		tb.Fatal(err)
	}
	return compiled.(*statement), func() ([]string, error) {
		var rows st.Collector
		err := compiled.Run(tb.Context(), []query.Arg{{Value: scalar.Integer(1)}}, &rows)
		return rows.Rows, err
	}
}

func TestHarmlessChangesAreNoDrift(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, st.MigratedTables)
	_, read := byKey(t, db.URL)
	for _, change := range []string{
		"SELECT", "ANALYZE t", "VACUUM FULL t", "CREATE INDEX ON t(title)", "ALTER TABLE t ADD more int", "ALTER TABLE t ALTER n TYPE bigint", "GRANT SELECT ON t TO PUBLIC",
	} {
		db.Exec(t, change)
		for range 2 {
			if rows, err := read(); err != nil || !slices.Equal(rows, []string{"a"}) {
				t.Errorf("%s: got %q and the error %v", change, rows, err)
			}
		}
	}
}

func TestATrustedStatementRunsNoGuard(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, st.MigratedTables)
	s, read := byKey(t, db.URL+"&client_min_messages=error")
	if _, err := read(); err != nil {
		t.Fatal(err)
	}
	s.guard.sum++ // it would now fail
	s.pace.long.Store(false)
	if _, err := read(); err != nil {
		t.Errorf("with no change: %v", err)
	}
	db.Exec(t, "CREATE INDEX ON t(n)")
	s.pace.long.Store(false)
	if rows, err := read(); sources.FailureOf(err) != sources.Drift || rows != nil {
		t.Errorf("after a change: got %q and the error %v", rows, err)
	}
}

func TestABatchServesNothingAfterAMigration(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, st.MigratedTables)
	s, read := byKey(t, db.URL)
	batch := make([]*ticket, 2)
	for i := range batch {
		batch[i] = &ticket{statement: s, params: [][]byte{scalar.Integer(1)}}
	}
	// A batch gives up after a time, which a busy machine can take.
	for tries := 0; s.connector.send(batch) < len(batch); tries++ {
		if tries == 100 {
			t.Fatal("no batch was served")
		}
	}
	db.Exec(t, "ALTER TABLE t DROP title; ALTER TABLE t ADD title varchar(9) DEFAULT 'other'")
	for range 2 { // the first takes the notice
		if served := s.connector.send(batch); served != 0 {
			t.Errorf("%d runs were served", served)
		}
	}
	if rows, err := read(); sources.FailureOf(err) != sources.Drift {
		t.Errorf("got %q and the error %v", rows, err)
	}
}

func TestAReadThatWaitsForAMigrationIsDrift(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, st.MigratedTables+"; CREATE VIEW waiting AS SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()")
	owner := connect(t, db.URL)
	c := st.Capture(t, owner)
	waiting, _ := c.Scan("waiting")
	for _, url := range []string{db.URL, db.URL + "&default_transaction_isolation=serializable", pgtest.Bouncer(t, db)} {
		_, read := byKey(t, url)
		if _, err := read(); err != nil {
			t.Fatal(err)
		}
		failure := make(chan error, 1)
		err := owner.use(t.Context(), func(s *session) error {
			if err := s.conn.Exec(t.Context(), "BEGIN;"+swapColumns).Close(); err != nil {
				return err
			}
			go func() {
				_, err := read()
				failure <- err
			}()
			for rows, _ := c.Rows(waiting, nil); len(rows) == 0 && len(failure) == 0; rows, _ = c.Rows(waiting, nil) {
				time.Sleep(5 * time.Millisecond)
			}
			return s.conn.Exec(t.Context(), "COMMIT").Close()
		})
		if err != nil {
			t.Fatal(err)
		}
		if err := <-failure; sources.FailureOf(err) != sources.Drift {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func BenchmarkByKey(b *testing.B) {
	db := pgtest.New(b)
	db.Exec(b, st.MigratedTables)
	for name, url := range map[string]string{"direct": db.URL, "pgbouncer": pgtest.Bouncer(b, db)} {
		for _, variant := range []string{"guarded", "bare"} {
			b.Run(name+"/"+variant, func(b *testing.B) {
				s, read := byKey(b, url)
				if variant == "bare" {
					s.guard = nil
				}
				for b.Loop() {
					if _, err := read(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
