package drift

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/app"
	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/resolvers"
	"qis/versioning"
)

const pricedItems = `
CREATE TABLE item(id int PRIMARY KEY, name varchar(20), price int, lat float, lon float, status varchar(10));
INSERT INTO item VALUES (1, 'nut', 500, 1.5, 20.5, 'new'), (2, 'bolt', 1299, 2.5, 30.5, 'paid'), (3, 'cog', 70, 3.5, 40.5, 'new'),
	(4, 'pin', 0, 4.5, 50.5, 'sent'), (5, 'rod', NULL, 5.5, 60.5, 'paid');`

func rebuiltItem(price, values string) string {
	return fmt.Sprintf(`CREATE TABLE new_item(id int PRIMARY KEY, name varchar(20), price %s, lat float, lon float, status varchar(10));
		INSERT INTO new_item SELECT id, name, %s, lat, lon, status FROM item; DROP TABLE item; ALTER TABLE new_item RENAME TO item`, price, values)
}

var centsToDollars = harness.ByEngine{
	Postgres: `ALTER TABLE item ALTER price TYPE numeric(10,2) USING price / 100.0`,
	MySQL:    `ALTER TABLE item MODIFY price decimal(10,2); UPDATE item SET price = price / 100`,
	SQLite:   rebuiltItem("decimal(10,2)", "price / 100.0"),
}

func onS(db harness.Database) gateway.Config {
	return gateway.Config{Sources: []gateway.Source{db.Connect("s")}}
}

func TestARescaledColumnWaitsForACurator(t *testing.T) {
	t.Parallel()
	const dear = `{ s_item(where: {price: {_gt: 1000}}) { name } }`
	centsToDollars.Run(t, pricedItems, func(t *testing.T, db harness.Database, migration string) {
		config := onS(db)
		config.Sources[0].Options.Writable = true
		config.Queries = []declare.Query{harness.StoredQuery("total", "SELECT sum(price) AS cents FROM s.item")}
		c := harness.Sampled(t, config)
		db.Exec(t, migration)

		waits := func() {
			t.Helper()
			c.Expect(nut, `{"s_item":[{"price":null}]}`, "MEANING_CHANGED")
			c.Expect(dear, `{"s_item":null}`, "QUERY_OBSOLETE")
			c.Expect(`{ total { cents } }`, `{"total":[{"cents":null}]}`, "MEANING_CHANGED")
			c.Expect(`mutation { update_s_item(where: {id: {_eq: 1}}, _set: {price: 600}) { affected_rows } }`, `{"update_s_item":null}`, "QUERY_OBSOLETE")
			c.Expect(`{ s_item(where: {price_v2: {_gt: 12}}) { name } }`, `{"s_item":[{"name":"bolt"}]}`)
			c.ExpectPending("MEANING_CHANGED item.price = price * 100")
		}
		waits()
		if got := harness.DeltasOf(c); got != "MEANING_CHANGED item.price" {
			t.Errorf("deltas: %s", got)
		}

		c.Settle("qisRestoreField", `element: "item.price", sql: "price * 100"`)
		c.Expect(nut, `{"s_item":[{"price":500}]}`)
		c.Expect(dear, `{"s_item":[{"name":"bolt"}]}`)
		c.Expect(`{ total { cents } }`, `{"total":[{"cents":"1869"}]}`)
		c.ExpectPending("")
		c.Settle("qisUndoDecision", `element: "item.price"`)
		waits()

		c.Settle("qisAcceptChange", `element: "item.price"`)
		c.Recapture()
		c.Expect(nut, `{"s_item":[{"price":5}]}`)
		c.ExpectPending("")
		c.Settle("qisUndoDecision", `element: "item.price"`)
		waits()
		c.Expect(`mutation { qisUndoDecision(source: "s", element: "item.price") { version } }`, `{"qisUndoDecision":null}`, "BAD_USER_INPUT")
	})
}

