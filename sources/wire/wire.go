// Package wire is the protocol between a gateway and a source server: its messages, and the checks
// that each side makes of what the other sends. docs/source-server.md describes it.
package wire

import (
	"bytes"
	"encoding/json"

	"qis/catalog"
	"qis/query"
	"qis/sources"
)

// Root is the path under which a source server answers, and Version the part that follows it.
const (
	Root    = "/source"
	Version = "v1"
)

// The routes, which follow the Version. Each takes the parameter source.
const (
	SchemaRoute = "schema"
	RowsRoute   = "rows"
	WriteRoute  = "write"
	// MomentRoute opens a moment for some trees, and EndRoute closes it.
	MomentRoute = "moment"
	EndRoute    = "end"
)

// The media types of answers.
const (
	MediaJSON = "application/json"
	MediaRows = "application/vnd.qis.rows"
)

// Codes that only a source server gives.
const (
	// SchemaChanged is a request that does not fit the schema that its key has now.
	SchemaChanged query.Code = "SCHEMA_CHANGED"
	// UnknownMoment is a request in a moment that has ended, or that another replica of the site has opened.
	UnknownMoment query.Code = "UNKNOWN_MOMENT"
	// UnsupportedVersion is a request in a version of the protocol that the server does not speak.
	UnsupportedVersion query.Code = "UNSUPPORTED_VERSION"
)

// Error has the shape of a GraphQL error, as do the refusals of a login.
type Error struct {
	Message    string `json:"message"`
	Extensions struct {
		Code query.Code `json:"code"`
		// Reason and Write, an index, may say more of a transaction that failed.
		Reason sources.Reason `json:"reason,omitempty"`
		Write  *int           `json:"write,omitempty"`
		// These are those of a sources.WriteError.
		Table      catalog.TableName `json:"table,omitzero"`
		Constraint string            `json:"constraint,omitempty"`
		Columns    []string          `json:"columns,omitempty"`
	} `json:"extensions"`
}

// NewError makes an Error.
func NewError(code query.Code, message string) *Error {
	e := &Error{Message: message}
	e.Extensions.Code = code
	return e
}

func (e *Error) Error() string { return e.Message }

// Refusal is the body of an answer whose status is not a success.
type Refusal struct {
	Errors []Error `json:"errors"`
}

// Decode reads a request. It refuses a member that it does not know, since to overlook one could change the answer.
func Decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return malformed("the request cannot be read: %.200s", err)
	}
	return nil
}

func malformed(format string, args ...any) error {
	return query.BadInput(format, args...)
}
