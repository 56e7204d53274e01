package resilience

import (
	"slices"
	"testing"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

func TestFailingEachSourceCallInTurnGivesNoWrongAnswer(t *testing.T) {
	people := harness.NewPostgres(t, `CREATE TABLE person (id int PRIMARY KEY, name text); INSERT INTO person VALUES (1, 'a'), (2, 'b'), (3, 'c')`)
	pets := harness.NewSQLite(t, `CREATE TABLE pet (id INTEGER PRIMARY KEY, owner INT, name TEXT); INSERT INTO pet VALUES (1, 1, 'x'), (2, 1, 'y'), (3, 3, 'c')`)
	const declared = `SELECT name FROM p.person UNION SELECT name FROM s.pet ORDER BY 1`
	requests := map[string]string{
		`{ p_person { name pets { name } } }`:            `{"p_person":[{"name":"a","pets":[{"name":"x"},{"name":"y"}]},{"name":"b","pets":[]},{"name":"c","pets":[{"name":"c"}]}]}`,
		`{ p_person(where: {_not: {pets: {}}}) { id } }`: `{"p_person":[{"id":2}]}`,
		`{ joined { n } }`:                               `{"joined":[{"n":4}]}`,
		`{ names { name } }`:                             `{"names":[{"name":"a"},{"name":"b"},{"name":"c"},{"name":"x"},{"name":"y"}]}`,
		`{ counted { n } }`:                              `{"counted":[{"n":5}]}`,
		`{ only { name } }`:                              `{"only":[{"name":"a"},{"name":"b"}]}`,
	}
	config := gateway.Config{Links: linkOf("s.pet.owner", "p.person.id", "pets"), Queries: []declare.Query{
		harness.StoredQuery("joined", `SELECT CAST(count(*) AS int) AS n FROM p.person LEFT JOIN s.pet ON pet.owner = person.id`),
		harness.StoredQuery("names", declared),
		harness.StoredQuery("counted", `SELECT CAST(count(*) AS int) AS n FROM names`),
		harness.StoredQuery("only", `SELECT name FROM p.person EXCEPT SELECT name FROM s.pet ORDER BY 1`),
	}}
	config.Queries[1].Cache = 1 << 40

	for request, right := range requests {
		// Each round starts a gateway and asks it, so the failure moves through the captures too.
		for n, blew := int64(1), true; blew; n++ {
			f := &harness.Fuse{}
			f.Left.Store(n)
			config.Sources = []gateway.Source{f.Before(people.Connect("p")), f.Before(pets.Connect("s"))}
			c := harness.Open(t, config)
			for _, health := range c.Health() {
				if health.Err != nil {
					must(c.Capture(t.Context(), health.Name))
				}
			}
			response := c.Ask(request)
			blew = f.Left.Swap(-1) <= 0
			switch found := harness.Codes(response); {
			case len(found) == 0:
				c.Verify(response, request, right)
			case !blew || !slices.Equal(found, []string{"SOURCE_UNAVAILABLE"}) && (request != `{ names { name } }` || found[0] != "SOURCE_SKIPPED"):
				t.Errorf("call %d of %s: %s", n, request, response.JSON())
			}
			c.Expect(request, right)
			must(0, c.Close())
		}
	}
}
