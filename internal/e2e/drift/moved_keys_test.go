package drift

import (
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

const ownersAndDocs = `
CREATE TABLE users (id int PRIMARY KEY, name varchar(9), code int UNIQUE);
CREATE TABLE orgs (id int PRIMARY KEY, name varchar(9), code int UNIQUE);
INSERT INTO users VALUES (1, 'ann', 2), (2, 'bob', 1);
INSERT INTO orgs VALUES (1, 'acme', 2), (2, 'bolt', 1);
CREATE TABLE docs (id int PRIMARY KEY, owner_id int, CONSTRAINT owned FOREIGN KEY (owner_id) REFERENCES users (id));
INSERT INTO docs VALUES (7, 1);`

// keyMover changes the foreign key of docs in the way of one engine.
type keyMover struct {
	open func(*testing.T, string) harness.Database
	drop string
	add  string
}

const rebuildDocs = `CREATE TABLE d (id int PRIMARY KEY, owner_id int TARGET); INSERT INTO d SELECT * FROM docs; DROP TABLE docs; ALTER TABLE d RENAME TO docs;`

var keyMovers = map[string]keyMover{
	"postgres": {harness.NewPostgres, "ALTER TABLE docs DROP CONSTRAINT owned;", "ALTER TABLE docs ADD CONSTRAINT owned FOREIGN KEY (owner_id) TARGET;"},
	"mysql":    {harness.NewMySQL, "ALTER TABLE docs DROP FOREIGN KEY owned;", "ALTER TABLE docs ADD CONSTRAINT owned FOREIGN KEY (owner_id) TARGET;"},
	"sqlite":   {harness.NewSQLite, strings.Replace(rebuildDocs, "TARGET", "", 1), rebuildDocs},
}

func (m keyMover) referTo(target string) string {
	return strings.Replace(m.add, "TARGET", "REFERENCES "+target, 1)
}

func eachKeyMover(t *testing.T, test func(t *testing.T, c harness.Client, db harness.Database, m keyMover)) {
	for name, m := range keyMovers {
		t.Run(name, func(t *testing.T) {
			db := m.open(t, ownersAndDocs)
			operations := harness.OperationsIn(t, `query Owners { s_docs { owner { name } } } query Ids { s_docs { id } }`)
			test(t, harness.Open(t, gateway.Config{Sources: []gateway.Source{db.Connect("s")}, Operations: operations}), db, m)
		})
	}
}

// expectOwners follows the relation in both directions, in selections, filters and a sort.
func expectOwners(c harness.Client, work bool) {
	c.T.Helper()
	for _, probe := range []struct{ ask, works, fails string }{
		{`s_docs { owner { name } }`, `[{"owner": {"name": "ann"}}]`, `[{"owner": null}]`},
		{`s_users_by_pk(id: 1) { docs { id } }`, `{"docs": [{"id": 7}]}`, `{"docs": null}`},
		{`s_users_by_pk(id: 1) { n: docs_aggregate { aggregate { count } } }`, `{"n": {"aggregate": {"count": 1}}}`, `{"n": null}`},
		{`s_docs(where: {owner: {name: {_eq: "ann"}}}) { id }`, `[{"id": 7}]`, `null`},
		{`s_users(where: {docs: {}}) { id }`, `[{"id": 1}]`, `null`},
		{`s_docs(order_by: {owner: {name: asc}}) { id }`, `[{"id": 7}]`, `null`},
	} {
		if work {
			c.Expect("{ it: "+probe.ask+" }", `{"it": `+probe.works+"}")
		} else {
			c.Expect("{ it: "+probe.ask+" }", `{"it": `+probe.fails+"}", "QUERY_OBSOLETE")
		}
	}
	want := map[bool]string{true: "OK", false: "BROKEN"}[work]
	if grades := harness.OperationGrades(c); grades["Owners"] != want || grades["Ids"] != "OK" {
		c.T.Errorf("the grades are %v, and Owners should be %s", grades, want)
	}
}

func TestAKeyMovesToAnotherTable(t *testing.T) {
	t.Parallel()
	eachKeyMover(t, func(t *testing.T, c harness.Client, db harness.Database, m keyMover) {
		expectOwners(c, true)
		db.Exec(t, m.drop+m.referTo("orgs (id)"))
		expectOwners(c, false)
		c.Expect(`{ s_docs { org_by_owner_id { name } } s_orgs_by_pk(id: 1) { docs { id } } }`,
			`{"s_docs": [{"org_by_owner_id": {"name": "acme"}}], "s_orgs_by_pk": {"docs": [{"id": 7}]}}`)
		if sdl := c.As("admin").OwnSDL(0); !strings.Contains(sdl, "so it can no longer be followed. The key now gives `org_by_owner_id`.") {
			t.Errorf("the relation is not deprecated for its key: %s", sdl)
		}

		c.AlterAndCapture("s", db, m.drop)
		expectOwners(c, false)
		db.Exec(t, m.referTo("users (id)"))
		expectOwners(c, true)
		c.Expect(`{ s_docs { org_by_owner_id { name } } }`, `{"s_docs": [{"org_by_owner_id": null}]}`, "QUERY_OBSOLETE")
	})
}

func TestAKeyIsDroppedAndLaterLeadsElsewhere(t *testing.T) {
	t.Parallel()
	eachKeyMover(t, func(t *testing.T, c harness.Client, db harness.Database, m keyMover) {
		c.AlterAndCapture("s", db, m.drop)
		expectOwners(c, true)
		db.Exec(t, m.referTo("orgs (id)"))
		expectOwners(c, false)
	})
}

func TestAKeyMovesToOtherColumns(t *testing.T) {
	t.Parallel()
	eachKeyMover(t, func(t *testing.T, c harness.Client, db harness.Database, m keyMover) {
		db.Exec(t, m.drop+m.referTo("users (code)"))
		expectOwners(c, false)
		c.Expect(`{ s_docs { user_by_owner_id { name } } }`, `{"s_docs": [{"user_by_owner_id": {"name": "bob"}}]}`)
	})
}

func TestAKeyFollowsItsTableThroughARebuild(t *testing.T) {
	t.Parallel()
	eachKeyMover(t, func(_ *testing.T, c harness.Client, db harness.Database, m keyMover) {
		c.AlterAndCapture("s", db, `CREATE TABLE _users_new (id int PRIMARY KEY, name varchar(9), code int UNIQUE); INSERT INTO _users_new SELECT * FROM users`)
		c.AlterAndCapture("s", db, `ALTER TABLE users RENAME TO _users_old; ALTER TABLE _users_new RENAME TO users`)
		expectOwners(c, true)
		c.AlterAndCapture("s", db, `ALTER TABLE orgs ADD founded int`)
		expectOwners(c, true)
		c.AlterAndCapture("s", db, m.drop+m.referTo("users (id)")+`DROP TABLE _users_old`)
		expectOwners(c, true)
	})
}

func TestAKeyFollowsWhatPostgresProvesTheSame(t *testing.T) {
	t.Parallel()
	const owners, ann = `{ s_docs { owner { name } } }`, `{"s_docs": [{"owner": {"name": "ann"}}]}`
	for name, steps := range map[string][]string{
		"table": {`ALTER TABLE users RENAME TO people`, `CREATE TABLE users (LIKE people INCLUDING ALL); INSERT INTO users TABLE people`},
		"column": {
			`ALTER TABLE users ADD wide int UNIQUE; UPDATE users SET wide = id`,
			`ALTER TABLE users RENAME id TO narrow; ALTER TABLE users RENAME wide TO id`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			db := harness.NewPostgres(t, ownersAndDocs)
			c := harness.Serve(t, db.Connect("s"))
			for _, step := range append(steps, `ALTER TABLE orgs ADD founded int`) {
				c.AlterAndCapture("s", db, step)
				c.Expect(owners, ann)
			}
		})
	}
}

