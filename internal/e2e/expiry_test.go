package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/versioning"
)

const weeks = 7 * 24 * time.Hour

// expectExpiry lets some time pass, and checks which elements qis then retires.
func (c client) expectExpiry(after time.Duration, want ...string) {
	c.t.Helper()
	ctx := asOwner(c.t)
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
		c.t.Errorf("after %s qis retired %v, want %v", after, retired, want)
	}
}

func TestScratchTablesLeaveTheSchemaAndMayComeBack(t *testing.T) {
	eachEngine(t, ownedDocs, func(t *testing.T, db database) {
		c := serve(t, db.connect("s"))
		const types = `{ __schema { types { name } } }`
		clean := c.as("admin").succeeds(types)
		var names []string
		for i := range 30 {
			names = append(names, fmt.Sprintf("scratch_%02d", i))
		}
		c.alterAndCapture("s", db, "CREATE TABLE "+strings.Join(names, " (id int PRIMARY KEY); CREATE TABLE ")+" (id int PRIMARY KEY)")
		c.alterAndCapture("s", db, "DROP TABLE "+strings.Join(names, "; DROP TABLE "))
		c.expectExpiry(time.Minute)
		c.expectExpiry(time.Hour, names...)
		if now := c.as("admin").succeeds(types); now != clean {
			t.Errorf("dead types stay: %s", now)
		}

		c.alterAndCapture("s", db, `CREATE TABLE scratch_07 (id int PRIMARY KEY); INSERT INTO scratch_07 VALUES (1)`)
		c.expect(`{ s_scratch_07_by_pk(id: 1) { id } }`, `{"s_scratch_07_by_pk": {"id": 1}}`)
	})
}

func TestWhatIsOldWaitsWeeksAndWhatWasUsedStays(t *testing.T) {
	db, catalogs := newSQLite(t, ownedDocs), lastingStore(t)
	start := func() client {
		source := db.connect("s")
		source.Options.Writable = true
		return open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{source}})
	}
	earlier := start()
	earlier.alterAndCapture("s", db, `CREATE TABLE early (id int); CREATE TABLE late (id int); CREATE TABLE idle (id int);
		ALTER TABLE note ADD COLUMN written int; ALTER TABLE note ADD COLUMN sorted int; ALTER TABLE note ADD COLUMN brief int`)
	earlier.as("admin").succeeds(`{ s_early { id } s_note(order_by: {sorted: asc}) { id } }`)
	earlier.as("admin").succeeds(`mutation { update_s_note(where: {id: {_eq: 1}}, _set: {written: 1}) { affected_rows } }`)
	earlier.Close()

	c := start()
	c.alterAndCapture("s", db, `DROP TABLE early; DROP TABLE late; DROP TABLE idle; DROP TABLE vault; ALTER TABLE doc DROP COLUMN secret;
		ALTER TABLE note DROP COLUMN written; ALTER TABLE note DROP COLUMN sorted; ALTER TABLE note DROP COLUMN brief`)
	replica := start()
	replica.expect(`{ s_late { id } }`, `{"s_late": null}`, "QUERY_OBSOLETE")
	replica.Close()

	c.expectExpiry(time.Hour, "idle", "note.brief")
	c.expectExpiry(4 * weeks)
	c.expectExpiry(6*weeks, "doc.secret", "vault")
	c.expectExpiry(100 * weeks)

	// A rename that is confirmed late brings the old name back.
	c.decide(`qisConfirmRename(source: "s", from: "doc.secret", to: "doc.title", force: true)`)
	c.expect(`{ s_doc_by_pk(id: 1) { secret } }`, `{"s_doc_by_pk": {"secret": "11"}}`)
}

func TestWhatWasRemovedBeforeUseWasRecordedWaitsWeeks(t *testing.T) {
	db, catalogs := newSQLite(t, ownedDocs), lastingStore(t)
	c := open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{db.connect("s")}})
	c.alterAndCapture("s", db, `CREATE TABLE brief (id int); CREATE TABLE missed (id int)`)
	c.alterAndCapture("s", db, `DROP TABLE brief; DROP TABLE missed`)
	c.Close()
	// Such a catalog has only the counts of deprecated fields.
	must(0, store.RecordsOf[catalog.Stamp](catalogs, "record of use").Set(asOwner(t), map[string]*catalog.Stamp{"since": nil}))
	must(0, catalogs.RecordUsage(asOwner(t), []store.Usage{{Field: "Query.s_missed_aggregate", Count: 1, LastSeen: time.Now()}}))

	c = open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{db.connect("s")}})
	c.expectExpiry(4 * weeks)
	c.expectExpiry(6*weeks, "brief")
}

func TestWhatIsStoredKeepsWhatItNames(t *testing.T) {
	db := newSQLite(t, ownedDocs)
	c := serve(t, db.connect("s"))
	tables := []string{"queried", "granted", "linked", "persisted", "skipped", "noted", "idle"}
	c.alterAndCapture("s", db, "CREATE TABLE "+strings.Join(tables, " (id int); CREATE TABLE ")+" (id int)")
	c.decide(`qisSaveQuery(name: "q", sql: "SELECT id FROM s.queried")`)
	c.decide(`qisSaveRole(name: "r", tables: [{table: "s.granted"}])`)
	c.decide(`qisAddLink(from: "s.doc.id", to: "s.linked.id")`)
	c.decide(`qisRegisterOperation(graphql: "{ s_persisted { id } }")`)
	c.decide(`qisRegisterOperation(graphql: "{ s_doc { id } s_skipped @skip(if: true) { id } }")`)
	c.decide(`qisAnnotate(source: "s", element: "noted", note: {text: "Ask Ann."})`)
	c.alterAndCapture("s", db, "DROP TABLE "+strings.Join(tables, "; DROP TABLE "))
	c.expectExpiry(100*weeks, "idle")
}

func TestRetiringARestrictedTableWidensNoRights(t *testing.T) {
	const hidden = `{ s_paper { secret } }`
	for name, settings := range map[string]string{
		"by name":    `roles: {wide: {tables: {"s.*": {}, s.doc: {rows: "owner = :sub"}}}}`,
		"by pattern": `roles: {wide: {tables: {"s.*": {}, "s.do*": {rows: "owner = :sub"}}}}`,
		"exported":   `{sources: {s: {url: x.db, export: {"*": {}, "do*": {rows: "id = 1"}}}}, roles: {wide: {tables: {"s.*": {}}}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			db := newSQLite(t, ownedDocs)
			c := open(t, governed(t, settings, db.connect("s")))
			c.alterAndCapture("s", db, `ALTER TABLE doc RENAME TO paper`)
			must(0, c.RetireUnused(asOwner(t), time.Now().Add(100*weeks)))
			c.as("wide", "sub", "ann").cannotName(hidden)
			c.decide(`qisRetireField(source: "s", element: "doc", force: true)`)
			c.as("wide", "sub", "ann").cannotName(hidden)
		})
	}
}