func TestATablesOldNameFollowsEachRescale(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, pricedItems)
	c := harness.Sampled(t, onS(db))
	c.AlterAndCapture("s", db, centsToDollars.Postgres)
	c.Settle("qisRestoreField", `element: "item.price", sql: "price * 100"`)
	c.AlterAndCapture("s", db, "ALTER TABLE item RENAME TO part")
	c.AlterAndCapture("s", db, "ALTER TABLE part ALTER price TYPE numeric(12,2) USING price * 1000")
	c.Settle("qisRestoreField", `element: "part.price", sql: "price / 1000"`)
	c.Expect(`{ s_item(where: {id: {_eq: 1}}) { price } }`, `{"s_item":[{"price":500}]}`)
}

func TestChangesOfMeaning(t *testing.T) {
	t.Parallel()
	const rename = "ALTER TABLE item RENAME COLUMN "
	for name, c := range map[string]struct {
		harness.ByEngine
		pending string
	}{
		"swap": {
			harness.ByEngine{Postgres: rename + "lat TO t;" + rename + "lon TO lat;" + rename + "t TO lon"},
			"MEANING_CHANGED item.lat = lon; MEANING_CHANGED item.lon = lat",
		},
		"name reused": {
			harness.ByEngine{Postgres: rename + "status TO old_status; ALTER TABLE item ADD status varchar(10)"}, "MEANING_CHANGED item.status = old_status",
		},
		"added again with a default": {
			harness.ByEngine{Postgres: "ALTER TABLE item DROP status; ALTER TABLE item ADD status varchar(10) DEFAULT 'new'"}, "MEANING_CHANGED item.status",
		},
		"added again empty": {
			harness.ByEngine{Postgres: "ALTER TABLE item DROP status; ALTER TABLE item ADD status varchar(12)"}, "MEANING_UNCONFIRMED item.status",
		},
		"rescaled beside another change": {
			harness.ByEngine{Postgres: "ALTER TABLE item ADD unit varchar(5); UPDATE item SET price = price * 1000"},
			"MEANING_CHANGED item.price = round(price / 1000.0)",
		},
		"rescaled into the same type": {
			harness.ByEngine{Postgres: "ALTER TABLE item ALTER price TYPE int USING price * 10", MySQL: "-", SQLite: rebuiltItem("int", "price * 10")},
			"MEANING_CHANGED item.price = round(price / 10.0)",
		},
		"recoded as words": {
			harness.ByEngine{Postgres: rebuiltItem("varchar(9)", "CASE WHEN price > 100 THEN 'dear' ELSE 'cheap' END")}, "MEANING_UNCONFIRMED item.price",
		},
		"widened":       {harness.ByEngine{Postgres: rebuiltItem("bigint", "price")}, ""},
		"made text":     {harness.ByEngine{Postgres: "ALTER TABLE item ALTER price TYPE text", MySQL: "ALTER TABLE item MODIFY price text", SQLite: rebuiltItem("text", "price")}, ""},
		"nulls filled":  {harness.ByEngine{Postgres: rebuiltItem("int NOT NULL", "coalesce(price, 1)")}, ""},
		"filled afresh": {harness.ByEngine{Postgres: rebuiltItem("int", "id * 37 + 400")}, ""},
		"backfilled copy": {
			harness.ByEngine{Postgres: "ALTER TABLE item ADD copy bigint; UPDATE item SET copy = price; ALTER TABLE item DROP price;" + rename + "copy TO price"}, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.Run(t, pricedItems, func(t *testing.T, db harness.Database, migration string) {
				catalogs := must(store.Open(t.Context(), ""))
				t.Cleanup(func() { catalogs.Close() })
				harness.Sampled(t, gateway.Config{Store: catalogs, Sources: onS(db).Sources}).Close()
				running := harness.Sampled(t, onS(db))
				db.Exec(t, migration)
				running.Recapture()
				running.ExpectPending(c.pending)
				harness.Open(t, gateway.Config{Store: catalogs, Sources: onS(db).Sources}).ExpectPending(c.pending)
			})
		})
	}
}

const nut = `{ s_item(where: {id: {_eq: 1}}) { price } }`

var retypedPrice = harness.ByEngine{Postgres: "ALTER TABLE item ALTER price TYPE numeric(10,2)", MySQL: "ALTER TABLE item MODIFY price decimal(10,2)", SQLite: rebuiltItem("decimal(10,2)", "price")}

