package postgres

import (
	"testing"

	"qis/catalog"
	"qis/internal/testkit/pgtest"
	"qis/sources/sourcetest"
	"qis/sources/sqlgen"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// hostileSettings would each change how the server prints some value.
const hostileSettings = `DO $$ DECLARE setting text; BEGIN
	FOREACH setting IN ARRAY ARRAY['timezone = ''America/New_York''', 'datestyle = ''German''',
		'extra_float_digits = -3', 'bytea_output = escape', 'client_encoding = LATIN1'] LOOP
		EXECUTE format('ALTER DATABASE %I SET %s', current_database(), setting);
	END LOOP; END $$`

func TestConformance(t *testing.T) {
	for _, variant := range []struct {
		name            string
		pooled, hostile bool
	}{{"direct", false, true}, {"pgbouncer", true, false}, {"pgbouncer with other settings", true, true}} {
		t.Run(variant.name, func(t *testing.T) {
			open := func(t *testing.T) sourcetest.Source {
				db := pgtest.New(t)
				url := db.URL
				if db.URL += "&client_encoding=UTF8"; variant.hostile {
					db.Exec(t, hostileSettings)
				}
				if variant.pooled {
					url = pgtest.Bouncer(t, db)
				}
				return sourcetest.Source{
					Connector: connect(t, url),
					Write:     func(table sourcetest.Table) { db.Exec(t, table.SQL(columnType, literal)) },
					Drop:      func(name string) { db.Exec(t, "DROP TABLE "+sqlgen.QuoteIdentifier(name)) },
					Complete:  true,
				}
			}
			sourcetest.Run(t, open)
			sourcetest.RunWrites(t, open)
		})
	}
}

func columnType(kind catalog.Kind) string {
	if kind == catalog.Decimal {
		return "numeric(30,3)"
	}
	return typeName(kind.Type())
}

func literal(_ catalog.Kind, text string) string { return sourcetest.Quoted(text) }

func connect(t *testing.T, url string, schemas ...string) *Connector {
	t.Helper()
	connector, err := New(url, schemas)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { connector.Close() })
	return connector
}

// prepare captures a new database after running some SQL in it.
func prepare(t *testing.T, sql string, schemas ...string) (*pgtest.DB, *sourcetest.Captured) {
	t.Helper()
	db := pgtest.New(t)
	db.Exec(t, sql)
	return db, sourcetest.Capture(t, connect(t, db.URL, schemas...))
}
