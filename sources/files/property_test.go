package files_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"qis/catalog"
	"qis/internal/testkit/filetest"
	"qis/sources/files"
	"qis/sources/files/fault"
	"qis/sources/files/testkit"
)

var tableCount = flag.Int("tables", 40, "how many random tables to write in every dialect")

func servedOf(t *testing.T, c *files.Connector, schema *catalog.Schema) filetest.Served {
	table := schema.Tables[0]
	served := filetest.Served{Doubted: func(column string) bool {
		return slices.ContainsFunc(schema.Questions, func(q catalog.OpenQuestion) bool { return q.Column == column && !q.OfOrder })
	}}
	for _, column := range table.Columns {
		served.Header = append(served.Header, column.Name)
		served.Text = append(served.Text, column.Type.Is(catalog.String))
	}
	for _, cells := range testkit.RowsOf(t, testkit.Compile(t, c, schema, testkit.ScanOf(t, schema, table.Name.Name))) {
		row := make([]*string, len(cells))
		for i := range cells {
			if cells[i] != "∅" {
				row[i] = &cells[i]
			}
		}
		served.Rows = append(served.Rows, row)
	}
	return served
}

func TestRandomTablesAreReadRightlyOrQuestionedOrRefused(t *testing.T) {
	folder := t.TempDir()
	var read, questioned, refused int
	for seed := range uint64(*tableCount) {
		table := filetest.Awkward(rand.New(rand.NewPCG(seed, 17)))
		for i, dialect := range filetest.Dialects {
			content := dialect.Save(t, table)
			c := testkit.Open(t, testkit.Write(t, folder, "t."+dialect.Extension, content), files.Options{})
			schema, err := c.Capture(t.Context(), nil)
			switch {
			case fault.Find(err) != nil:
				refused++
				t.Logf("seed %d, dialect %d: %v", seed, i, fault.Find(err))
			case err != nil:
				t.Fatal(err)
			case len(schema.Questions) > 0:
				questioned++
			default:
				read++
			}
			if err == nil {
				if wrong := table.Misread(servedOf(t, c, schema)); wrong != "" {
					t.Errorf("seed %d, dialect %d: %s, in %.400q", seed, i, wrong, content)
				}
			}
			testkit.Expect(t, c.Close(), nil)
		}
	}
	t.Logf("%d read, %d with a question, %d refused", read, questioned, refused)
	if refused*20 > read || questioned > read {
		t.Error("too few are simply read")
	}
}