func TestARescalingUpdateMayComeAfterTheRetype(t *testing.T) {
	t.Parallel()
	retypedPrice.Run(t, pricedItems, func(t *testing.T, db harness.Database, migration string) {
		c := harness.Sampled(t, onS(db))
		db.Exec(t, migration)
		c.Expect(nut, `{"s_item":[{"price":500}]}`)
		db.Exec(t, "UPDATE item SET price = price / 100.0")
		c.Expect(nut, `{"s_item":[{"price":null}]}`, "MEANING_CHANGED")
		c.Expect(`{ s_item(where: {price_v2: {_eq: 5}}) { id } }`, `{"s_item":[{"id":1}]}`)

		db.Exec(t, "UPDATE item SET price = price * 100")
		c.Expect(nut, `{"s_item":[{"price":500}]}`)
	})
}

func TestARescalingUpdateMayComeBeforeTheRetype(t *testing.T) {
	t.Parallel()
	retypedPrice.Run(t, pricedItems, func(t *testing.T, db harness.Database, migration string) {
		c := harness.Sampled(t, onS(db))
		db.Exec(t, "UPDATE item SET price = price * 10")
		c.Recapture()
		db.Exec(t, migration)
		c.Expect(nut, `{"s_item":[{"price":null}]}`, "MEANING_CHANGED")
	})
}

func TestADoubtEndsWithTheBackfill(t *testing.T) {
	t.Parallel()
	const first = `{ s_item(where: {id: {_eq: 1}}) { status } }`
	harness.ByEngine{Postgres: "CREATE TABLE kept AS SELECT id, status FROM item; ALTER TABLE item DROP status"}.Run(t, pricedItems, func(t *testing.T, db harness.Database, migration string) {
		c := harness.Sampled(t, onS(db))
		db.Exec(t, migration)
		c.Recapture()
		db.Exec(t, "ALTER TABLE item ADD status varchar(10)")
		c.Recapture()
		strict := c.Execute(harness.AsOwner(t), gateway.Request{Query: first, Options: gateway.Options{DenyPartial: true}})
		if c.Verify(strict, first, `{"s_item":[{"status":null}]}`, "MEANING_UNCONFIRMED"); len(strict.Errors) > 0 {
			t.Errorf("the notice became an error: %s", strict.JSON())
		}
		db.Exec(t, "UPDATE item SET status = (SELECT status FROM kept WHERE kept.id = item.id)")
		c.Expect(first, `{"s_item":[{"status":"new"}]}`)
	})
}

func TestAShiftedTimeIsRestoredByItsZone(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, `CREATE TABLE visit(at timestamp, note text);
		INSERT INTO visit VALUES ('2024-07-01 09:00', 'summer'), ('2024-01-15 09:30', 'winter')`)
	c := harness.Sampled(t, onS(db))
	db.Exec(t, "SET timezone = 'America/New_York'; ALTER TABLE visit ALTER at TYPE timestamptz")
	const times = `{ s_visit(order_by: {note: asc}) { at } }`
	c.Expect(times, `{"s_visit":[{"at":null},{"at":null}]}`, "MEANING_CHANGED")
	proposed := *c.PendingChanges(harness.AsOwner(t), "s")[0].ProposedSQL
	c.Settle("qisRestoreField", fmt.Sprintf(`element: "visit.at", sql: %q`, proposed))
	c.Expect(times, `{"s_visit":[{"at":"2024-07-01T09:00:00"},{"at":"2024-01-15T09:30:00"}]}`)
}

func TestAnEmptyTableNeedsNoEvidence(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, "CREATE TABLE t(id int PRIMARY KEY, n int)")
	c := harness.Sampled(t, onS(db))
	db.Exec(t, "ALTER TABLE t ALTER n TYPE text; INSERT INTO t VALUES (1, '7')")
	c.Expect(`{ s_t { n } }`, `{"s_t":[{"n":7}]}`)
}

