package schema

import (
	"maps"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/published"
	"qis/internal/engine/federation/subgraph"
)

// ServiceLink is a field that leads from a table to a service's type, or back.
type ServiceLink struct {
	catalog.ServiceLink
	Table *catalog.Table
}

// FieldOf names a field of a type.
type FieldOf struct{ Type, Field string }

// IsSameAsOwn reports whether a service's type is one that qis has too, so that the two can be one.
func IsSameAsOwn(t *subgraph.Type) bool {
	if t.Name != pageInfo {
		_, custom := scalarDescriptions[kindNamed(t.Name)]
		return custom && t.Kind == ast.Scalar
	}
	var fields ast.FieldList
	for _, output := range t.Outputs {
		fields = append(fields, output.FieldDefinition)
	}
	return isOwnPageInfo(&ast.Definition{Kind: t.Kind, Fields: fields})
}

func kindNamed(name string) catalog.Kind {
	if i := slices.IndexFunc(catalog.Kinds(), func(kind catalog.Kind) bool { return kind.String() == name }); i >= 0 {
		return catalog.Kinds()[i]
	}
	return 0
}

func isOwnPageInfo(t *ast.Definition) bool {
	differs := func(own *ast.FieldDefinition) bool {
		other := t.Fields.ForName(own.Name)
		return other == nil || other.Type.String() != own.Type.String() || len(other.Arguments) > 0
	}
	return t.Kind == ast.Object && len(t.Fields) == len(pageInfoFields) && !slices.ContainsFunc(pageInfoFields, differs)
}

// pageInfoName is that of qis's own type, which gives way to a service's that differs and was published first.
func pageInfoName(c *catalog.Catalog) string {
	if theirs := published.Of(c.Whole()).Type(pageInfo); theirs != nil && !isOwnPageInfo(theirs) {
		return "qis_" + pageInfo
	}
	return pageInfo
}

// services adds the types and the root fields of services, and the links between them and tables.
func (b *builder) services() {
	if b.Services == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(b.Services.Types)) {
		t := b.Services.Types[name]
		switch own := b.Types[name]; {
		case catalog.IsRootType(name):
		case own != nil && t.Kind == ast.Scalar:
			shared := *own
			shared.Position = published.Position
			b.add(&shared)
		case own == nil:
			b.add(t)
		}
	}
	for _, source := range b.Catalog.Sources {
		for _, table := range source.Tables {
			for _, link := range table.ServiceLinks {
				if Served(source, table) {
					b.serviceLink(ServiceLink{link, table})
				}
			}
		}
	}
	b.Query.Fields = append(b.Query.Fields, b.serviceRoots(catalog.QueryType)...)
	b.Subscription.Fields = append(b.serviceRoots(catalog.SubscriptionType), b.Subscription.Fields...)
	b.relateAbstractTypes()
}

func (s *Schema) serviceRoots(name string) ast.FieldList {
	if root := s.Services.Type(name); root != nil {
		return slices.Clip(root.Fields)
	}
	return nil
}

// AddServiceMutations must come before the schema is shared.
func (s *Schema) AddServiceMutations() {
	if fields := s.serviceRoots(catalog.MutationType); fields != nil {
		root := *s.Mutation
		root.Fields = slices.Concat(fields, root.Fields)
		s.Mutation = (&builder{Schema: s}).add(&root)
	}
}

// serviceLink adds the fields of a link, if the schema has its key at both ends.
func (b *builder) serviceLink(link ServiceLink) {
	if b.Services.Type(link.Type) == nil || slices.ContainsFunc(link.Fields, func(name string) bool { return b.Services.Binding(link.Type, name) == nil }) {
		return
	}
	if link.Name != "" {
		b.extend(link.Table.Published, field(link.Name, named(link.Type), ""), link)
	}
	if link.Reverse == "" {
		return
	}
	reverse := field(link.Reverse, named(link.Table.Published), "")
	if !link.OneRow {
		reverse.Type = listOf(link.Table.Published, false)
		reverse.Arguments = b.listArguments(link.Table)
	}
	b.extend(link.Type, reverse, link)
	for _, object := range b.Services.Implementations(link.Type) {
		b.extend(object.Name, reverse, link)
	}
}

// extend gives a type a link's field. That was published first, and so takes the place of any that a service has since added.
func (b *builder) extend(typeName string, f *ast.FieldDefinition, link ServiceLink) {
	t := *b.Types[typeName] // other schemas share the definition
	t.Fields = append(slices.DeleteFunc(slices.Clone(t.Fields), func(other *ast.FieldDefinition) bool { return other.Name == f.Name }), f)
	b.add(&t)
	if b.Links == nil {
		b.Links = map[FieldOf]ServiceLink{}
	}
	b.Links[FieldOf{typeName, f.Name}] = link
}

func (b *builder) relateAbstractTypes() {
	for _, name := range slices.Sorted(maps.Keys(b.Services.Types)) {
		t := b.Types[name]
		if catalog.IsRootType(name) {
			continue
		}
		for _, member := range t.Types {
			b.AddPossibleType(name, b.Types[member])
			b.AddImplements(member, t)
		}
		for _, abstract := range t.Interfaces {
			b.AddPossibleType(abstract, t)
			b.AddImplements(name, b.Types[abstract])
		}
	}
}

// withoutServices is a type as qis's own subgraph has it, or nil for one that is only a service's.
func (s *Schema) withoutServices(t *ast.Definition) *ast.Definition {
	_, isOwnScalar := scalarDescriptions[kindNamed(t.Name)]
	if t.Position == published.Position && !isOwnScalar {
		return nil
	}
	isLink := func(f *ast.FieldDefinition) bool { return s.Links[FieldOf{t.Name, f.Name}].Table != nil }
	if len(s.Links) == 0 || !slices.ContainsFunc(t.Fields, isLink) {
		return t
	}
	own := *t
	own.Fields = slices.DeleteFunc(slices.Clone(t.Fields), isLink)
	return &own
}
