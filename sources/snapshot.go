package sources

import (
	"context"
	"errors"
)

// Snapshotter is a Connector that can show several statements its source at one moment.
type Snapshotter interface {
	// Snapshot fixes a moment for some statements. Its errors are those of Statement.Run.
	// A statement that could not run by itself does not fail it, but fails in its turn.
	Snapshot(ctx context.Context, statements []Statement) (Snapshot, error)
}

// Snapshot is one moment of a source. It holds a connection until it is closed.
type Snapshot interface {
	// Bind gives a context in which the connector's statements read this moment. They must run one at a time.
	// One that fails, or whose sink does, leaves the moment to the rest unless its context has ended.
	Bind(ctx context.Context) context.Context
	// Close returns an error of the class Drift if what was read cannot be trusted after all.
	Close(ctx context.Context) error
}

// ErrSnapshotLost is the failure of a statement whose snapshot has gone with its connection.
var ErrSnapshotLost = Drift.Errorf("the connection that held the request's snapshot was lost")

// ErrRefused is within the error of a statement that the source has answered, and so is not down as a whole.
var ErrRefused = errors.New("the source refused the statement")

// Pooled is a Connector that can run only so many statements at once. 0 means any number.
type Pooled interface{ Connections() int }

// SnapshotBound is a Snapshotter that can hold only so many snapshots at once, whatever else it runs.
type SnapshotBound interface{ Snapshots() int }

// Compound is a Statement that runs several of another connector's, and so needs a snapshot even by itself.
type Compound interface{ Statements() []Statement }

// Bundler is a Connector that can make one statement of several, and so give a whole nested read in one round trip.
type Bundler interface {
	// Bundle returns ErrDeclined where it cannot. Like Compile, it does no I/O.
	Bundle(parts []Part) (*Bundle, error)
}

// Part is one of the statements in a bundle.
type Part struct {
	Statement Statement
	Links     []Link
}

// Link fills an argument, which is a set, with the values of a column of an earlier part.
type Link struct{ Arg, Part, Column int }

// Bundle gives the rows of all its parts, each part's in their order. A row starts with the index of its part.
type Bundle struct {
	// Few is the quicker form. Its rows are not whole if a part that has links to it gives more than MaxKeys. Many has no such bound.
	Few, Many Statement
	MaxKeys   int
	// Places has, for each part, where in a row each of its columns is.
	Places [][]int
}

// MomentKey is the key of a context whose statements are all to read at one moment that is fixed already.
type MomentKey struct{}

// InMoment reports whether a context has such a moment.
func InMoment(ctx context.Context) bool { return ctx.Value(MomentKey{}) != nil }

type impatienceKey struct{}

// Impatiently is a context in which a read fails as Locked, rather than hold a connection while it waits for a table's lock.
func Impatiently(ctx context.Context) context.Context {
	return context.WithValue(ctx, impatienceKey{}, true)
}

// IsImpatient reports whether a context is from Impatiently.
func IsImpatient(ctx context.Context) bool { return ctx.Value(impatienceKey{}) != nil }
