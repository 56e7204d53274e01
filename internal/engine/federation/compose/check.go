package compose

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/subgraph"
)

// Accessible is a type as clients may see it, or nil if they see none of it. The caller may change the definition and its lists.
func (g *Graph) Accessible(t *Type) *ast.Definition {
	if t == nil || t.Hidden() {
		return nil
	}
	hidden := func(name string) bool { return g.Type(name) == nil || g.Type(name).Hidden() }
	part := *t.Definition
	part.Interfaces = slices.DeleteFunc(slices.Clone(t.Interfaces), hidden)
	part.Types = slices.DeleteFunc(slices.Clone(t.Types), hidden)
	part.EnumValues = slices.DeleteFunc(slices.Clone(t.EnumValues), func(v *ast.EnumValueDefinition) bool { return subgraph.IsInaccessible(v.Directives) })
	part.Fields = nil
	for _, field := range t.Fields {
		if subgraph.IsInaccessible(field.Directives) {
			continue
		}
		shown := *field
		shown.Arguments = slices.DeleteFunc(slices.Clone(field.Arguments), func(a *ast.ArgumentDefinition) bool { return subgraph.IsInaccessible(a.Directives) })
		part.Fields = append(part.Fields, &shown)
	}
	if t.Kind != ast.Scalar && len(part.Fields)+len(part.Types)+len(part.EnumValues) == 0 {
		return nil
	}
	return &part
}

// checkAPI sees that what clients are to see is a valid schema.
func (c *composer) checkAPI() {
	api := map[string]*ast.Definition{}
	for _, t := range c.Types {
		api[t.Name] = c.Accessible(t)
	}
	for _, t := range c.Types {
		shown := api[t.Name]
		if shown == nil {
			continue
		}
		for _, field := range shown.Fields {
			holders := t.Holders()
			if output := t.Field(field.Name); output != nil {
				holders = subgraphsOf(output.Resolvers)
			}
			c.checkReference(api, t.Name+"."+field.Name, field.Type, t.Kind == ast.InputObject, holders)
			for _, argument := range field.Arguments {
				c.checkReference(api, t.Name+"."+catalog.ArgumentMember(field.Name, argument.Name), argument.Type, true, holders)
			}
		}
		for _, name := range shown.Interfaces {
			if api[name] != nil {
				c.checkImplementation(shown, api[name])
			}
		}
	}
}

func (c *composer) checkReference(api map[string]*ast.Definition, element string, t *ast.Type, isInput bool, holders []int) {
	target := api[t.Name()]
	switch {
	case subgraph.IsBuiltInScalar(t.Name()) || t.Name() == catalog.QueryType:
	case c.Type(t.Name()) == nil:
		c.conflict("%s in %s is of the type %s, which no subgraph declares", element, c.Named(holders...), t.Name())
	case target == nil:
		c.conflict("%s in %s is of the type %s, which is @inaccessible or empty in %s", element, c.Named(holders...), t.Name(), c.Named(c.Type(t.Name()).Holders()...))
	case isInput && !target.IsInputType(), !isInput && target.Kind == ast.InputObject:
		c.conflict("%s in %s cannot be of the type %s, which is of the kind %s", element, c.Named(holders...), t.Name(), describeKind(target.Kind))
	}
}

func (c *composer) checkImplementation(object, abstract *ast.Definition) {
	for _, wanted := range abstract.Fields {
		declared := c.Field(abstract.Name, wanted.Name)
		if declared == nil {
			continue
		}
		where := c.Named(subgraphsOf(declared.Resolvers)...)
		field := object.Fields.ForName(wanted.Name)
		if field == nil {
			c.conflict("%s in %s implements %s, and lacks the field %s, which that has in %s",
				object.Name, c.Named(c.Type(object.Name).Holders()...), abstract.Name, wanted.Name, where)
			continue
		}
		// Nullability is left aside: the API makes the interface's field nullable where an implementation's is.
		if common := c.commonOutput(wanted.Type, field.Type); common == nil || common.Name() != wanted.Type.Name() {
			c.conflict("%s.%s is %s in %s, which does not fit %s, which is %s in %s", object.Name, field.Name, field.Type,
				c.Named(subgraphsOf(c.Field(object.Name, field.Name).Resolvers)...), declared, wanted.Type, where)
		}
	}
}
