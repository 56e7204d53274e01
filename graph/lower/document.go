// Package lower turns a GraphQL operation into a query tree.
package lower

import (
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/core"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"qis/query"
)

const mostErrors = 20

// Parse reads a document, and validates it against a schema.
func Parse(schema *ast.Schema, text string) (*ast.QueryDocument, gqlerror.List) {
	source := &ast.Source{Input: text}
	if err := checkNesting(source); err != nil {
		return nil, gqlerror.List{err}
	}
	document, err := parser.ParseQuery(source)
	if err != nil {
		return nil, withCode(gqlerror.List{gqlerror.WrapIfUnwrapped(err)})
	}
	if err := checkSize(document); err != nil {
		return nil, gqlerror.List{err}
	}
	checks := rules.NewDefaultRules()
	checks.ReplaceRule(rules.ValuesOfCorrectTypeRule.Name, literalsCoerce)
	if errs := validator.ValidateWithRules(schema, document, checks); len(errs) > 0 {
		return nil, withCode(errs[:min(len(errs), mostErrors)])
	}
	return document, nil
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

func withCode(errs gqlerror.List) gqlerror.List {
	for _, err := range errs {
		err.Extensions = map[string]any{"code": query.BadUserInput}
	}
	return errs
}

func refuse(at *ast.Position, format string, args ...any) *gqlerror.Error {
	return coded(query.BadUserInput, at, format, args...)
}

func coded(code query.Code, at *ast.Position, format string, args ...any) *gqlerror.Error {
	err := &gqlerror.Error{Message: fmt.Sprintf(format, args...), Extensions: map[string]any{"code": code}}
	if at != nil {
		err.Locations = []gqlerror.Location{{Line: at.Line, Column: at.Column}}
	}
	return err
}

// Select picks the operation that a request names.
func Select(document *ast.QueryDocument, name string) (*ast.OperationDefinition, *gqlerror.Error) {
	switch operation := document.Operations.ForName(name); {
	case operation != nil:
		return operation, nil
	case name != "":
		return nil, refuse(nil, "the document has no operation named %q", name)
	case len(document.Operations) == 0:
		return nil, refuse(nil, "the document has no operation")
	}
	return nil, refuse(nil, "the document has several operations: give operationName")
}
