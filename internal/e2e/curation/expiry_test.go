package curation

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/versioning"
)

const weeks = 7 * 24 * time.Hour

// expectExpiry lets some time pass, and checks which elements qis then retires.
func expectExpiry(c harness.Client, after time.Duration, want ...string) {
	c.T.Helper()
	ctx := harness.AsOwner(c.T)
	before := c.Catalog(ctx).Version
	must(0, c.RetireUnused(ctx, time.Now().Add(after)))
	var retired []string
	for _, delta := range must(c.Deltas(ctx, "s", before)) {
		if delta.Kind == versioning.Retired {
			retired = append(retired, delta.Element)
		}
	}
	slices.Sort(retired)
	if !slices.Equal(retired, want) {
		c.T.Errorf("after %s qis retired %v, want %v", after, retired, want)
	}
}

func TestScratchTablesLeaveTheSchemaAndMayComeBack(t *testing.T) {
	harness.EachEngine(t, harness.OwnedDocs, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, db.Connect("s"))
		const types = `{ __schema { types { name } } }`
		clean := c.As("admin").Succeeds(types)
		var names []string
		for i := range 30 {
			names = append(names, fmt.Sprintf("scratch_%02d", i))
		}
		c.AlterAndCapture("s", db, "CREATE TABLE "+strings.Join(names, " (id int PRIMARY KEY); CREATE TABLE ")+" (id int PRIMARY KEY)")
		c.AlterAndCapture("s", db, "DROP TABLE "+strings.Join(names, "; DROP TABLE "))
		expectExpiry(c, time.Minute)
		expectExpiry(c, time.Hour, names...)
		if now := c.As("admin").Succeeds(types); now != clean {
			t.Errorf("dead types stay: %s", now)
		}

		c.AlterAndCapture("s", db, `CREATE TABLE scratch_07 (id int PRIMARY KEY); INSERT INTO scratch_07 VALUES (1)`)
		c.Expect(`{ s_scratch_07_by_pk(id: 1) { id } }`, `{"s_scratch_07_by_pk": {"id": 1}}`)
	})
}

func TestWhatIsOldWaitsWeeksAndWhatWasUsedStays(t *testing.T) {
	db, catalogs := harness.NewSQLite(t, harness.OwnedDocs), harness.LastingStore(t)
	start := func() harness.Client {
		source := db.Connect("s")
		source.Options.Writable = true
		return harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{source}})
	}
	earlier := start()
	earlier.AlterAndCapture("s", db, `CREATE TABLE early (id int); CREATE TABLE late (id int); CREATE TABLE idle (id int);
		ALTER TABLE note ADD COLUMN written int; ALTER TABLE note ADD COLUMN sorted int; ALTER TABLE note ADD COLUMN brief int`)
	earlier.As("admin").Succeeds(`{ s_early { id } s_note(order_by: {sorted: asc}) { id } }`)
	earlier.As("admin").Succeeds(`mutation { update_s_note(where: {id: {_eq: 1}}, _set: {written: 1}) { affected_rows } }`)
	earlier.Close()

	c := start()
	c.AlterAndCapture("s", db, `DROP TABLE early; DROP TABLE late; DROP TABLE idle; DROP TABLE vault; ALTER TABLE doc DROP COLUMN secret;
		ALTER TABLE note DROP COLUMN written; ALTER TABLE note DROP COLUMN sorted; ALTER TABLE note DROP COLUMN brief`)
	replica := start()
	replica.Expect(`{ s_late { id } }`, `{"s_late": null}`, "QUERY_OBSOLETE")
	replica.Close()

	expectExpiry(c, time.Hour, "idle", "note.brief")
	expectExpiry(c, 4*weeks)
	expectExpiry(c, 6*weeks, "doc.secret", "vault")
	expectExpiry(c, 100*weeks)

	// A rename that is confirmed late brings the old name back.
	decide(c, `qisConfirmRename(source: "s", from: "doc.secret", to: "doc.title", force: true)`)
	c.Expect(`{ s_doc_by_pk(id: 1) { secret } }`, `{"s_doc_by_pk": {"secret": "11"}}`)
}

func TestWhatWasRemovedBeforeUseWasRecordedWaitsWeeks(t *testing.T) {
	db, catalogs := harness.NewSQLite(t, harness.OwnedDocs), harness.LastingStore(t)
	c := harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{db.Connect("s")}})
	c.AlterAndCapture("s", db, `CREATE TABLE brief (id int); CREATE TABLE missed (id int)`)
	c.AlterAndCapture("s", db, `DROP TABLE brief; DROP TABLE missed`)
	c.Close()
	// Such a catalog has only the counts of deprecated fields.
	must(0, store.RecordsOf[catalog.Stamp](catalogs, "record of use").Set(harness.AsOwner(t), map[string]*catalog.Stamp{"since": nil}))
	must(0, catalogs.RecordUsage(harness.AsOwner(t), []store.Usage{{Field: "Query.s_missed_aggregate", Count: 1, LastSeen: time.Now()}}))

	c = harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{db.Connect("s")}})
	expectExpiry(c, 4*weeks)
	expectExpiry(c, 6*weeks, "brief")
}

func TestWhatIsStoredKeepsWhatItNames(t *testing.T) {
	db := harness.NewSQLite(t, harness.OwnedDocs)
	c := harness.Serve(t, db.Connect("s"))
	tables := []string{"queried", "granted", "linked", "persisted", "skipped", "noted", "idle"}
	c.AlterAndCapture("s", db, "CREATE TABLE "+strings.Join(tables, " (id int); CREATE TABLE ")+" (id int)")
	decide(c, `qisSaveQuery(name: "q", sql: "SELECT id FROM s.queried")`)
	decide(c, `qisSaveRole(name: "r", tables: [{table: "s.granted"}])`)
	decide(c, `qisAddLink(from: "s.doc.id", to: "s.linked.id")`)
	decide(c, `qisRegisterOperation(graphql: "{ s_persisted { id } }")`)
	decide(c, `qisRegisterOperation(graphql: "{ s_doc { id } s_skipped @skip(if: true) { id } }")`)
	decide(c, `qisAnnotate(source: "s", element: "noted", note: {text: "Ask Ann."})`)
	c.AlterAndCapture("s", db, "DROP TABLE "+strings.Join(tables, "; DROP TABLE "))
	expectExpiry(c, 100*weeks, "idle")
}

func TestRetiringARestrictedTableWidensNoRights(t *testing.T) {
	const hidden = `{ s_paper { secret } }`
	for name, settings := range map[string]string{
		"by name":    `roles: {wide: {tables: {"s.*": {}, s.doc: {rows: "owner = :sub"}}}}`,
		"by pattern": `roles: {wide: {tables: {"s.*": {}, "s.do*": {rows: "owner = :sub"}}}}`,
		"exported":   `{sources: {s: {url: x.db, export: {"*": {}, "do*": {rows: "id = 1"}}}}, roles: {wide: {tables: {"s.*": {}}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			db := harness.NewSQLite(t, harness.OwnedDocs)
			c := harness.Open(t, harness.Governed(t, settings, db.Connect("s")))
			c.AlterAndCapture("s", db, `ALTER TABLE doc RENAME TO paper`)
			must(0, c.RetireUnused(harness.AsOwner(t), time.Now().Add(100*weeks)))
			c.As("wide", "sub", "ann").CannotName(hidden)
			decide(c, `qisRetireField(source: "s", element: "doc", force: true)`)
			c.As("wide", "sub", "ann").CannotName(hidden)
		})
	}
}
