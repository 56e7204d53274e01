package gateway

import (
	"net/http"
	"time"
)

// Request is one GraphQL request.
type Request struct {
	Query         string
	OperationName string
	// Variables is as encoding/json decodes it with UseNumber.
	Variables map[string]any
	// Reference is set where the request calls a persisted operation.
	Reference *Reference
	Options
}

// Options are what a caller may ask of any kind of request.
type Options struct {
	// ReadOnly refuses mutations, as GET must.
	ReadOnly bool
	// DenyPartial turns each notice into an error.
	DenyPartial bool
	// AllowPartial keeps the notices of _entities, which are otherwise errors.
	AllowPartial bool
	// Explain adds the steps that were run to the response's extensions, for curators and for the Operator.
	Explain bool
	// Operator says that whoever runs qis is asking, under some role.
	Operator bool
	// Client names the calling application, for the count of who uses deprecated fields.
	Client string
	// Header, which may be nil, has the client's headers, of which a service gets those that it lists.
	Header *http.Header
	// Timeout, which only services set, stands in for the configured one.
	Timeout time.Duration
}
