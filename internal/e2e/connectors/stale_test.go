package connectors

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/sources/eav"
)

func TestAFileThatCannotBeReloadedIsDeclaredStale(t *testing.T) {
	path := harness.WriteFile(t, filepath.Join(t.TempDir(), "t.csv"), "n\n1\n")
	cached := harness.StoredQuery("q", "SELECT n FROM s.t")
	cached.Cache = time.Hour
	c := harness.Open(t, gateway.Config{Sources: []gateway.Source{harness.FileSource("s", path)}, Queries: []declare.Query{cached}})
	expect := func(n string, codes ...string) {
		t.Helper()
		c.Expect(`{ s_t { n } }`, `{"s_t":[{"n":`+n+`}]}`, codes...)
		c.Expect(`{ s_t_aggregate { aggregate { count } } }`, `{"s_t_aggregate":{"aggregate":{"count":1}}}`, codes...)
		c.Expect(`{ q { n } }`, `{"q":[{"n":`+n+`}]}`, codes...)
	}
	expect("1")
	for _, spoil := range []func(){func() { harness.WriteFile(t, path, "n\n2,3\n") }, func() { must(0, os.Remove(path)) }} {
		spoil()
		if _, err := c.Capture(t.Context(), "s"); err == nil {
			t.Fatal("the spoilt file was captured")
		}
		expect("1", harness.SourceStale)
	}
	harness.WriteFile(t, path, "n\n2\n")
	must(c.Capture(t.Context(), "s"))
	expect("2")
}

func TestOnlyWhatComesFromTheBadFileOfAFolderIsStale(t *testing.T) {
	folder := t.TempDir()
	harness.WriteFile(t, filepath.Join(folder, "good.csv"), "n\n1\n")
	facts := harness.WriteFile(t, filepath.Join(folder, "facts.csv"), "id,kind,reading\n1,mass,5\n")
	source := harness.FileSource("s", folder)
	source.Connector = eav.New(source.Connector, eav.Options{Plain: []eav.Plain{{Name: "sample", Facts: eav.Facts{Table: "facts", Entity: []string{"id"}, Attribute: "kind", Value: "reading"}}}})
	c := harness.Serve(t, source)
	harness.WriteFile(t, facts, "")
	must(c.Capture(t.Context(), "s"))
	c.Expect(`{ s_good { n } }`, `{"s_good":[{"n":1}]}`)
	c.Expect(`{ s_facts { reading } }`, `{"s_facts":[{"reading":5}]}`, harness.SourceStale)
	c.Expect(`{ s_sample { mass } }`, `{"s_sample":[{"mass":5}]}`, harness.SourceStale)
}
