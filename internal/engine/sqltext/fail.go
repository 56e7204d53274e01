package sqltext

import "fmt"

// Bounds on what one text may cost.
const (
	maxBytes  = 1 << 20
	maxDepth  = 200
	maxItems  = 1664    // columns, sort keys or aggregates of one SELECT, as in PostgreSQL
	maxSteps  = 300_000 // expressions and columns, with WITH and stored queries written out
	maxPasses = 16      // rounds of typing parameters by one another
)

// position is a place in the text. Every piece of syntax embeds one.
type position struct{ line, column int }

var textStart = position{1, 1}

func (p position) pos() position { return p }

func (p position) before(other position) bool {
	return p.line < other.line || (p.line == other.line && p.column < other.column)
}

// errorf makes the Error that the parser and binder panic with. The first error ends
// the work, so they unwind to catch and need no check after every step.
func (p position) errorf(format string, args ...any) *Error {
	return &Error{Line: p.line, Column: p.column, Message: fmt.Sprintf(format, args...)}
}

// exceeded is errorf for passing a bound.
func (p position) exceeded(format string, args ...any) *Error {
	err := p.errorf(format, args...)
	err.TooLarge = true
	return err
}

// around is the error of a text that holds another, such as a function's, in which inner is the fault.
func (p position) around(inner *Error, format string, args ...any) *Error {
	err := *inner
	err.Line, err.Column, err.Message = p.line, p.column, fmt.Sprintf(format, args...)+" "+inner.Error()
	return &err
}

// catch runs work, and returns the Error that it panicked with, if any.
func catch(work func()) (err *Error) {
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

// nesting counts levels of recursion.
type nesting int

func (n *nesting) enter(at position) {
	if *n++; *n > maxDepth {
		panic(at.exceeded("the SQL is nested more than %d levels deep", maxDepth))
	}
}

func (n *nesting) leave() { *n-- }
