package gateway

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
	"qis/internal/service/sheet"
	"qis/query"
)

// Reading is a query that is kept, to be run again and again. Its tags are a stored format.
type Reading struct {
	// One of GraphQL and Stored, the name of a stored query or a persisted operation, is set.
	GraphQL   string          `json:"graphql,omitempty"`
	Stored    string          `json:"stored,omitempty"`
	Variables json.RawMessage `json:"variables,omitempty"`
}

// Equal reports whether two readings are written alike.
func (r Reading) Equal(other Reading) bool {
	return r.GraphQL == other.GraphQL && r.Stored == other.Stored && bytes.Equal(r.Variables, other.Variables)
}

// boundReading is a reading as one schema finds it. It has either stored or definition.
type boundReading struct {
	stored     *schema.Stored
	definition *ast.OperationDefinition
	variables  *lower.Variables
}

func (r Reading) values() (values map[string]any, _ *gqlerror.Error) {
	decoder := json.NewDecoder(bytes.NewReader(r.Variables))
	decoder.UseNumber()
	if len(r.Variables) > 0 && decoder.Decode(&values) != nil {
		return nil, badInput("variables must be an object, with a value for each variable")
	}
	return values, nil
}

func badInput(format string, args ...any) *gqlerror.Error {
	return &gqlerror.Error{Message: query.Errorf(query.BadUserInput, format, args...).Message, Extensions: map[string]any{"code": query.BadUserInput}}
}

func (r Reading) bind(schema *schema.Schema) (bound boundReading, _ *gqlerror.Error) {
	values, err := r.values()
	if err != nil {
		return bound, err
	}
	if bound.stored = schema.Roots[r.Stored].Stored; bound.stored != nil {
		bound.variables, err = coerceExactly(schema.Schema, lower.Parameters(bound.stored), values)
		return bound, err
	}
	text := r.GraphQL
	for _, operation := range schema.Catalog.Operations {
		if r.Stored != "" && operation.Name == r.Stored {
			text = operation.Text
		}
	}
	if text == "" {
		return bound, badInput("no stored query or persisted operation named %q can be run", r.Stored)
	}
	document, errs := lower.Parse(schema.Schema, text)
	if errs != nil {
		return bound, errs[0]
	}
	if len(document.Operations) != 1 || document.Operations[0].Operation != ast.Query {
		return bound, badInput("the document must hold one query, and no mutation or subscription")
	}
	bound.definition = document.Operations[0]
	bound.variables, err = coerceExactly(schema.Schema, bound.definition.VariableDefinitions, values)
	return bound, err
}

// lower gives the trees of all that the reading reads.
func (b boundReading) lower(schema *schema.Schema) ([]*lower.Lowered, *gqlerror.Error) {
	if b.stored != nil {
		whole, err := lower.Whole(schema, b.stored, b.variables)
		return []*lower.Lowered{whole}, err
	}
	lowered, err := lower.Operation(schema, b.definition, b.variables)
	trees := []*lower.Lowered{lowered}
	for _, apart := range lowered.Apart {
		if err == nil && schema.Roots[apart.Name].Stored != nil {
			var tree *lower.Lowered
			tree, err = apart.Field(schema, b.variables)
			trees = append(trees, tree)
		}
	}
	return trees, err
}

func (b boundReading) layouts(schema *schema.Schema) (layouts []sheet.Layout) {
	if b.stored != nil {
		return []sheet.Layout{storedLayout(b.stored)}
	}
	for _, field := range lower.Outlines(schema, b.definition, b.variables) {
		if field.Name != "__typename" {
			layouts = append(layouts, layoutOf(schema, field))
		}
	}
	return layouts
}

// Layouts says which tables a reading gives its caller, or why it cannot be run. It asks no source.
func (g *Gateway) Layouts(ctx context.Context, r Reading) ([]sheet.Layout, error) {
	gen, denied := g.generationFor(ctx)
	if denied != nil {
		return nil, denied
	}
	if r.GraphQL != "" {
		if refused := gen.persisted.admit(r.GraphQL, nil); refused != nil {
			return nil, Coded(refused.Errors[0])
		}
	}
	bound, err := r.bind(gen.schema)
	if err == nil {
		_, err = bound.lower(gen.schema)
	}
	if err != nil {
		return nil, Coded(err)
	}
	return bound.layouts(gen.schema), nil
}

// Read runs a reading, and says which tables its data makes if it has no errors.
func (g *Gateway) Read(ctx context.Context, r Reading, options Options) (*Response, []sheet.Layout) {
	values, invalid := r.values()
	if invalid != nil {
		return refusal(Invalid, invalid), nil
	}
	options.ReadOnly = true
	var response *Response
	if r.Stored != "" {
		response = g.RunOperation(ctx, r.Stored, values, options)
	} else {
		response = g.Execute(ctx, Request{Query: r.GraphQL, Variables: values, Options: options})
	}
	if len(response.Errors) > 0 {
		return response, nil
	}
	layouts, err := g.Layouts(ctx, r)
	if err != nil {
		response.Errors = gqlerror.List{badInput("%v", err)}
	} else if response.Columns != nil {
		// A change since the run must not give its rows other columns.
		layouts[0].Columns = nil
		for _, column := range response.Columns {
			layouts[0].Add(column.Name, column.Type, column.Name)
		}
	}
	return response, layouts
}

// Coded is an error of a response, for a service to pass on.
func Coded(err *gqlerror.Error) *query.Error {
	code, known := err.Extensions["code"].(query.Code)
	if !known {
		code = query.Internal
	}
	return &query.Error{Code: code, Message: err.Message}
}
