package compose

import (
	"cmp"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/subgraph"
)

// inputList is the arguments of a field, or the fields of an input object, in one subgraph.
type inputList struct {
	subgraph int
	inputs   ast.ArgumentDefinitionList
}

// AsArguments gives the fields of an input object the form of arguments, which follow the same rules.
func AsArguments(fields ast.FieldList) (arguments ast.ArgumentDefinitionList) {
	for _, f := range fields {
		arguments = append(arguments, &ast.ArgumentDefinition{
			Name: f.Name, Description: f.Description, Type: f.Type, DefaultValue: f.DefaultValue, Directives: f.Directives, Position: f.Position,
		})
	}
	return arguments
}

// AsFields is the inverse of AsArguments.
func AsFields(arguments ast.ArgumentDefinitionList) (fields ast.FieldList) {
	for _, a := range arguments {
		fields = append(fields, &ast.FieldDefinition{
			Name: a.Name, Description: a.Description, Type: a.Type, DefaultValue: a.DefaultValue, Directives: a.Directives, Position: a.Position,
		})
	}
	return fields
}

// Required reports whether an input must be given.
func Required(input *ast.ArgumentDefinition) bool {
	return input.Type.NonNull && input.DefaultValue == nil
}

func (c *composer) mergeInputObject(t *Type) {
	var lists []inputList
	for _, i := range t.Holders() {
		lists = append(lists, inputList{i, AsArguments(t.In[i].Fields)})
	}
	t.Fields = AsFields(c.mergeInputs(lists, func(name string) string { return t.Name + "." + name }))
	if len(t.Fields) == 0 {
		c.conflict("the input object %s has no field that %s all have", t.Name, c.Named(t.Holders()...))
	}
}

// mergeInputs keeps what every subgraph takes, since a request may go to any of them.
func (c *composer) mergeInputs(lists []inputList, element func(name string) string) (merged ast.ArgumentDefinitionList) {
	for at, list := range lists {
		for _, input := range list.inputs {
			lacks := slices.IndexFunc(lists, func(other inputList) bool { return other.inputs.ForName(input.Name) == nil })
			switch {
			case lacks >= 0 && Required(input):
				c.conflict("%s is required in %s, and %s lacks it", element(input.Name), c.Named(list.subgraph), c.Named(lists[lacks].subgraph))
			case lacks < 0 && at == 0:
				merged = append(merged, c.mergeInput(lists, input, element(input.Name)))
			}
		}
	}
	return merged
}

func (c *composer) mergeInput(lists []inputList, first *ast.ArgumentDefinition, element string) *ast.ArgumentDefinition {
	merged := *first
	for _, list := range lists[1:] {
		other := list.inputs.ForName(first.Name)
		differ := func(what string, a, b any) {
			c.conflict("%s %s %s in %s, and %s in %s", element, what, a, c.Named(lists[0].subgraph), b, c.Named(list.subgraph))
		}
		if catalog.Shape(first.Type.String()) != catalog.Shape(other.Type.String()) {
			differ("is", first.Type, other.Type)
			continue
		}
		merged.Type = stricter(merged.Type, other.Type)
		merged.Description = cmp.Or(merged.Description, other.Description)
		merged.Directives = mergeDirectives(merged.Directives, other.Directives)
		if other.DefaultValue == nil {
			merged.DefaultValue = nil
		} else if first.DefaultValue != nil && first.DefaultValue.String() != other.DefaultValue.String() {
			differ("has the default", first.DefaultValue, other.DefaultValue)
		}
	}
	if Required(&merged) && subgraph.IsInaccessible(merged.Directives) {
		c.conflict("%s is required in %s, and so cannot be @inaccessible", element, c.Named(lists[0].subgraph))
	}
	return &merged
}

func stricter(a, b *ast.Type) *ast.Type {
	merged := *a
	merged.NonNull = a.NonNull || b.NonNull
	if a.Elem != nil {
		merged.Elem = stricter(a.Elem, b.Elem)
	}
	return &merged
}

type enumUse struct{ input, output bool }

func (c *composer) enumUses() map[string]enumUse {
	uses := map[string]enumUse{}
	asInput := func(t *ast.Type) { uses[t.Name()] = enumUse{true, uses[t.Name()].output} }
	for _, s := range c.Subgraphs {
		for _, t := range s.Types {
			for _, field := range t.Fields {
				asInput(field.Type)
			}
			for _, field := range t.Outputs {
				uses[field.Type.Name()] = enumUse{uses[field.Type.Name()].input, true}
				for _, argument := range field.Arguments {
					asInput(argument.Type)
				}
			}
		}
	}
	return uses
}

// mergeEnum keeps every value that can come out, and only the values that can go in everywhere.
func (c *composer) mergeEnum(t *Type, use enumUse) {
	for _, i := range t.Holders() {
		for _, value := range t.In[i].EnumValues {
			merged := t.EnumValues.ForName(value.Name)
			if merged == nil {
				merged = new(*value)
				t.EnumValues = append(t.EnumValues, merged)
			}
			merged.Description = cmp.Or(merged.Description, value.Description)
			merged.Directives = mergeDirectives(merged.Directives, value.Directives)
		}
	}
	t.EnumValues = slices.DeleteFunc(t.EnumValues, func(value *ast.EnumValueDefinition) bool {
		lacking := slices.DeleteFunc(t.Holders(), func(i int) bool { return t.In[i].EnumValues.ForName(value.Name) != nil })
		if len(lacking) == 0 || !use.input || subgraph.IsInaccessible(value.Directives) {
			return false
		}
		if use.output {
			having := slices.DeleteFunc(t.Holders(), func(i int) bool { return slices.Contains(lacking, i) })
			c.conflict("the enum %s is both input and output, and has the value %s in %s, but not in %s", t.Name, value.Name, c.Named(having...), c.Named(lacking...))
		}
		return true
	})
}
