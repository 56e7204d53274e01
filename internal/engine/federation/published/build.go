package published

import (
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
	"qis/versioning/repair"
)

// Position is that of every type of a service, by which the coercion of input knows a service's scalars.
var Position = &ast.Position{Src: &ast.Source{Name: "a service"}}

type builder struct {
	*API
	histories map[string]*history
}

func build(services []*catalog.Source) *API {
	b := &builder{API: &API{
		Graph: graphOf(services), Types: map[string]*ast.Definition{}, Unreachable: map[string]bool{},
		bindings: map[coordinate]*Binding{}, inputNames: map[coordinate]string{},
	}}
	b.Writable = make([]bool, len(b.Graph.Subgraphs))
	var restrictions []catalog.Restriction
	for _, source := range services {
		maps.Copy(b.Unreachable, source.Service.Unreachable)
		restrictions = append(restrictions, source.Service.Restrictions...)
		for i, s := range b.Graph.Subgraphs {
			b.Writable[i] = b.Writable[i] || s.Source == source.Name && source.Writable
		}
	}
	var names []string
	names, b.histories = historiesOf(services)
	for _, name := range names {
		if h := b.histories[name]; !h.tables.retired() {
			b.Types[name] = b.definition(name, h)
		}
	}
	b.dropReadOnlyMutations(services)
	b.conform(names)
	b.restrict(restrictions)
	b.prune(slices.DeleteFunc(names, func(name string) bool { return b.Graph.Accessible(b.Graph.Type(name)) == nil }))
	return b.API
}

// definition is a type with all the members that it has or had.
func (b *builder) definition(name string, h *history) *ast.Definition {
	live := b.Graph.Accessible(b.Graph.Type(name))
	if live == nil || live.Kind != h.kind {
		live = &ast.Definition{Description: h.tables[0].Table.Def.Comment}
	}
	whole := &ast.Definition{Kind: h.kind, Name: name, Directives: live.Directives, Position: Position}
	whole.Description, _ = h.tables.curated(live.Description)
	for _, member := range h.order {
		past := h.members[member]
		switch {
		case past.retired():
		case strings.HasPrefix(member, catalog.UnionMember):
			whole.Types = append(whole.Types, strings.TrimPrefix(member, catalog.UnionMember))
		case strings.HasPrefix(member, catalog.Implemented):
			whole.Interfaces = append(whole.Interfaces, strings.TrimPrefix(member, catalog.Implemented))
		case h.kind == ast.Enum:
			whole.EnumValues = append(whole.EnumValues, enumValue(member, past, live.EnumValues.ForName(member)))
		case past[0].Column.Current().GraphQL == "": // it is left from when the name meant another kind of type
		case h.kind == ast.InputObject:
			now := compose.AsArguments(live.Fields).ForName(member)
			whole.Fields = append(whole.Fields, compose.AsFields(b.inputs(name, member, past, now, func(name string) string { return name }))...)
		default:
			whole.Fields = append(whole.Fields, b.outputs(name, member, live)...)
		}
	}
	return whole
}

func enumValue(name string, past elements, now *ast.EnumValueDefinition) *ast.EnumValueDefinition {
	value := &ast.EnumValueDefinition{Name: name, Description: past[0].Column.Def.Comment}
	if now != nil {
		*value = *now
	}
	var reason string
	value.Description, reason = past.curated(value.Description)
	if now == nil {
		reason = "This value was removed from " + past.departure() + "."
	}
	value.Directives = deprecated(value.Directives, reason)
	return value
}

// inputs gives each version of an argument or an input field. now is nil if the graph has lost it.
// None is stricter than it ever was, so that a request which was valid stays so, and fails only in the fields that it must.
func (b *builder) inputs(
	typeName, name string, past elements, now *ast.ArgumentDefinition, memberOf func(name string) string,
) (inputs ast.ArgumentDefinitionList) {
	versions := past.versions()
	for _, version := range versions {
		input := &ast.ArgumentDefinition{Name: version.Name, Type: parseType(version.GraphQL), Description: past[0].Column.Def.Comment}
		if now == nil || len(versions) > 1 {
			input.Type.NonNull = false
		}
		var reason string
		switch {
		case now == nil:
			reason = "It was removed from " + past.departure() + ", and a field that is given it fails."
		case catalog.Shape(version.GraphQL) != catalog.Shape(now.Type.String()):
			reason = "It changed to " + now.Type.String() + " " + on(past.current()[0].Column.Current().Since) + ". Use `" + past.current()[0].Column.Current().Name + "`."
		default:
			input.Directives = now.Directives
			input.DefaultValue = now.DefaultValue
			input.Description, reason = past.curated(now.Description)
			input.Type.NonNull = input.Type.NonNull || now.Type.NonNull && now.DefaultValue != nil
			if compose.Required(now) && !input.Type.NonNull {
				input.Description = strings.TrimSpace(input.Description + "\n\nThe service now requires this.")
			}
		}
		if !compose.Required(input) { // GraphQL lets only what is optional be deprecated
			input.Directives = deprecated(input.Directives, reason)
		}
		if version.Name != name {
			b.inputNames[coordinate{typeName, memberOf(version.Name)}] = name
		}
		inputs = append(inputs, input)
	}
	return inputs
}

func (b *builder) dropReadOnlyMutations(services []*catalog.Source) {
	root := b.Types[catalog.MutationType]
	if root == nil {
		return
	}
	root.Fields = slices.DeleteFunc(root.Fields, func(field *ast.FieldDefinition) bool {
		uses := b.Binding(root.Name, field.Name).Uses
		return !slices.ContainsFunc(services, func(source *catalog.Source) bool {
			return source.Writable && slices.ContainsFunc(uses, func(use repair.Use) bool { return use.Source == source })
		})
	})
}
