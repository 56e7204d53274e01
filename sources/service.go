package sources

import (
	"context"
	"errors"
	"iter"
	"net/http"
)

// Service is a Connector that answers GraphQL. Its capture has a ServiceSchema and no tables, and it compiles nothing.
type Service interface {
	// Call appends the body of the answer to a buffer. That is a JSON object, which may hold errors.
	// Its own errors are those of Statement.Run, or that of Reserve.
	Call(ctx context.Context, request *ServiceRequest, buffer []byte) ([]byte, error)
	// Subscribe gives the body of each event, until the service or ctx ends the subscription. An error is the last item.
	Subscribe(ctx context.Context, request *ServiceRequest) iter.Seq2[[]byte, error]
	// Forwarded names the client's headers that are passed on.
	Forwarded() []string
}

// ServiceRequest is one GraphQL request to a service.
type ServiceRequest struct {
	// Address is set for a subgraph of a supergraph file.
	Address string
	// Body is the request as JSON.
	Body []byte
	// Mutation marks a request that must not be sent twice. Field is then its one root field.
	Mutation bool
	Field    string
	// Header holds all of the client's headers. It may be nil.
	Header http.Header
	// MaxBytes bounds an answer or an event. Reserve, which may be nil, is asked before the buffer grows.
	MaxBytes int
	Reserve  func(bytes int) error
}

// These are within the errors of a Service.
var (
	ErrAnswerTooLarge = errors.New("the answer is too large")
	// ErrNotSent says that the service cannot have seen the request.
	ErrNotSent = errors.New("the request was not sent")
)
