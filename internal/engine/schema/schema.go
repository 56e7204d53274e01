// Package schema turns a catalog into a GraphQL schema. It builds the definitions directly,
// since printing and parsing SDL would take seconds for thousands of tables.
package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"

	"qis/catalog"
	"qis/internal/engine/federation/published"
)

// Schema is the static API together with all that a catalog publishes.
type Schema struct {
	*ast.Schema
	Catalog *catalog.Catalog
	// Roots says what each generated root field reads. Other root fields are static.
	Roots map[string]Root
	// Writes does the same for Mutation.
	Writes map[string]WriteRoot
	Rights Rights
	// Services is nil if the schema has nothing of GraphQL services. Links has the fields that join them and tables.
	Services *published.API
	Links    map[FieldOf]ServiceLink
	// SubgraphSDL prints the schema for Apollo Federation, on first use.
	SubgraphSDL func() string
}

// Root is a table's root field with one of the catalog's suffixes, or none; a stored query; or Relay's node.
type Root struct {
	Table  *catalog.Table
	Suffix string
	Stored *Stored
	Node   bool
}

type builder struct {
	*Schema
	// Definitions that many fields share are made once.
	types       map[typeKey]*ast.Type
	comparisons map[catalog.Type]*ast.Type
	arguments   map[catalog.ID]ast.ArgumentDefinitionList
	members     map[memberKey]*ast.FieldDefinition
	// added lists the definitions of the table at hand.
	added []*ast.Definition
	// pageInfo and nodeType are the names of qis's own types of those kinds.
	pageInfo, nodeType string
}

func newBuilder(s *Schema) *builder {
	return &builder{
		Schema:      s,
		types:       map[typeKey]*ast.Type{},
		comparisons: map[catalog.Type]*ast.Type{},
		arguments:   map[catalog.ID]ast.ArgumentDefinitionList{},
		members:     map[memberKey]*ast.FieldDefinition{},
	}
}

type memberKey struct {
	name string
	t    *ast.Type
}

type typeKey struct {
	catalog.Type
	nonNull bool
}

// Build adds a catalog's tables and stored queries to the static schema, which it does not change.
func Build(static *ast.Schema, c *catalog.Catalog, stored []*Stored) *Schema {
	return new(Reuse).Build(static, c, stored)
}

// Build is the function Build, for a part of the catalog version that r is for.
func (r *Reuse) Build(static *ast.Schema, c *catalog.Catalog, stored []*Stored) *Schema {
	merged, root := *static, *static.Query
	tables := countServed(c)
	merged.Types = withRoom(static.Types, typesOfTable*tables)
	merged.PossibleTypes = maps.Clone(static.PossibleTypes) // only abstract types gain entries: see lower.spreadsCanApply
	merged.Implements = withRoom(static.Implements, tables)
	merged.Directives = maps.Clone(static.Directives)
	delete(merged.Directives, "defer")
	merged.Query, root.Fields = &root, nil

	b := newBuilder(&Schema{Schema: &merged, Catalog: c, Roots: make(map[string]Root, rootsOfTable*tables)})
	b.Services = published.Of(c)
	b.pageInfo = pageInfoName(c)
	nodeType, nodeField := nodeNames(c)
	b.nodeType = nodeType
	b.add(&root)
	b.sharedTypes()
	for _, query := range stored {
		b.stored(query)
	}
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			if Served(source, table) {
				b.reusedTable(r, source, table)
			}
		}
	}
	b.subscriptions()
	b.services()
	b.nodes(nodeField)
	b.subgraph(static)
	root.Fields = append(root.Fields, static.Query.Fields...)
	return b.Schema
}

// What a table with a key and a numeric column adds to a schema. Maps that grew to this would hash each name several times.
const typesOfTable, rootsOfTable = 26, 5

func withRoom[V any](known map[string]V, more int) map[string]V {
	larger := make(map[string]V, len(known)+more)
	maps.Copy(larger, known)
	return larger
}

func countServed(c *catalog.Catalog) (tables int) {
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			if Served(source, table) {
				tables++
			}
		}
	}
	return tables
}

// Served reports whether a table is in the schema as one, which a service's type and a native query are not.
func Served(source *catalog.Source, table *catalog.Table) bool {
	if source.Detached || table.Retired != 0 || source.Service != nil || table.Def.Routine.Kind == catalog.NativeQuery {
		return false
	}
	rows := source.RowsOf(table)
	return rows != nil && rows.Retired == 0
}

// SDL prints the schema.
func (s *Schema) SDL() string {
	var text strings.Builder
	formatter.NewFormatter(&text, formatter.WithIndent("  ")).FormatSchema(s.Schema)
	return text.String()
}

func (b *builder) add(definition *ast.Definition) *ast.Definition {
	b.Types[definition.Name] = definition
	b.added = append(b.added, definition)

	return definition
}

func (b *builder) object(name, description string, fields ...*ast.FieldDefinition) *ast.Definition {
	return b.add(&ast.Definition{Kind: ast.Object, Name: name, Description: description, Fields: fields})
}

func (b *builder) input(name, description string, fields ...*ast.FieldDefinition) *ast.Definition {
	return b.add(&ast.Definition{Kind: ast.InputObject, Name: name, Description: description, Fields: fields})
}

func (b *builder) root(root Root, field *ast.FieldDefinition) {
	b.Query.Fields = append(b.Query.Fields, field)
	b.Roots[field.Name] = root
}

func (b *builder) scalar(t catalog.Type, nonNull bool) *ast.Type {
	key := typeKey{t, nonNull}
	if b.types[key] == nil {
		b.types[key] = &ast.Type{NamedType: t.Kind.String(), NonNull: nonNull}
		if t.List {
			b.types[key] = &ast.Type{Elem: named(t.Kind.String()), NonNull: nonNull}
		}
	}
	return b.types[key]
}

// member is a field with only a name and a type. Many tables have columns of the same names and types, and share these.
func (b *builder) member(name string, t *ast.Type) *ast.FieldDefinition {
	key := memberKey{name, t}
	if b.members[key] == nil {
		b.members[key] = field(name, t, "")
	}
	return b.members[key]
}

func (b *builder) nameWith(table *catalog.Table, laterSuffix string) string {
	return b.Catalog.NameWith(table, laterSuffix)
}

func named(name string) *ast.Type { return &ast.Type{NamedType: name} }

func required(name string) *ast.Type { return &ast.Type{NamedType: name, NonNull: true} }

func listOf(name string, nonNull bool) *ast.Type {
	return &ast.Type{Elem: required(name), NonNull: nonNull}
}

func field(name string, t *ast.Type, description string) *ast.FieldDefinition {
	return &ast.FieldDefinition{Name: name, Type: t, Description: description}
}

func argument(name string, t *ast.Type, description string) *ast.ArgumentDefinition {
	return &ast.ArgumentDefinition{Name: name, Type: t, Description: description}
}

// deprecated is the directive for a reason, or none for no reason.
func deprecated(reason string) ast.DirectiveList {
	if reason == "" {
		return nil
	}
	return ast.DirectiveList{{Name: "deprecated", Arguments: ast.ArgumentList{{Name: "reason", Value: Literal(reason)}}}}
}

// paragraphs joins the texts that are not empty.
func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
