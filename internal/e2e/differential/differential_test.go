package differential

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/pgtest"
	"qis/sources/files"
	"qis/versioning"
)

var (
	firstSeed = flag.Int("first-seed", 0, "the first seed of the differential tests")
	seedCount = flag.Int("seeds", 150, "how many queries each differential test generates")
)

// Every source holds every table, and each mention of a table picks a source. So one world
// has every way to spread a query's tables.
var (
	worldSources = []string{"pg1", "pg2", "lite1", "lite2", "my", "csv"}
	worldTables  = []worldTable{{"t0", 14, true}, {"t1", 9, true}, {"t2", 6, true}, {"vacant", 0, true}, {"twins", 10, false}}
	worldColumns = []worldColumn{
		{"id", "integer", catalog.Int}, {"k", "integer", catalog.Int}, {"n", "integer", catalog.Int}, {"b", "bigint", catalog.BigInt},
		{"d", "numeric(8,2)", catalog.Decimal}, {"f", "double precision", catalog.Float}, {"s", "text", catalog.String},
		{"dt", "date", catalog.Date}, {"ok", "boolean", catalog.Boolean},
	}
	worldValues = map[catalog.Kind][]string{
		catalog.Int:      {"0", "1", "1", "2", "2", "3", "4", "7", "-2"},
		catalog.BigInt:   {"1", "2", "3", "9007199254740993", "9007199254740992", "-5000000000"},
		catalog.Decimal:  {"0.10", "0.20", "1.00", "2.00", "2.50", "-3.75", "1234.56"},
		catalog.Float:    {"0.5", "1", "2", "2.5", "-1.25", "1024"},
		catalog.String:   {"a", "A", "ab", "a b", "B", "é", "a%", "it's", "2", "z_"},
		catalog.Date:     {"2024-02-29", "2024-03-01", "1999-12-31", "2025-01-01"},
		catalog.Boolean:  {"true", "false"},
		catalog.DateTime: {"2024-03-10 07:00:00Z", "2024-01-31 12:00:00Z"},
		catalog.JSON:     {`{"a": 1}`, `[1, 2, "a"]`},
	}
)

type worldTable struct {
	name  string
	rows  int
	keyed bool
}

type worldColumn struct {
	name, declared string
	kind           catalog.Kind
}

// world is two gateways over the same sources, and the one PostgreSQL that they must agree with.
type world struct {
	oracle   *pgx.Conn
	gateways map[string]harness.Client
}

func oneOf[T any](random *rand.Rand, options ...T) T { return options[random.IntN(len(options))] }

func (table worldTable) generate(random *rand.Rand) (statements, csv string) {
	var names, declarations []string
	for _, column := range worldColumns {
		names, declarations = append(names, column.name), append(declarations, column.name+" "+column.declared)
	}
	if table.keyed {
		declarations[0] += " PRIMARY KEY"
	}
	statements, csv = "CREATE TABLE "+table.name+" ("+strings.Join(declarations, ", ")+");", strings.Join(names, ",")+"\n"
	for _, id := range random.Perm(table.rows) {
		cells, literals := []string{strconv.Itoa(id)}, []string{strconv.Itoa(id)}
		for _, column := range worldColumns[1:] {
			cell := oneOf(random, worldValues[column.kind]...)
			literal := cell
			if random.IntN(5) == 0 {
				cell, literal = "", "NULL"
			} else if column.kind == catalog.String || column.kind == catalog.Date {
				literal = harness.Quoted(cell)
			}
			cells, literals = append(cells, cell), append(literals, literal)
		}
		copies := 1
		if !table.keyed {
			copies += random.IntN(2)
		}
		statements += strings.Repeat("INSERT INTO "+table.name+" VALUES ("+strings.Join(literals, ", ")+");", copies)
		csv += strings.Repeat(strings.Join(cells, ",")+"\n", copies)
	}
	return statements, csv
}

