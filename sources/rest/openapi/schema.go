package openapi

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"qis/catalog"
	"qis/sources/rest/shape"
)

// maxShapes bounds the values that one answer is taken apart into. Past it, the deepest stay JSON.
const maxShapes = 1500

func shapeOf(ref *openapi3.SchemaRef) *shape.Shape {
	const leastDepth = 3 // an envelope, its list and the members of a row
	for depth := shape.MaxDepth; ; depth-- {
		c := &conversion{maxDepth: depth, left: maxShapes}
		if depth == leastDepth {
			c.left *= 50
		}
		s := c.shape(ref, 0)
		if c.left >= 0 || depth == leastDepth {
			return s
		}
	}
}

type conversion struct {
	maxDepth int
	// left is how many more schemas may be visited.
	left int
	// enclosing are the schemas on the way here. One that holds itself stays JSON.
	enclosing []*openapi3.Schema
}

// null is the shape of a schema that allows nothing else, and open that of one which says nothing.
var (
	null = &shape.Shape{}
	open = &shape.Shape{}
)

func anyJSON() *shape.Shape { return shape.Of(catalog.JSON) }

// shape is never Unseen, nor an object with no members.
func (c *conversion) shape(ref *openapi3.SchemaRef, depth int) *shape.Shape {
	s := *c.partial(ref, depth)
	if s.Form == shape.Unseen || s.Form == shape.Object && len(s.Members) == 0 {
		s = *anyJSON()
	}
	if ref != nil && ref.Value != nil {
		s.Comment = cmp.Or(brief(ref.Value.Description), s.Comment)
	}
	return &s
}

func (c *conversion) partial(ref *openapi3.SchemaRef, depth int) *shape.Shape {
	c.left--
	if ref == nil || ref.Value == nil || c.left < 0 || slices.Contains(c.enclosing, ref.Value) {
		return anyJSON()
	}
	schema := ref.Value
	c.enclosing = append(c.enclosing, schema)
	defer func() { c.enclosing = c.enclosing[:len(c.enclosing)-1] }()

	s := c.own(schema, depth)
	for _, part := range schema.AllOf {
		s = both(s, c.partial(part, depth))
	}
	if choices := slices.Concat(schema.OneOf, schema.AnyOf); len(choices) > 0 {
		chosen := null
		for _, choice := range choices {
			chosen = either(chosen, c.partial(choice, depth))
		}
		s = both(s, chosen)
	}
	for _, member := range s.Members {
		member.Required = member.Required || slices.Contains(schema.Required, member.Name)
	}
	return s
}

// own leaves out what a schema is composed of.
func (c *conversion) own(schema *openapi3.Schema, depth int) *shape.Shape {
	types := slices.DeleteFunc(slices.Clone(schema.Type.Slice()), func(name string) bool { return name == openapi3.TypeNull })
	switch {
	case len(types) > 0:
	case len(schema.Type.Slice()) > 0:
		return null
	case len(schema.Properties) > 0:
		types = []string{openapi3.TypeObject}
	case schema.Items != nil:
		types = []string{openapi3.TypeArray}
	case isText(schema.Const), len(schema.Enum) > 0 && isText(schema.Enum[0]):
		types = []string{openapi3.TypeString}
	default:
		return open
	}
	s := null
	for _, name := range types {
		s = either(s, c.typed(name, schema, depth))
	}
	return s
}

func isText(value any) bool {
	_, is := value.(string)
	return is
}

func (c *conversion) typed(name string, schema *openapi3.Schema, depth int) *shape.Shape {
	isContainer := name == openapi3.TypeObject || name == openapi3.TypeArray
	switch {
	case isContainer && depth >= c.maxDepth:
		return anyJSON()
	case name == openapi3.TypeArray:
		return &shape.Shape{Form: shape.List, Item: c.shape(schema.Items, depth+1)}
	case name == openapi3.TypeObject:
		return c.object(schema, depth)
	}
	s := shape.Of(kindOf(name, schema))
	s.Format = schema.Format
	var labels []string
	for _, label := range schema.Enum {
		if label != nil {
			labels = append(labels, fmt.Sprint(label))
		}
	}
	slices.Sort(labels)
	s.Labels = strings.Join(labels, "\n")
	return s
}

