package published

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/subgraph"
	"qis/versioning/repair"
)

// outputs gives each version of a field, and binds it. live is the type as the graph shows it.
func (b *builder) outputs(typeName, member string, live *ast.Definition) (fields ast.FieldList) {
	past := b.histories[typeName].members[member]
	now := live.Fields.ForName(member)
	if now == nil {
		now = live.Fields.ForName(past.renamedTo())
	}
	for _, version := range past.versions() {
		field := &ast.FieldDefinition{Name: version.Name, Type: nullable(parseType(version.GraphQL)), Description: past[0].Column.Def.Comment}
		binding := &Binding{Type: typeName, Definition: field, Uses: past.current(), ArgumentUses: map[string][]repair.Use{}, member: member}
		for _, use := range past {
			binding.granting = append(binding.granting, use.Column)
		}
		reason := "Field " + member + " was removed from " + past.departure() + ", and is always null."
		if now != nil {
			reason = b.bind(binding, now, past)
		}
		field.Directives = deprecated(field.Directives, reason)
		b.addArguments(binding, now)
		b.bindings[coordinate{typeName, field.Name}] = binding
		fields = append(fields, field)
	}
	return fields
}

// bind makes a version of a field stand for one that the graph has. It gives qis's or a curator's reason to deprecate it, if there is one.
func (b *builder) bind(binding *Binding, now *ast.FieldDefinition, past elements) (reason string) {
	field, was := binding.Definition, binding.Definition.Type
	field.Directives = now.Directives
	field.Description, reason = past.curated(now.Description)
	binding.Field = b.Graph.Field(binding.Type, now.Name)
	current := past.current()[0].Column.Current()
	if binding.Renamed() {
		heir := b.histories[binding.Type].members[now.Name]
		binding.Uses = slices.Concat(binding.Uses, heir.current())
		reason = "Field " + binding.member + " was renamed to " + now.Name + " in " + past.departure() + ". Use `" + now.Name + "`."
	}
	changed := "Field " + binding.member + " changed to " + now.Type.String() + " " + on(current.Since)
	switch {
	case catalog.Shape(was.String()) == catalog.Shape(now.Type.String()):
		field.Type = now.Type
	case b.isLeaf(was) && b.isLeaf(now.Type) && depthOf(was) == depthOf(now.Type):
		binding.Converted = true
		field.Type = parseType(catalog.Shape(was.String()))
		reason = changed + ", and is converted to " + was.Name() + ". Use `" + current.Name + "`."
	default:
		binding.Retyped = true
		binding.Field = nil
		return changed + ", and this one is always null. Use `" + current.Name + "`."
	}
	if b.Unreachable[binding.Field.String()] {
		field.Type = nullable(field.Type)
		reason = "No subgraph can give it any longer, since a key or a field that it requires has gone."
	}
	return reason
}

func (b *builder) isLeaf(t *ast.Type) bool {
	h := b.histories[t.Name()]
	return subgraph.IsBuiltInScalar(t.Name()) || h != nil && (h.kind == ast.Scalar || h.kind == ast.Enum)
}

func depthOf(t *ast.Type) int { return strings.Count(t.String(), "[") }

func (b *builder) addArguments(binding *Binding, now *ast.FieldDefinition) {
	h := b.histories[binding.Type]
	memberOf := func(name string) string { return catalog.ArgumentMember(binding.member, name) }
	for _, name := range h.arguments[binding.member] {
		past := h.members[memberOf(name)]
		if past.retired() {
			continue
		}
		var live *ast.ArgumentDefinition
		if now != nil {
			live = now.Arguments.ForName(name)
		}
		for _, argument := range b.inputs(binding.Type, name, past, live, memberOf) {
			binding.Definition.Arguments = append(binding.Definition.Arguments, argument)
			binding.ArgumentUses[argument.Name] = past.current()
		}
	}
}

// conform makes each type fit its interfaces. Their histories may differ, and an interface object's fields have none in its implementations.
func (b *builder) conform(names []string) {
	// An interface that implements another comes before the objects that implement both.
	for _, kind := range []ast.DefinitionKind{ast.Interface, ast.Object} {
		for _, name := range names {
			t := b.Types[name]
			if t == nil || t.Kind != kind {
				continue
			}
			t.Interfaces = slices.DeleteFunc(t.Interfaces, func(name string) bool { return b.Types[name] == nil || b.Types[name].Kind != ast.Interface })
			for _, abstract := range t.Interfaces {
				for _, wanted := range b.Types[abstract].Fields {
					b.implement(t, b.Binding(abstract, wanted.Name))
				}
			}
		}
	}
}

func (b *builder) implement(t *ast.Definition, wanted *Binding) {
	name := wanted.Definition.Name
	own := b.Binding(t.Name, name)
	misfits := own != nil && b.isLeaf(wanted.Definition.Type) && catalog.Shape(own.Definition.Type.String()) != catalog.Shape(wanted.Definition.Type.String())
	if own == nil || misfits {
		own = new(*wanted)
		own.Type = t.Name
		own.Definition = new(*wanted.Definition)
		if wanted.Field != nil {
			own.Field = b.Graph.Field(t.Name, wanted.Field.Name)
		}
		if own.Field == nil || own.Field.Hidden() {
			own.Field = nil
			own.Definition.Type = nullable(own.Definition.Type)
		}
		b.bindings[coordinate{t.Name, name}] = own
		t.Fields = append(slices.DeleteFunc(t.Fields, func(f *ast.FieldDefinition) bool { return f.Name == name }), own.Definition)
	}
	own.granting = slices.Concat(own.granting, wanted.granting) // what can be read through the interface is no secret
	wanted.Definition.Type = noStricterThan(wanted.Definition.Type, own.Definition.Type)
	for _, argument := range wanted.Definition.Arguments {
		if own.Definition.Arguments.ForName(argument.Name) == nil {
			own.Definition.Arguments = append(slices.Clip(own.Definition.Arguments), argument)
		}
	}
}

func noStricterThan(t, other *ast.Type) *ast.Type {
	loose := *t
	loose.NonNull = t.NonNull && other.NonNull
	if t.Elem != nil && other.Elem != nil {
		loose.Elem = noStricterThan(t.Elem, other.Elem)
	}
	return &loose
}
