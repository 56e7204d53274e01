package server

import (
	"net/http"

	"qis/internal/gateway"
)

// serveGraphQL follows the GraphQL over HTTP specification, and hands event streams to their transport.
func (s *Server) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	var request gateway.Request
	format, refused := negotiate(r, mediaJSON, mediaGraphQL, mediaEvents)
	if refused == nil {
		request, refused = readRequest(w, r)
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

func readRequest(w http.ResponseWriter, r *http.Request) (gateway.Request, *refusal) {
	options, refused := readOptions(&r.Header, false)
	if refused != nil {
		return gateway.Request{}, refused
	}
	var given parameters
	options.ReadOnly = r.Method != http.MethodPost
	if options.ReadOnly {
		refused = given.readURL(r)
	} else {
		refused = readBody(w, r, &given)
	}
	if refused != nil {
		return gateway.Request{}, refused
	}
	return given.request(options)
}
