package subgraph

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// fieldSet parses the selection in a directive's argument, with the API's names for its types. It is nil for no directive.
func (d *document) fieldSet(element string, directive *ast.Directive, argument string) ast.SelectionSet {
	written := text(directive, argument)
	if directive == nil || written == "" && argument != "fields" {
		return nil
	}
	parsed, err := parser.ParseQuery(&ast.Source{Input: "{" + written + "\n}"})
	if err != nil || len(parsed.Operations) != 1 || !d.renameConditions(parsed.Operations[0].SelectionSet) {
		d.fail("the @%s of %s does not hold a selection of fields: %q", directive.Name, element, written)
		return nil
	}
	return parsed.Operations[0].SelectionSet
}

// renameConditions is false for a selection with a named fragment, which nothing could define.
func (d *document) renameConditions(set ast.SelectionSet) bool {
	for _, selection := range set {
		var within ast.SelectionSet
		switch selection := selection.(type) {
		case *ast.Field:
			within = selection.SelectionSet
		case *ast.InlineFragment:
			within = selection.SelectionSet
			if selection.TypeCondition != "" {
				selection.TypeCondition = d.typeName(selection.TypeCondition)
			}
		default:
			return false
		}
		if !d.renameConditions(within) {
			return false
		}
	}
	return true
}

// checkFieldSets refuses a selection of what the subgraph does not declare, and marks the fields of keys.
func (d *document) checkFieldSets(s *Subgraph, t *Type) {
	check := func(directive, element string, from *Type, set ast.SelectionSet, visit func(*Field)) {
		if missing := s.walk(from, set, visit); missing != "" {
			d.fail("the @%s of %s selects %s, which the subgraph does not declare so", directive, element, missing)
		}
	}
	// Version 1 marks the key of an extension as external, although the subgraph must know it.
	knowsKey := !d.version2 || d.extended[t.Own]
	for _, key := range t.Keys {
		check("key", t.Own, t, key.Fields, func(field *Field) {
			field.InKey = true
			field.External = field.External && !knowsKey
		})
	}
	for _, field := range t.Outputs {
		check("requires", t.Own+"."+field.Own, t, field.Requires, func(*Field) {})
		check("provides", t.Own+"."+field.Own, s.Type(field.Type.Name()), field.Provides, func(*Field) {})
	}
}

// walk visits the fields of a selection on a type, which is nil for a built-in scalar. It names the first that does not fit.
func (s *Subgraph) walk(t *Type, set ast.SelectionSet, visit func(*Field)) (missing string) {
	for _, selection := range set {
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			narrowed := t
			if selection.TypeCondition != "" {
				narrowed = s.Type(selection.TypeCondition)
			}
			missing = s.walk(narrowed, selection.SelectionSet, visit)
		case *ast.Field:
			missing = s.walkField(t, selection, visit)
		}
		if missing != "" {
			return missing
		}
	}
	return ""
}

func (s *Subgraph) walkField(t *Type, selected *ast.Field, visit func(*Field)) (missing string) {
	if selected.Name == "__typename" {
		return ""
	}
	if t == nil || t.Field(selected.Name) == nil {
		return selected.Name
	}
	field := t.Field(selected.Name)
	visit(field)
	return s.walk(s.Type(field.Type.Name()), selected.SelectionSet, visit)
}
