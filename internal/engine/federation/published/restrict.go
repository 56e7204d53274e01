package published

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
)

// restrictions has those of each type and field, by its element.
type restrictions map[string][]catalog.Restriction

// restrict gives each field every restriction that its value could otherwise get round.
func (b *builder) restrict(all []catalog.Restriction) {
	if all == nil {
		return
	}
	byElement := restrictions{}
	for _, r := range all {
		byElement[r.Element] = append(byElement[r.Element], r)
	}
	for _, binding := range b.bindings {
		// An alias keeps what its old name had, or a rename would lift it.
		binding.Restrictions = slices.Clone(byElement[binding.Type+"."+binding.member])
		if binding.Field != nil {
			binding.Restrictions = append(binding.Restrictions, byElement.of(b.Graph, binding.Field, map[*compose.Field]bool{})...)
		}
	}
}

// of lists the restrictions on a field, on its type, on the type and the interfaces that hold it, and on all that it is computed from.
func (r restrictions) of(graph *compose.Graph, field *compose.Field, seen map[*compose.Field]bool) []catalog.Restriction {
	if field == nil || seen[field] {
		return nil
	}
	seen[field] = true
	found := slices.Concat(r[field.String()], r[field.Parent.Name], r[field.Type.Name()])
	for _, name := range field.Parent.Interfaces {
		if graph.Field(name, field.Name) != nil {
			found = slices.Concat(found, r[name+"."+field.Name], r[name])
		}
	}
	for _, resolver := range field.Resolvers {
		found = append(found, r.ofSelection(graph, field.Parent, resolver.Field.Requires, seen)...)
	}
	return found
}

func (r restrictions) ofSelection(graph *compose.Graph, t *compose.Type, set ast.SelectionSet, seen map[*compose.Field]bool) (found []catalog.Restriction) {
	if t == nil {
		return nil
	}
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			found = append(found, r.ofSelection(graph, t, selection.SelectionSet, seen)...)
		case *ast.Field:
			for _, object := range t.Possible {
				if field := object.Field(selection.Name); field != nil {
					found = slices.Concat(found, r.of(graph, field, seen), r.ofSelection(graph, graph.Type(field.Type.Name()), selection.SelectionSet, seen))
				}
			}
		}
	}
	return found
}
