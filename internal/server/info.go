package server

import (
	"errors"
	"net/http"
	"strconv"

	"qis/query"
)

func (s *Server) serveSchema(w http.ResponseWriter, r *http.Request) {
	version := 0
	if values := r.URL.Query(); values.Has("version") {
		var err error
		version, err = strconv.Atoi(values.Get("version"))
		if err != nil || version < 1 {
			badRequest("version must be a whole number from 1, not %q", values.Get("version")).write(w, mediaJSON)
			return
		}
	}
	sdl, err := s.curator.SDL(r.Context(), version)
	switch known, ok := errors.AsType[*query.Error](err); {
	case ok && known.Code == query.BadUserInput:
		refuse(http.StatusNotFound, "%s", known.Message).write(w, mediaJSON)
	case ok && known.Code == query.Forbidden:
		refusalOf(known).write(w, mediaJSON)
	case err != nil:
		s.log.Error("cannot print the schema", "version", version, "error", err)
		(&refusal{http.StatusInternalServerError, query.Internal, "cannot print the schema; the log says why"}).write(w, mediaJSON)
	default:
		w.Header()["Vary"] = varies
		respond(w, http.StatusOK, mediaText, []byte(sdl))
	}
}

func (s *Server) serveExamples(w http.ResponseWriter, r *http.Request) {
	examples := []map[string]string{}
	for _, example := range s.curator.Examples(r.Context()) {
		examples = append(examples, map[string]string{"title": example.Title, "query": example.Query})
	}
	respond(w, http.StatusOK, mediaJSON, marshal(examples))
}

func serveHealth(w http.ResponseWriter, _ *http.Request) {
	respond(w, http.StatusOK, mediaText, []byte("ok\n"))
}

// serveReadiness does not look at the sources: while one is down, the others still answer.
func (s *Server) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	if s.running.Err() != nil {
		respond(w, http.StatusServiceUnavailable, mediaText, []byte("stopping\n"))
		return
	}
	respond(w, http.StatusOK, mediaText, []byte("ready\n"))
}
