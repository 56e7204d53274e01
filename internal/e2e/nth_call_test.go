package e2e

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/gateway"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// fuse fails the call to a source at which it has burnt down. The delivery of a row counts as a call.
type fuse struct{ left atomic.Int64 }

func (f *fuse) burn() error {
	if f.left.Add(-1) == 0 {
		return &sources.Error{Failure: sources.Unavailable, Err: errors.New("the fuse blew")}
	}
	return nil
}

func (f *fuse) before(source gateway.Source) gateway.Source {
	source.Connector = &fusedConnector{source.Connector, f}
	return source
}

type fusedConnector struct {
	sources.Connector
	*fuse
}

func (c *fusedConnector) Fingerprint(ctx context.Context) (string, error) {
	if err := c.burn(); err != nil {
		return "", err
	}
	return c.Connector.Fingerprint(ctx)
}

func (c *fusedConnector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	if err := c.burn(); err != nil {
		return nil, err
	}
	return c.Connector.Capture(ctx, previous)
}

func (c *fusedConnector) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	statement, err := c.Connector.Compile(tree, columns, fingerprint)
	return fusedStatement{statement, c.fuse}, err
}

type fusedStatement struct {
	sources.Statement
	*fuse
}

func (s fusedStatement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	if err := s.burn(); err != nil {
		return err
	}
	return s.Statement.Run(ctx, args, fusedSink{sink, s.fuse})
}

type fusedSink struct {
	sources.Sink
	*fuse
}

func (s fusedSink) Row(values []scalar.Value) error {
	if err := s.burn(); err != nil {
		return err
	}
	return s.Sink.Row(values)
}

func TestFailingEachSourceCallInTurnGivesNoWrongAnswer(t *testing.T) {
	people := newPostgres(t, `CREATE TABLE person (id int PRIMARY KEY, name text); INSERT INTO person VALUES (1, 'a'), (2, 'b'), (3, 'c')`)
	pets := newSQLite(t, `CREATE TABLE pet (id INTEGER PRIMARY KEY, owner INT, name TEXT); INSERT INTO pet VALUES (1, 1, 'x'), (2, 1, 'y'), (3, 3, 'c')`)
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
		storedQuery("joined", `SELECT CAST(count(*) AS int) AS n FROM p.person LEFT JOIN s.pet ON pet.owner = person.id`),
		storedQuery("names", declared),
		storedQuery("counted", `SELECT CAST(count(*) AS int) AS n FROM names`),
		storedQuery("only", `SELECT name FROM p.person EXCEPT SELECT name FROM s.pet ORDER BY 1`),
	}}
	config.Queries[1].Cache = 1 << 40

	for request, right := range requests {
		// Each round starts a gateway and asks it, so the failure moves through the captures too.
		for n, blew := int64(1), true; blew; n++ {
			f := &fuse{}
			f.left.Store(n)
			config.Sources = []gateway.Source{f.before(people.connect("p")), f.before(pets.connect("s"))}
			c := open(t, config)
			for _, health := range c.Health() {
				if health.Err != nil {
					must(c.Capture(t.Context(), health.Name))
				}
			}
			response := c.ask(request)
			blew = f.left.Swap(-1) <= 0
			switch found := codes(response); {
			case len(found) == 0:
				c.check(response, request, right)
			case !blew || !slices.Equal(found, []string{"SOURCE_UNAVAILABLE"}) && (request != `{ names { name } }` || found[0] != "SOURCE_SKIPPED"):
				t.Errorf("call %d of %s: %s", n, request, response.JSON())
			}
			c.expect(request, right)
			must(0, c.Close())
		}
	}
}
