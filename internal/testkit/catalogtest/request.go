package catalogtest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
)

// Static is a small stand-in for the curator API.
func Static() *ast.Schema {
	return gqlparser.MustLoadSchema(&ast.Source{Input: `
		type Query { version: Int! }
		type Mutation { refresh: Boolean! }
		type Subscription { changed: Int! }`})
}

// API is the GraphQL schema of what a role may read and write.
func API(policy *access.Policy, stored ...*schema.Stored) *schema.Schema {
	api := new(schema.Reuse).Build(Static(), policy.Catalog(), stored)
	api.AddWrites(policy.Settable)
	return api
}

// Request is an operation that has been lowered.
type Request struct {
	*lower.Lowered
	Variables *lower.Variables
}

// TryLower lowers the only operation of a document, or returns the first reason to refuse it. variables is a JSON object, or empty.
func TryLower(t testing.TB, api *schema.Schema, text, variables string) (Request, *gqlerror.Error) {
	t.Helper()
	document, errs := lower.Parse(api.Schema, text)
	if len(errs) > 0 {
		return Request{}, errs[0]
	}
	operation, err := lower.Select(document, "")
	if err != nil {
		return Request{}, err
	}
	coerced, err := lower.Coerce(api.Schema, operation.VariableDefinitions, Object(t, variables))
	if err != nil {
		return Request{}, err
	}
	lowered, err := lower.Operation(api, operation, coerced)
	return Request{lowered, coerced}, err
}

// Lower is TryLower for a request that must be valid.
func Lower(t testing.TB, api *schema.Schema, text, variables string) Request {
	t.Helper()
	request, err := TryLower(t, api, text, variables)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return request
}

// Object decodes variables or claims as the server does. Empty text gives nil.
func Object(t testing.TB, text string) (object map[string]any) {
	t.Helper()
	if text == "" {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return object
}
