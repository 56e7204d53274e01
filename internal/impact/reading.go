package impact

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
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

// Values decodes the variables.
func (r Reading) Values() (values map[string]any, _ error) {
	decoder := json.NewDecoder(bytes.NewReader(r.Variables))
	decoder.UseNumber()
	if len(r.Variables) > 0 && decoder.Decode(&values) != nil {
		return nil, query.BadInput("variables must be an object, with a value for each variable")
	}
	return values, nil
}

// BoundReading is a reading as one schema finds it.
type BoundReading struct {
	// Stored is set for a stored query, and Fields for GraphQL.
	Stored *schema.Stored
	Fields []lower.Outline
	// Trees hold all that it reads, and take Args.
	Trees []*lower.Lowered
	Args  []query.Arg
}

// Bind lowers a reading, or says why it does not fit a schema.
func (r Reading) Bind(api *schema.Schema) (*BoundReading, error) {
	values, err := r.Values()
	if err != nil {
		return nil, err
	}
	bound := &BoundReading{Stored: api.Roots[r.Stored].Stored}
	var invalid *gqlerror.Error
	if bound.Stored != nil {
		invalid = bound.lowerStored(api, values)
	} else {
		definition, err := r.operation(api)
		if err != nil {
			return nil, err
		}
		invalid = bound.lowerOperation(api, definition, values)
	}
	if invalid != nil {
		return nil, lower.Coded(invalid)
	}
	return bound, nil
}

// operation parses the reading's own GraphQL, or that of the persisted operation which it names.
func (r Reading) operation(api *schema.Schema) (*ast.OperationDefinition, error) {
	text := r.GraphQL
	for _, operation := range api.Catalog.Operations {
		if r.Stored != "" && operation.Name == r.Stored {
			text = operation.Text
		}
	}
	if text == "" {
		return nil, query.BadInput("no stored query or persisted operation named %q can be run", r.Stored)
	}
	document, errs := lower.Parse(api.Schema, text)
	if errs != nil {
		return nil, lower.Coded(errs[0])
	}
	if len(document.Operations) != 1 || document.Operations[0].Operation != ast.Query {
		return nil, query.BadInput("the document must hold one query, and no mutation or subscription")
	}
	return document.Operations[0], nil
}

func (b *BoundReading) lowerStored(api *schema.Schema, values map[string]any) *gqlerror.Error {
	variables, err := lower.CoerceExactly(api.Schema, lower.Parameters(b.Stored), values)
	if err != nil {
		return err
	}
	tree, err := lower.Whole(api, b.Stored, variables)
	b.Trees = append(b.Trees, tree)
	b.Args = variables.Args
	return err
}

func (b *BoundReading) lowerOperation(api *schema.Schema, definition *ast.OperationDefinition, values map[string]any) *gqlerror.Error {
	variables, err := lower.CoerceExactly(api.Schema, definition.VariableDefinitions, values)
	if err != nil {
		return err
	}
	root, err := lower.Operation(api, definition, variables)
	if err != nil {
		return err
	}
	b.Trees = append(b.Trees, root)
	b.Args = variables.Args
	b.Fields = slices.DeleteFunc(lower.Outlines(api, definition, variables), func(f lower.Outline) bool { return f.Name == "__typename" })
	for _, field := range root.Apart {
		if api.Roots[field.Name].Stored == nil {
			continue
		}
		tree, err := field.Field(api, variables)
		if err != nil {
			return err
		}
		b.Trees = append(b.Trees, tree)
	}
	return nil
}
