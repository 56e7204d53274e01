// Package service is a small Apollo Federation subgraph over objects in memory, for the demo, tests and benchmarks.
package service

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"
)

// Object holds a value, or a Resolver, for each field. One of a union or an interface must have "__typename".
type Object = map[string]any

// Resolver computes a field from its arguments and its object. That of an entity also has what its representation had.
type Resolver = func(arguments, object Object) (any, error)

// Service is immutable.
type Service struct {
	sdl    string
	schema *ast.Schema
	// root has the fields of Query and Mutation.
	root Object
	// entities are found by the fields that they have in common with a representation.
	entities map[string][]Object
}

const federation = `
scalar _Any
type _Service { sdl: String }
extend type Query { _service: _Service! }
directive @link(url: String, as: String, import: [_Any]) repeatable on SCHEMA
directive @key(fields: String!, resolvable: Boolean) repeatable on OBJECT | INTERFACE
directive @requires(fields: String!) on FIELD_DEFINITION
directive @provides(fields: String!) on FIELD_DEFINITION
directive @override(from: String!, label: String) on FIELD_DEFINITION
directive @external on OBJECT | FIELD_DEFINITION
directive @shareable on OBJECT | FIELD_DEFINITION
directive @interfaceObject on OBJECT
directive @inaccessible on OBJECT | INTERFACE | UNION | ENUM | ENUM_VALUE | SCALAR | FIELD_DEFINITION | ARGUMENT_DEFINITION | INPUT_FIELD_DEFINITION
directive @authenticated on OBJECT | INTERFACE | ENUM | SCALAR | FIELD_DEFINITION
directive @requiresScopes(scopes: [[String!]!]!) on OBJECT | INTERFACE | ENUM | SCALAR | FIELD_DEFINITION
directive @policy(policies: [[String!]!]!) on OBJECT | INTERFACE | ENUM | SCALAR | FIELD_DEFINITION
`

// New makes a service. Each type that is a key of entities must be an object in the SDL, or is left aside.
func New(sdl string, root Object, entities map[string][]Object) (*Service, error) {
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: sdl + federation})
	if err != nil {
		return nil, err
	}
	members := ""
	for name := range entities {
		if schema.Types[name] != nil {
			members += " | " + name
		}
	}
	if members != "" {
		added := "union _Entity =" + members + "\nextend type Query { _entities(representations: [_Any!]!): [_Entity]! }"
		if schema, err = gqlparser.LoadSchema(&ast.Source{Input: sdl + federation + added}); err != nil {
			return nil, err
		}
	}
	return &Service{sdl, schema, root, entities}, nil
}

// Request is one of GraphQL over HTTP.
type Request struct {
	Query     string `json:"query"`
	Variables Object `json:"variables"`
}

// ServeHTTP takes a POST.
func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request Request
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, "send a GraphQL request as JSON", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(s.Answer(request)) // the client has gone
}

// Answer gives the whole response.
func (s *Service) Answer(request Request) []byte {
	var response struct {
		Data   json.RawMessage `json:"data,omitempty"`
		Errors gqlerror.List   `json:"errors,omitempty"`
	}
	response.Data, response.Errors = s.execute(request)
	text, _ := json.Marshal(response) // it holds only JSON and text
	return text
}

func (s *Service) execute(request Request) (json.RawMessage, gqlerror.List) {
	document, errs := gqlparser.LoadQueryWithRules(s.schema, request.Query, nil)
	if errs != nil {
		return nil, errs
	}
	operation := document.Operations[0]
	variables, err := validator.VariableValues(s.schema, operation, request.Variables)
	if err != nil {
		return nil, gqlerror.List{gqlerror.WrapIfUnwrapped(err)}
	}
	root := Object{"_service": Object{"sdl": s.sdl}, "_entities": s.findEntities}
	for name, value := range s.root {
		root[name] = value
	}
	t := s.schema.Query
	if operation.Operation == ast.Mutation {
		t = s.schema.Mutation
	}
	e := &execution{Service: s, variables: variables}
	if !e.object(root, t, operation.SelectionSet, nil) {
		e.out = []byte("null")
	}
	return e.out, e.errors
}

func (s *Service) findEntities(arguments, _ Object) (any, error) {
	representations, _ := arguments["representations"].([]any)
	found := make([]any, len(representations))
	for i, item := range representations {
		representation, _ := item.(Object)
		typeName, _ := representation["__typename"].(string)
		at := slices.IndexFunc(s.entities[typeName], func(entity Object) bool { return agree(entity, representation) })
		if at < 0 {
			continue
		}
		entity := Object{}
		for _, part := range []Object{representation, s.entities[typeName][at]} {
			for name, value := range part {
				entity[name] = value
			}
		}
		found[i] = entity
	}
	return found, nil
}

// agree reports whether an entity has some field of a representation, and the same value for each that it has.
func agree(entity, representation Object) (agrees bool) {
	for name, value := range representation {
		if own, has := entity[name]; has && name != "__typename" {
			if fmt.Sprint(own) != fmt.Sprint(value) {
				return false
			}
			agrees = true
		}
	}
	return agrees
}
