package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers is the table in docs/architecture.md. A package imports from its own layer and those below.
var layers = [][]string{
	{"qis", "qis/bench", "qis/internal/cli", "qis/internal/config", "qis/internal/demo", "qis/internal/e2e"},
	{"qis/internal/server", "qis/internal/tabular", "qis/console"},
	{"qis/resolvers"},
	{"qis/graph"},
	{"qis/internal/auth", "qis/internal/continual", "qis/internal/ontology", "qis/internal/boards", "qis/internal/site"},
	{"qis/internal/gateway"},
	{"qis/internal/sampling", "qis/internal/alerts", "qis/internal/live", "qis/internal/conflict"},
	{"qis/internal/persisted", "qis/internal/qisxml"},
	{"qis/internal/store"},
	{"qis/graph/project", "qis/graph/lower", "qis/internal/sheet"},
	{"qis/internal/access", "qis/internal/plan", "qis/internal/execute", "qis/internal/sqltext"},
	{"qis/versioning", "qis/internal/limits", "qis/internal/telemetry"},
	{"qis/sources/postgres", "qis/sources/sqlite", "qis/sources/files", "qis/sources/mysql", "qis/sources/trino", "qis/sources/eav", "qis/sources/remote"},
	{"qis/sources", "qis/sources/sqlgen", "qis/sources/wire", "qis/sources/sourcetest", "qis/internal/pgtest", "qis/internal/mysqltest", "qis/internal/filetest", "qis/internal/trinotest", "qis/internal/testproc", "qis/internal/testenv"},
	{"qis/query", "qis/query/scalar"},
	{"qis/catalog", "qis/internal/panics"},
}

func layerOf(path string) int {
	if strings.HasPrefix(path, "qis/bench/") {
		return 0
	}
	for ; path != "."; path = filepath.Dir(path) {
		layer := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, path) })
		if layer >= 0 || strings.Count(path, "/") < 3 {
			return layer
		}
	}
	return -1
}

func TestImportsPointDown(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	connectors := layerOf("qis/sources/postgres")
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if strings.Contains(paths[0], "/node_modules/") {
			continue
		}
		own := layerOf(paths[0])
		if own < 0 {
			t.Errorf("%s has no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			switch layer := layerOf(imported); {
			case layer >= 0 && layer < own:
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			case layer == connectors && own != 0 && own != connectors:
				t.Errorf("%s names the connector %s, which only the wiring may", paths[0], imported)
			}
		}
	}
}
