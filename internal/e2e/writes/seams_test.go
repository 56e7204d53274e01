package writes

import (
	"context"
	"fmt"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/limits"
)

func TestWritesUnderRulesOnIntegerFlags(t *testing.T) {
	harness.EachDatabase(t, `CREATE TABLE note(id int PRIMARY KEY, sealed int); INSERT INTO note VALUES (1, 0), (2, 1), (3, 7), (4, NULL)`, func(t *testing.T, db harness.Database) {
		for _, rule := range []string{"NOT sealed", "sealed = false", "NOT (sealed OR id > 9)"} {
			source := harness.Writable(db.Connect("s"))
			source.Options.Types = map[string]catalog.Type{"note.sealed": catalog.Boolean.Type()}
			source.Options.Export = []catalog.Share{{Table: "note", Rows: rule}}
			c := harness.Serve(t, source)
			c.Expect(`{ s_note { id } }`, `{"s_note":[{"id":1}]}`)
			c.Expect(`{ s_note(where: {sealed: {_in: [false]}}) { id } }`, `{"s_note":[{"id":1}]}`)
			c.Expect(`mutation { w: update_s_note(where: {id: {_gt: 0}}, _set: {sealed: true}) { affected_rows } }`, `{"w":null}`, "FORBIDDEN")
			c.Expect(`mutation { w: update_s_note(where: {id: {_gt: 0}}, _set: {sealed: false}) { returning { id sealed } } }`, `{"w":{"returning":[{"id":1,"sealed":false}]}}`)
		}
	})
}

func TestAWrittenDecimalGetsItsColumnsScale(t *testing.T) {
	harness.EachDatabase(t, `CREATE TABLE fee(id int PRIMARY KEY, exact numeric(8,2), whole numeric(8,0))`, func(t *testing.T, db harness.Database) {
		harness.Serve(t, harness.Writable(db.Connect("s"))).Expect(`mutation { w: insert_s_fee(objects: {id: 1, exact: "1.005", whole: "-2.5"}) { returning { exact whole } } }`,
			`{"w":{"returning":[{"exact":"1.01","whole":"-3"}]}}`)
	})
}

func TestAWriteKeepsToItsSourcesLimits(t *testing.T) {
	db := harness.NewPostgres(t, shop+`;
		CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(60); RETURN OLD; END';
		CREATE TRIGGER slow BEFORE DELETE ON item FOR EACH ROW EXECUTE FUNCTION linger()`)
	source := harness.Writable(db.Connect("s"))
	source.Limits = limits.Source{Timeout: time.Second}
	c := harness.Serve(t, source)
	ctx, done := context.WithCancel(harness.AsOwner(t))
	hadTurn := make(chan bool)
	go func() {
		for ctx.Err() == nil && c.Running("s") == 0 {
			time.Sleep(time.Millisecond)
		}
		hadTurn <- ctx.Err() == nil
	}()
	c.Expect(`mutation { w: delete_s_item(where: {id: {_eq: 1}}) { affected_rows } }`, `{"w":null}`, "SOURCE_UNAVAILABLE")
	if done(); !<-hadTurn || c.Health()[0].Err == nil {
		t.Errorf("the write took no turn, or its source still counts as well: %+v", c.Health())
	}
	c.Expect(`mutation { w: insert_s_item(objects: {id: 1, name: "x"}) { affected_rows } }`, `{"w":null}`, "CONSTRAINT_VIOLATION")
	if err := c.Health()[0].Err; err != nil {
		t.Errorf("a source that refused a row counts as down: %v", err)
	}
}

func TestAPersistedMutationIsForbiddenToCurators(t *testing.T) {
	c := harness.Serve(t, harness.Writable(harness.NewSQLite(t, shop).Connect("s")))
	c.Expect(`mutation { qisRegisterOperation(graphql: "mutation drop { delete_s_item(where: {id: {_eq: 1}}) { affected_rows } }") { status } }`, `{"qisRegisterOperation":{"status":"OK"}}`)
	response := c.RunOperation(c.InRole(access.Curator), "drop", nil, gateway.Options{})
	if len(response.Errors) != 1 || fmt.Sprint(response.Errors[0].Extensions["code"]) != "FORBIDDEN" {
		t.Errorf("a curator got %s", response.JSON())
	}
}
