package schema

import (
	"slices"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
)

// The names that Apollo Federation gives to a subgraph's own fields and types.
const (
	ServiceField  = "_service"
	EntitiesField = "_entities"
	EntityUnion   = "_Entity"
	AnyScalar     = "_Any"
	serviceType   = "_Service"
)

const federationLink = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@shareable"])` + "\n\n"

// Entity is the table behind a type that has a @key, or nil.
func (s *Schema) Entity(typeName string) *catalog.Table {
	root := s.Roots[typeName]
	if root.Table == nil || root.Suffix != "" || !findsByKey(root.Table) {
		return nil
	}
	for _, part := range root.Table.Key {
		if s.Types[typeName].Fields.ForName(part.Name) == nil {
			return nil
		}
	}
	return root.Table
}

// subgraph adds the fields through which a federation's router reads qis.
func (b *builder) subgraph(static *ast.Schema) {
	var names []string
	var members []*ast.Definition
	for _, root := range b.Query.Fields {
		if b.Entity(root.Name) != nil {
			names = append(names, root.Name)
			members = append(members, b.Types[root.Name])
		}
	}
	schema := b.Schema
	b.SubgraphSDL = sync.OnceValue(func() string { return schema.printSubgraph(static) })
	b.object(serviceType, "", field("sdl", required("String"), ""))
	b.Query.Fields = append(b.Query.Fields, field(ServiceField, required(serviceType), "For Apollo Federation: the schema of this subgraph."))
	if len(members) == 0 {
		return
	}
	b.add(&ast.Definition{Kind: ast.Scalar, Name: AnyScalar, Description: "An entity's __typename and key."})
	b.add(&ast.Definition{Kind: ast.Union, Name: EntityUnion, Types: names})
	b.PossibleTypes[EntityUnion] = members
	entities := field(EntitiesField, &ast.Type{Elem: named(EntityUnion), NonNull: true}, "For Apollo Federation: rows by type and key.")
	entities.Arguments = ast.ArgumentDefinitionList{argument("representations", listOf(AnyScalar, true), "")}
	b.Query.Fields = append(b.Query.Fields, entities)
}

// printSubgraph leaves out the curator API, which is no business of a supergraph's
// clients, and which would clash between two qis subgraphs.
func (s *Schema) printSubgraph(static *ast.Schema) string {
	root := *s.Query
	root.Fields = slices.DeleteFunc(slices.Clone(root.Fields), func(f *ast.FieldDefinition) bool {
		read, generated := s.Roots[f.Name]
		return !generated || read.Node
	})
	types := map[string]*ast.Definition{}
	for name, definition := range s.Types {
		definition = withoutNode(s.withoutServices(definition))
		switch {
		case definition == nil, definition == static.Types[name], name == root.Name, definition == s.Subscription, definition == s.Mutation, name == serviceType, name == AnyScalar, name == EntityUnion:
		case name == pageInfoName(s.Catalog):
			types[name] = withDirective(*definition, &ast.Directive{Name: "shareable"})
		case s.Entity(name) != nil:
			types[name] = withDirective(*definition, keyDirective(s.Entity(name)))
		default:
			types[name] = definition
		}
	}
	if len(root.Fields) > 0 {
		types[root.Name] = &root
	}
	if len(s.Writes) > 0 {
		types[s.Mutation.Name] = s.subgraphWrites()
	}
	return federationLink + (&Schema{Schema: &ast.Schema{Types: types}}).SDL()
}

// withoutNode takes out Relay's interface, which other subgraphs define with other fields. It is the only one that qis generates.
func withoutNode(definition *ast.Definition) *ast.Definition {
	if definition == nil || definition.Kind == ast.Interface {
		return nil
	}
	if definition.Interfaces == nil || definition.Fields.ForName(catalog.NodeID) == nil {
		return definition
	}
	plain := *definition
	plain.Interfaces = nil
	return &plain
}

func withDirective(definition ast.Definition, directive *ast.Directive) *ast.Definition {
	definition.Directives = append(slices.Clip(definition.Directives), directive)
	return &definition
}

func keyDirective(table *catalog.Table) *ast.Directive {
	names := make([]string, len(table.Key))
	for i, part := range table.Key {
		names[i] = part.Name
	}
	return &ast.Directive{Name: "key", Arguments: ast.ArgumentList{{Name: "fields", Value: Literal(strings.Join(names, " "))}}}
}
