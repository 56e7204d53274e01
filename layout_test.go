package main

import (
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers is the code map of docs/architecture.md. A package imports from its own layer and those below.
// A folder that is not named is in the layer of the nearest one above it that is.
var layers = [][]string{
	{"qis", "qis/bench", "qis/internal/cli", "qis/internal/e2e"},
	{"qis/internal/app"},
	{"qis/internal/server", "qis/console"},
	{"qis/resolvers"},
	{"qis/graph"},
	{"qis/internal/service"},
	{"qis/internal/gateway"},
	{"qis/internal/gateway/publisher"},
	{"qis/internal/gateway/generation"},
	{"qis/internal/gateway/upstream"},
	{"qis/internal/declare"},
	{"qis/internal/impact"},
	{"qis/internal/store"},
	{"qis/internal/engine", "qis/internal/testkit/catalogtest"},
	{"qis/internal/limits", "qis/internal/telemetry"},
	{"qis/versioning"},
	{"qis/sources/postgres", "qis/sources/sqlite", "qis/sources/files", "qis/sources/mysql", "qis/sources/trino", "qis/sources/eav", "qis/sources/remote", "qis/sources/graphql", "qis/sources/rest"},
	{"qis/sources", "qis/internal/testkit"},
	{"qis/query", "qis/internal/panics"},
	{"qis/catalog"},
}

// layerOf is -1 for a package of another module, and for a folder at the top that the map lacks.
func layerOf(folder string) int {
	layer := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) })
	if parent := path.Dir(folder); layer < 0 && strings.HasPrefix(parent, "qis/") {
		return layerOf(parent)
	}
	return layer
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
		mayNameConnectors := own == connectors || own == layerOf("qis/internal/app") || own == layerOf("qis/internal/cli") && paths[0] != "qis/internal/cli"
		for _, imported := range paths[1:] {
			switch layer := layerOf(imported); {
			case layer >= 0 && layer < own:
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			case layer == connectors && !mayNameConnectors:
				t.Errorf("%s names the connector %s, which only internal/app may", paths[0], imported)
			}
		}
	}
}

func TestGraphHoldsOnlyGeneratedCode(t *testing.T) {
	entries, err := os.ReadDir("graph")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		text, _ := os.ReadFile("graph/" + entry.Name()) // a folder has none
		if !strings.HasPrefix(string(text), "// Code generated") {
			t.Errorf("graph/%s is not generated", entry.Name())
		}
	}
}
