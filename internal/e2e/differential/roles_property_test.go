package differential

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/testkit/pgtest"
	"qis/sources/files"
)

// hidingRules keep from the role, each in its own way, the rows that are not ann's. That of lite2 is its export.
var hidingRules = map[string]string{
	"pg1":   "owner = :sub",
	"pg2":   "owner IN (SELECT name FROM pg2.person WHERE login = :sub)",
	"lite1": "owner IN (SELECT name FROM pg1.person WHERE login = :sub)",
	"lite2": "owner = 'ann'",
	"my":    "owner IN (:teams)",
	"csv":   "EXISTS (SELECT 1 FROM lite1.person WHERE name >= owner AND login = :sub)",
}

// poison is a value of column n that only hidden rows have, and that the generated SQL fails on.
const poison = -77

// hidingWorld is the world of the differential tests with two more columns, owner and secret, and with more rows.
// The role sees neither, and its oracle has neither.
type hidingWorld struct {
	world
	*rand.Rand
	databases map[string]harness.Database
	folder    string
	// visible holds the rows of each table that never change, where "" is null.
	visible map[string][][]string
}

func (w *hidingWorld) row(id int) []string {
	row := []string{strconv.Itoa(id)}
	for _, column := range worldColumns[1:] {
		if row = append(row, ""); w.IntN(5) > 0 {
			row[len(row)-1] = oneOf(w.Rand, worldValues[column.kind]...)
		}
	}
	return row
}

func insertion(table string, row []string) string {
	literals := make([]string, len(row))
	for i, cell := range row {
		switch literals[i] = cell; {
		case cell == "":
			literals[i] = "NULL"
		case i >= len(worldColumns) || worldColumns[i].kind == catalog.String || worldColumns[i].kind == catalog.Date:
			literals[i] = harness.Quoted(cell)
		}
	}
	names := append(worldColumnNames(), "owner", "secret")[:len(row)]
	return "INSERT INTO " + table + " (" + strings.Join(names, ", ") + ") VALUES (" + strings.Join(literals, ", ") + ");"
}

// rehide replaces all that is hidden, with up to some rows for each table. Visible rows point to the ids of those.
func (w *hidingWorld) rehide(t *testing.T, most int) {
	statements := "DELETE FROM pairing;"
	for _, table := range worldTables {
		var rows [][]string
		for _, row := range w.visible[table.name] {
			rows = append(rows, append(slices.Clone(row), "ann", fmt.Sprint("s", w.Int())))
		}
		for i := range most {
			if w.IntN(4) > 0 {
				row := append(w.row(3*i+1), oneOf(w.Rand, "bob", "bob", ""), fmt.Sprint("s", w.Int()))
				if w.IntN(2) == 0 {
					row[2] = strconv.Itoa(poison)
				}
				rows = append(rows, row)
			}
		}
		w.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		csv := strings.Join(append(worldColumnNames(), "owner", "secret"), ",") + "\n"
		statements += "DELETE FROM " + table.name + ";"
		for _, row := range rows {
			statements, csv = statements+insertion(table.name, row), csv+strings.Join(row, ",")+"\n"
		}
		harness.WriteFile(t, filepath.Join(w.folder, table.name+".csv"), csvWithExtras(csv))
	}
	for engine, db := range w.databases {
		db.Exec(t, statements+fillPairing+fillExtras(engine))
	}
	for _, c := range w.gateways {
		must(c.Capture(t.Context(), "csv"))
	}
}

func worldColumnNames() (names []string) {
	for _, column := range worldColumns {
		names = append(names, column.name)
	}
	return names
}

