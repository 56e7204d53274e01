// Package compose merges subgraphs into one graph, by the rules of Apollo Federation.
package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/subgraph"
)

// Graph is some subgraphs as one schema, with what is inaccessible too. It is immutable.
type Graph struct {
	// Subgraphs are known by their places here.
	Subgraphs []*subgraph.Subgraph
	// Types are in the order in which the subgraphs declare them. A type's ID is its place here, from 1.
	Types []*Type
	// Uneven says that the subgraphs disagree on the possible types of some union or interface.
	Uneven bool

	byName map[string]*Type
}

// Type is a merged type.
type Type struct {
	*ast.Definition
	ID int32
	// In has the type as each subgraph has it, or nil.
	In []*subgraph.Type
	// Possible lists the object types that a value of this type can have.
	Possible []*Type

	fields map[string]*Field
}

// Field is a merged output field.
type Field struct {
	*ast.FieldDefinition
	Parent    *Type
	Resolvers []Resolver
}

// Resolver is a subgraph that can give a field.
type Resolver struct {
	Subgraph int
	// Type holds Field there. It is the field's parent, or an interface object that stands for one of its interfaces.
	Type  *subgraph.Type
	Field *subgraph.Field
}

// Type is nil for a built-in scalar, and for a name that no subgraph has.
func (g *Graph) Type(name string) *Type { return g.byName[name] }

// Field is nil if the graph has no such field.
func (g *Graph) Field(typeName, name string) *Field {
	if t := g.Type(typeName); t != nil {
		return t.Field(name)
	}
	return nil
}

// Field is nil if the type has no such output field.
func (t *Type) Field(name string) *Field { return t.fields[name] }

// Hidden reports whether the type is kept out of the API.
func (t *Type) Hidden() bool { return subgraph.IsInaccessible(t.Directives) }

// Hidden reports whether the field is kept out of the API.
func (f *Field) Hidden() bool { return subgraph.IsInaccessible(f.Directives) || f.Parent.Hidden() }

// String is "Type.field".
func (f *Field) String() string { return f.Parent.Name + "." + f.Name }

// Is reports whether a fragment on some type applies to every value of this one.
func (g *Graph) Is(t *Type, condition string) bool {
	if condition == "" || condition == t.Name || slices.Contains(t.Interfaces, condition) {
		return true
	}
	union := g.Type(condition)
	return union != nil && slices.Contains(union.Types, t.Name)
}

// PossibleIn lists the object types that one subgraph can give for a type as it has it.
func (g *Graph) PossibleIn(index int, local *subgraph.Type) []*Type {
	t := g.Type(local.Name)
	if local.Kind == ast.Object {
		return t.Possible
	}
	return slices.DeleteFunc(slices.Clone(t.Possible), func(object *Type) bool {
		return object.In[index] == nil || !local.Includes(object.In[index])
	})
}

// Named words some subgraphs for a message.
func (g *Graph) Named(indexes ...int) string {
	var names []string
	for _, i := range indexes {
		if name := g.Subgraphs[i].Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 1 {
		return "subgraph " + names[0]
	}
	last := len(names) - 1
	return fmt.Sprintf("subgraphs %s and %s", strings.Join(names[:last], ", "), names[last])
}

// Holders lists the subgraphs that have the type.
func (t *Type) Holders() (indexes []int) {
	for i, local := range t.In {
		if local != nil {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
