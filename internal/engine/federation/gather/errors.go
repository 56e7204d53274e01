package gather

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/route"
	"qis/query"
)

// ServiceError is an error that a service has reported, to be passed on to the client.
type ServiceError struct {
	Source     string         `json:"-"`
	Message    string         `json:"message"`
	Extensions map[string]any `json:"extensions"`
}

func (e *ServiceError) Error() string { return e.Message }

// maxErrors bounds those that are taken from one answer, and those in one response.
const maxErrors = 1000

var (
	errOmitted   = query.Errorf(query.DataError, "the service has left this field out of its answer")
	errMisshapen = query.Errorf(query.DataError, "the service has given a value that is not of this field's type")
)

// reportedError is an error as a service writes it.
type reportedError struct {
	ServiceError
	Path []any `json:"path"`
}

// placeErrors attaches each error of an answer to the value that it is about.
func (r *run) placeErrors(f *fetch, data int32, text []byte) {
	index := f.jump().Part.Subgraph
	var reported []*reportedError
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&reported); err != nil {
		r.nodes[data] = r.failure(r.unreadable(f, fmt.Errorf("its errors are not in the form that GraphQL gives them: %w", err)))
		return
	}
	hasData := r.nodes[data].kind == isObject
	for i, e := range reported {
		if e == nil || !hasData && i == maxErrors {
			break
		}
		e.Source = r.Plan.API.Graph.Subgraphs[index].Source
		switch path := pathOf(e.Path); {
		case path == nil && hasData:
			r.report(Failure{Err: &e.ServiceError})
		case path == nil, !hasData && !r.wasAsked(index, path[0]): // some servers give a variable's name as the path
			r.attach(data, nil, nil, r.refusal(index, &e.ServiceError))
		default:
			r.attach(data, r.Plan.Names[index], path, &e.ServiceError)
		}
	}
}

func (r *run) wasAsked(index int, first ast.PathElement) bool {
	name, _ := first.(ast.PathName)
	return r.Plan.Names[index].Find([]byte(name)) != nil
}

// refusal is the error for a request that a subgraph has not run. One that the subgraph finds invalid is no fault of
// the client's, and may name a field that the client's role lacks. Any other, such as a missing login, is passed on.
func (r *run) refusal(index int, e *ServiceError) error {
	code, _ := e.Extensions["code"].(string)
	switch code {
	case "", "GRAPHQL_VALIDATION_FAILED", "GRAPHQL_PARSE_FAILED", "validation-failed":
		r.result.Drifted = true
		s := r.Plan.API.Graph.Subgraphs[index]
		return &query.Error{Code: query.ServiceError, Element: s.Source, Cause: e, Message: "source " + s.Name + " has refused the request"}
	case "BAD_USER_INPUT":
		r.result.Drifted = true
	}
	return e
}

func pathOf(parts []any) (path ast.Path) {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			path = append(path, ast.PathName(part))
		case json.Number:
			index, _ := part.Int64()
			path = append(path, ast.PathIndex(index))
		}
	}
	return path
}

// attach puts an error on the last value on its path that the answer has.
func (r *run) attach(at int32, names *route.Names, path ast.Path, err error) {
	var steps []step
	for _, element := range path {
		s := step{}
		switch element := element.(type) {
		case ast.PathIndex:
			s.index = int(element)
		case ast.PathName:
			s.name = string(element)
			var member *route.Member
			if names != nil {
				member = names.Find([]byte(s.name))
			}
			if names = nil; member != nil {
				s.key, names = member.Key, member.Within
			}
		}
		steps = append(steps, s)
	}
	for len(steps) > 0 {
		next := r.follow(at, steps[0])
		if next == 0 {
			break
		}
		at, steps = next, steps[1:]
	}
	if kind := r.nodes[at].kind; kind == isObject || kind == isList {
		// The value is there, and its own problems are not carried along when it is merged.
		r.report(Failure{Err: err})
		return
	}
	r.nodes[at].problem = r.chain(r.nodes[at].problem, problem{err: err, within: steps})
}

// follow is 0 where a step leads nowhere.
func (r *run) follow(at int32, s step) int32 {
	switch value := r.nodes[at]; {
	case value.kind == isObject && s.name != "" && s.key != 0:
		if member := r.member(value.from, s.key); member != 0 {
			return member
		}
		return r.set(value.from, s.key, node{kind: isNull})
	case value.kind == isList && s.name == "" && s.index >= 0 && s.index < int(value.to-value.from):
		return value.from + int32(s.index)
	}
	return 0
}

// report adds an error that has no place in the response.
func (r *run) report(failure Failure) {
	if len(r.result.Failures) < maxErrors {
		r.result.Failures = append(r.result.Failures, failure)
	}
}
