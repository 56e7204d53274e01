// Package shape describes the JSON that a service sends, learns that from its answers, and reads it as rows.
// Wherever it takes JSON text, that must be valid and have no space around it.
package shape

import (
	"slices"
	"strings"

	"qis/catalog"
)

// Form is what a value is made of.
type Form string

// The forms. A value that has only ever been null is Unseen.
const (
	Unseen Form = ""
	Scalar Form = "scalar"
	Object Form = "object"
	List   Form = "list"
)

// Shape is all the values at one path. It is immutable.
type Shape struct {
	// Name is that of a member.
	Name string `json:"name,omitempty"`
	Form Form   `json:"form,omitempty"`
	// Type is that of a Scalar. JSON takes any value.
	Type    catalog.Type `json:"type,omitzero"`
	Comment string       `json:"comment,omitempty"`
	Members []*Shape     `json:"members,omitempty"`
	Item    *Shape       `json:"item,omitempty"`

	// Required marks a member that every object has, if only as null. Gone marks one that was required until all lacked it.
	Required bool `json:"required,omitempty"`
	Gone     bool `json:"gone,omitempty"`
	// Returned marks one that has been gone. It is required no more if it goes and returns again.
	Returned bool `json:"returned,omitempty"`
	// Closed marks an object whose unknown members are no news, as where a document lists its members.
	Closed bool `json:"closed,omitempty"`
	// Mixed marks a String that takes numbers and Booleans too.
	Mixed bool `json:"mixed,omitempty"`
	// Retyped marks a value that has changed its type once. A second change only widens it, so that no two can take turns.
	Retyped bool `json:"retyped,omitempty"`

	// Labels, joined, and Format are what a document says of a scalar. They bear only on how the service is asked.
	Labels, Format string `json:"-"`
}

// Of is the shape of a scalar.
func Of(kind catalog.Kind) *Shape { return &Shape{Form: Scalar, Type: kind.Type()} }

// Member is nil if the shape has none of the name.
func (s *Shape) Member(name string) *Shape {
	i := slices.IndexFunc(s.Members, func(member *Shape) bool { return member.Name == name })
	if i < 0 {
		return nil
	}
	return s.Members[i]
}

// At is the shape at the end of a path, or nil.
func (s *Shape) At(path Path) *Shape {
	for _, step := range path {
		if s == nil {
			break
		}
		s = s.Member(step)
	}
	return s
}

// ListsObjects reports whether the shape is a list of objects.
func (s *Shape) ListsObjects() bool { return s.Form == List && s.Item.Form == Object }

// ColumnType is the type of a column that holds the whole value.
func (s *Shape) ColumnType() catalog.Type {
	switch s.Form {
	case Unseen:
		return catalog.String.Type()
	case Scalar:
		return s.Type
	}
	return catalog.JSON.Type()
}

// Path leads down through the members of objects. The empty path is the value itself.
type Path []string

// String joins the steps with dots, as qis.yaml does.
func (p Path) String() string { return strings.Join(p, ".") }

// Leaf is a value that is no object: a scalar or a list.
type Leaf struct {
	Path Path
	*Shape
}

// Leaves flattens nested objects. It leaves out what is gone.
func (s *Shape) Leaves() []Leaf { return s.appendLeaves(nil, nil) }

func (s *Shape) appendLeaves(leaves []Leaf, path Path) []Leaf {
	if s.Gone {
		return leaves
	}
	if s.Form != Object {
		return append(leaves, Leaf{path, s})
	}
	for _, member := range s.Members {
		leaves = member.appendLeaves(leaves, append(slices.Clip(path), member.Name))
	}
	return leaves
}

// ColumnName is the name that a JSON file gives the value at a path.
func (p Path) ColumnName() string {
	if len(p) == 0 {
		return "value"
	}
	return strings.Join(p, "_")
}
