package sources

import (
	"context"
	"fmt"
	"slices"
	"time"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// Writer is a Connector that can change its source's rows. Whether it is asked to is the gateway's concern.
type Writer interface {
	// Write does repaired writes in order, as one transaction in which each sees those before it,
	// and has a result for each. fingerprint is that of the capture behind them.
	//
	// It never tries twice. Nothing has changed after an error, unless that is a *WriteError with the
	// reason OutcomeUnknown or PartlyCommitted. Other errors are a *WriteError, an *Error as for a read, or that of ctx.
	Write(ctx context.Context, writes []*query.Write, fingerprint string) ([]Written, error)
}

// Written is the result of one write.
type Written struct {
	// Count is the number of rows inserted, deleted, or chosen for an update even if it left them as they were.
	Count int64
	// Rows has the values of Returning, and is empty where that is.
	Rows [][]scalar.Value
	// Unreadable lists the indexes in Returning at which some row has null in place of a value that does not fit its type.
	Unreadable []int
	// Keys has the write's Keys for each of its rows, or nil for one that was not written.
	Keys [][]scalar.Value
	// Untouched lists the indexes in Keys of the rows that an upsert has left alone.
	Untouched []int
}

// KeepDone records the call of a routine that returns nothing.
func (w *Written) KeepDone(write *query.Write) error {
	w.Count++
	return w.Keep(write, slices.Repeat([]scalar.Value{scalar.Bool(true)}, len(write.Returning)))
}

// Keep adds a copy of a row of the write's Returning.
func (w *Written) Keep(write *query.Write, row []scalar.Value) error {
	if len(write.Returning) == 0 {
		return nil
	}
	if len(w.Rows) == write.MostReturned && write.MostReturned > 0 {
		return Refuse(TooManyReturned, "more than %d rows would be returned", write.MostReturned)
	}
	kept := make([]scalar.Value, len(write.Returning))
	for i := range kept {
		kept[i] = slices.Clone(row[i])
	}
	w.Rows = append(w.Rows, kept)
	return nil
}

// MarkUnreadable adds an index to Unreadable.
func (w *Written) MarkUnreadable(column int) {
	if !slices.Contains(w.Unreadable, column) {
		w.Unreadable = append(w.Unreadable, column)
	}
}

// Reason says why a transaction failed. Its values are stable, so that they can be sent to another process.
type Reason string

// The source's own rules.
const (
	ViolatesUnique     Reason = "UNIQUE"
	ViolatesForeignKey Reason = "FOREIGN_KEY"
	ViolatesNotNull    Reason = "NOT_NULL"
	// ViolatesCheck covers any other rule, such as a trigger's.
	ViolatesCheck Reason = "CHECK"
)

// The other reasons.
const (
	// ValueRefused is a value that its column cannot hold, or a value for a generated column.
	ValueRefused Reason = "VALUE_REFUSED"
	// RepeatedRow is an upsert that has one key twice.
	RepeatedRow Reason = "REPEATED_ROW"
	// ParentUntouched is a row that was to be inserted with one that an upsert has left alone.
	ParentUntouched Reason = "PARENT_UNTOUCHED"
	// NotAlone is the call of a routine that can commit, beside other writes.
	NotAlone Reason = "NOT_ALONE"
	// PartlyCommitted is such a call that has failed after its transaction may have been committed.
	PartlyCommitted Reason = "PARTLY_COMMITTED"
	// CheckFailed is a row of which Write.Check is not true.
	CheckFailed Reason = "CHECK_FAILED"
	// TooManyReturned is a write with more rows than its MostReturned.
	TooManyReturned Reason = "TOO_MANY_RETURNED"
	// Unsupported is a write that the source cannot do with exactly its meaning, or cannot roll back.
	Unsupported Reason = "UNSUPPORTED"
	// NotPermitted is a write that the source does not allow its user.
	NotPermitted Reason = "NOT_PERMITTED"
	// Contended is a transaction that lost to another: a deadlock, or too long a wait for a lock.
	Contended Reason = "CONTENDED"
	// OutcomeUnknown is a commit that was sent, or may have been, and was not answered.
	OutcomeUnknown Reason = "OUTCOME_UNKNOWN"
)

// AtCommit is the index of a failure that belongs to no one write.
const AtCommit = -1

// WriteError is a failure that only writes have.
type WriteError struct {
	Reason Reason
	// Index is that of the write that failed, or AtCommit.
	Index int
	// Constraint and Columns are what the source names as the cause, if anything. They are of Table.
	Table      catalog.TableName
	Constraint string
	Columns    []string
	// Err is the detail. It may quote other rows' values, so only curators see it.
	Err error
}

// Refuse makes a *WriteError that belongs to no one write, until WriteEach says otherwise.
func Refuse(reason Reason, format string, args ...any) error {
	return &WriteError{Reason: reason, Index: AtCommit, Err: fmt.Errorf(format, args...)}
}

// CommitTimeout bounds a commit, which the end of a request must not cut short: its outcome would be unknown.
const CommitTimeout = 30 * time.Second

func (e *WriteError) Error() string { return e.Err.Error() }

func (e *WriteError) Unwrap() error { return e.Err }
