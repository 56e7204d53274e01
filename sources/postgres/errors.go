package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/sources"
)

// failures classifies by SQLSTATE, or else by its class. What is not here is an outage.
var failures = map[string]sources.Failure{
	"42P01": sources.Drift, // undefined table
	"42703": sources.Drift, // undefined column
	"42883": sources.Drift, // undefined function or operator
	"42725": sources.Drift, // ambiguous function
	"42704": sources.Drift, // undefined type or collation
	"42804": sources.Drift, // datatype mismatch
	"42846": sources.Drift, // no such cast
	"42809": sources.Drift, // no longer a table
	"42P22": sources.Drift, // collations that clash
	"3F000": sources.Drift, // undefined schema
	"26000": sources.Drift, // a prepared statement has gone
	"40P01": sources.Drift, // a deadlock, which a reader can have only with a migration
	"42501": sources.Denied,
	"0A":    sources.Invalid, // not supported
	"21":    sources.Invalid, // cardinality
	"22":    sources.Invalid, // data
	"23":    sources.Invalid, // constraints
	"42":    sources.Invalid, // syntax
	"54":    sources.Invalid, // too large or complex
	"P0":    sources.Invalid, // raised by a view's function
}

func classify(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if sources.FailureOf(err) != 0 {
		return err
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.SeverityUnlocalized == "ERROR" {
		err = refused{err}
	}
	return failureOf(err).Wrap(err)
}

// refused is an error after which the session goes on.
type refused struct{ error }

func (r refused) Unwrap() []error { return []error{r.error, sources.ErrRefused} }

func failureOf(err error) sources.Failure {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return sources.Unavailable
	}
	// "Cached plan must not change result type", in whatever language the server speaks.
	if refusal.Routine == "RevalidateCachedQuery" {
		return sources.Drift
	}
	for _, code := range []string{refusal.Code, refusal.Code[:min(2, len(refusal.Code))]} {
		if failure, ok := failures[code]; ok {
			return failure
		}
	}
	return sources.Unavailable
}
