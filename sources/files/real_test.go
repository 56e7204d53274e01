package files

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
	"qis/internal/testkit/testenv"
	"qis/query"
	"qis/query/scalar"
)

func TestRealFiles(t *testing.T) {
	for name, want := range map[string]string{
		"hgnc/hgnc_complete_set.txt.gz":                         "43882 x 54, from hgnc_id",
		"gene2go-mf/edge_Gene_enables_MolecularFunction.csv.gz": "223402 x 4, from source_id",
		"gene2go-mf/node_MolecularFunction.csv.gz":              "5038 x 2, from identifier",
		"gtopdb/targets_and_families.csv":                       "3352 x 37, from Type",
		"goa-human/test-uniprot.gaf":                            "232 x 17, from column_1",
		"goa-human/goa_human_head_gaf22.gaf":                    "10 x 17, from column_1",
		"eav-measurements/mof.csv":                              "60889 x 4, from eventID",
		"parquet-penguins/penguins.parquet":                     "342 x 7, from species",
	} {
		t.Run(name, func(t *testing.T) {
			c := open(t, testenv.Data(t, name), Options{})
			schema := capture(t, c, nil)
			scan := scanOf(t, schema, tableNameOf(filepath.Base(name)))
			rows := rowsOf(t, compile(t, c, schema, scan))
			expect(t, fmt.Sprintf("%d x %d, from %s", len(rows), len(scan.Columns), scan.Columns[0].Def.Name), want)
		})
	}
}

func TestRealFilesOfSeveralTables(t *testing.T) {
	for name, want := range map[string]map[string]int{
		"xlsx-alien-fishes/ExotischeVissenVlaanderen2016.xlsx": {"Checklist": 25, "Blad5": 12},
		"pubmed-xml/pubmed1.xml":                               {"PubmedArticle": 2},
		"pubmed-xml/pubmed7.xml":                               {"PubmedArticle": 1},
		"go-nucleus/go-nucleus.json":                           {"nodes": 318, "edges": 465},
		"go-nucleus/go-nucleus.owl":                            {"Class": 204},
		"skos-physh/physh.rdf.gz":                              {"altLabel": 608, "broader": 3629},
	} {
		t.Run(name, func(t *testing.T) {
			c := open(t, testenv.Data(t, name), Options{})
			schema := capture(t, c, nil)
			expect(t, len(schema.Problems), 0)
			for table, rows := range want {
				expect(t, len(rowsOf(t, compile(t, c, schema, scanOf(t, schema, table)))), rows)
			}
		})
	}
}

func TestCSVSpectrum(t *testing.T) {
	c := open(t, testenv.Data(t, "csv-spectrum/csvs"), Options{AllText: true})
	schema := capture(t, c, nil)
	expect(t, len(schema.Tables), 11)
	for _, table := range schema.Tables {
		var got, want []map[string]string
		text, err := os.ReadFile(testenv.Data(t, "csv-spectrum/json/"+table.Name.Name+".json"))
		if err != nil || json.Unmarshal(text, &want) != nil {
			t.Fatal(table.Name, err)
		}
		for _, row := range rowsOf(t, compile(t, c, schema, scanOf(t, schema, table.Name.Name))) {
			object := map[string]string{}
			for i, cell := range row {
				object[table.Columns[i].Name] = cell
			}
			got = append(got, object)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", table.Name, got, want)
		}
	}
}

// lookUpIn loads a file, and returns a function that gives one column of the rows that meet a condition on another.
func lookUpIn(b testing.TB, file, by, wanted string, op query.Op) func(query.Arg) []scalar.Value {
	c := open(b, testenv.Data(b, file), Options{})
	schema := capture(b, c, nil)
	scan := scanOf(b, schema, schema.Tables[0].Name.Name)
	ref := func(name string) query.Ref {
		return scan.Columns[slices.IndexFunc(scan.Columns, func(c query.ScanColumn) bool { return c.Def.Name == name })].Ref
	}
	tree := query.Where(scan, query.Test(op, ref(by), query.Param{Of: ref(by).Of, IsSet: op == query.OpIn}))
	statement, err := c.Compile(tree, []query.Ref{ref(wanted)}, schema.Fingerprint)
	if err != nil {
		b.Fatal(err)
	}
	return func(arg query.Arg) (found []scalar.Value) {
		sink := rowSink(func(cells []string) { found = append(found, scalar.Text(cells[0])) })
		if err := statement.Run(b.Context(), []query.Arg{arg}, sink); err != nil {
			b.Fatal(err)
		}
		return found
	}
}

func cytokineGenes(t testing.TB) func() int {
	functions := lookUpIn(t, "gene2go-mf/node_MolecularFunction.csv.gz", "name", "identifier", query.OpLike)
	edges := lookUpIn(t, "gene2go-mf/edge_Gene_enables_MolecularFunction.csv.gz", "target_id", "source_id", query.OpIn)
	genes := lookUpIn(t, "hgnc/hgnc_complete_set.txt.gz", "entrez_id", "symbol", query.OpIn)
	return func() int {
		return len(genes(query.Arg{Set: edges(query.Arg{Set: functions(query.Arg{Value: scalar.Text("%cytokine%")})})}))
	}
}

func TestCytokineGenes(t *testing.T) { expect(t, cytokineGenes(t)(), 511) }

func BenchmarkCytokineGenes(b *testing.B) {
	count := cytokineGenes(b)
	for b.Loop() {
		count()
	}
}

func generated(t testing.TB, rows int) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "t.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "id,customerId,name,city,price,quantity,paid,day,at,note")
	for i := range rows {
		fmt.Fprintf(out, "%d,%d,Person %d,City %d,%d.%02d,%d,%t,2024-%02d-%02d,2024-03-10T%02d:%02d:00Z,\"one, two\"\n",
			i, i*7919%50021, i, i%500, i%1000, i%100, i%17, i%2 == 0, 1+i%12, 1+i%28, i%24, i%60)
	}
	expect(t, out.Flush(), nil)
	return file.Name()
}

func TestLookupsUseIndexes(t *testing.T) {
	c := open(t, generated(t, 2000), Options{Keys: map[string][]string{"t": {"name"}}, Indexes: map[string][][]string{"t": {{"city"}, {"gone"}}}})
	schema := capture(t, c, nil)
	db, err := sql.Open("sqlite", fileURI(c.current.path, "immutable=1"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	scan := scanOf(t, schema, "t")
	var indexed []string
	for _, column := range scan.Columns[:6] {
		text := compile(t, c, schema, query.Where(scan, query.Test(query.OpEq, column.Ref, query.Param{Of: column.Of}))).Text()
		var plan string
		if err := db.QueryRow("EXPLAIN QUERY PLAN "+text, 1).Scan(new(int), new(int), new(int), &plan); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(plan, "USING INDEX") {
			indexed = append(indexed, column.Def.Name)
		}
	}
	expect(t, strings.Join(indexed, " "), "id customerId name city")
	expect(t, schema.Tables[0].Unique([]string{"name"}), true)
	expect(t, schema.Tables[0].Columns[8].Type, catalog.DateTime.Type())
}

func BenchmarkLoad(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			path := generated(b, rows)
			for b.Loop() {
				capture(b, open(b, path, Options{}), nil)
			}
		})
	}
}
