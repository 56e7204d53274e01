package lower

import (
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// CoerceExactly is Coerce that also refuses a variable with no parameter, since a typo would silently leave a default in force.
func CoerceExactly(schema *ast.Schema, parameters ast.VariableDefinitionList, given map[string]any) (*Variables, *gqlerror.Error) {
	if err := RefuseUnknown(parameters, given); err != nil {
		return nil, err
	}
	return Coerce(schema, parameters, given)
}

// RefuseUnknown refuses a variable that has no parameter.
func RefuseUnknown(parameters ast.VariableDefinitionList, given map[string]any) *gqlerror.Error {
	var names []string
	for _, parameter := range parameters {
		names = append(names, parameter.Variable)
	}
	for name := range given {
		if !slices.Contains(names, name) {
			return refuse(nil, "there is no parameter %q: the parameters are %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}
