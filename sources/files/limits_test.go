package files

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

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
	refused := func(name, content string, limits Limits, option string) {
		t.Helper()
		folder := t.TempDir()
		write(t, folder, "good.csv", "a\n1\n")
		write(t, folder, name, content)
		c := open(t, folder, Options{Limits: limits})
		schema := capture(t, c, nil)
		expect(t, showAll(t, c, schema), "good = a:Int / 1")
		expectError(t, fmt.Errorf("%v", schema.Problems), name, "raise "+option)
	}
	for _, format := range filetest.Formats {
		name, content := "big."+format.Extension, format.Save(t, manyRows(200))
		refused(name, content, Limits{Size: 100}, "max_size")
		if strings.HasSuffix(name, "gz") || format.Extension == "xlsx" || format.Extension == "parquet" {
			refused(name, content, Limits{Unzipped: 5000}, "max_unzipped")
		} else {
			refused(name+".gz", zipped(t, content), Limits{Unzipped: 5000}, "max_unzipped")
		}
	}
	type deep struct {
		A struct{ B struct{ C struct{ D int32 } } }
	}
	refused("deep.xml", "<r><a><b><c>1</c></b></a></r>", Limits{Depth: 3}, "max_depth")
	refused("deep.json", `[{"a":{"b":{"c":1}}}]`, Limits{Depth: 3}, "max_depth")
	refused("deep.parquet", parquetOf(t, deep{}), Limits{Depth: 3}, "max_depth")
}

func TestProgressIsShownAndThenCleared(t *testing.T) {
	defer func(usual time.Duration) { reportEvery = usual }(reportEvery)
	reportEvery = time.Millisecond
	var shown []string
	var once sync.Once
	told := make(chan struct{})
	options := Options{Log: onLog("found the types", func() { <-told }), Progress: func(status string) {
		if shown = append(shown, status); status == "t.csv: finding the types of t, 100%" {
			once.Do(func() { close(told) })
		}
	}}
	expect(t, loaded(t, "t.csv", "a\n1\n", options), "a:Int / 1")
	expect(t, shown[len(shown)-1], "")
}
