package syntax

import "fmt"

// Bounds on what one text may cost.
const (
	MaxBytes = 1 << 20
	maxDepth = 200
	MaxItems = 1664 // columns, sort keys or aggregates of one SELECT, as in PostgreSQL
)

// Position is a place in the text. Every piece of syntax embeds one.
type Position struct{ line, column int }

// Start is where a text begins, and where a fault of the whole text is reported.
var Start = Position{1, 1}

// Pos lets an interface give the position that a piece of syntax embeds.
func (p Position) Pos() Position { return p }

// Before reports whether p comes earlier in the text.
func (p Position) Before(other Position) bool {
	return p.line < other.line || (p.line == other.line && p.column < other.column)
}

// Errorf makes the Error that the parser and binder panic with. The first error ends
// the work, so they unwind to Catch and need no check after every step.
func (p Position) Errorf(format string, args ...any) *Error {
	return &Error{Line: p.line, Column: p.column, Message: fmt.Sprintf(format, args...)}
}

// Exceeded is Errorf for passing a bound.
func (p Position) Exceeded(format string, args ...any) *Error {
	err := p.Errorf(format, args...)
	err.TooLarge = true
	return err
}

// Around is the error of a text that holds another, such as a function's, in which inner is the fault.
func (p Position) Around(inner *Error, format string, args ...any) *Error {
	err := *inner
	err.Line, err.Column, err.Message = p.line, p.column, fmt.Sprintf(format, args...)+" "+inner.Error()
	return &err
}

// Catch runs work, and returns the Error that it panicked with, if any.
func Catch(work func()) (err *Error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// Try is Catch for work that has a result. Any error is an *Error.
func Try[T any](work func() T) (result T, _ error) {
	if err := Catch(func() { result = work() }); err != nil {
		return result, err
	}
	return result, nil
}

// Nesting counts levels of recursion.
type Nesting int

// Enter counts one more level, and fails if that is too deep.
func (n *Nesting) Enter(at Position) {
	*n++
	if *n > maxDepth {
		panic(at.Exceeded("the SQL is nested more than %d levels deep", maxDepth))
	}
}

// Leave undoes Enter.
func (n *Nesting) Leave() { *n-- }

// Error is a fault in a SQL text. Lines and columns count characters from 1.
type Error struct {
	Line, Column int
	Message      string
	// TooLarge is set where the text passes a bound, and may have no other fault.
	TooLarge bool
	// UnknownSource is set where the cause is a source that the catalog lacks.
	UnknownSource string
	// UnknownTable is set where it is a table or view that the catalog lacks, and PendingView where it is one of the pending views.
	UnknownTable, PendingView string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}
