// Package subgraph reads the SDL of a GraphQL service into what composition needs. Its types and
// root fields take the API's names at once, so that nothing later has to translate them.
package subgraph

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
)

// Subgraph is one service that requests can be sent to. It is immutable once it has been read.
type Subgraph struct {
	// Name is that of Source, or the subgraph's own name in a supergraph file. Only then is Address set.
	Name, Source, Address string
	Dialect               catalog.Dialect
	// Types are in the order of the SDL.
	Types        []*Type
	Restrictions []catalog.Restriction

	byName map[string]*Type
}

// Type is a type as one subgraph has it. Of its directives, only those that clients see are left, and Inaccessible.
type Type struct {
	*ast.Definition
	// Own is the name that the service knows it by.
	Own  string
	Keys []Key
	// InterfaceObject marks an object that stands for an interface whose implementations the subgraph does not know.
	InterfaceObject bool
	// Outputs are the fields of an object or an interface.
	Outputs []*Field
}

// Key identifies an entity. The subgraph can find the entity by it only if it is Resolvable.
type Key struct {
	Fields     ast.SelectionSet
	Resolvable bool
}

// Field is an output field as one subgraph has it.
type Field struct {
	*ast.FieldDefinition
	Own string
	// External marks a field that the subgraph names, but cannot give.
	External, Shareable bool
	// InKey marks a field that one of the subgraph's keys selects.
	InKey bool
	// Override names the subgraph that the field is taken over from. Pending says that this has not happened yet.
	Override string
	Pending  bool

	Requires, Provides ast.SelectionSet
}

// Inaccessible is the directive on what is kept out of the API.
const Inaccessible = "inaccessible"

// IsInaccessible reports whether some directives keep their element out of the API.
func IsInaccessible(directives ast.DirectiveList) bool {
	return directives.ForName(Inaccessible) != nil
}

// Type finds a type by the API's name. It is nil if there is none.
func (s *Subgraph) Type(name string) *Type { return s.byName[name] }

// Field finds an output field by the API's name. It is nil if there is none.
func (t *Type) Field(name string) *Field {
	if i := slices.IndexFunc(t.Outputs, func(f *Field) bool { return f.Name == name }); i >= 0 {
		return t.Outputs[i]
	}
	return nil
}

// Includes reports whether, in the subgraph, a value of an abstract type can be of some object type.
func (t *Type) Includes(object *Type) bool {
	return object.Kind == ast.Object && (slices.Contains(t.Types, object.Name) || slices.Contains(object.Interfaces, t.Name))
}

// Spell writes a type with the service's own name for it.
func (s *Subgraph) Spell(t *ast.Type) string {
	text := t.NamedType
	if t.Elem != nil {
		text = "[" + s.Spell(t.Elem) + "]"
	} else if named := s.Type(text); named != nil {
		text = named.Own
	}
	if t.NonNull {
		text += "!"
	}
	return text
}

// IsBuiltInScalar reports whether GraphQL itself defines a type.
func IsBuiltInScalar(name string) bool {
	return name == "Int" || name == "Float" || name == "String" || name == "Boolean" || name == "ID"
}

func (s *Subgraph) add(t *Type) {
	if s.byName == nil {
		s.byName = map[string]*Type{}
	}
	s.Types = append(s.Types, t)
	s.byName[t.Name] = t
}
