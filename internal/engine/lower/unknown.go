package lower

import (
	"errors"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator/core"
)

// unknownName is the cause of a validation error about a root field or a type that the schema lacks.
type unknownName struct {
	name    string
	onQuery bool
}

func (u unknownName) Error() string { return "the schema lacks " + u.name }

// UnknownRoot returns the root field or the type that a validation error found missing, or "" for any other error.
// onQuery is set for a field of Query.
func UnknownRoot(err *gqlerror.Error) (name string, onQuery bool) {
	unknown, _ := errors.AsType[unknownName](err.Err)
	return unknown.name, unknown.onQuery
}

// recordUnknown makes a rule about missing names attach the name to each of its errors.
// Observers run in the order that they are added, so these see a node just before the rule does.
func recordUnknown(rule core.RuleFunc) core.RuleFunc {
	return func(observers *core.Events, addError core.AddErrFunc) {
		var last unknownName
		observers.OnField(func(_ *core.Walker, field *ast.Field) {
			last = unknownName{}
			if on := field.ObjectDefinition; on != nil && (on.Name == "Query" || on.Name == "Mutation" || on.Name == "Subscription") {
				last = unknownName{field.Name, on.Name == "Query"}
			}
		})
		observers.OnVariable(func(_ *core.Walker, v *ast.VariableDefinition) { last = unknownName{name: v.Type.Name()} })
		observers.OnFragment(func(_ *core.Walker, f *ast.FragmentDefinition) { last = unknownName{name: f.TypeCondition} })
		observers.OnInlineFragment(func(_ *core.Walker, f *ast.InlineFragment) { last = unknownName{name: f.TypeCondition} })
		rule(observers, func(options ...core.ErrorOption) {
			if last.name != "" {
				options = append(options, func(err *gqlerror.Error) { err.Err = last })
			}
			addError(options...)
		})
	}
}
