package lower

import (
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/core"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"qis/query"
)

const maxErrors = 20

// enough is the panic that ends validation, which has no other way to stop. Errors are costly: each looks for names to suggest.
type enough struct{}

func validate(schema *ast.Schema, document *ast.QueryDocument) (errs gqlerror.List) {
	defer func() {
		if cause := recover(); cause != nil && cause != (enough{}) {
			panic(cause)
		}
	}()
	standard := rules.NewDefaultRules()
	standard.ReplaceRule(rules.ValuesOfCorrectTypeRule.Name, literalsCoerce)
	standard.ReplaceRule(rules.PossibleFragmentSpreadsRule.Name, spreadsCanApply)
	counted := rules.NewRules()
	for name, rule := range standard.GetInner() {
		code := query.BadUserInput
		switch name {
		case rules.MaxIntrospectionDepth.Name:
			code = query.LimitExceeded
		case rules.FieldsOnCorrectTypeRule.Name, rules.KnownTypeNamesRule.Name:
			rule = recordUnknown(rule)
		}
		counted.AddRule(name, func(observers *core.Events, _ core.AddErrFunc) {
			rule(observers, func(options ...core.ErrorOption) {
				err := &gqlerror.Error{Rule: name, Extensions: map[string]any{"code": code}}
				for _, option := range options {
					option(err)
				}
				errs = append(errs, err)
				if len(errs) == maxErrors {
					panic(enough{})
				}
			})
		})
	}
	_ = validator.ValidateWithRules(schema, document, counted) // errs has them all
	return errs
}

// literalsCoerce stands in for the library's check of literals, which reads numbers as Go's and so refuses exact ones.
func literalsCoerce(observers *core.Events, addError core.AddErrFunc) {
	check := func(walker *core.Walker, value *ast.Value) {
		if value == nil || value.ExpectedType == nil || value.Definition == nil {
			return
		}
		if _, err := (&coercer{schema: walker.Schema, validating: true}).coerce(value, value.ExpectedType); err != nil {
			addError(core.Message("%s", err.Message), core.At(value.Position))
		}
	}
	checkAll := func(walker *core.Walker, arguments ast.ArgumentList) {
		for _, argument := range arguments {
			check(walker, argument.Value)
		}
	}
	observers.OnField(func(walker *core.Walker, field *ast.Field) { checkAll(walker, field.Arguments) })
	observers.OnDirective(func(walker *core.Walker, directive *ast.Directive) { checkAll(walker, directive.Arguments) })
	observers.OnVariable(func(walker *core.Walker, variable *ast.VariableDefinition) { check(walker, variable.DefaultValue) })
}

// spreadsCanApply stands in for the library's check of fragments, which needs each object to be listed as its own possible type.
// With thousands of tables, that list would take megabytes for each role.
func spreadsCanApply(observers *core.Events, addError core.AddErrFunc) {
	check := func(schema *ast.Schema, parent *ast.Definition, condition string, at *ast.Position) {
		wanted := schema.Types[condition]
		if parent == nil || wanted == nil || !parent.IsCompositeType() || !wanted.IsCompositeType() {
			return // other rules report these
		}
		if !shareObjects(schema, parent, wanted) {
			addError(core.Message("A fragment on %q cannot be spread here, since no %q is ever one.", condition, parent.Name), core.At(at))
		}
	}
	observers.OnInlineFragment(func(walker *core.Walker, fragment *ast.InlineFragment) {
		check(walker.Schema, fragment.ObjectDefinition, fragment.TypeCondition, fragment.Position)
	})
	observers.OnFragmentSpread(func(walker *core.Walker, spread *ast.FragmentSpread) {
		if spread.Definition != nil {
			check(walker.Schema, spread.ObjectDefinition, spread.Definition.TypeCondition, spread.Position)
		}
	})
}

// shareObjects reports whether some object is of both types.
func shareObjects(schema *ast.Schema, a, b *ast.Definition) bool {
	objects := func(t *ast.Definition) []*ast.Definition {
		if t.IsAbstractType() {
			return schema.PossibleTypes[t.Name]
		}
		return []*ast.Definition{t}
	}
	names := map[string]bool{}
	fewer, more := objects(a), objects(b)
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	for _, object := range fewer {
		names[object.Name] = true
	}
	return a == b || slices.ContainsFunc(more, func(object *ast.Definition) bool { return names[object.Name] })
}