func newWorld(t *testing.T, links []versioning.Link) world {
	random, folder, all := rand.New(rand.NewPCG(uint64(*firstSeed), 1)), t.TempDir(), ""
	options := files.Options{Types: map[string]catalog.Type{}, Keys: map[string][]string{}}
	wide := map[string]catalog.Type{} // SQLite's values may all fit an Int
	for _, table := range worldTables {
		wide[table.name+".b"] = catalog.BigInt.Type()
		statements, csv := table.generate(random)
		all += statements
		harness.WriteFile(t, filepath.Join(folder, table.name+".csv"), csvWithExtras(csv))
		for _, column := range worldColumns {
			options.Types[table.name+"."+column.name] = column.kind.Type()
		}
		if table.keyed {
			options.Keys[table.name] = []string{"id"}
		}
	}
	withExtraTypes(options.Types)
	withExtraTypes(wide)
	all += addPairing + fillPairing
	db, lite := pgtest.New(t), harness.NewSQLite(t, all+addExtras("lite")+fillExtras("lite"))
	my := harness.NewMySQL(t, strings.ReplaceAll(all, "boolean", "bit(1)")+addExtras("my")+fillExtras("my"))
	db.Exec(t, all+addExtras("pg")+fillExtras("pg")+"ANALYZE")
	w := world{oracleAt(t, db.URL), map[string]harness.Client{}}
	for name, plain := range map[string]bool{"pushed down": false, "plain": true} {
		lite1, lite2 := lite.Connect("lite1"), lite.Connect("lite2")
		lite1.Options.Types, lite2.Options.Types = wide, wide
		caseless := my.Connect("my")
		caseless.Options.CodePoint = true
		caseless.Options.Types = withExtraTypes(map[string]catalog.Type{})
		log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
		w.gateways[name] = harness.Open(t, gateway.Config{Plain: plain, Links: links, Log: log, Sources: []gateway.Source{
			harness.PostgresAt(db.URL, "pg1"), harness.PostgresAt(db.URL, "pg2"), lite1, lite2, caseless,
			{Name: "csv", Connector: must(files.New(folder, options))},
		}})
	}
	return w
}

func oracleAt(t *testing.T, url string) *pgx.Conn {
	oracle := must(pgx.Connect(harness.AsOwner(t), url))
	t.Cleanup(func() { oracle.Close(harness.AsOwner(t)) })
	must(oracle.Exec(harness.AsOwner(t), "SET jit = off; SET timezone = 'UTC'"))
	return oracle
}

// oracleJSON is the one JSON value that a statement selects.
func oracleJSON(t *testing.T, oracle *pgx.Conn, statement string) (answer []byte, err error) {
	err = oracle.QueryRow(harness.AsOwner(t), statement, pgx.QueryExecModeSimpleProtocol).Scan(&answer)
	return answer, err
}

func rowsAsJSON(statement string) string {
	return "SELECT json_build_object('rows', coalesce(json_agg(q), '[]')) FROM (" + statement + ") q"
}

// canonicalJSON spells every number one way, whether it came as a number or a string. Unless ordered, it sorts lists.
func canonicalJSON(text []byte, ordered bool) string {
	var spell func(value any) string
	spell = func(value any) string {
		var parts []string
		switch value := value.(type) {
		case map[string]any:
			for name, member := range value {
				parts = append(parts, name+":"+spell(member))
			}
			slices.Sort(parts)
			return "{" + strings.Join(parts, " ") + "}"
		case []any:
			for _, item := range value {
				parts = append(parts, spell(item))
			}
			if !ordered {
				slices.Sort(parts)
			}
			return "[" + strings.Join(parts, " ") + "]"
		}
		if number, ok := new(big.Rat).SetString(fmt.Sprint(value)); ok {
			if float, _ := number.Float64(); !number.IsInt() && len(fmt.Sprint(value)) > 14 {
				return strconv.FormatFloat(float, 'g', 12, 64) // the last digits of a root or a quotient depend on the method
			}
			return number.RatString()
		}
		return fmt.Sprintf("%#v", value)
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return "not JSON"
	}
	return spell(value)
}

// agrees reports how a response differs from PostgreSQL's answer.
func agrees(t *testing.T, asked string, response *gateway.Response, answer []byte, ordered bool) {
	t.Helper()
	got, want := canonicalJSON(response.Data, ordered), canonicalJSON(answer, ordered)
	if len(harness.Codes(response)) > 0 {
		t.Errorf("%s\nfails: %v %v", asked, response.Errors, response.Notices)
	} else if got != want {
		same := 0
		for same < min(len(got), len(want)) && got[same] == want[same] {
			same++
		}
		from := max(0, same-60)
		t.Errorf("%s\n got: %.200s\nwant: %.200s\nsent: %v", asked, got[from:], want[from:], harness.Statements(response))
	}
}

// sourcePicker favours a few sources, so that large parts of some queries are pushed down whole.
func sourcePicker(random *rand.Rand) func() string {
	var favoured []string
	for range 1 + random.IntN(3) {
		favoured = append(favoured, oneOf(random, worldSources...))
	}
	return func() string { return oneOf(random, favoured...) }
}
