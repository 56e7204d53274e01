package query

import "qis/query/scalar"

// Object shapes the current row as a JSON object. The root of a request is an Object over one empty row.
type Object struct {
	Fields []Field
}

// Field is one member of an Object. One of Value, Object, Nest and Err is set.
type Field struct {
	// Name is the key in the response.
	Name string
	// NonNull makes a failure of this field the failure of the object that holds it.
	NonNull bool

	Value Expr
	// OrElse stands in for a null Value.
	OrElse scalar.Value
	// Source and Element say where Value comes from, for notices.
	Source, Element string
	// Page, inside a Nest whose shape is Page, says which of the page's rows Value or Object is of.
	Page PagePart

	Object *Object
	Nest   *Nest
	Err    *Error
}

// Nest is rows of their own within a field: those of From whose ChildKeys equal the ParentKeys
// of the current row. From holds the rows of all parents, so that one statement serves them all.
type Nest struct {
	From                  Node
	ParentKeys, ChildKeys []Expr
	// Match, if it is set, has the operator by which each parent key meets its child key: OpEq, OpKeyEq or OpWithin.
	// Only a nest whose shape is One has it.
	Match  []Op
	Shape  Shape
	Object *Object
	// Size is the number of rows on a Page. From gives one more, to show that there are more.
	Size Expr
	// Backward says that From gives a Page's rows from last to first.
	Backward bool
	// Total, which a Page may have, is a Summary of the same parent whose one field counts the rows of all pages.
	Total *Nest
}

// Shape says how the rows of a Nest appear.
type Shape uint8

// The shapes.
const (
	Many    Shape = iota // a list
	One                  // an object, or null; a second row is an error
	Summary              // an object, whose values are null where there is no row
	Page                 // one object about all the rows, through Field.Page
)

// PagePart is the part of a Page that a field shows.
type PagePart uint8

// The parts of a page.
const (
	EachRow    PagePart = iota + 1 // a list of Object
	FirstRow                       // Value in the first row, or null
	LastRow                        // Value in the last row, or null
	HasMore                        // whether rows follow the page; Value is ignored
	TotalCount                     // the value of Nest.Total; Value is ignored
)