func (c *conversion) object(schema *openapi3.Schema, depth int) *shape.Shape {
	s := &shape.Shape{Form: shape.Object, Closed: true}
	for _, name := range propertyNames(schema) {
		property := schema.Properties[name]
		if property != nil && property.Value != nil && property.Value.WriteOnly {
			continue
		}
		member := c.shape(property, depth+1)
		member.Name = name
		s.Members = append(s.Members, member)
	}
	return s
}

// propertyNames lists them in the document's order.
func propertyNames(schema *openapi3.Schema) []string {
	order, _ := schema.Extensions[orderKey].([]any)
	places := make(map[any]int, len(order))
	for i, name := range order {
		places[name] = i
	}
	return slices.SortedFunc(maps.Keys(schema.Properties), func(a, b string) int { return cmp.Or(places[a]-places[b], strings.Compare(a, b)) })
}

var stringFormats = map[string]catalog.Kind{
	"date": catalog.Date, "date-time": catalog.DateTime, "date-time-local": catalog.LocalDateTime,
	"time-local": catalog.Time, "uuid": catalog.UUID, "byte": catalog.Bytes,
}

func kindOf(name string, schema *openapi3.Schema) catalog.Kind {
	switch {
	case name == openapi3.TypeBoolean:
		return catalog.Boolean
	case name == openapi3.TypeString:
		return cmp.Or(stringFormats[schema.Format], catalog.String)
	case name == openapi3.TypeNumber && strings.HasPrefix(schema.Format, "decimal"), name == openapi3.TypeInteger && schema.Format == "uint64":
		return catalog.Decimal
	case name == openapi3.TypeNumber:
		return catalog.Float
	case name != openapi3.TypeInteger:
		return catalog.JSON
	case schema.Format == "int64", schema.Format == "uint32", schema.Max != nil && *schema.Max > math.MaxInt32:
		return catalog.BigInt
	}
	return catalog.Int
}

// both is the shape of the values that fit two schemas.
func both(a, b *shape.Shape) *shape.Shape {
	switch {
	case b.Form == shape.Unseen, b.Type.Is(catalog.JSON) && a.Form != shape.Unseen:
		return a
	case a.Form != shape.Object || b.Form != shape.Object:
		return b
	}
	return merged(a, b, func(x, y *shape.Shape) *shape.Shape {
		member := *both(cmp.Or(x, open), cmp.Or(y, open))
		member.Required = x != nil && x.Required || y != nil && y.Required
		return &member
	})
}

// either is the shape of the values that fit one of two schemas.
func either(a, b *shape.Shape) *shape.Shape {
	switch {
	case a == null:
		return b
	case b == null:
		return a
	case a == open, b == open:
		return open
	case a.Form == shape.List && b.Form == shape.List:
		return &shape.Shape{Form: shape.List, Item: either(a.Item, b.Item)}
	case a.Form != shape.Object || b.Form != shape.Object:
		joined := *shape.Joined(a, b)
		joined.Labels = ""
		return &joined
	}
	return merged(a, b, func(x, y *shape.Shape) *shape.Shape {
		member := *either(cmp.Or(x, null), cmp.Or(y, null))
		member.Required = x != nil && x.Required && y != nil && y.Required
		return &member
	})
}

// merged has the members of two objects. combine takes nil for one that an object lacks.
func merged(a, b *shape.Shape, combine func(x, y *shape.Shape) *shape.Shape) *shape.Shape {
	s := &shape.Shape{Form: shape.Object, Closed: true}
	for _, member := range slices.Concat(a.Members, b.Members) {
		if s.Member(member.Name) == nil {
			combined := combine(a.Member(member.Name), b.Member(member.Name))
			combined.Name = member.Name
			combined.Comment = cmp.Or(combined.Comment, member.Comment)
			s.Members = append(s.Members, combined)
		}
	}
	return s
}
