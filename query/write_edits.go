package query

import "qis/catalog"

// Edit is how an update changes a value, by its name in GraphQL. The empty Edit replaces it.
type Edit string

// The edits. All but the first are of JSON.
const (
	Increment     Edit = "_inc"
	Append        Edit = "_append"
	Prepend       Edit = "_prepend"
	DeleteKey     Edit = "_delete_key"
	DeleteElement Edit = "_delete_elem"
	DeleteAtPath  Edit = "_delete_at_path"
)

// Edits lists the constants above.
func Edits() []Edit {
	return []Edit{Increment, Append, Prepend, DeleteKey, DeleteElement, DeleteAtPath}
}

// Operand is the type of what an edit of a column takes. It is false where the edit does not apply to the column's type.
func (e Edit) Operand(column catalog.Type) (catalog.Type, bool) {
	switch e {
	case "":
		return column, true
	case Increment:
		return column, column.Numeric()
	case Append, Prepend:
		return column, column.Is(document)
	case DeleteKey:
		return text.Type(), column.Is(document)
	case DeleteElement:
		return integer.Type(), column.Is(document)
	case DeleteAtPath:
		return texts, column.Is(document)
	}
	return column, false
}

// Of is the value that an edit makes of an old one. A null stays null.
func (e Edit) Of(old, operand Expr) *Call {
	switch e {
	case Increment:
		if old.Type().Integer() {
			return Apply(OpAdd, catalog.BigInt.Type(), old, operand) // the source knows the column's range
		}
		return Apply(OpAdd, old.Type(), old, operand)
	case Append:
		return Apply(OpMerge, old.Type(), old, operand)
	case Prepend:
		return Apply(OpMerge, old.Type(), operand, old)
	case DeleteAtPath:
		return Apply(OpWithoutPath, old.Type(), old, operand)
	}
	return Apply(OpWithout, old.Type(), old, operand)
}
