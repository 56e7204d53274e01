// Package published is the API that a catalog's services give: their composed graph, together with all that
// clients were once offered and no curator has retired. It is to services what repair and the schema are to tables.
package published

import (
	"cmp"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/subgraph"
	"qis/versioning/repair"
)

// API is immutable. Its methods may be called on nil, which is the API of a catalog with no services.
type API struct {
	Graph *compose.Graph
	// Types has the root types too, with only the fields of services.
	Types map[string]*ast.Definition
	// Unreachable is as in catalog.Service, for all of them.
	Unreachable map[string]bool
	// Writable says of each subgraph whether it may be sent mutations.
	Writable []bool

	bindings map[coordinate]*Binding
	// inputNames has the graph's name for each argument and input field whose name in the API is another.
	inputNames map[coordinate]string
}

type coordinate struct{ typeName, member string }

// Binding says what a field of the API stands for today.
type Binding struct {
	Type       string
	Definition *ast.FieldDefinition
	// Field gives its value. It is nil once nothing does.
	Field *compose.Field
	// Converted says that Field has come to be of another scalar type, and Retyped that it is of one that cannot be converted.
	Converted, Retyped bool
	// Uses are the elements behind it, and ArgumentUses those behind each argument.
	Uses         []repair.Use
	ArgumentUses map[string][]repair.Use
	Restrictions []catalog.Restriction

	// member is the name that its elements have, which is that of Definition unless it is a later version.
	member string
	// granting are the elements of which a role needs any one.
	granting []*catalog.Column
}

// String is "Type.field".
func (b *Binding) String() string { return b.Type + "." + b.Definition.Name }

// Renamed reports whether the field is an alias of another.
func (b *Binding) Renamed() bool { return b.Field != nil && b.Field.Name != b.member }

// Of is the API of a catalog, or of a role's part of one.
func Of(c *catalog.Catalog) *API {
	return c.Derived(func() any {
		if c.Whole() != c {
			return Of(c.Whole()).cut(c)
		}
		if services := c.Services(); services != nil {
			return build(services)
		}
		return (*API)(nil)
	}).(*API)
}

// Type is nil if the API has no such type.
func (a *API) Type(name string) *ast.Definition {
	if a == nil {
		return nil
	}
	return a.Types[name]
}

// Binding is nil if the API has no such field.
func (a *API) Binding(typeName, field string) *Binding {
	if a == nil {
		return nil
	}
	return a.bindings[coordinate{typeName, field}]
}

// InputName is the graph's name for a field of an input object.
func (a *API) InputName(typeName, field string) string {
	return cmp.Or(a.inputNames[coordinate{typeName, field}], field)
}

// ArgumentName is the graph's name for an argument.
func (a *API) ArgumentName(b *Binding, argument string) string {
	return cmp.Or(a.inputNames[coordinate{b.Type, catalog.ArgumentMember(b.member, argument)}], argument)
}

// Subgraphs reads the schema that a service has in use. A service with none has no subgraphs.
func Subgraphs(source string, service *catalog.Service) ([]*subgraph.Subgraph, error) {
	if service.InUse().SDL == "" {
		return nil, nil
	}
	subgraphs, err := subgraph.Read(source, service.InUse(), service)
	if err == nil && service.Narrowed {
		later, _ := subgraph.Read(source, service.Latest, service) // whatever is wrong with it, it says what the service has
		subgraph.Narrow(subgraphs, later)
	}
	return subgraphs, err
}

// graphOf composes what is in use. It has composed before, so this fails only in a draft that is yet to be composed again.
func graphOf(services []*catalog.Source) *compose.Graph {
	var all []*subgraph.Subgraph
	for _, source := range services {
		if subgraphs, err := Subgraphs(source.Name, source.Service); err == nil {
			all = append(all, subgraphs...)
		}
	}
	graph, conflicts := compose.Compose(all)
	if conflicts != nil {
		graph, _ = compose.Compose(nil)
	}
	return graph
}
