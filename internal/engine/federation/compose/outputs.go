package compose

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/subgraph"
)

func (c *composer) mergeOutputs(t *Type) {
	var names []string
	declared := map[string][]Resolver{}
	for _, i := range t.Holders() {
		for _, field := range t.In[i].Outputs {
			if declared[field.Name] == nil {
				names = append(names, field.Name)
			}
			declared[field.Name] = append(declared[field.Name], Resolver{Subgraph: i, Type: t.In[i], Field: field})
		}
	}
	t.fields = map[string]*Field{}
	for _, name := range names {
		// A field that is external everywhere has been dropped by its owner. What requires it cannot be reached.
		if resolvers := c.resolversAmong(declared[name]); len(resolvers) > 0 {
			t.add(c.mergeField(t, declared[name], resolvers))
		}
	}
}

func (t *Type) add(field *Field) {
	t.fields[field.Name] = field
	t.Fields = append(t.Fields, field.FieldDefinition)
}

// resolversAmong keeps the declarations of a field that can give it, once each @override has had its effect.
func (c *composer) resolversAmong(declared []Resolver) []Resolver {
	own := slices.DeleteFunc(slices.Clone(declared), func(r Resolver) bool { return r.Field.External })
	takes := func(taker, giver Resolver) bool {
		return taker != giver && taker.Field.Override == c.Subgraphs[giver.Subgraph].Name
	}
	resolvers := slices.DeleteFunc(slices.Clone(own), func(r Resolver) bool {
		taken := slices.ContainsFunc(own, func(other Resolver) bool { return takes(other, r) && !other.Field.Pending })
		waits := r.Field.Pending && slices.ContainsFunc(own, func(other Resolver) bool { return takes(r, other) })
		return taken && !r.Field.InKey || waits // a subgraph still needs its keys, to say which entity it means
	})
	if len(resolvers) == 0 && len(own) > 0 {
		c.conflict("%s each take %s.%s over from another", c.Named(subgraphsOf(own)...), own[0].Type.Name, own[0].Field.Name)
	}
	return resolvers
}

func subgraphsOf(resolvers []Resolver) (indexes []int) {
	for _, r := range resolvers {
		indexes = append(indexes, r.Subgraph)
	}
	return indexes
}

func (c *composer) mergeField(t *Type, declared, resolvers []Resolver) *Field {
	first := resolvers[0]
	field := &Field{Parent: t, Resolvers: resolvers, FieldDefinition: &ast.FieldDefinition{
		Name: first.Field.Name, Type: first.Field.Type, Position: first.Field.Position,
	}}
	for _, r := range declared {
		field.Description = cmp.Or(field.Description, r.Field.Description)
		field.Directives = mergeDirectives(field.Directives, r.Field.Directives)
		merged := c.commonOutput(field.Type, r.Field.Type)
		switch {
		case merged == nil:
			c.conflict("%s is %s in %s, and %s in %s", field, first.Field.Type, c.Named(first.Subgraph), r.Field.Type, c.Named(r.Subgraph))
		case slices.Contains(resolvers, r):
			field.Type = merged
		}
	}
	var inputs []inputList
	for _, r := range resolvers {
		inputs = append(inputs, inputList{r.Subgraph, r.Field.Arguments})
	}
	field.Arguments = c.mergeInputs(inputs, func(name string) string { return t.Name + "." + catalog.ArgumentMember(field.Name, name) })
	c.checkSharing(field)
	return field
}

// commonOutput is the narrowest type that holds the values of two, or nil.
func (c *composer) commonOutput(a, b *ast.Type) *ast.Type {
	common := &ast.Type{NonNull: a.NonNull && b.NonNull, Position: a.Position}
	within := func(narrow, wide string) bool {
		return narrow == wide || c.Type(narrow) != nil && c.Is(c.Type(narrow), wide)
	}
	switch {
	case a.Elem != nil && b.Elem != nil:
		common.Elem = c.commonOutput(a.Elem, b.Elem)
	case a.Elem != nil || b.Elem != nil:
	case within(b.NamedType, a.NamedType):
		common.NamedType = a.NamedType
	case within(a.NamedType, b.NamedType):
		common.NamedType = b.NamedType
	}
	if common.Elem == nil && common.NamedType == "" {
		return nil
	}
	return common
}

// checkSharing refuses a field that several subgraphs give, unless each has agreed that they all give the same.
func (c *composer) checkSharing(field *Field) {
	objects := slices.DeleteFunc(slices.Clone(field.Resolvers), func(r Resolver) bool { return r.Type.Kind != ast.Object })
	if len(objects) < 2 {
		return
	}
	unwilling := slices.DeleteFunc(slices.Clone(objects), func(r Resolver) bool {
		isPlain := c.Subgraphs[r.Subgraph].Dialect == catalog.Plain
		return r.Field.Shareable || r.Field.InKey || isPlain && isIdenticalEverywhere(field.Parent)
	})
	if len(unwilling) > 0 {
		c.conflict("%s is given by %s, and is not @shareable in %s", field, c.Named(subgraphsOf(objects)...), c.Named(subgraphsOf(unwilling)...))
	}
}

func isIdenticalEverywhere(t *Type) bool {
	first := t.In[t.Holders()[0]]
	same := func(a, b *subgraph.Field) bool { return a.Name == b.Name && a.Type.String() == b.Type.String() }
	return !catalog.IsRootType(t.Name) && !slices.ContainsFunc(t.In, func(other *subgraph.Type) bool {
		return other != nil && !slices.EqualFunc(first.Outputs, other.Outputs, same)
	})
}

// spreadInterfaceObjects gives each implementation of an interface the fields that interface objects add to it.
func (c *composer) spreadInterfaceObjects(abstract *Type) {
	standIns := slices.DeleteFunc(abstract.Holders(), func(i int) bool { return !abstract.In[i].InterfaceObject })
	if len(standIns) == 0 {
		return
	}
	if len(standIns) == len(abstract.Holders()) {
		c.conflict("%s is an @interfaceObject in %s, and no subgraph has it as an interface", abstract.Name, c.Named(standIns...))
	}
	for _, t := range c.Types {
		if !slices.Contains(t.Interfaces, abstract.Name) {
			continue
		}
		for _, definition := range abstract.Fields {
			resolvers := slices.DeleteFunc(slices.Clone(abstract.Field(definition.Name).Resolvers), func(r Resolver) bool { return !r.Type.InterfaceObject })
			if len(resolvers) == 0 {
				continue
			}
			if t.Field(definition.Name) == nil {
				t.add(&Field{FieldDefinition: definition, Parent: t})
			}
			field := t.Field(definition.Name)
			field.Resolvers = append(field.Resolvers, resolvers...)
			c.checkSharing(field)
		}
	}
}