func TestFilesThatChangeMeaning(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ before, after, pending string }{
		"decimal mark":    {"id;x\na;0.5\nb;1.234\n", "id;x\na;7,5\nb;1.234\n", "MEANING_CHANGED t.x"},
		"saved in German": {"id;x\na;0.5\nb;1.234\n", "id;x\na;0,5\nb;1,234\n", ""},
		"order of dates":  {"id,d\na,25/01/2024\nb,01/02/2024\n", "id,d\na,01/26/2024\nb,01/02/2024\n", "MEANING_CHANGED t.d"},
		"headers swapped": {"id,lat,lon\na,1,20\nb,2,30\n", "id,lon,lat\na,1,20\nb,2,30\n", "MEANING_CHANGED t.lat = lon; MEANING_CHANGED t.lon = lat"},
		"columns moved":   {"id,lat,lon\na,1,20\nb,2,30\n", "id,lon,lat\na,20,1\nb,30,2\n", ""},
		"cents":           {"id,p\na,550\nb,1299\n", "id,p\na,5.50\nb,12.99\n", "MEANING_CHANGED t.p = round(p * 100)"},
		"new readings":    {"id,p\na,550\nb,1299\nc,7\n", "id,p,q\na,17,x\nb,4000,y\nc,900,z\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			path := harness.WriteFile(t, filepath.Join(t.TempDir(), "t.csv"), c.before)
			served := harness.Sampled(t, gateway.Config{Sources: []gateway.Source{harness.FileSource("s", path)}})
			harness.WriteFile(t, path, c.after+"\n")
			served.Recapture()
			served.ExpectPending(c.pending)
		})
	}
}

func TestARenameBetweenUnlikeColumnsAsks(t *testing.T) {
	t.Parallel()
	const names = `{ s_item(where: {id: {_eq: 1}}) { name } }`
	migration := "ALTER TABLE item ADD label varchar(20); ALTER TABLE item ADD code varchar(20); UPDATE item SET label = name, code = 'x'; ALTER TABLE item DROP name"
	harness.ByEngine{Postgres: migration}.Run(t, pricedItems, func(t *testing.T, db harness.Database, migration string) {
		c := harness.Sampled(t, onS(db))
		db.Exec(t, migration)
		c.As("admin").Refused(`mutation { qisConfirmRename(source: "s", from: "item.name", to: "item.code") { version } }`, "BAD_USER_INPUT", "share no values")
		c.Settle("qisConfirmRename", `from: "item.name", to: "item.code", force: true`)
		c.Expect(names, `{"s_item":[{"name":"x"}]}`)
		c.Settle("qisUndoDecision", `element: "item.name"`)
		c.Expect(names, `{"s_item":[{"name":null}]}`, "ELEMENT_REMOVED")
		c.Settle("qisConfirmRename", `from: "item.name", to: "item.label"`)
		c.Expect(names, `{"s_item":[{"name":"nut"}]}`)

		c.Settle("qisRetireField", `element: "item.name"`)
		c.As("admin").CannotName(names)
		c.Settle("qisUndoDecision", `element: "item.name"`)
		c.Expect(names, `{"s_item":[{"name":"nut"}]}`)
	})
}

func TestAWriteByATablesOldNameWaits(t *testing.T) {
	t.Parallel()
	const insert = `mutation { insert_s_u(objects: [{id: 9}]) { affected_rows } }`
	db := harness.NewPostgres(t, "CREATE TABLE u(id int PRIMARY KEY); INSERT INTO u VALUES (1)")
	config := onS(db)
	config.Sources[0].Options.Writable = true
	c := harness.Sampled(t, config)
	db.Exec(t, "CREATE TABLE u_new(id int PRIMARY KEY); ALTER TABLE u RENAME TO u_old")
	c.Expect(`{ s_u { id } }`, `{"s_u":[{"id":1}]}`)
	c.Expect(insert, `{"insert_s_u":null}`, "QUERY_OBSOLETE")
	c.ExpectPending("RENAMED u")

	db.Exec(t, "ALTER TABLE u_new RENAME TO u")
	c.Expect(insert, `{"insert_s_u":{"affected_rows":1}}`)
	c.Expect(`{ s_u { id } s_u_old { id } }`, `{"s_u":[{"id":9}],"s_u_old":[{"id":1}]}`)

	db.Exec(t, "DELETE FROM u; ALTER TABLE u RENAME TO users")
	c.Settle("qisAcceptChange", `element: "u"`)
	c.Expect(insert, `{"insert_s_u":{"affected_rows":1}}`)
	db.Exec(t, "DELETE FROM users; ALTER TABLE users RENAME TO people")
	c.Expect(insert, `{"insert_s_u":null}`, "QUERY_OBSOLETE")
	c.Settle("qisAcceptChange", `element: "users"`)
	c.Expect(insert, `{"insert_s_u":{"affected_rows":1}}`)
	c.Settle("qisUndoDecision", `element: "u"`)
	c.Expect(insert, `{"insert_s_u":null}`, "QUERY_OBSOLETE")
}

