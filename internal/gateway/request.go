package gateway

// Request is one GraphQL request.
type Request struct {
	Query         string
	OperationName string
	// Variables is as encoding/json decodes it with UseNumber.
	Variables map[string]any
	Options
}

// Options are what a caller may ask of any kind of request.
type Options struct {
	// ReadOnly refuses mutations, as GET must.
	ReadOnly bool
	// DenyPartial turns each notice into an error.
	DenyPartial bool
	// Explain adds the steps that were run to the response's extensions.
	Explain bool
	// Client names the calling application, for the count of who uses deprecated fields.
	Client string
}
