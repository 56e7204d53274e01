// Package catalog is the model of captured schemas: what a source says it
// holds (Schema), and what qis has published of it over time (Catalog).
package catalog

import (
	"fmt"
	"strings"
)

// Kind is one of the scalars that qis serves.
type Kind uint8

// The scalars. Among the numbers, a later one can stand for any earlier one.
const (
	Int Kind = iota + 1
	BigInt
	Decimal
	Float
	Boolean
	String
	Date
	Time
	LocalDateTime
	DateTime
	UUID
	Bytes
	JSON
	// Interval exists only inside SQL. No column has it, and a result shows it as a String.
	Interval
)

var kindNames = [...]string{
	"unknown", "Int", "BigInt", "Decimal", "Float", "Boolean", "String",
	"Date", "Time", "LocalDateTime", "DateTime", "UUID", "Bytes", "JSON", "Interval",
}

// Kinds lists every scalar.
func Kinds() []Kind {
	kinds := make([]Kind, 0, JSON)
	for kind := Int; kind <= JSON; kind++ {
		kinds = append(kinds, kind)
	}
	return kinds
}

// String is the scalar's name in GraphQL.
func (k Kind) String() string { return kindNames[k] }

// Type is the type of a single value of this kind.
func (k Kind) Type() Type { return Type{Kind: k} }

// Type is a scalar, or a list of one.
type Type struct {
	Kind Kind
	List bool
}

// ParseType reads a type as GraphQL writes it: "BigInt", "[String]".
func ParseType(text string) (Type, error) {
	name := strings.TrimSpace(text)
	list := strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]")
	if list {
		name = name[1 : len(name)-1]
	}
	for _, kind := range Kinds() {
		if strings.EqualFold(name, kind.String()) {
			return Type{Kind: kind, List: list}, nil
		}
	}
	return Type{}, fmt.Errorf("unknown type %q: the types are %s", text, strings.Join(kindNames[1:Interval], ", "))
}

func (t Type) String() string {
	if t.List {
		return "[" + t.Kind.String() + "]"
	}
	return t.Kind.String()
}

// MarshalText writes the type by name, so that stored catalogs do not depend on the order of the kinds.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText is the inverse of MarshalText.
func (t *Type) UnmarshalText(text []byte) (err error) {
	*t, err = ParseType(string(text))
	return err
}

// Is reports whether t is a single value of one of the kinds.
func (t Type) Is(kinds ...Kind) bool {
	for _, kind := range kinds {
		if t == kind.Type() {
			return true
		}
	}
	return false
}

// Integer reports whether t is Int or BigInt. The two mix freely, with no cast.
func (t Type) Integer() bool { return t.Is(Int, BigInt) }

// Numeric reports whether t is a number.
func (t Type) Numeric() bool { return t.Is(Int, BigInt, Decimal, Float) }

// Ordered reports whether values of t can be sorted and compared with < and >.
func (t Type) Ordered() bool { return !t.List && t.Kind != JSON }

// Common is the type in which values of a and b are compared or combined, if there is one.
func Common(a, b Type) (Type, bool) {
	switch {
	case a == b:
		return a, true
	case a.Numeric() && b.Numeric(),
		a.Is(Date, LocalDateTime, DateTime) && b.Is(Date, LocalDateTime, DateTime):
		return max(a.Kind, b.Kind).Type(), true
	}
	return Type{}, false
}