func TestAnOlderNameGoesWithASwap(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, "CREATE TABLE u(id int PRIMARY KEY); INSERT INTO u VALUES (1)")
	config := onS(db)
	config.Sources[0].Options.Writable = true
	c := harness.Sampled(t, config)
	db.Exec(t, "ALTER TABLE u RENAME TO users")
	c.Settle("qisAcceptChange", `element: "u"`)
	db.Exec(t, "CREATE TABLE users_tmp AS SELECT * FROM users; ALTER TABLE users RENAME TO users_backup")
	c.Expect(`{ s_u { id } }`, `{"s_u":[{"id":1}]}`)
	db.Exec(t, "ALTER TABLE users_tmp RENAME TO users")
	c.Expect(`mutation { insert_s_u(objects: [{id: 9}]) { affected_rows } }`, `{"insert_s_u":{"affected_rows":1}}`)
	c.Expect(`{ s_users(order_by: {id: asc}) { id } s_users_backup { id } }`, `{"s_users":[{"id":1},{"id":9}],"s_users_backup":[{"id":1}]}`)
}

func TestAChangeOfMeaningAtASiteIsDeclared(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgresSite(t, pricedItems)
	c := harness.Sampled(t, onS(db))
	db.Exec(t, centsToDollars.Postgres)
	c.Expect(`{ s_item(where: {id: {_eq: 1}}) { price } }`, `{"s_item":[{"price":null}]}`, "ELEMENT_REMOVED")
	c.Expect(`{ s_item(where: {id: {_eq: 1}}) { price_v2 } }`, `{"s_item":[{"price_v2":"5.00"}]}`)
}

func TestASwapAtASiteIsDeclared(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgresSite(t, pricedItems)
	c := harness.Sampled(t, onS(db))
	db.Exec(t, "ALTER TABLE item RENAME lat TO t; ALTER TABLE item RENAME lon TO lat; ALTER TABLE item RENAME t TO lon")
	c.Expect(`{ s_item(where: {id: {_eq: 1}}) { lat } }`, `{"s_item":[{"lat":null}]}`, "ELEMENT_REMOVED")
	c.Expect(`{ s_item(where: {id: {_eq: 1}}) { lat_v2 } }`, `{"s_item":[{"lat_v2":20.5}]}`)
}

func TestCheckWeighsTheSameEvidence(t *testing.T) {
	t.Parallel()
	forecast := func(before, after string) *app.Forecast {
		config := gateway.Config{Static: new(resolvers.Services).Static, Sources: onS(harness.NewPostgres(t, before)).Sources}
		migrated := harness.NewPostgres(t, after+centsToDollars.Postgres).Connect("s")
		defer migrated.Connector.Close()
		defer config.Sources[0].Connector.Close()
		return must(app.Trial{Baseline: &catalog.Catalog{}, Migrated: migrated}.Forecast(harness.AsOwner(t), config))
	}
	full := forecast(pricedItems, pricedItems)
	if len(full.Deltas) != 1 || full.Deltas[0].Kind != versioning.MeaningChanged || !strings.Contains(full.Deltas[0].Message, "price * 100") || full.Unchecked != nil {
		t.Errorf("a full copy gives %+v", full)
	}
	empty := forecast(pricedItems, pricedItems+"DELETE FROM item;")
	if fmt.Sprint(empty.Unchecked) != "[item]" {
		t.Errorf("an empty copy gives %+v", empty)
	}
}
