package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"qis/internal/declare"
	"qis/internal/gateway"
	"qis/sources/eav"
)

const sourceStale = "SOURCE_STALE"

func TestAFileThatCannotBeReloadedIsDeclaredStale(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "t.csv"), "n\n1\n")
	cached := storedQuery("q", "SELECT n FROM s.t")
	cached.Cache = time.Hour
	c := open(t, gateway.Config{Sources: []gateway.Source{fileSource("s", path)}, Queries: []declare.Query{cached}})
	expect := func(n string, codes ...string) {
		t.Helper()
		c.expect(`{ s_t { n } }`, `{"s_t":[{"n":`+n+`}]}`, codes...)
		c.expect(`{ s_t_aggregate { aggregate { count } } }`, `{"s_t_aggregate":{"aggregate":{"count":1}}}`, codes...)
		c.expect(`{ q { n } }`, `{"q":[{"n":`+n+`}]}`, codes...)
	}
	expect("1")
	for _, spoil := range []func(){func() { writeFile(t, path, "n\n2,3\n") }, func() { must(0, os.Remove(path)) }} {
		spoil()
		if _, err := c.Capture(t.Context(), "s"); err == nil {
			t.Fatal("the spoilt file was captured")
		}
		expect("1", sourceStale)
	}
	writeFile(t, path, "n\n2\n")
	must(c.Capture(t.Context(), "s"))
	expect("2")
}

func TestOnlyWhatComesFromTheBadFileOfAFolderIsStale(t *testing.T) {
	folder := t.TempDir()
	writeFile(t, filepath.Join(folder, "good.csv"), "n\n1\n")
	facts := writeFile(t, filepath.Join(folder, "facts.csv"), "id,kind,reading\n1,mass,5\n")
	source := fileSource("s", folder)
	source.Connector = eav.New(source.Connector, eav.Options{Plain: []eav.Plain{{Name: "sample", Facts: eav.Facts{Table: "facts", Entity: []string{"id"}, Attribute: "kind", Value: "reading"}}}})
	c := serve(t, source)
	writeFile(t, facts, "")
	must(c.Capture(t.Context(), "s"))
	c.expect(`{ s_good { n } }`, `{"s_good":[{"n":1}]}`)
	c.expect(`{ s_facts { reading } }`, `{"s_facts":[{"reading":5}]}`, sourceStale)
	c.expect(`{ s_sample { mass } }`, `{"s_sample":[{"mass":5}]}`, sourceStale)
}
