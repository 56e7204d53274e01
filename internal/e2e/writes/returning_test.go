package writes

import (
	"testing"

	"qis/internal/e2e/harness"
)

const shelves = `CREATE TABLE shelf(id int PRIMARY KEY, label varchar(20));
	CREATE TABLE box(id int PRIMARY KEY, shelf_id int, FOREIGN KEY (shelf_id) REFERENCES shelf(id));
	INSERT INTO shelf VALUES (1, 'old')`

func TestARelationInReturningShowsTheMomentAfterItsOwnWrite(t *testing.T) {
	harness.EachDatabase(t, shelves, func(t *testing.T, db harness.Database) {
		harness.Serve(t, harness.Writable(db.Connect("s"))).Expect(`mutation {
			a: insert_s_box(objects: {id: 1, shelf_id: 1}) { returning { shelf { label boxes { id } boxes_aggregate { aggregate { count } } } } }
			__typename
			b: update_s_shelf(where: {id: {_eq: 1}}, _set: {label: "new"}) { affected_rows }
			c: insert_s_box(objects: {id: 2, shelf_id: 1}) { returning { shelf { label boxes { id } } } }
			d: delete_s_box(where: {id: {_gt: 0}}) { returning { id shelf { label boxes { id } } } }
			e: delete_s_shelf(where: {id: {_eq: 1}}) { affected_rows }
		}`, `{"a":{"returning":[{"shelf":{"label":"old","boxes":[{"id":1}],"boxes_aggregate":{"aggregate":{"count":1}}}}]},"__typename":"Mutation",`+
			`"b":{"affected_rows":1},"c":{"returning":[{"shelf":{"label":"new","boxes":[{"id":1},{"id":2}]}}]},`+
			`"d":{"returning":[{"id":1,"shelf":{"label":"new","boxes":[]}},{"id":2,"shelf":{"label":"new","boxes":[]}}]},"e":{"affected_rows":1}}`)
	})
}

func TestAFailedWriteTakesBackTheAnswersBeforeIt(t *testing.T) {
	harness.EachDatabase(t, shelves, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, harness.Writable(db.Connect("s")))
		c.Expect(`mutation {
			a: insert_s_box(objects: {id: 1, shelf_id: 1}) { returning { shelf { boxes { id } } } }
			b: insert_s_box(objects: {id: 1, shelf_id: 1}) { affected_rows }
		}`, `{"a":null,"b":null}`, "CONSTRAINT_VIOLATION")
		c.Expect(`{ s_box { id } }`, `{"s_box":[]}`)
	})
}
