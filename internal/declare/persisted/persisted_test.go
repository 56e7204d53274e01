package persisted

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func load(t *testing.T, files map[string]string) ([]Operation, error) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Load(".")
}

func TestLoad(t *testing.T) {
	operations, err := load(t, map[string]string{
		"a.graphql":        "\ufeff# né\r\nquery A { x(s: \"é\") { ...F } }\r\nquery B {\r\n y }\r\n",
		"shared/f.GQL":     "fragment G on T { g } fragment F on T { ...G ...G } fragment Unused on T { u }",
		"apollo.json":      `{"format": "apollo-persisted-query-manifest", "version": 1, "operations": [{"id": "1", "body": "query C{z}"}]}`,
		"relay.json":       `{"1": "query C{z}", "2": "query C{w}"}`,
		"README.md":        "not read",
		".old/bad.graphql": "{",
	})
	var got []string
	for _, operation := range operations {
		got = append(got, operation.Name+": "+operation.Text)
	}
	want := []string{
		"C: query C{z}", "C: query C{w}",
		"A: query A { x(s: \"é\") { ...F } }\n\nfragment F on T { ...G ...G }\n\nfragment G on T { g }", "B: query B {\n y }",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestMistakes(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"a.graphql:2:9: Expected":                      {"a.graphql": "\nquery A }"},
		"a.graphql:1: the operation needs a name":      {"a.graphql": "{ x }"},
		"b.graphql:1: A is defined twice":              {"a.graphql": "query A { x }", "b.graphql": "query A { y }"},
		"uses fragment F, which no file defines":       {"a.graphql": "query A { ...F }"},
		"m.json is not valid JSON":                     {"m.json": "{"},
		"m.json is neither":                            {"m.json": "[]"},
		"m.json (id 1): it must hold one operation":    {"m.json": `{"1": "query A { x } query B { x }"}`},
		"b.json (id 1): another operation has this id": {"a.json": `{"1": "{ x }"}`, "b.json": `{"1": "{ y }"}`},
	} {
		if _, err := load(t, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCanonicalKeepsMeaning(t *testing.T) {
	for _, pair := range [][2]string{{`{ a b }`, `{ ab }`}, {`{ a(s: "x y") }`, `{ a(s: "x  y") }`}, {`{ a(s: "1") }`, `{ a(s: 1) }`}, {`{ a b }`, `{ b a }`}} {
		if Canonical(pair[0]) == Canonical(pair[1]) {
			t.Errorf("%s passes for %s", pair[0], pair[1])
		}
	}
}
