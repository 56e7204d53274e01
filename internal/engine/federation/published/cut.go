package published

import (
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/subgraph"
)

// cut is the part of an API that a role's part of the catalog is granted.
func (a *API) cut(part *catalog.Catalog) *API {
	if a == nil || part.Grants == nil {
		return nil
	}
	cut := *a
	cut.Types = map[string]*ast.Definition{}
	cut.bindings = maps.Clone(a.bindings)
	granted := func(typeName, field string) bool {
		return slices.ContainsFunc(a.Binding(typeName, field).granting, part.Grants)
	}
	for name, whole := range a.Types {
		t := *whole
		t.Fields = slices.Clone(t.Fields)
		if t.Kind == ast.Object {
			t.Fields = slices.DeleteFunc(t.Fields, func(f *ast.FieldDefinition) bool { return !granted(name, f.Name) })
		}
		cut.Types[name] = &t
	}
	// An interface shows what is granted of it, and what all of its visible implementations show.
	for name, t := range cut.Types {
		if t.Kind == ast.Interface {
			objects := slices.DeleteFunc(cut.Implementations(name), func(object *ast.Definition) bool { return len(object.Fields) == 0 })
			t.Fields = slices.DeleteFunc(t.Fields, func(f *ast.FieldDefinition) bool {
				lacks := func(object *ast.Definition) bool { return object.Fields.ForName(f.Name) == nil }
				return !granted(name, f.Name) && (len(objects) == 0 || slices.ContainsFunc(objects, lacks))
			})
		}
	}
	starts := []string{catalog.QueryType, catalog.MutationType, catalog.SubscriptionType}
	for _, source := range part.Sources {
		for _, table := range source.Tables {
			for _, link := range table.ServiceLinks {
				starts = append(starts, link.Type)
			}
		}
	}
	cut.prune(starts)
	return &cut
}

// Implementations lists the object types that implement an interface, by name.
func (a *API) Implementations(name string) (objects []*ast.Definition) {
	for _, t := range a.Types {
		if t.Kind == ast.Object && slices.Contains(t.Interfaces, name) {
			objects = append(objects, t)
		}
	}
	slices.SortFunc(objects, func(x, y *ast.Definition) int { return strings.Compare(x.Name, y.Name) })
	return objects
}

// prune takes out what GraphQL does not allow: an empty type, and whatever refers to a type that is missing.
// It then keeps only the types that some starts lead to.
func (a *API) prune(starts []string) {
	for a.dropDangling() {
	}
	implementers := map[string][]string{}
	for name, t := range a.Types {
		for _, abstract := range t.Interfaces {
			implementers[abstract] = append(implementers[abstract], name)
		}
	}
	reached := map[string]bool{}
	for next := slices.Clone(starts); len(next) > 0; next = next[1:] {
		t := a.Types[next[0]]
		if t == nil || reached[t.Name] {
			continue
		}
		reached[t.Name] = true
		next = append(append(append(next, t.Types...), t.Interfaces...), implementers[t.Name]...)
		for _, field := range t.Fields {
			next = append(next, field.Type.Name())
			for _, argument := range field.Arguments {
				next = append(next, argument.Type.Name())
			}
		}
	}
	maps.DeleteFunc(a.Types, func(name string, _ *ast.Definition) bool { return !reached[name] })
	maps.DeleteFunc(a.bindings, func(at coordinate, _ *Binding) bool {
		return a.Types[at.typeName] == nil || a.Types[at.typeName].Fields.ForName(at.member) == nil
	})
}

// dropDangling makes one pass, and reports whether a type has gone, which calls for another.
func (a *API) dropDangling() (dropped bool) {
	lacks := func(t *ast.Type, input bool) bool {
		target := a.Types[t.Name()]
		if target == nil {
			return !subgraph.IsBuiltInScalar(t.Name()) && (input || t.Name() != catalog.QueryType)
		}
		return input && !target.IsInputType() || !input && target.Kind == ast.InputObject
	}
	isNot := func(kind ast.DefinitionKind) func(string) bool {
		return func(name string) bool { return a.Types[name] == nil || a.Types[name].Kind != kind }
	}
	for name, t := range a.Types {
		t.Fields = slices.DeleteFunc(t.Fields, func(field *ast.FieldDefinition) bool {
			return lacks(field.Type, t.Kind == ast.InputObject) ||
				slices.ContainsFunc(field.Arguments, func(argument *ast.ArgumentDefinition) bool { return lacks(argument.Type, true) })
		})
		t.Types = slices.DeleteFunc(slices.Clone(t.Types), isNot(ast.Object))
		t.Interfaces = slices.DeleteFunc(slices.Clone(t.Interfaces), isNot(ast.Interface))
		if t.Kind != ast.Scalar && len(t.Fields)+len(t.Types)+len(t.EnumValues) == 0 {
			delete(a.Types, name)
			dropped = true
		}
	}
	return dropped
}
