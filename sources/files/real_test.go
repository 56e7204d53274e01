package files_test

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

	"qis/sources/files"
	"qis/sources/files/testkit"

	"qis/catalog"
	"qis/internal/testkit/testenv"
	"qis/query"
	"qis/query/scalar"
	"qis/sources/files/format"
)

func TestRealFiles(t *testing.T) {
	for name, want := range map[string]string{
		"hgnc/hgnc_complete_set.txt.gz":                         "43882 x 54, from hgnc_id",
		"gene2go-mf/edge_Gene_enables_MolecularFunction.csv.gz": "223402 x 4, from source_id",
		"gene2go-mf/node_MolecularFunction.csv.gz":              "5038 x 2, from identifier",
		"gtopdb/targets_and_families.csv":                       "3352 x 37, from Type",
		"goa-human/test-uniprot.gaf":                            "232 x 17, from db",
		"goa-human/goa_human_head_gaf22.gaf":                    "10 x 17, from db",
		"eav-measurements/mof.csv":                              "60889 x 4, from eventID",
		"parquet-penguins/penguins.parquet":                     "342 x 7, from species",
	} {
		t.Run(name, func(t *testing.T) {
			c := testkit.Open(t, testenv.Data(t, name), files.Options{})
			schema := testkit.Capture(t, c, nil)
			scan := testkit.ScanOf(t, schema, format.TableNameOf(filepath.Base(name)))
			rows := testkit.RowsOf(t, testkit.Compile(t, c, schema, scan))
			testkit.Expect(t, fmt.Sprintf("%d x %d, from %s", len(rows), len(scan.Columns), scan.Columns[0].Def.Name), want)
			testkit.Expect(t, testkit.Asked(schema), "")
		})
	}
}

func TestRealFilesOfSeveralTables(t *testing.T) {
	for name, want := range map[string]map[string]int{
		"xlsx-alien-fishes/ExotischeVissenVlaanderen2016.xlsx": {"Checklist": 25, "Blad5": 11},
		"pubmed-xml/pubmed1.xml":                               {"PubmedArticle": 2},
		"pubmed-xml/pubmed7.xml":                               {"PubmedArticle": 1},
		"go-nucleus/go-nucleus.json":                           {"nodes": 318, "edges": 465},
		"go-nucleus/go-nucleus.owl":                            {"Class": 204},
		"skos-physh/physh.rdf.gz":                              {"altLabel": 608, "broader": 3629},
	} {
		t.Run(name, func(t *testing.T) {
			c := testkit.Open(t, testenv.Data(t, name), files.Options{})
			schema := testkit.Capture(t, c, nil)
			testkit.Expect(t, len(schema.Problems), 0)
			// The years of one column have "1980s" and "17th c." among them.
			testkit.Expect(t, strings.TrimPrefix(testkit.Asked(schema), "Checklist.Introduction:type"), "")
			for table, rows := range want {
				testkit.Expect(t, len(testkit.RowsOf(t, testkit.Compile(t, c, schema, testkit.ScanOf(t, schema, table)))), rows)
			}
		})
	}
}

func TestCSVSpectrum(t *testing.T) {
	c := testkit.Open(t, testenv.Data(t, "csv-spectrum/csvs"), files.Options{AllText: true})
	schema := testkit.Capture(t, c, nil)
	testkit.Expect(t, len(schema.Tables), 11)
	for _, table := range schema.Tables {
		var got, want []map[string]string
		text, err := os.ReadFile(testenv.Data(t, "csv-spectrum/json/"+table.Name.Name+".json"))
		if err != nil || json.Unmarshal(text, &want) != nil {
			t.Fatal(table.Name, err)
		}
		for _, row := range testkit.RowsOf(t, testkit.Compile(t, c, schema, testkit.ScanOf(t, schema, table.Name.Name))) {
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
	c := testkit.Open(b, testenv.Data(b, file), files.Options{})
	schema := testkit.Capture(b, c, nil)
	scan := testkit.ScanOf(b, schema, schema.Tables[0].Name.Name)
	ref := func(name string) query.Ref {
		return scan.Columns[slices.IndexFunc(scan.Columns, func(c query.ScanColumn) bool { return c.Def.Name == name })].Ref
	}
	tree := query.Where(scan, query.Test(op, ref(by), query.Param{Of: ref(by).Of, IsSet: op == query.OpIn}))
	statement, err := c.Compile(tree, []query.Ref{ref(wanted)}, schema.Fingerprint)
	if err != nil {
		b.Fatal(err)
	}
	return func(arg query.Arg) (found []scalar.Value) {
		sink := testkit.RowSink(func(cells []string) { found = append(found, scalar.Text(cells[0])) })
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

func TestCytokineGenes(t *testing.T) { testkit.Expect(t, cytokineGenes(t)(), 511) }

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
	testkit.Expect(t, out.Flush(), nil)
	return file.Name()
}

func TestLookupsUseIndexes(t *testing.T) {
	c := testkit.Open(t, generated(t, 2000), files.Options{Keys: map[string][]string{"t": {"name"}}, Indexes: map[string][][]string{"t": {{"city"}, {"gone"}}}})
	schema := testkit.Capture(t, c, nil)
	db, err := sql.Open("sqlite", c.CopyURI())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	scan := testkit.ScanOf(t, schema, "t")
	var indexed []string
	for _, column := range scan.Columns[:6] {
		text := testkit.Compile(t, c, schema, query.Where(scan, query.Test(query.OpEq, column.Ref, query.Param{Of: column.Of}))).Text()
		var plan string
		if err := db.QueryRow("EXPLAIN QUERY PLAN "+text, 1).Scan(new(int), new(int), new(int), &plan); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(plan, "USING INDEX") {
			indexed = append(indexed, column.Def.Name)
		}
	}
	testkit.Expect(t, strings.Join(indexed, " "), "id customerId name city")
	testkit.Expect(t, schema.Tables[0].Unique([]string{"name"}), true)
	testkit.Expect(t, schema.Tables[0].Columns[8].Type, catalog.DateTime.Type())
}

func BenchmarkLoad(b *testing.B) {
	for _, rows := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			path := generated(b, rows)
			for b.Loop() {
				testkit.Capture(b, testkit.Open(b, path, files.Options{}), nil)
			}
		})
	}
}
