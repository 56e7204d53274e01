package queries

import (
	"testing"

	"qis/internal/e2e/harness"
)

const manyReadings = `CREATE TABLE reading AS SELECT id, id % 100 AS batch, md5(id::text) AS code FROM generate_series(1, 5000) id;
	CREATE TABLE batch AS SELECT id FROM generate_series(0, 99) id`

func TestAUnionTakesALimitIntoItsInputs(t *testing.T) {
	db := harness.NewPostgres(t, manyReadings)
	c := harness.Open(t, harness.Limited(t, `
queries:
  first: {sql: SELECT id FROM a.reading UNION ALL SELECT id FROM b.reading LIMIT 3}
views:
  every: {sql: SELECT id FROM a.reading UNION ALL SELECT -id FROM b.reading}`, db.Connect("a"), db.Connect("b")))
	for request, want := range map[string]string{
		`{ first { id } }`: `{"first":` + harness.WithIDs(1, 2, 3) + `}`,
		`{ every(order_by: {id: desc}, limit: 2, offset: 1) { id } }`: `{"every":` + harness.WithIDs(4999, 4998) + `}`,
	} {
		read := 0
		for _, step := range harness.Statements(c.Expect(request, want)) {
			read += step.Rows
		}
		if read > 6 {
			t.Errorf("%s read %d rows", request, read)
		}
	}
}

func TestASubqueryGivesItsMemoryBack(t *testing.T) {
	db := harness.NewPostgres(t, manyReadings)
	c := harness.Open(t, harness.Limited(t, `limits: {memory: 4MiB}`, db.Connect("a"), db.Connect("b")))
	c.ExpectRowsOf(`SELECT count(*)::int AS n FROM a.batch x
		WHERE EXISTS (SELECT r.code FROM b.reading r WHERE r.id > x.id GROUP BY r.code HAVING max(r.batch) > x.id)`, `[{"n":99}]`)
}
