package catalogtest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the golden files instead of comparing with them")

// Golden compares text with the file testdata/NAME.golden. With the flag -update, it writes the file.
func Golden(t testing.TB, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.MkdirAll("testdata", 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const end = "\n(the end)"
	gotLines := strings.Split(got+end, "\n")
	wantLines := strings.Split(string(want)+end, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s:%d differs\n got: %s\nwant: %s\nRun the test with -update, and read the whole difference with git diff.", path, i+1, gotLines[i], wantLines[i])
			return
		}
	}
}

// Cases is the text of a golden file that holds several cases.
type Cases struct{ strings.Builder }

// Add appends a case: what it shows, its input, and what came of that.
func (c *Cases) Add(title, input, output string) {
	c.WriteString("# " + title + "\n" + input + "\n----\n" + strings.TrimRight(output, "\n") + "\n\n")
}
