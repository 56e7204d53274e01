// Package openapi reads the GET operations of an OpenAPI 3.0, 3.1 or Swagger 2 document.
package openapi

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"qis/sources/rest/shape"
)

// Operation is the GET of one path.
type Operation struct {
	Path, Summary string
	Parameters    []Parameter
	// Answer is nil where the operation gives no JSON. Headers are those that come with it.
	Answer  *shape.Shape
	Headers []string
	// Err says why the operation cannot be read. Only Path is then set.
	Err error
}

// Parameter is one of an operation's.
type Parameter struct {
	Name string
	// In is path, query, header or cookie.
	In       string
	Required bool
	*shape.Shape
	// Separator joins the items of a list. It is empty where the parameter is repeated.
	Separator        string
	Default          any
	Minimum, Maximum *float64
	MaxItems         int
}

func operationOf(path string, item *openapi3.PathItem) Operation {
	get := item.Get
	operation := Operation{Path: path, Summary: brief(cmp.Or(get.Summary, get.Description))}
	for _, ref := range slices.Concat(item.Parameters, get.Parameters) {
		if ref == nil || ref.Value == nil {
			continue
		}
		parameter := parameterOf(ref.Value)
		operation.Parameters = slices.DeleteFunc(operation.Parameters, func(p Parameter) bool { return p.Name == parameter.Name && p.In == parameter.In })
		operation.Parameters = append(operation.Parameters, parameter)
	}
	for _, status := range successes {
		response := get.Responses.Value(status)
		if response == nil || response.Value == nil {
			continue
		}
		operation.Headers = slices.Sorted(maps.Keys(response.Value.Headers))
		if schema := jsonOf(response.Value.Content); schema != nil {
			operation.Answer = shapeOf(schema)
		}
		break
	}
	return operation
}

// successes are the keys of the responses that may describe an answer, best first.
var successes = []string{"200", "2XX", "2xx", "206", "default"}

func jsonOf(content openapi3.Content) *openapi3.SchemaRef {
	for _, name := range append([]string{"application/json"}, slices.Sorted(maps.Keys(content))...) {
		media := content[name]
		if media != nil && media.Schema != nil && (strings.Contains(name, "json") || name == "*/*") {
			return media.Schema
		}
	}
	return nil
}

var separators = map[string]string{openapi3.SerializationSpaceDelimited: " ", openapi3.SerializationPipeDelimited: "|"}

func parameterOf(p *openapi3.Parameter) Parameter {
	parameter := Parameter{Name: p.Name, In: p.In, Required: p.Required || p.In == openapi3.ParameterInPath, Shape: &shape.Shape{}}
	if p.Schema == nil || p.Schema.Value == nil {
		return parameter
	}
	schema := p.Schema.Value
	parameter.Shape = shapeOf(p.Schema)
	parameter.Default = schema.Default
	parameter.Minimum = schema.Min
	parameter.Maximum = schema.Max
	if schema.MaxItems != nil {
		parameter.MaxItems = int(min(*schema.MaxItems, 1<<20))
	}
	explodes := p.In == openapi3.ParameterInQuery && separators[p.Style] == ""
	if p.Explode != nil && p.In == openapi3.ParameterInQuery {
		explodes = *p.Explode
	}
	if !explodes {
		parameter.Separator = cmp.Or(separators[p.Style], ",")
	}
	return parameter
}

// brief is the first paragraph of a description, if that is short, since some documents have pages for each member.
func brief(text string) string {
	const most = 300
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n\n")
	if letters := []rune(text); len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return text
}
