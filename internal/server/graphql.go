package server

import (
	"net/http"

	"qis/internal/gateway"
)

// serveGraphQL follows the GraphQL over HTTP specification, and hands event streams to their transport.
func (s *Server) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	var given posted
	var options gateway.Options
	var request gateway.Request
	format, refused := negotiate(r, mediaJSON, mediaGraphQL, mediaEvents)
	if refused == nil {
		options, refused = given.read(w, r)
	}
	if refused == nil && given.batch != nil {
		s.serveBatch(w, r, format, given.batch, options)
		return
	}
	if refused == nil {
		request, refused = given.request(options)
	}
	if refused != nil {
		refused.write(w, format)
		return
	}
	v := visitOf(w)
	v.operation = request.OperationName
	if format == mediaEvents {
		s.serveEvents(w, r, request)
		return
	}
	response := s.gateway.Execute(r.Context(), request)
	defer response.Release()
	v.note(response)

	if r.Method == http.MethodGet {
		w.Header()["Vary"] = varies
	}
	if request.Reference != nil && len(response.Errors) == 0 {
		respondTagged(w, r, format, response.JSON())
		return
	}
	status := http.StatusOK
	// Clients that ask for application/json take any other status as a failure of the network.
	if response.Outcome == gateway.MutationRefused || response.Outcome == gateway.Overloaded || format == mediaGraphQL && response.Data == nil {
		status = failureStatus(w, response)
	}
	respondAtOnce(w, r, status, format, response.JSON())
}

// read takes the parameters from a body or a URL, and returns the options that go with them.
func (p *posted) read(w http.ResponseWriter, r *http.Request) (gateway.Options, *refusal) {
	options, refused := readOptions(&r.Header, false)
	options.ReadOnly = r.Method != http.MethodPost
	switch {
	case refused != nil:
		return options, refused
	case options.ReadOnly:
		return options, p.readURL(r)
	}
	return options, readBodyBy(w, r, p.decode)
}
