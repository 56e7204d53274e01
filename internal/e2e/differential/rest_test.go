package differential

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/resttest"
	"qis/sources/rest"
	"qis/sources/rest/endpoint"
	"qis/sources/sourcetest"
	"qis/versioning"
)

// A query of longRESTQuery requests or more meets a fault at only some, since the work grows with their square.
const longRESTQuery = 30

// restWorld has every table in the sources pg and api, the second of which is a REST service.
type restWorld struct {
	harness.Client
	server *resttest.Server
}

// restQuery is a generated request with PostgreSQL's answer.
type restQuery struct {
	text    string
	ask     func(c harness.Client) *gateway.Response
	answer  []byte
	ordered bool
}

func restTables() (statements string, tables []sourcetest.Table) {
	random := rand.New(rand.NewPCG(uint64(*firstSeed), 1))
	for _, table := range worldTables {
		created, csv := table.generate(random)
		statements += created
		served := sourcetest.Table{Name: table.name}
		for _, column := range worldColumns {
			served.Columns = append(served.Columns, sourcetest.Column{Name: column.name, Kind: column.kind})
		}
		served.Columns = append(served.Columns, sourcetest.Column{Name: "j", Kind: catalog.JSON}, sourcetest.Column{Name: "ts", Kind: catalog.DateTime})
		if table.keyed {
			served.Key = []string{"id"}
		}
		for _, line := range strings.Split(strings.TrimSpace(csv), "\n")[1:] {
			cells := strings.Split(line, ",")
			id := must(strconv.Atoi(cells[0]))
			moment := moments[id%len(moments)]
			if moment != "" {
				moment += "+00"
			}
			cells = append(cells, documents[id%len(documents)], moment)
			for i := range cells {
				cells[i] = cmp.Or(cells[i], sourcetest.Null)
			}
			served.Rows = append(served.Rows, cells)
		}
		tables = append(tables, served)
	}
	return statements, tables
}

func newRESTWorld(t *testing.T, style resttest.Style, database string, tables []sourcetest.Table) restWorld {
	server := resttest.New(t, style)
	for _, table := range tables {
		server.Write(table)
	}
	options := rest.Options{OpenAPI: server.Document}
	options.Client.Backoff = 100 * time.Microsecond
	// Each table is asked in another way: t0 for each key or value, t1 in batches, and the others for their keys alone.
	for name, most := range map[string]int{"t0": 1, "t1": 3} {
		declared := endpoint.Declared{Name: name, Path: "/" + name, Filters: map[string]endpoint.Filter{}}
		for _, column := range worldColumns {
			declared.Filters[column.name] = endpoint.Filter{Parameter: column.name, Most: most}
		}
		options.Endpoints.Declared = append(options.Endpoints.Declared, declared)
	}
	var links []versioning.Link
	for _, relation := range worldLinks {
		links = append(links, relation.link("api", "api"), relation.link("api", "pg"), relation.link("pg", "api"), relation.link("pg", "pg"))
	}
	api := gateway.Source{Name: "api", Connector: must(rest.New(rest.Scheme+server.URL, options))}
	return restWorld{harness.Open(t, gateway.Config{Links: links, Sources: []gateway.Source{api, harness.PostgresAt(database, "pg")}}), server}
}

// generateForREST gives SQL for an even seed, and GraphQL for an odd one, each with the SQL that asks PostgreSQL the same.
func generateForREST(seed int) (q restQuery, direct string) {
	random := rand.New(rand.NewPCG(uint64(seed), 4))
	source := func() string { return oneOf(random, "api", "api", "pg") }
	if seed%2 == 1 {
		g := &graphWriter{Rand: random, source: source, variables: map[string]any{}}
		request := object([]both{g.root()})
		if len(g.declarations) > 0 {
			request.graph = "query(" + strings.Join(g.declarations, " ") + ")" + request.graph
		}
		variables := string(must(json.Marshal(g.variables)))
		ask := func(c harness.Client) *gateway.Response { return c.Ask(request.graph, variables) }
		return restQuery{text: request.graph + variables, ask: ask, ordered: true}, "SELECT " + request.sql
	}
	g := &sqlWriter{Rand: random, source: source, variables: map[string]any{}, literals: map[string]string{}}
	q.text, q.ordered = g.statement()
	parameter := regexp.MustCompile(`:p\d+`)
	used := parameter.FindAllString(q.text, -1)
	maps.DeleteFunc(g.variables, func(name string, _ any) bool { return !slices.Contains(used, ":"+name) })
	q.ask = func(c harness.Client) *gateway.Response {
		return c.RunSQL(harness.AsOwner(c.T), q.text, g.variables, gateway.Options{Explain: true})
	}
	direct = regexp.MustCompile(`\b(api|pg)\.`).ReplaceAllString(q.text, "")
	return q, rowsAsJSON(parameter.ReplaceAllStringFunc(direct, func(name string) string { return g.literals[name[1:]] }))
}

func TestRESTServiceEqualsPostgreSQL(t *testing.T) {
	statements, tables := restTables()
	db := pgtest.New(t)
	db.Exec(t, statements+addPairing+fillPairing+addExtras("pg")+fillExtras("pg")+"ANALYZE")
	oracle := oracleAt(t, db.URL)
	share := *seedCount / 8
	for i, style := range resttest.Styles {
		t.Run(string(style), func(t *testing.T) {
			w := newRESTWorld(t, style, db.URL, tables)
			faults := 0
			for seed := *firstSeed + i*share; seed < *firstSeed+(i+1)*share; seed++ {
				q, direct := generateForREST(seed)
				q.answer = must(oracleJSON(t, oracle, direct))
				q.text = fmt.Sprintf("seed %d: %s", seed, q.text)
				w.server.Reset(nil)
				response := q.ask(w.Client)
				if slices.Contains(harness.Codes(response), "UNSUPPORTED") && seed%2 == 0 && strings.Contains(q.text, "pg.") {
					continue // it orders text of PostgreSQL's that only the gateway could compute
				}
				agrees(t, q.text, response, q.answer, q.ordered)
				requests := len(w.server.Reset(nil))
				for number := 0; number < requests; number += 1 + requests/longRESTQuery {
					w.checkFault(t, q, number+1, faults)
					faults++
				}
			}
			if faults < share {
				t.Errorf("only %d requests met a fault", faults)
			}
			t.Logf("%d queries, %d faults", share, faults)
		})
	}
}

// checkFault takes the mishaps in turn, first once and then for good.
func (w restWorld) checkFault(t *testing.T, q restQuery, request, turn int) {
	mishap := resttest.Mishaps[turn%len(resttest.Mishaps)]
	lasts := turn/len(resttest.Mishaps)%2 == 1
	w.server.Reset(mishap.At(request, lasts))
	response := q.ask(w.Client)
	asked := fmt.Sprintf("%s\nwith %s at request %d of %v, lasting: %v", q.text, mishap.Name, request, w.server.Reset(nil), lasts)
	if len(harness.Codes(response)) == 0 || mishap.Passes && !lasts {
		agrees(t, asked, response, q.answer, q.ordered)
		return
	}
	for _, code := range harness.Codes(response) {
		if code != "SOURCE_UNAVAILABLE" && code != "DATA_ERROR" && code != "SOURCE_SKIPPED" {
			t.Errorf("%s\ngives %v", asked, code)
		}
	}
}
