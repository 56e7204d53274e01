package server

import (
	"fmt"
	"net/http"

	"github.com/go-chi/chi/v5"

	"qis/internal/gateway"
	"qis/internal/server/tabular"
)

// serveOperation runs a stored query or a persisted operation by its name.
func (s *Server) serveOperation(w http.ResponseWriter, r *http.Request) {
	var options gateway.Options
	var variables object
	format, refused := negotiate(r, mediaJSON, mediaGraphQL, mediaCSV)
	if refused == nil {
		options, refused = readOptions(&r.Header, format == mediaCSV)
	}
	if refused == nil {
		variables, refused = readVariables(w, r)
	}
	if refused != nil {
		refused.write(w, format)
		return
	}
	options.ReadOnly = r.Method != http.MethodPost
	name := chi.URLParam(r, "name")
	response := s.gateway.RunOperation(r.Context(), name, variables, options)
	defer response.Release()
	v := visitOf(w)
	v.operation = name
	v.note(response)

	w.Header()["Vary"] = varies
	switch failed := len(response.Errors) > 0; {
	case failed && format == mediaCSV:
		respond(w, failureStatus(w, response), mediaJSON, response.JSON())
	case failed && !response.HasData():
		respond(w, failureStatus(w, response), format, response.JSON())
	case format == mediaCSV:
		respondCSV(w, r, response)
	case !failed:
		respondTagged(w, r, format, response.JSON())
	default:
		respond(w, http.StatusOK, format, response.JSON())
	}
}

// readVariables joins those of the body and those of the URL.
func readVariables(w http.ResponseWriter, r *http.Request) (object, *refusal) {
	values, refused := urlValues(r)
	variables := object{}
	if refused == nil && r.Method == http.MethodPost && r.ContentLength != 0 {
		refused = readBody(w, r, &variables)
	}
	if refused != nil {
		return nil, refused
	}
	if variables == nil {
		variables = object{}
	}
	for name, texts := range values {
		if _, twice := variables[name]; twice {
			return nil, badRequest("the variable %q is in both the URL and the body", name)
		}
		variables[name] = gateway.Text(texts)
	}
	return variables, nil
}

func respondCSV(w http.ResponseWriter, r *http.Request, response *gateway.Response) {
	// A table has a copy of each cell, a slice for it, and then its text.
	const csvExpansion = 6
	if refused := visitOf(w).reserve(r.Context(), csvExpansion*len(response.Data)); refused != nil {
		refused.write(w, mediaJSON)
		return
	}
	table, err := tabular.Of(response)
	if err != nil {
		refuse(http.StatusNotAcceptable, "cannot answer with CSV: %v", err).write(w, mediaJSON)
		return
	}
	for _, notice := range response.Notices {
		w.Header().Add("Qis-Notice", fmt.Sprintf("%s %+q", notice.Code, notice.Element))
	}
	respondTagged(w, r, mediaCSV, table.CSV())
}
