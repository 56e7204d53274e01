// Package selection is what a request wants of services, once its fragments are resolved and it is fitted to the
// graph as that is today. Equal parts are one value, so that its size follows the document and not the possible types.
package selection

import (
	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/published"
	"qis/query"
)

// Operation is all that a request selects, if any of that comes from a service.
type Operation struct {
	API  *published.API
	Kind ast.Operation
	Root *Set
	// Builder has made it, and is not to be changed.
	Builder *Builder
}

// Set is what is wanted of an object, or of each object in a list.
type Set struct {
	// Type is nil for a row of a table.
	Type *compose.Type
	// Cases has what is wanted of each object type that the client may be given.
	Cases []*Case
	// Own is what is wanted whatever the object's type. Unless Type is abstract, it is the only case.
	Own *Case

	id     int
	byType map[int32]*Case
}

// Case is the fields that are wanted of one type, in the order of the response.
type Case struct {
	Type   *compose.Type
	Fields []*Field
}

// Abstract reports whether it depends on an object's type what is wanted of it.
func (s *Set) Abstract() bool { return s.byType != nil }

// Case is nil for a type that the client may not be given.
func (s *Set) Case(typeID int32) *Case { return s.byType[typeID] }

// Kind says where a field's value comes from.
type Kind uint8

// The kinds of field.
const (
	Served   Kind = iota // by a service
	Typename             // from the object's type
	Tabled               // from the plan for the tables, as it is but for the links within
	Lookup               // an object of a service, by the key in a row
	Rows                 // rows of a table, by fields of an object
)

// Field is one member of an object in the response, or one that a subgraph needs in order to give others.
type Field struct {
	Kind  Kind
	Alias string
	// Label is what goes before its value in JSON, with a comma first.
	Label string
	Plain Plain
	// Key is where the value is kept in an object. Fields that must have the same value have the same key.
	Key int32
	// Type is as the client sees it. It is nil for a Tabled field.
	Type *ast.Type
	// Sub is nil for a scalar, an enum, and a Tabled value with no link in it.
	Sub *Set

	// Binding is nil for what only a subgraph needs.
	Binding   *published.Binding
	Def       *compose.Field
	Arguments []*Argument
	// Values holds those that an enum may have.
	Values map[string]bool
	// OnInterface marks a field that is selected whatever the object's type.
	OnInterface bool
	Link        *Link

	// With Err or Notice the field is null, and is not asked for.
	Err    *query.Error
	Notice *query.Notice

	id int
}

// Plain says which built-in scalar a field is, if it is one that is passed on as it comes. Most are, and take a short way.
type Plain uint8

// The kinds of plain field.
const (
	NotPlain Plain = iota
	PlainText
	PlainInt
	PlainNumber
	PlainBoolean
)

// Asked reports whether a value must be fetched for the field.
func (f *Field) Asked() bool { return f.Err == nil && f.Notice == nil && f.Kind != Typename }

// Link is what a Lookup or a Rows field joins by.
type Link struct {
	catalog.ServiceLink
	// Key has, for a Lookup, the object that the plan for the tables puts in the field's place: the row's key.
	Key *Field
	// For Rows, Plan is the number of the plan that reads them, and Answer is what that gives:
	// {"rows": [{"key": {…}, "row": …}]}. KeyTypes are those of the table's columns.
	Plan     int
	Answer   *Set
	KeyTypes []catalog.Type
}
