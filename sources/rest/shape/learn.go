package shape

import (
	"slices"

	"qis/catalog"
)

const (
	// maxMembers is where a nested object is taken for a map, whose names are data.
	maxMembers = 200
	// maxRowMembers bounds the members that are learned of a row itself.
	maxRowMembers = 2000
	// MaxDepth is how deep values are taken apart. What lies below is JSON.
	MaxDepth = 8
)

// Learn gives the shape that holds some rows, and is otherwise as near to s as can be.
// A required member that none of them has is gone, and one that only some have is optional.
func (s *Shape) Learn(rows [][]byte) *Shape { return s.learn(rows, 0) }

func (s *Shape) learn(values [][]byte, depth int) *Shape {
	values = slices.DeleteFunc(slices.Clone(values), isNull)
	if len(values) == 0 {
		return s
	}
	learned := s.holding(values)
	switch {
	case depth >= MaxDepth && learned.Form != Scalar:
		return learned.as(Of(catalog.JSON))
	case learned.Form == Object:
		return learned.withMembersOf(values, depth)
	case learned.Form == List:
		var items [][]byte
		for _, list := range values {
			items = AppendItems(items, list)
		}
		learned.Item = learned.Item.learn(items, depth+1)
	}
	return learned
}

// as is the same member with another form.
func (s *Shape) as(other *Shape) *Shape {
	changed := *other
	changed.Name = s.Name
	changed.Comment = s.Comment
	changed.Required = s.Required
	changed.Retyped = s.Form != Unseen
	return &changed
}

func (s *Shape) holds(value []byte) bool {
	_, ok := new(converter).convert(s, value)
	return ok
}

// holding is a copy of s whose own form and type suit the values.
func (s *Shape) holding(values [][]byte) *Shape {
	misfits := slices.DeleteFunc(slices.Clone(values), s.holds)
	if len(misfits) == 0 {
		return new(*s)
	}
	found := natural(misfits[0])
	for _, value := range misfits[1:] {
		found = Joined(found, natural(value))
	}
	widened := s.Type.Numeric() && found.Type.Numeric()
	if s.Form == Unseen || len(misfits) == len(values) && !s.Retyped && !widened {
		return s.as(found)
	}
	wider := s.as(Joined(s, found))
	if widened {
		wider.Retyped = s.Retyped
	}
	return wider
}

var (
	numberKinds = []catalog.Kind{catalog.Int, catalog.BigInt, catalog.Decimal}
	stringKinds = []catalog.Kind{catalog.Date, catalog.DateTime, catalog.LocalDateTime, catalog.String}
)

// natural is the narrowest shape of one value, with nothing yet known of its parts.
func natural(value []byte) *Shape {
	kinds := []catalog.Kind{catalog.Boolean}
	switch {
	case value[0] == '{':
		return &Shape{Form: Object}
	case value[0] == '[':
		return &Shape{Form: List, Item: &Shape{}}
	case value[0] == '"':
		kinds = stringKinds
	case isNumber(value):
		kinds = numberKinds
	}
	for _, kind := range kinds {
		if s := Of(kind); s.holds(value) {
			return s
		}
	}
	return mixed()
}

func mixed() *Shape { return &Shape{Form: Scalar, Type: catalog.String.Type(), Mixed: true} }

// Joined holds the values of two shapes.
func Joined(a, b *Shape) *Shape {
	switch {
	case a.Form != b.Form, a.Type.Is(catalog.JSON), b.Type.Is(catalog.JSON):
		return Of(catalog.JSON)
	case a.Form != Scalar, a.Type == b.Type && a.Mixed == b.Mixed:
		return a
	case a.Type.Integer() && b.Type.Integer():
		return Of(catalog.BigInt)
	case a.Type.Numeric() && b.Type.Numeric():
		return Of(catalog.Decimal)
	case a.isQuoted() && b.isQuoted():
		return Of(catalog.String)
	}
	return mixed()
}

func (s *Shape) isQuoted() bool { return !s.Mixed && !s.Type.Numeric() && !s.Type.Is(catalog.Boolean) }

// withMembersOf changes s, which is a copy.
func (s *Shape) withMembersOf(objects [][]byte, depth int) *Shape {
	members := slices.Clone(s.Members)
	values := make(map[string][][]byte, len(members))
	for _, member := range members {
		values[member.Name] = nil
	}
	for _, object := range objects {
		for quoted, value := range Members(object) {
			name := string(Unquote(quoted))
			earlier, known := values[name]
			if !known && len(members) >= maxRowMembers {
				s.Closed = true
				continue
			}
			if !known {
				members = append(members, &Shape{Name: name, Required: true})
			}
			values[name] = append(earlier, value)
		}
	}
	if depth > 0 && len(members) > max(maxMembers, len(s.Members)) {
		return s.as(Of(catalog.JSON))
	}
	for i, member := range members {
		held := values[member.Name]
		learned := *member.learn(held, depth+1)
		learned.Gone = len(held) == 0 && (member.Required || member.Gone)
		learned.Required = len(held) >= len(objects) && (member.Required || member.Gone && !member.Returned)
		learned.Returned = member.Returned || member.Gone && !learned.Gone
		members[i] = &learned
	}
	s.Members = members
	return s
}
