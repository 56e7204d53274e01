package gateway

import (
	"slices"

	"qis/versioning"
)

// ReadersOf names the stored queries, views, persisted operations and links that read a source.
func (g *Gateway) ReadersOf(source string) (names []string) {
	gen := g.current.Load()
	for _, d := range append(g.dependentsAt(gen.catalog, gen.queries), linkDependents(gen.catalog)...) {
		if slices.ContainsFunc(d.uses, func(use versioning.Use) bool { return use.Source.Name == source }) {
			names = append(names, string(d.kind)+" "+d.name)
		}
	}
	return names
}