func newHidingWorld(t *testing.T) *hidingWorld {
	w := &hidingWorld{Rand: rand.New(rand.NewPCG(uint64(*firstSeed), 7)), folder: t.TempDir(), visible: map[string][][]string{}}
	options := files.Options{Types: map[string]catalog.Type{}, Keys: map[string][]string{}}
	wide := map[string]catalog.Type{}
	seen, all := "", "CREATE TABLE person(name text, login text); INSERT INTO person VALUES ('ann', 'ann'), ('bob', 'bob');"
	for _, table := range worldTables {
		create, _ := worldTable{table.name, 0, table.keyed}.generate(nil)
		seen, all = seen+create, all+strings.TrimSuffix(create, ");")+", owner text, secret text);"
		for id := range table.rows {
			if id%3 != 1 {
				row := w.row(id)
				w.visible[table.name], seen = append(w.visible[table.name], row), seen+insertion(table.name, row)
			}
		}
		for _, column := range worldColumns {
			options.Types[table.name+"."+column.name] = column.kind.Type()
		}
		if wide[table.name+".b"] = catalog.BigInt.Type(); table.keyed {
			options.Keys[table.name] = []string{"id"}
		}
	}
	oracle := pgtest.New(t)
	oracle.Exec(t, seen+addPairing+fillPairing+addExtras("pg")+fillExtras("pg"))
	withExtraTypes(options.Types)
	withExtraTypes(wide)
	all += addPairing
	pg, lite := harness.NewPostgres(t, all+addExtras("pg")), harness.NewSQLite(t, all+addExtras("lite"))
	my := harness.NewMySQL(t, strings.ReplaceAll(all, "boolean", "bit(1)")+addExtras("my"))
	w.oracle, w.databases = oracleAt(t, oracle.URL), map[string]harness.Database{"pg": pg, "lite": lite, "my": my}
	w.rehide(t, 0)

	role, export := access.Role{Name: "member", Declared: true}, []catalog.Share{{Table: "pairing"}}
	for _, source := range worldSources {
		if source != "csv" {
			role.Tables = append(role.Tables, access.Grant{Share: catalog.Share{Table: source + ".pairing"}})
		}
		for _, table := range worldTables {
			share := catalog.Share{Table: table.name, Columns: append(worldColumnNames(), "j", "ts"), Rows: hidingRules[source]}
			if strings.HasPrefix(source, "pg") {
				share.Columns = append(share.Columns, "tags")
			}
			if source == "lite2" {
				export, share = append(export, share), catalog.Share{}
			}
			share.Table = source + "." + table.name
			role.Tables = append(role.Tables, access.Grant{Share: share})
		}
	}
	w.gateways = map[string]harness.Client{}
	for name, plain := range map[string]bool{"pushed down": false, "plain": true} {
		lite1, lite2, caseless := lite.Connect("lite1"), lite.Connect("lite2"), my.Connect("my")
		lite1.Options.Types, lite2.Options.Types, lite2.Options.Export, caseless.Options.CodePoint = wide, wide, export, true
		caseless.Options.Types = withExtraTypes(map[string]catalog.Type{})
		w.gateways[name] = harness.Open(t, gateway.Config{Plain: plain, Links: everyLink(), Roles: []access.Role{role}, Sources: []gateway.Source{
			pg.Connect("pg1"), pg.Connect("pg2"), lite1, lite2, caseless, {Name: "csv", Connector: must(files.New(w.folder, options))},
		}})
	}
	return w
}

// generated is a random request, and PostgreSQL's statement for it.
type generated struct {
	text, direct string
	ordered      bool
	send         func(harness.Member) *gateway.Response
}

func generatedGraphQL(random *rand.Rand) generated {
	g := &graphWriter{Rand: random, source: sourcePicker(random)}
	request := object([]both{g.root()})
	return generated{request.graph, "SELECT " + request.sql, true, func(m harness.Member) *gateway.Response { return m.Ask(request.graph) }}
}

var (
	sqlParameter  = regexp.MustCompile(`:p\d+`)
	sqlSourceName = regexp.MustCompile(`\b(` + strings.Join(worldSources, "|") + `)\.`)
	sqlColumnN    = regexp.MustCompile(`\bx\d+\.n\b`)
)

func generatedSQL(random *rand.Rand) generated {
	g := &sqlWriter{Rand: random, source: sourcePicker(random), variables: map[string]any{}, literals: map[string]string{}}
	text, ordered := g.statement()
	used := sqlParameter.FindAllString(text, -1)
	maps.DeleteFunc(g.variables, func(name string, _ any) bool { return !slices.Contains(used, ":"+name) })
	direct := sqlParameter.ReplaceAllStringFunc(sqlSourceName.ReplaceAllString(text, ""), func(name string) string { return g.literals[name[1:]] })
	text = sqlColumnN.ReplaceAllString(text, fmt.Sprintf("($0 + 0 / ($0 + %d))", -poison))
	return generated{text + string(must(json.Marshal(g.variables))), rowsAsJSON(direct), ordered, func(m harness.Member) *gateway.Response {
		return m.RunSQL(m.Ctx, text, g.variables, gateway.Options{Explain: true})
	}}
}

func TestWhatARoleMayNotSeeChangesNoneOfItsResponses(t *testing.T) {
	w := newHidingWorld(t)
	first := map[string]string{}
	for round, hidden := range []int{0, 6, 15} {
		w.rehide(t, hidden)
		for seed := *firstSeed; seed < *firstSeed+*seedCount/2 && !t.Failed(); seed++ {
			random := rand.New(rand.NewPCG(uint64(seed), 8))
			request := []func(*rand.Rand) generated{generatedGraphQL, generatedSQL}[seed%2](random)
			for mode, c := range w.gateways {
				asked := fmt.Sprintf("seed %d, %s: %s", seed, mode, request.text)
				response := request.send(c.As("member", "sub", "ann", "teams", []any{"ann", "cy"}))
				whole := string(response.JSON())
				if !request.ordered {
					whole = canonicalJSON(response.JSON(), false)
				}
				if round == 0 {
					first[asked] = whole
					agrees(t, asked, response, must(oracleJSON(t, w.oracle, request.direct)), request.ordered)
				} else if whole != first[asked] {
					t.Errorf("%s\nwith hidden rows: %.1000s\n     with none: %.1000s", asked, whole, first[asked])
				}
			}
		}
	}
	// The test is worth something only if the poison works on those who can see it.
	w.gateways["pushed down"].ExpectRowsOf(fmt.Sprintf("SELECT id FROM pg1.t0 WHERE 0 / (n + %d) = 1", -poison), "null", "DATA_ERROR")
}
