package schema

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
)

// Reuse lets the schemas of the parts of one catalog version share the definitions of each table that they show alike.
// Roles mostly differ in their rows, so a role's schema then costs little more than its index. It is safe for concurrent use.
type Reuse struct{ tables sync.Map }

// tableDefinitions is all that one table adds to a schema.
type tableDefinitions struct {
	types    []*ast.Definition
	roots    ast.FieldList
	suffixes []string
}

// reusedTable is table, but for the definitions that another schema has made.
func (b *builder) reusedTable(reuse *Reuse, source *catalog.Source, table *catalog.Table) {
	key := b.appearance(source, table)
	if known, found := reuse.tables.Load(key); found {
		made := known.(*tableDefinitions)
		for _, definition := range made.types {
			b.add(definition)
		}
		b.added = b.added[:0]
		for i, root := range made.roots {
			b.root(Root{Table: table, Suffix: made.suffixes[i]}, root)
		}
		return
	}
	b.added = nil
	first := len(b.Query.Fields)
	b.table(source, table)
	made := &tableDefinitions{types: b.added, roots: slices.Clone(b.Query.Fields[first:])}
	for _, root := range made.roots {
		made.suffixes = append(made.suffixes, b.Roots[root.Name].Suffix)
	}
	b.added = nil
	reuse.tables.Store(key, made)
}

// appearance holds all that a part can change of a table's definitions.
func (b *builder) appearance(source *catalog.Source, table *catalog.Table) string {
	key := make([]byte, 0, 256)
	note := func(numbers ...int) {
		for _, n := range numbers {
			key = binary.AppendUvarint(key, uint64(n))
		}
	}
	flag := func(set bool) int {
		if set {
			return 1
		}
		return 0
	}
	note(int(table.ID), len(table.Key), len(table.Annotations), len(source.Annotations), len(table.Columns), len(table.Relations))
	for _, column := range table.Columns {
		note(int(column.ID), len(column.Expression), len(column.Annotations))
	}
	rows := source.RowsOf(table)
	note(flag(Ranks(table)), flag(SearchesRows(table)), flag(sortable(rows)), flag(hasFieldOf(rows, isMoment)))
	for _, way := range Ways(b.Catalog, table) {
		note(flag(way.First.Enforced), flag(sortable(way.Target)), len(way.Connection), len(way.Name))
		key = append(key, way.Name...)
	}
	return string(key) + TableDeprecation(source, table)
}