func TestKeysThatOverlap(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, ownersAndDocs+`ALTER TABLE users ADD org_id int DEFAULT 1, ADD UNIQUE (org_id, id);
		ALTER TABLE docs ADD org_id int DEFAULT 1 CONSTRAINT housed REFERENCES orgs;
		CREATE TABLE teams (org_id int, id int, PRIMARY KEY (org_id, id)); INSERT INTO teams VALUES (1, 1)`)
	c := harness.Serve(t, db.Connect("s"))
	const both = `{ s_docs { org { name } owner { name } } }`
	c.AlterAndCapture("s", db, `ALTER TABLE docs DROP CONSTRAINT owned, DROP CONSTRAINT housed,
		ADD CONSTRAINT owned_here FOREIGN KEY (org_id, owner_id) REFERENCES users (org_id, id)`)
	c.Expect(both, `{"s_docs": [{"org": {"name": "acme"}, "owner": {"name": "ann"}}]}`)
	c.AlterAndCapture("s", db, `ALTER TABLE docs DROP CONSTRAINT owned_here, ADD FOREIGN KEY (org_id, owner_id) REFERENCES teams`)
	c.Expect(both, `{"s_docs": [{"org": {"name": "acme"}, "owner": null}]}`, "QUERY_OBSOLETE")
}
