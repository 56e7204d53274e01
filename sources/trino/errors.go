package trino

import (
	"context"
	"errors"
	"strings"

	"qis/sources"
)

// refusal is the server's reason for a failed query.
type refusal struct{ Message, ErrorName, ErrorType string }

func (r *refusal) Error() string {
	if r.ErrorName == "QUERY_TEXT_TOO_LARGE" {
		return r.Message + ": raise Trino's query.max-length"
	}
	return r.Message
}

func (r *refusal) failure() sources.Failure {
	switch {
	case strings.HasSuffix(r.ErrorName, "_NOT_FOUND") && r.ErrorType == "USER_ERROR", r.ErrorName == "TYPE_MISMATCH",
		r.ErrorName == "VIEW_IS_STALE", r.ErrorName == "INVALID_VIEW":
		return sources.Drift
	case r.ErrorName == "PERMISSION_DENIED":
		return sources.Denied
	case r.ErrorType == "USER_ERROR" && !strings.HasSuffix(r.ErrorName, "_CANCELED") && !strings.HasPrefix(r.ErrorName, "ADMINISTRATIVELY_"):
		return sources.Invalid
	}
	return sources.Unavailable
}

// isMissing reports whether a query named a catalog, schema, table or column that does not exist.
func isMissing(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.failure() == sources.Drift && strings.HasSuffix(r.ErrorName, "_NOT_FOUND")
}

// isRefusal reports whether the server is up, and it is only one query that has failed.
func isRefusal(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && !strings.HasPrefix(r.ErrorName, "SERVER_")
}

func classify(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.failure().Wrap(err)
	}
	return sources.Unavailable.Wrap(err)
}

// unavailable is for a failed capture, which a further capture would not mend.
func unavailable(err error) error {
	if sources.FailureOf(err) == sources.Denied {
		return err
	}
	return sources.Unavailable.Wrap(err)
}
