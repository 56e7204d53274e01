package format_test

import (
	"fmt"
	"strings"
	"testing"

	"qis/sources/files"
	"qis/sources/files/testkit"

	"qis/internal/testkit/filetest"
)

func manyRows(count int) filetest.Table {
	table := filetest.Table{Name: "big", Header: []string{"id", "text"}}
	for i := range count {
		table.Rows = append(table.Rows, []string{fmt.Sprint(i), strings.Repeat("x", 100)})
	}
	return table
}

func TestAFilePastALimitIsRefusedAlone(t *testing.T) {
	refused := func(name, content string, limits files.Limits, option string) {
		t.Helper()
		folder := t.TempDir()
		testkit.Write(t, folder, "good.csv", "a\n1\n")
		testkit.Write(t, folder, name, content)
		c := testkit.Open(t, folder, files.Options{Limits: limits})
		schema := testkit.Capture(t, c, nil)
		testkit.Expect(t, testkit.ShowAll(t, c, schema), "good = a:Int / 1")
		testkit.ExpectError(t, fmt.Errorf("%v", schema.Problems), name, "raise "+option)
	}
	for _, format := range filetest.Formats {
		name, content := "big."+format.Extension, format.Save(t, manyRows(200))
		refused(name, content, files.Limits{Size: 100}, "max_size")
		if strings.HasSuffix(name, "gz") || format.Extension == "xlsx" || format.Extension == "parquet" {
			refused(name, content, files.Limits{Unzipped: 5000}, "max_unzipped")
		} else {
			refused(name+".gz", testkit.Zipped(t, content), files.Limits{Unzipped: 5000}, "max_unzipped")
		}
	}
	type deep struct {
		A struct{ B struct{ C struct{ D int32 } } }
	}
	refused("deep.xml", "<r><a><b><c>1</c></b></a></r>", files.Limits{Depth: 3}, "max_depth")
	refused("deep.json", `[{"a":{"b":{"c":1}}}]`, files.Limits{Depth: 3}, "max_depth")
	refused("deep.parquet", parquetOf(t, deep{}), files.Limits{Depth: 3}, "max_depth")
}
