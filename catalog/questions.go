package catalog

// Question marks a table or column of a file that can be read in two ways, and is served in one.
// It quotes no cell, so anyone who sees the element may read it. The zero Question is none.
type Question struct {
	// Message ends a sentence about the element, and names the option that decides.
	Message string `json:"message"`
	// OfOrder is set where only sorts, ranges, minimums and maximums depend on the answer.
	OfOrder bool `json:"ofOrder,omitempty"`
}

// Subject is what a question is about.
type Subject struct {
	Table TableName `json:"table"`
	// Column is empty for a question about the table's rows.
	Column string `json:"column,omitempty"`
	// Topic tells apart the kinds of question that one element can raise.
	Topic string `json:"topic"`
}

// Element names the table or column within its source.
func (s Subject) Element() string {
	if s.Column == "" {
		return s.Table.String()
	}
	return s.Table.String() + "." + QuoteName(s.Column)
}

// OpenQuestion is a Question with all that a curator needs to answer it.
type OpenQuestion struct {
	Subject
	Question
	// Evidence gives the line and the cell that raised it.
	Evidence string
	// Choices are the answers. The first is the reading that is served meanwhile.
	Choices []string
}

// Answer is a curator's choice. It holds for later versions of the file too.
type Answer struct {
	Subject
	Choice string `json:"choice"`
}

// Inference says what a file's column got its type from.
type Inference string

// What a type can come from. It is empty in a database, and in a catalog of format 4.
const (
	FromCells Inference = "cells"
	// FromNothing is for a column that has never held a value, and so has no type to keep.
	FromNothing Inference = "nothing"
)
