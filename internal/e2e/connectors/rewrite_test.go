package connectors

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/testkit/filetest"
	"qis/query"
	"qis/sources/files"
)

// servedNow reads every column of the table by its present field. It is false if the schema has changed meanwhile.
func servedNow(c harness.Client) (served filetest.Served, stale, consistent bool) {
	table := c.Current().Catalog.Source("s").Tables[0]
	columns := slices.DeleteFunc(slices.Clone(table.Columns), func(c *catalog.Column) bool { return c.Status != catalog.Live })
	slices.SortFunc(columns, func(a, b *catalog.Column) int { return a.Position - b.Position })
	var fields []string
	for _, column := range columns {
		served.Header = append(served.Header, column.Def.Name)
		served.Text = append(served.Text, column.Def.Type.Is(catalog.String))
		fields = append(fields, column.Current().Name)
	}
	response := c.Ask("{ s_t { " + strings.Join(fields, " ") + " } }")
	var data map[string][]map[string]any
	decoder := json.NewDecoder(bytes.NewReader(response.Data))
	decoder.UseNumber()
	must(0, decoder.Decode(&data))
	for _, object := range data["s_t"] {
		row := make([]*string, len(fields))
		for i, field := range fields {
			if object[field] != nil {
				row[i] = new(fmt.Sprint(object[field]))
			}
		}
		served.Rows = append(served.Rows, row)
	}
	served.Doubted = func(column string) bool {
		return slices.ContainsFunc(response.Notices, func(n query.Notice) bool {
			return n.Code == query.DataAmbiguous && n.Element == strings.TrimSuffix("t."+column, ".")
		})
	}
	return served, slices.Contains(harness.Codes(response), harness.SourceStale), table == c.Current().Catalog.Source("s").Tables[0]
}

// rewriteSlowly writes a file in place, a part at a time, as an exporter does. A part of delimited text is whole lines, and so looks like a whole file.
func rewriteSlowly(path, content string, between func()) {
	const parts = 6
	file := must(os.Create(path))
	defer file.Close()
	lines := strings.SplitAfter(content, "\n")
	if len(lines) < 3 {
		lines = strings.SplitAfter(content, "\x00")
	}
	for part := range slices.Chunk(lines, len(lines)/parts+1) {
		must(file.WriteString(strings.Join(part, "")))
		between()
	}
}

func TestAFileThatIsRewrittenInPlaceIsServedWholeOrStale(t *testing.T) {
	for i, dialect := range filetest.Dialects {
		t.Run(fmt.Sprint(i, dialect.Extension), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(i), 2))
			last := filetest.Table{Name: "t", Header: []string{"id", "c0"}, Rows: [][]string{{"1", "a"}, {"2", "b"}}}
			path := harness.WriteFile(t, filepath.Join(t.TempDir(), "t."+dialect.Extension), dialect.Save(t, last))
			must(0, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
			source := gateway.Source{Name: "s", Connector: must(files.New(path, files.Options{Quiet: files.UsualQuiet}))}
			c := harness.Open(t, gateway.Config{Sources: []gateway.Source{source}, Watch: 20 * time.Millisecond})
			next := filetest.Awkward(random)
			written := time.Now()
			rewriteSlowly(path, dialect.Save(t, next), func() {
				time.Sleep(30 * time.Millisecond)
				served, _, consistent := servedNow(c)
				if time.Since(written) > files.UsualQuiet {
					t.Skip("the machine held the writer up for longer than qis waits")
				}
				if wrong := last.Misread(served); consistent && wrong != "" {
					t.Errorf("during the rewrite: %s", wrong)
				}
				written = time.Now()
			})
			_, refusal := c.Capture(t.Context(), "s")
			served, stale, _ := servedNow(c)
			if refusal == nil {
				last = next
			}
			if wrong := last.Misread(served); wrong != "" || stale != (refusal != nil) {
				t.Errorf("after the rewrite, which gave %v: stale %v: %s", refusal, stale, wrong)
			}
		})
	}
}

func TestAFileThatIsStillBeingWrittenIsDeclaredStale(t *testing.T) {
	path := harness.WriteFile(t, filepath.Join(t.TempDir(), "t.csv"), "n\n1\n")
	source := gateway.Source{Name: "s", Connector: must(files.New(path, files.Options{Quiet: files.UsualQuiet}))}
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{source}, Watch: 20 * time.Millisecond})
	file := must(os.Create(path))
	defer file.Close()
	must(file.WriteString("n\n"))
	for deadline := time.Now().Add(time.Minute); c.Health()[0].Err == nil && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		must(file.WriteString("2\n"))
	}
	c.Expect(`{ s_t { n } }`, `{"s_t":[{"n":1}]}`, harness.SourceStale)
	harness.AwaitData(c, `{ s_t { n } }`, `{"n":2}`)
}
