// Package sources is the contract between the gateway and the things that hold data.
// A connector knows nothing of GraphQL, roles or catalog versions.
package sources

import (
	"context"
	"errors"
	"fmt"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// Connector is one source. Making one does no I/O, so that a source may be down at start.
// Its methods are safe for concurrent use, but calls of Capture do not overlap.
// No error that it returns holds a password.
type Connector interface {
	// Fingerprint is cheap, and changes whenever Capture would find something else.
	Fingerprint(ctx context.Context) (string, error)

	// Capture reads the whole schema as of one moment, or fails. Where types are inferred
	// from values, none is narrower than in previous, which is nil at the first capture.
	Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error)

	// Compile prepares to run a repaired tree, all of whose scans are of this source, and to
	// return the given columns of it. It does no I/O, and is called only after a capture has
	// succeeded. It returns ErrDeclined unless it can give exactly the answer that package query
	// defines; it never declines a bare Scan. fingerprint is that of the capture behind the tree.
	Compile(tree query.Node, columns []query.Ref, fingerprint string) (Statement, error)

	Close() error
}

// ErrDeclined tells the gateway to run part of a tree itself.
var ErrDeclined = errors.New("the source cannot run this exactly")

// Statement is a compiled tree. It may be run many times, at once too.
type Statement interface {
	// Text is what the source is sent, for people to read.
	Text() string

	// Run streams the rows to sink, and returns the sink's error unchanged if it gives one.
	// Any other error is an *Error, or that of ctx, whose end cancels the work at the source, or
	// a *query.Error where the source has rules and limits of its own for the caller.
	// After an error, the rows already given count for nothing.
	Run(ctx context.Context, args []query.Arg, sink Sink) error
}

// Sink receives the rows of a statement. Its methods are never called at once, nor after Run returns.
type Sink interface {
	// Row takes one row. The slice and its values are valid only until Row returns.
	Row(values []scalar.Value) error

	// Unreadable says that the row about to be given has null at an index in place of a
	// value that does not fit the column's type.
	Unreadable(column int)
}

// NoticeSink is a Sink that can also be told what its rows lack, where Unreadable cannot say it.
type NoticeSink interface{ Notice(query.Notice) }

// Failure says what the gateway should do about an error.
type Failure uint8

// The kinds of failure.
const (
	// Unavailable is an outage: the source cannot be reached or read now.
	Unavailable Failure = iota + 1
	// Drift means that the source may have changed since it was captured. Capture it and plan again.
	Drift
	// Denied means that qis has lost a privilege.
	Denied
	// Invalid means that the source refused this statement or its values, and will again.
	Invalid
	// Locked means that a table is locked, and no row has been given. Only a read that is made Impatiently fails so.
	Locked
)

// Error is a classified failure of a source.
type Error struct {
	Failure Failure
	Err     error
}

func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Wrap gives an error this class.
func (f Failure) Wrap(err error) error { return &Error{f, err} }

// Errorf makes an error of this class, as fmt.Errorf would.
func (f Failure) Errorf(format string, args ...any) error { return f.Wrap(fmt.Errorf(format, args...)) }

// ErrNotCaptured is for a connector that is asked for rows before any capture has succeeded.
var ErrNotCaptured = Unavailable.Errorf("the source has not been captured yet")

// FailureOf is the class of err, or 0 if no source classified it.
func FailureOf(err error) Failure {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Failure
	}
	return 0
}
