package schema

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/query"
)

// WriteRoot is a generated field of Mutation.
type WriteRoot struct {
	Table *catalog.Table
	Kind  query.WriteKind
	// Settable may hold columns that Table lacks, since a role need not read all that it writes.
	Settable []*catalog.Column
}

// Rights lists the columns of a table that a kind of write may set. It is false where that is not allowed.
type Rights func(catalog.ID, query.WriteKind) ([]*catalog.Column, bool)

// The fields of a write's result.
const (
	AffectedRows = "affected_rows"
	Returning    = "returning"
)

// AddWrites adds the writes that some rights allow. It must come before the schema is shared.
func (s *Schema) AddWrites(rights Rights) {
	b, root := &builder{Schema: s, types: map[typeKey]*ast.Type{}}, *s.Mutation
	root.Fields, s.Writes = nil, map[string]WriteRoot{}
	for _, source := range s.Catalog.Sources {
		for _, table := range source.Tables {
			if !Served(source, table) {
				continue
			}
			for _, kind := range []query.WriteKind{query.Insert, query.Update, query.Delete} {
				if columns, allowed := rights(table.ID, kind); allowed {
					root.Fields = append(root.Fields, b.write(source, WriteRoot{table, kind, columns})...)
				}
			}
		}
	}
	root.Fields = append(root.Fields, s.Mutation.Fields...)
	s.Mutation = b.add(&root)
}

var writeDescriptions = map[query.WriteKind]string{
	query.Insert: "Adds rows. A column that is left out gets its default.",
	query.Update: "Changes the rows that match.",
	query.Delete: "Removes the rows that match.",
}

// write is the field of one write, or none where that has nothing to set.
func (b *builder) write(source *catalog.Source, root WriteRoot) ast.FieldList {
	table := root.Table
	var values ast.FieldList
	for _, column := range root.Settable {
		for _, published := range servedFields(column) {
			values = append(values, field(published.Name, b.scalar(published.Type, false), ""))
		}
	}
	if values == nil && root.Kind != query.Delete {
		return nil
	}
	result := b.object(table.NameWith(catalog.SuffixMutationResponse), "",
		field(AffectedRows, required("Int"), ""),
		field(Returning, listOf(table.Published, true), "The rows as they are after the write, or were before a delete."))
	f := field(string(root.Kind)+"_"+table.Published, named(result.Name), writeDescriptions[root.Kind])
	f.Directives = deprecated(TableDeprecation(source, table))
	f.Arguments = ast.ArgumentDefinitionList{argument("where", required(table.NameWith(catalog.SuffixFilter)), "It must hold a condition.")}
	switch root.Kind {
	case query.Insert:
		f.Arguments[0] = argument("objects", listOf(b.input(table.NameWith(catalog.SuffixInsertInput), "", values...).Name, true), "")
	case query.Update:
		f.Arguments = append(f.Arguments, argument("_set", required(b.input(table.NameWith(catalog.SuffixSetInput), "", values...).Name), ""))
	}
	b.Writes[f.Name] = root
	return ast.FieldList{f}
}

// subgraphWrites is Mutation with only its generated fields.
func (s *Schema) subgraphWrites() *ast.Definition {
	root := *s.Mutation
	root.Fields = slices.DeleteFunc(slices.Clone(root.Fields), func(f *ast.FieldDefinition) bool { return s.Writes[f.Name].Table == nil })
	return &root
}
