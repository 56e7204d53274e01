package query

import (
	"qis/catalog"
	"qis/query/scalar"
)

const (
	// OpConcept takes a column and a String that reads no row, and is true where the column's value is mapped to
	// the concept of that id or to one below it. It is never null. Repair writes it in terms of OpMapped.
	OpConcept Op = "concept"
	// OpMapped is the set of the values that Call.Mapped has for a concept.
	OpMapped Op = "mapped"
)

// Mappable reports whether values of a type can be mapped to concepts.
func Mappable(t catalog.Type) bool { return !t.List && !t.Is(catalog.JSON, catalog.Bytes) }

// Origin is a column whose values a slot holds unchanged. From are the columns that it takes them from in turn.
type Origin struct {
	Table, Column catalog.ID
	From          []Origin
}

// Mapped is the mappings of the columns that one OpConcept tests.
type Mapped struct {
	Origins []Origin
	Of      catalog.Type
	Concept Expr
	// Values is set between repair and execution.
	Values func(concept string) ([]scalar.Value, error)
}
