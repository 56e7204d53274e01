package server

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"qis/internal/gateway"
	"qis/query"
)

// maxBatch bounds the requests in one body.
const maxBatch = 100

// posted is the body of a POST: one request, or an array of them.
type posted struct {
	parameters
	// batch is nil unless the body is an array.
	batch []json.RawMessage
}

func (p *posted) decode(body []byte) *refusal {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		return decode("the body", body, &p.parameters)
	}
	if refused := decode("the body", body, &p.batch); refused != nil {
		return refused
	}
	switch {
	case len(p.batch) == 0:
		return badRequest("the batch has no requests")
	case len(p.batch) > maxBatch:
		return &refusal{http.StatusRequestEntityTooLarge, query.LimitExceeded, fmt.Sprintf("a batch has at most %d requests", maxBatch)}
	}
	return nil
}

// serveBatch answers requests one after another, each as if it had come alone. It sends each answer
// before it starts on the next, so that a batch needs no more memory than its largest request.
func (s *Server) serveBatch(w http.ResponseWriter, r *http.Request, format *media, batch []json.RawMessage, options gateway.Options) {
	if format == mediaEvents {
		refuse(http.StatusNotAcceptable, "a batch is answered as JSON, and not as events").write(w, mediaJSON)
		return
	}
	w.Header()["Content-Type"] = format.header
	separator := "["
	for i, text := range batch {
		response := s.answerInBatch(r.Context(), visitOf(w), i, text, options)
		visitOf(w).note(response)
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout)) // not every writer has deadlines
		_, _ = io.WriteString(w, separator)
		err := writePatiently(w, response.JSON())
		response.Release()
		if err != nil || r.Context().Err() != nil {
			return // the client has left, and would not learn what the rest did
		}
		separator = ","
	}
	_, _ = io.WriteString(w, "]")
}

func (s *Server) answerInBatch(ctx context.Context, v *visit, place int, text []byte, options gateway.Options) *gateway.Response {
	if place > 0 { // the first was counted as it arrived
		if _, err := s.checkRate(v); err != nil {
			return gateway.Refused(err)
		}
	}
	var given parameters
	var request gateway.Request
	refused := decode("a request", text, &given)
	if refused == nil {
		request, refused = given.request(options)
	}
	if refused != nil {
		return gateway.Refused(&query.Error{Code: refused.code, Message: refused.message})
	}
	return s.gateway.Execute(ctx, request)
}
