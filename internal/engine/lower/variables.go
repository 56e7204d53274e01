package lower

import (
	"encoding/json"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/federation/selection"
	"qis/internal/engine/schema"
	"qis/query"
	"qis/query/scalar"
)

// Text is a variable as a URL or a command line gives it: text, once for each item of a list.
type Text []string

// Variables are the coerced variables of one request.
type Variables struct {
	// Depth, unless it is 0, bounds a chain of relations, which a variable can make longer than the document shows.
	Depth int
	// Shape is all of them but their scalars' values. Requests of one Shape lower to the same tree.
	Shape []byte
	// Args are those values.
	Args []query.Arg

	definitions ast.VariableDefinitionList
	values      []input
	// placeholders marks the variables of a Sketch.
	placeholders bool
	// coercing is set until all are coerced.
	coercing bool
	// given are as the request has them, and api is their schema. plain is made from them on first use.
	given, plain map[string]any
	api          *ast.Schema
}

// Plain gives the variables as JSON would decode them, with their defaults. A service gets them so, with no digit or offset changed.
func (v *Variables) Plain() map[string]any {
	if v.plain != nil || len(v.definitions) == 0 {
		return v.plain
	}
	v.plain = make(map[string]any, len(v.definitions))
	for i, definition := range v.definitions {
		switch raw, given := v.given[definition.Variable]; {
		case given:
			v.plain[definition.Variable], _ = Plain(v.api, definition.Type, raw) // it has been coerced once
		case definition.DefaultValue != nil:
			v.plain[definition.Variable] = selection.Constant(definition.DefaultValue)
		case v.values[i].given:
			v.plain[definition.Variable] = selection.Unknown{}
		}
	}
	return v.plain
}

func (v *Variables) value(name string) input {
	for i, definition := range v.definitions {
		if definition.Variable == name {
			return v.values[i]
		}
	}
	return input{}
}

// Coerce checks a request's variables against their definitions.
func Coerce(api *ast.Schema, definitions ast.VariableDefinitionList, given map[string]any) (*Variables, *gqlerror.Error) {
	variables := &Variables{definitions: definitions, values: make([]input, len(definitions)), given: given, api: api, coercing: true}
	for i, definition := range definitions {
		var err *gqlerror.Error
		c := coercer{schema: api, variables: variables}
		raw, ok := given[definition.Variable]
		switch {
		case ok:
			c.fromJSON = true
			raw, err = Plain(api, definition.Type, raw)
			if err == nil {
				variables.values[i], err = c.coerce(schema.Literal(raw), definition.Type)
			}
		case definition.DefaultValue != nil:
			variables.values[i], err = c.coerce(definition.DefaultValue, definition.Type)
		case definition.Type.NonNull:
			err = refuse(nil, "a value of type %s is required", definition.Type)
		}
		if err != nil {
			return nil, ofVariable(definition, err)
		}
		if c.misfit != nil {
			variables.values[i].misfit = ofVariable(definition, c.misfit)
		}
		variables.Shape = append(variables.Shape, ';')
	}
	variables.coercing = false
	return variables, nil
}

func ofVariable(definition *ast.VariableDefinition, err *gqlerror.Error) *gqlerror.Error {
	placed := refuse(definition.Position, "variable $%s: %s", definition.Variable, err.Message)
	placed.Extensions = err.Extensions
	return placed
}

// Plain reads Text as the JSON value that a type would take. It returns any other value as it is.
func Plain(schema *ast.Schema, t *ast.Type, raw any) (any, *gqlerror.Error) {
	texts, isText := raw.(Text)
	if !isText {
		return raw, nil
	}
	if t.Elem == nil && len(texts) != 1 {
		return nil, refuse(nil, "it takes one value, and was given %d", len(texts))
	}
	items := make([]any, len(texts))
	for i, text := range texts {
		switch kind := kinds[t.Name()]; {
		case kind == catalog.Int || kind == catalog.Float || kind == catalog.Boolean:
			v, err := scalar.Parse(kind.Type(), text)
			if err != nil {
				return nil, refuse(nil, "%v", err)
			}
			items[i] = json.Number(v)
			if kind == catalog.Boolean {
				items[i] = v.IsTrue()
			}
		case kind == catalog.JSON || schema.Types[t.Name()].Kind == ast.InputObject:
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			if !json.Valid([]byte(text)) || decoder.Decode(&items[i]) != nil {
				return nil, refuse(nil, "%s is not JSON", scalar.Excerpt(text))
			}
		default:
			items[i] = text
		}
	}
	if len(items) == 1 {
		return items[0], nil // coercion makes a list of one value
	}
	return items, nil
}

// CheckDefault refuses a default that does not fit its variable's type.
func CheckDefault(schema *ast.Schema, definition *ast.VariableDefinition) *gqlerror.Error {
	_, err := (&coercer{schema: schema, validating: true}).coerce(definition.DefaultValue, definition.Type)
	return err
}
