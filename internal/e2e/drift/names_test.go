package drift

import (
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/sources/eav"
)

// eachWayToPostgres serves tableAndSuccessor as the writable source s: directly, behind a site, and beside pivoted facts. No watcher runs.
func eachWayToPostgres(t *testing.T, test func(*testing.T, harness.Database, harness.Client)) {
	for name, way := range map[string]func(*testing.T, harness.Database) gateway.Source{
		"direct": func(_ *testing.T, db harness.Database) gateway.Source { return db.Connect("s") },
		"site": func(t *testing.T, db harness.Database) gateway.Source {
			return harness.NewSite(t, gateway.Config{Sources: []gateway.Source{harness.Writable(db.Connect("lab"))}}).AsSource("s", "admin")
		},
		"eav": func(_ *testing.T, db harness.Database) gateway.Source {
			return harness.Pivoting(db.Connect("s"), harness.PlainSamples())
		},
	} {
		t.Run(name, func(t *testing.T) {
			db := harness.NewPostgres(t, harness.SampleFacts+";"+tableAndSuccessor)
			test(t, db, harness.Serve(t, harness.Writable(way(t, db))))
		})
	}
}

const tableAndSuccessor = `CREATE TABLE u(id int PRIMARY KEY, v text); INSERT INTO u VALUES (1, 'old');
	CREATE TABLE u_new(id int PRIMARY KEY, v text); INSERT INTO u_new VALUES (1, 'old'), (2, 'new')`

func TestATableThatTakesAnAliasIsReadAtOnce(t *testing.T) {
	t.Parallel()
	eachWayToPostgres(t, func(t *testing.T, db harness.Database, c harness.Client) {
		const read = `{ s_u(order_by: {id: asc}) { v } }`
		db.Exec(t, "ALTER TABLE u RENAME TO u_old")
		for range 3 {
			c.Expect(read, `{"s_u": [{"v": "old"}]}`)
		}
		db.Exec(t, "ALTER TABLE u_new RENAME TO u")
		c.Expect(read, `{"s_u": [{"v": "old"}, {"v": "new"}]}`)
	})
}

func TestATableThatTakesAnAliasIsWrittenAtOnce(t *testing.T) {
	t.Parallel()
	eachWayToPostgres(t, func(t *testing.T, db harness.Database, c harness.Client) {
		db.Exec(t, "ALTER TABLE u RENAME TO u_old")
		c.Expect(`{ s_u { v } }`, `{"s_u": [{"v": "old"}]}`)
		db.Exec(t, "ALTER TABLE u_new RENAME TO u")
		c.Expect(`mutation { w: insert_s_u(objects: {id: 3, v: "more"}) { affected_rows } }`, `{"w": {"affected_rows": 1}}`)
		c.Expect(`{ s_u_by_pk(id: 3) { v } s_u_old_by_pk(id: 3) { v } }`, `{"s_u_by_pk": {"v": "more"}, "s_u_old_by_pk": null}`)
	})
}

func TestAColumnThatTakesAnAliasIsUsedAtOnce(t *testing.T) {
	t.Parallel()
	const takeName = "ALTER TABLE u ADD v text; UPDATE u SET v = v_old"
	eachWayToPostgres(t, func(t *testing.T, db harness.Database, c harness.Client) {
		db.Exec(t, "ALTER TABLE u RENAME v TO v_old")
		c.Expect(`{ s_u { v } }`, `{"s_u": [{"v": "old"}]}`)
		db.Exec(t, takeName)
		c.Expect(`mutation { w: insert_s_u(objects: {id: 3, v: "more"}) { affected_rows } }`, `{"w": {"affected_rows": 1}}`)
		c.Expect(`{ s_u_by_pk(id: 3) { v_old } }`, `{"s_u_by_pk": {"v_old": null}}`)
	})
	eachWayToPostgres(t, func(t *testing.T, db harness.Database, c harness.Client) {
		const read = `{ s_u(order_by: {id: asc}) { v } }`
		db.Exec(t, "ALTER TABLE u RENAME v TO v_old")
		c.Expect(read, `{"s_u": [{"v": "old"}]}`)
		db.Exec(t, takeName+"; INSERT INTO u(id, v) VALUES (2, 'new')")
		c.Expect(read, `{"s_u": [{"v": "old"}, {"v": "new"}]}`)
	})
}

func TestAnAttributeThatTakesAnAliasIsReadAtOnce(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, `CREATE TABLE kinds(id int, name text); INSERT INTO kinds VALUES (1, 'mass'), (2, 'spare');
		CREATE TABLE facts(id int, kind int, reading text); INSERT INTO facts VALUES (1, 1, '9'), (1, 2, '9'), (2, 2, '7')`)
	options := harness.PlainSamples()
	options.Plain[0].Attributes = &eav.Names{Table: "kinds", ID: "id", Name: "name"}
	c := harness.Serve(t, harness.Pivoting(db.Connect("s"), options))
	const read = `{ s_sample(order_by: {id: asc}) { mass } }`
	db.Exec(t, "UPDATE kinds SET name = 'mass_old' WHERE id = 1")
	c.Expect(read, `{"s_sample": [{"mass": 9}, {"mass": null}]}`)
	db.Exec(t, "INSERT INTO kinds VALUES (3, 'mass')") // with no facts, it is not served
	c.Expect(read, `{"s_sample": [{"mass": 9}, {"mass": null}]}`)
	db.Exec(t, "DELETE FROM kinds WHERE id = 3; UPDATE kinds SET name = 'mass' WHERE id = 2")
	c.Expect(read, `{"s_sample": [{"mass": 9}, {"mass": 7}]}`, "MEANING_UNCONFIRMED")
}
