package comparisons

import (
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

// A customer's orders spell the key in several ways, all of which the database takes.
func eachLooseKey(t *testing.T, test func(t *testing.T, db harness.Database, key, other string)) {
	tables := func(keyType, referringType, key, other string) string {
		return `CREATE TABLE usr (email ` + keyType + ` PRIMARY KEY, id integer);
			CREATE TABLE ord (id integer PRIMARY KEY, usr_id ` + referringType + `, FOREIGN KEY (usr_id) REFERENCES usr (email));
			INSERT INTO usr VALUES ('` + key + `', 1), ('2', 2); INSERT INTO ord VALUES (1, '` + other + `'), (2, '` + key + `'), (3, '2'), (4, NULL)`
	}
	const citext = `CREATE EXTENSION citext;`
	const caseless = `CREATE COLLATION caseless (provider = icu, locale = '@colStrength=secondary', deterministic = false);`
	for _, c := range []struct {
		name                                      string
		make                                      func(*testing.T, string) harness.Database
		setup, keyType, referringType, key, other string
	}{
		{"citext", harness.NewPostgres, citext, "citext", "citext", "Ann@x.org", "ann@x.org"},
		{"site", harness.NewPostgresSite, citext, "citext", "citext", "Ann@x.org", "ann@x.org"},
		{"padded", harness.NewPostgres, "", "char(4)", "varchar", "ab", "ab "},
		{"collation", harness.NewPostgres, caseless, "text COLLATE caseless", "text COLLATE caseless", "Ann", "ann"},
		{"interval", harness.NewPostgres, "", "interval", "interval", "1 day", "24:00:00"},
		{"mysql", harness.NewMySQL, "", "varchar(9)", "varchar(9)", "Ann", "ann"},
		{"latin1", harness.NewMySQL, "", "varchar(9) CHARACTER SET latin1", "varchar(9) CHARACTER SET latin1", "Ann", "ann "},
		{"sqlite", harness.NewSQLite, "PRAGMA foreign_keys = on;", "text COLLATE NOCASE", "text", "Ann", "ann"},
	} {
		t.Run(c.name, func(t *testing.T) {
			test(t, c.make(t, c.setup+tables(c.keyType, c.referringType, c.key, c.other)), c.key, c.other)
		})
	}
}

func TestAForeignKeyMatchesAsItsKeyDoes(t *testing.T) {
	t.Parallel()
	eachLooseKey(t, func(t *testing.T, db harness.Database, key, other string) {
		harness.EachPlan(t, serving(db), func(c harness.Client) {
			c.Expect(`{ s_ord(order_by: {id: asc}) { usr { id } } }`, `{"s_ord":[{"usr":{"id":1}},{"usr":{"id":1}},{"usr":{"id":2}},{"usr":null}]}`)
			c.Expect(`{ s_usr(order_by: {id: asc}) { ords(order_by: {id: asc}) { id } last: ords(order_by: {id: desc}, limit: 1) { id } } }`,
				`{"s_usr":[{"ords":[{"id":1},{"id":2}],"last":[{"id":2}]},{"ords":[{"id":3}],"last":[{"id":3}]}]}`)
			c.Expect(`{ s_usr(order_by: {id: asc}) { ords_aggregate { aggregate { count } } } }`,
				`{"s_usr":[{"ords_aggregate":{"aggregate":{"count":2}}},{"ords_aggregate":{"aggregate":{"count":1}}}]}`)
			expectIDs(c, `s_ord(where: {usr: {id: {_eq: 1}}}, order_by: {id: asc})`, 1, 2)
			expectIDs(c, `s_ord(where: {_not: {usr: {id: {_eq: 1}}}}, order_by: {id: asc})`, 3, 4)
			expectIDs(c, `s_usr(where: {ords: {id: {_eq: 1}}})`, 1)
			expectIDs(c, `s_ord(order_by: [{usr: {id: desc_nulls_last}}, {id: asc}])`, 3, 1, 2, 4)
			c.Expect(`{ s_usr_by_pk(email: "`+other+`") { email } }`, `{"s_usr_by_pk":{"email":"`+key+`"}}`)
			c.Expect(`{ _entities(representations: [{__typename: "s_usr", email: "`+other+`"}, {__typename: "s_usr", email: "`+key+`"},
				{__typename: "s_usr", email: "3"}]) { ... on s_usr { id } } }`, `{"_entities":[{"id":1},{"id":1},null]}`)
		})
	})
}

func TestALooseKeyShowsNoRowThatARuleHides(t *testing.T) {
	t.Parallel()
	eachLooseKey(t, func(t *testing.T, db harness.Database, _, _ string) {
		settings := func() gateway.Config {
			return harness.Governed(t, `roles: {clerk: {tables: {s.usr: {rows: "id = 1"}, s.ord: {rows: "id <> 2"}}}}`, db.Connect("s"))
		}
		harness.EachPlan(t, settings, func(c harness.Client) {
			c.As("clerk").Expect(`{ s_usr { ords { id } } }`, `{"s_usr":[{"ords":[{"id":1}]}]}`)
			c.As("clerk").Expect(`{ s_ord(order_by: {id: asc}) { usr { id } } }`, `{"s_ord":[{"usr":{"id":1}},{"usr":null},{"usr":null}]}`)
		})
	})
}

func TestAKeyFindsNothingThatItsCharacterSetCannotHold(t *testing.T) {
	t.Parallel()
	db := harness.NewMySQL(t, `CREATE TABLE word (w varchar(9) CHARACTER SET latin1 PRIMARY KEY); INSERT INTO word VALUES ('??')`)
	harness.Serve(t, db.Connect("s")).Expect(`{ s_word_by_pk(w: "日本") { w } }`, `{"s_word_by_pk":null}`)
}

func TestALinkBetweenCaselessColumnsIgnoresCase(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, `CREATE EXTENSION citext; CREATE TABLE a (id integer, tag citext); CREATE TABLE b (id integer, tag citext);
		INSERT INTO a VALUES (1, 'X'), (2, 'x'); INSERT INTO b VALUES (3, 'x'), (4, 'y')`)
	c := harness.Linked(t, "s.a.tag", "s.b.tag", false, db.Connect("s"))
	c.Expect(`{ s_a(order_by: {id: asc}) { far { id } } }`, `{"s_a":[{"far":{"id":3}},{"far":{"id":3}}]}`)
	c.Expect(`{ s_b(order_by: {id: asc}) { near(order_by: {id: asc}) { id } } }`, `{"s_b":[{"near":[{"id":1},{"id":2}]},{"near":[]}]}`)
}

func TestKeysOfPartitionsGiveARelation(t *testing.T) {
	t.Parallel()
	db := harness.NewPostgres(t, `CREATE TABLE usr (id integer PRIMARY KEY); INSERT INTO usr VALUES (7);
		CREATE TABLE pay (id integer, usr_id integer) PARTITION BY RANGE (id);
		CREATE TABLE pay_1 PARTITION OF pay FOR VALUES FROM (0) TO (10);
		CREATE TABLE pay_2 (usr_id integer, id integer); ALTER TABLE pay ATTACH PARTITION pay_2 FOR VALUES FROM (10) TO (20);
		INSERT INTO pay VALUES (1, 7), (11, 7)`)
	c := harness.Serve(t, db.Connect("s"))
	db.Exec(t, `ALTER TABLE pay_1 ADD FOREIGN KEY (usr_id) REFERENCES usr; ALTER TABLE pay_2 ADD FOREIGN KEY (usr_id) REFERENCES usr`)
	c.Recapture()
	c.Expect(`{ s_usr { pays(order_by: {id: asc}) { id usr { id } } } }`, `{"s_usr":[{"pays":[{"id":1,"usr":{"id":7}},{"id":11,"usr":{"id":7}}]}]}`)
}
