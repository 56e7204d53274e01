package comparisons

import (
	"fmt"
	"strings"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/mysqltest"
	"qis/sources/mysql"
)

// asAccount serves a database to a new account, which has some privileges on all of it.
func asAccount(t *testing.T, db *mysqltest.DB, privileges string) harness.Client {
	user := "for_" + db.Name
	db.Exec(t, fmt.Sprintf(`CREATE USER %s; GRANT %s ON %s.* TO %[1]s`, user, privileges, db.Name))
	connector := must(mysql.New(strings.Replace(db.URL, "root", user, 1), nil))
	return harness.Serve(t, harness.Writable(gateway.Source{Name: "s", Connector: connector}))
}

const staff = `CREATE TABLE emp (id integer PRIMARY KEY, boss_id integer, pay integer, FOREIGN KEY (boss_id) REFERENCES emp (id));
	INSERT INTO emp VALUES (1, NULL, 9), (2, 1, 5), (3, 2, 1)`

func TestAnAccountThatOnlyInsertsGetsItsRowsBackAndItsViolationsNamed(t *testing.T) {
	t.Parallel()
	db := mysqltest.New(t)
	db.Exec(t, staff)
	c := asAccount(t, db, "SELECT, INSERT")
	c.Expect(`mutation { insert_s_emp(objects: [{id: 4, boss_id: 1}]) { returning { id } } }`, `{"insert_s_emp":{"returning":[{"id":4}]}}`)
	if codes := harness.Codes(c.Ask(`mutation { insert_s_emp(objects: [{id: 5, boss_id: 99}]) { affected_rows } }`)); fmt.Sprint(codes) != "[CONSTRAINT_VIOLATION]" {
		t.Errorf("an orphan gives %v", codes)
	}
}

func TestAWriteMayFilterThroughItsOwnTable(t *testing.T) {
	t.Parallel()
	c := harness.Open(t, serving(harness.NewMySQL(t, staff))())
	c.Expect(`mutation { update_s_emp(where: {boss: {pay: {_gt: 4}}}, _set: {pay: 0}) { returning { id } } }`,
		`{"update_s_emp":{"returning":`+withIDs(2, 3)+`}}`)
	c.Expect(`mutation { delete_s_emp(where: {boss: {pay: {_eq: 0}}}) { affected_rows } }`, `{"delete_s_emp":{"affected_rows":1}}`)
}

func TestAViewIsNeverRunToLearnItsShape(t *testing.T) {
	t.Parallel()
	db := mysqltest.New(t)
	// A MyISAM table keeps the count even where a transaction is rolled back.
	db.Exec(t, `CREATE TABLE t (id integer PRIMARY KEY); INSERT INTO t VALUES (1);
		CREATE TABLE runs (n integer) ENGINE = MyISAM;
		CREATE FUNCTION counted(x integer) RETURNS integer BEGIN INSERT INTO runs VALUES (1); RETURN x; END;
		CREATE VIEW total AS SELECT sum(counted(id)) AS n FROM t`)
	runs := func() string { return harness.TextRows(db.Open(t), "SELECT count(*) FROM runs")[1][0] }
	c := harness.Serve(t, gateway.Source{Name: "s", Connector: must(mysql.New(db.URL, nil))})
	if n := runs(); n != "0" {
		t.Errorf("a capture runs the view %s times", n)
	}
	c.Expect(`{ s_total { n } }`, `{"s_total":[{"n":"1"}]}`)
	if n := runs(); n != "1" {
		t.Errorf("a capture and a read run the view %s times", n)
	}
}

func TestAServersLargerSortBufferIsKept(t *testing.T) {
	server := must(mysqltest.Start())
	defer server.Close()
	t.Run("sort", func(t *testing.T) {
		db := server.Create(t)
		db.Exec(t, `SET GLOBAL sort_buffer_size = 134217728; CREATE TABLE doc (id integer PRIMARY KEY, n integer, body json);
			INSERT INTO doc VALUES (1, 2, json_array(repeat('x', 5000000))), (2, 1, '[]')`)
		c := harness.Serve(t, gateway.Source{Name: "s", Connector: must(mysql.New(db.URL, nil))})
		response := c.Ask(`{ s_doc(order_by: {n: asc}) { id body } }`)
		if len(response.Errors) > 0 || !strings.HasPrefix(string(response.Data), `{"s_doc":[{"id":2,`) {
			t.Errorf("%.300s", response.JSON())
		}
	})
}

func TestAViewsComputedTextCanBeFiltered(t *testing.T) {
	t.Parallel()
	db := harness.NewMySQL(t, `SET NAMES utf8mb4 COLLATE utf8mb4_unicode_ci; CREATE TABLE t (id integer); INSERT INTO t VALUES (1), (2);
		CREATE VIEW v AS SELECT id, CASE WHEN id = 1 THEN 'one' ELSE 'Two' END AS word FROM t`)
	c := harness.Serve(t, db.Connect("s"))
	expectIDs(c, `s_v(where: {word: {_in: ["one", "two", "é"]}})`, 1)
	expectIDs(c, `s_v(where: {word: {_eq: "Two"}})`, 2)
	expectIDs(c, `s_v(where: {word: {_gt: "p"}})`, 2)
}

func TestAnUpdateKeepsAGeometrysReferenceSystem(t *testing.T) {
	t.Parallel()
	db := mysqltest.New(t)
	db.Exec(t, `CREATE TABLE place (id integer PRIMARY KEY, at point); INSERT INTO place VALUES (1, ST_GeomFromText('POINT(1 2)', 4326))`)
	c := asAccount(t, db, "ALL")
	const update = `mutation { update_s_place(where: {id: {_eq: 1}}, _set: {at: %q}) { returning { at } } }`
	c.Expect(fmt.Sprintf(update, "POINT(3 4)"), `{"update_s_place":{"returning":[{"at":"POINT(3 4)"}]}}`)
	if codes := harness.Codes(c.Ask(fmt.Sprintf(update, "nowhere"))); fmt.Sprint(codes) != "[BAD_USER_INPUT]" {
		t.Errorf("a text that is no geometry gives %v", codes)
	}
	if stored := harness.TextRows(db.Open(t), "SELECT ST_SRID(at) FROM place")[1][0]; stored != "4326" {
		t.Errorf("the SRID is %q", stored)
	}
}
