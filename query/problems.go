package query

import (
	"errors"
	"fmt"

	"qis/catalog"
)

// Code classifies an error or a notice for programs.
type Code string

// Codes of errors.
const (
	QueryObsolete     Code = "QUERY_OBSOLETE"
	SourceUnavailable Code = "SOURCE_UNAVAILABLE"
	BadUserInput      Code = "BAD_USER_INPUT"
	LimitExceeded     Code = "LIMIT_EXCEEDED"
	Timeout           Code = "TIMEOUT"
	// Overloaded is a request for which the process has too little memory free.
	Overloaded      Code = "OVERLOADED"
	Unauthenticated Code = "UNAUTHENTICATED"
	Forbidden       Code = "FORBIDDEN"
	// Conflict is a change to something that another has changed since the caller read it.
	Conflict Code = "CONFLICT"
	// CatalogUnavailable is a request that needs the catalog while that cannot be read or written.
	CatalogUnavailable Code = "CATALOG_UNAVAILABLE"
	// DataError is a value that the query cannot work on: a division by zero, a key that is not unique.
	DataError Code = "DATA_ERROR"
	// Unsupported is a comparison that qis can neither send to the source nor reproduce.
	Unsupported Code = "UNSUPPORTED"
	// ServiceError is an error that a GraphQL service has reported with no code of its own.
	ServiceError Code = "SERVICE_ERROR"
	Internal     Code = "INTERNAL"
)

// Codes of notices.
const (
	ElementRemoved     Code = "ELEMENT_REMOVED"
	ValueUnconvertible Code = "VALUE_UNCONVERTIBLE"
	SourceSkipped      Code = "SOURCE_SKIPPED"
	// SourceStale is an answer from the last good version of a file, whose latest cannot be read.
	SourceStale Code = "SOURCE_STALE"
	// DataAmbiguous is an answer that depends on which of two ways a file is read in.
	DataAmbiguous Code = "DATA_AMBIGUOUS"
	// MeaningChanged is a null in place of a column whose values have come to mean something else.
	MeaningChanged Code = "MEANING_CHANGED"
	// MeaningUnconfirmed is a column that was retyped or replaced, with no evidence of what it means now.
	// The answer is whole, so this notice never becomes an error.
	MeaningUnconfirmed Code = "MEANING_UNCONFIRMED"
)

// Error is a failure that a client may read.
type Error struct {
	Code    Code
	Message string
	// Element is the source, table or column concerned, if any.
	Element string
	// Cause is the detail that only curators see.
	Cause error
}

// Errorf makes an Error with no element or cause.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// BadInput is the error for a caller's mistake.
func BadInput(format string, args ...any) *Error { return Errorf(BadUserInput, format, args...) }

// CodeOf is empty for an error that has no code.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return ""
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// Notice declares something that an answer lacks.
type Notice struct {
	Code    Code   `json:"code"`
	Element string `json:"element"`
	Message string `json:"message"`
}

// Lacks reports whether the answer lacks something, and so whether a client that wants all or nothing must be refused.
func (n Notice) Lacks() bool { return n.Code != MeaningUnconfirmed }

// ElementName names a column within its source, as deltas and notices do: "table.column".
func ElementName(table catalog.TableName, column string) string {
	return table.String() + "." + catalog.QuoteName(column)
}
