package rights

import (
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

// All that is wrong is in bob's rows: a repeated key, a zero to divide by, and a code that is no number.
const troubledRows = `
	CREATE TABLE a(id int, owner varchar(9), n int, code varchar(9));
	CREATE TABLE b(id int, owner varchar(9), m int);
	INSERT INTO a VALUES (1, 'ann', 5, '1'), (2, 'bob', 0, 'x'), (2, 'bob', 1, '2');
	INSERT INTO b VALUES (1, 'ann', 2), (2, 'bob', 0)`

const rulesOnViews = `
views:
  merged: {merge: [s.a, s.b], key: [id]}
  by_key: {merge: [s.a, s.b], key: [id]}
  filtered: {sql: "SELECT id, owner FROM s.a WHERE 10 / n > 1 AND code = 1"}
  computed: {sql: "SELECT id, owner, 10 / n AS share FROM s.a"}
  summed: {sql: "SELECT id, min(owner) AS owner, sum(10 / n) AS total FROM s.a GROUP BY id"}
  counted: {sql: "SELECT id, min(owner) AS owner FROM s.a WHERE code = 1 GROUP BY id"}
  joined: {sql: "SELECT a.id, a.owner FROM s.a a JOIN s.b b ON b.id = a.code"}
  keyed: {sql: "SELECT a.id, a.owner FROM s.a a JOIN s.b b ON b.m = 10 / a.n"}
  united: {sql: "SELECT id, owner, 10 / n AS share FROM s.a UNION SELECT id, owner, 4 / m FROM s.b"}
  limited: {sql: "SELECT id, owner, 10 / n AS share FROM s.a UNION SELECT id, owner, 4 / m FROM s.b ORDER BY 3 LIMIT 9"}
  common: {sql: "SELECT id, owner, 10 / n AS share FROM s.a INTERSECT SELECT id, owner, m FROM s.b ORDER BY 1 LIMIT 9"}
  probed: {sql: "SELECT id, min(owner) AS owner FROM s.b b WHERE EXISTS (SELECT 1 FROM s.a a WHERE a.id = b.id AND 10 / a.n > 1) GROUP BY id"}
  huge: {sql: "SELECT id, min(owner) AS owner, sum(CAST(9000000000000000000 AS bigint)) AS total FROM s.a GROUP BY id"}
  vast: {sql: "SELECT id, min(owner) AS owner, sum(CAST(1e308 AS float8)) AS total FROM s.a GROUP BY id"}
  averaged: {sql: "SELECT id, min(owner) AS owner, avg(CAST(1e308 AS float8)) AS mean FROM s.a GROUP BY id"}
  nonzero: {sql: "SELECT id, n FROM s.a WHERE n <> 0 AND n * n > 0"}
roles:
  owner:
    views:
      "*": {rows: "owner = :sub"}
      nonzero: {rows: "10 / n = 2"}
      by_key: {rows: "id = 1"}
      computed: {rows: "share = 2"}
`

func TestARuleOnAViewHidesTheErrorsAndNoticesOfItsHiddenRows(t *testing.T) {
	harness.EachEngine(t, troubledRows, func(t *testing.T, db harness.Database) {
		harness.EachPlan(t, func() gateway.Config {
			return harness.Governed(t, rulesOnViews, harness.Typed(db.Connect("s"), "a.code", catalog.Int))
		}, func(c harness.Client) {
			ann, bob := c.As("owner", "sub", "ann"), c.As("owner", "sub", "bob")
			for _, view := range []string{"merged", "by_key"} {
				ann.Expect(`{ hidden: `+view+`(where: {id: {_eq: 2}}) { id n } absent: `+view+`(where: {id: {_eq: 9}}) { id n } }`, `{"hidden":[],"absent":[]}`)
				ann.Expect(`{ r: `+view+` { id code } }`, `{"r":[{"id":1,"code":1}]}`)
			}
			for _, view := range []string{"filtered", "computed", "counted", "joined", "keyed", "united", "limited", "common", "probed", "nonzero"} {
				ann.Expect(`{ r: `+view+` { id } }`, `{"r":`+harness.WithIDs(1)+`}`)
			}
			ann.Expect(`{ summed { total } }`, `{"summed":[{"total":"2"}]}`)
			ann.Expect(`{ huge { total } }`, `{"huge":[{"total":"9000000000000000000"}]}`)
			ann.Expect(`{ vast { total } averaged { mean } }`, `{"vast":[{"total":1e+308}],"averaged":[{"mean":1e+308}]}`)

			// Whoever sees the row is told.
			bob.Expect(`{ r: merged(where: {id: {_eq: 1}}) { id } }`, `{"r":[]}`)
			for _, asked := range []string{
				`merged { id }`, `merged(where: {n: {_eq: 1}}) { id }`, `summed(where: {total: {_gt: 99}}) { id }`,
				`keyed { id }`, `united { id }`, `limited { id }`, `common { id }`, `probed { id }`, `huge { total }`,
			} {
				bob.Expect(`{ r: `+asked+` }`, `{"r":null}`, "DATA_ERROR")
			}
			bob.Expect(`{ r: counted { id } }`, `{"r":[]}`, harness.DriftUnconvertible)
			bob.Expect(`{ r: joined { id } }`, `{"r":`+harness.WithIDs(2)+`}`, harness.DriftUnconvertible)
		})
	})
}

func TestARuleOnAViewHidesTheUnreadableCellsOfItsHiddenRows(t *testing.T) {
	db := harness.NewSQLite(t, troubledRows+`; DELETE FROM a WHERE code = 'x'; UPDATE a SET n = 'many' WHERE owner = 'bob'`)
	harness.EachPlan(t, func() gateway.Config {
		return harness.Governed(t, rulesOnViews, harness.Typed(db.Connect("s"), "a.code", catalog.Int))
	}, func(c harness.Client) {
		c.As("owner", "sub", "ann").Expect(`{ merged { n } }`, `{"merged":[{"n":5}]}`)
		c.As("owner", "sub", "bob").Expect(`{ merged { n } }`, `{"merged":[{"n":null}]}`, harness.DriftUnconvertible)
	})
}
