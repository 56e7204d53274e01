package catalog

import "slices"

// Input is an argument without which a table, such as a routine's result, cannot be read.
type Input struct {
	Name     string `json:"name"`
	Type     Type   `json:"type"`
	Optional bool   `json:"optional,omitempty"`
	// Reading is the connector's own note of how to pass it.
	Reading string `json:"reading,omitempty"`
}

// Argument is an Input as it was published. Like a field, it never leaves and never changes its type:
// an input that does gets a second argument.
type Argument struct {
	Input     string `json:"input"`
	Published string `json:"published"`
	Type      Type   `json:"type"`
	// Required is set only for one that has been required from the table's first version on.
	Required bool `json:"required,omitempty"`
	// Since is the catalog version that added it beside an earlier argument for its input, or 0.
	Since int `json:"since,omitempty"`
}

// ArgumentAt finds the argument that stood for an input at a catalog version. It is nil if there is none.
func (t *Table) ArgumentAt(input string, version int) *Argument {
	for i, argument := range slices.Backward(t.Arguments) {
		if argument.Input == input && argument.Since <= version {
			return &t.Arguments[i]
		}
	}
	return nil
}

// RoutineKind is how a routine is served, by its name in qis.yaml.
type RoutineKind string

// The kinds of routine.
const (
	QueryRoutine    RoutineKind = "query"
	MutationRoutine RoutineKind = "mutation"
	// FieldRoutine takes a table's row, and is one of its columns.
	FieldRoutine RoutineKind = "field"
	// NativeQuery is a text in the source's own SQL. Only the stored query of its name reads it.
	NativeQuery RoutineKind = "native"
)

// NativeSchema holds the tables that stand for native queries.
const NativeSchema = "qis native"

// Routine marks a table whose rows come from code that qis cannot see inside. It is the zero value for any other.
type Routine struct {
	Kind RoutineKind `json:"kind"`
	// Returns is the table whose rows it gives, if there is one. The routine's own columns then mean nothing.
	Returns TableName `json:"returns,omitzero"`
	// Reading is the connector's own note of how to call it.
	Reading string `json:"reading,omitempty"`
}

// IsRoutine reports whether the table is the result of a routine or of a native query.
func (t *TableDef) IsRoutine() bool { return t.Routine.Kind != "" }

// IsCalled reports whether reading the table runs code or takes arguments, so that qis never reads it unasked.
func (t *TableDef) IsCalled() bool { return t.IsRoutine() || len(t.Inputs) > 0 }

// Input finds an input by its name in the source. It is nil if there is none.
func (t *TableDef) Input(name string) *Input {
	i := slices.IndexFunc(t.Inputs, func(input Input) bool { return input.Name == name })
	if i < 0 {
		return nil
	}
	return &t.Inputs[i]
}

// AwaitsTrust reports whether a routine has left a table's rules, and no admin has accepted that.
func (t *Table) AwaitsTrust() bool {
	return t.Unruled > t.Admitted && t.Def.Routine.Returns == (TableName{})
}

// RowsOf is the table whose rows a table gives: the one that a routine returns, or else itself.
// It is nil where the source, or this part of it, lacks that one.
func (s *Source) RowsOf(t *Table) *Table {
	if t.Def.Routine.Returns == (TableName{}) {
		return t
	}
	return s.Table(t.Def.Routine.Returns)
}
