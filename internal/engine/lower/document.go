// Package lower turns a GraphQL operation into a query tree.
package lower

import (
	"cmp"
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"

	"qis/internal/limits"
	"qis/query"
)

// Parse reads a document that is not a request, such as one to be persisted. No role's limits apply.
func Parse(schema *ast.Schema, text string) (*ast.QueryDocument, gqlerror.List) {
	return ParseWithin(schema, text, &limits.Most)
}

// ParseWithin reads a document, measures it, and validates it against a schema.
func ParseWithin(schema *ast.Schema, text string, most *limits.Limits) (*ast.QueryDocument, gqlerror.List) {
	source := &ast.Source{Input: text}
	tokens, tooLarge := countTokens(source, most)
	if tooLarge != nil {
		return nil, gqlerror.List{tooLarge}
	}
	document, err := parser.ParseQuery(source)
	if err != nil {
		mistake := gqlerror.WrapIfUnwrapped(err)
		mistake.Extensions = map[string]any{"code": query.BadUserInput}
		return nil, gqlerror.List{mistake}
	}
	if tooLarge := checkSize(document, tokens, most); tooLarge != nil {
		return nil, gqlerror.List{tooLarge}
	}
	if errs := validate(schema, document); len(errs) > 0 {
		return nil, errs
	}
	return document, nil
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

// Coded turns an error of a response back into the one kind that Go code passes on.
func Coded(err *gqlerror.Error) *query.Error {
	code, _ := err.Extensions["code"].(query.Code)
	if _, isServices := err.Extensions["code"].(string); isServices {
		code = query.ServiceError // a service may have any number of its own
	}
	element, _ := err.Extensions["element"].(string)
	return &query.Error{Code: cmp.Or(code, query.Internal), Element: element, Message: err.Message}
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
