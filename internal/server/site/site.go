// Package site is the source server: it answers other gateways, by the protocol of package wire,
// from the sources of a gateway and under its rules.
package site

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/gateway"
	"qis/internal/limits"
	"qis/query"
	"qis/sources/wire"
)

// writeTimeout is how long a statement is kept open for a gateway that has stopped reading.
const writeTimeout = 30 * time.Second

// Config is what a Site is made from.
type Config struct {
	Gateway *gateway.Gateway
	// Mappings, which may be nil, lists a source's concept mappings that the caller may know of.
	Mappings func(ctx context.Context, source string) ([]catalog.Mapping, error)
	Log      *slog.Logger
}

// Site is the handler of all paths under wire.Root. A request's context must hold its caller.
type Site struct {
	Config
	history history
	moments moments
}

// New makes a Site.
func New(config Config) *Site { return &Site{Config: config} }

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	version, route, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, wire.Root+"/"), "/")
	source := r.URL.Query().Get("source")
	var err error
	switch {
	case version != wire.Version:
		err = query.Errorf(wire.UnsupportedVersion, "this source server speaks only %s of the protocol", wire.Version)
	case route == wire.SchemaRoute && r.Method == http.MethodGet:
		err = s.serveSchema(w, r, source)
	case route == wire.RowsRoute && r.Method == http.MethodPost:
		err = s.serveRows(w, r, source)
	case route == wire.MomentRoute && r.Method == http.MethodPost:
		err = s.serveMoment(w, r, source)
	case route == wire.EndRoute && r.Method == http.MethodPost:
		s.serveEnd(w, r)
	case route == wire.WriteRoute && r.Method == http.MethodPost:
		err = s.serveWrite(w, r, source)
	default:
		err = query.BadInput("the routes are GET %s, POST %s and POST %s", wire.SchemaRoute, wire.RowsRoute, wire.WriteRoute)
	}
	if err != nil {
		failure := s.worded(err)
		reply(w, statusOf(failure.Extensions.Code), wire.Refusal{Errors: []wire.Error{*failure}})
	}
}

// worded leaves out each cause, which may name what the caller cannot see.
func (s *Site) worded(err error) *wire.Error {
	if worded, ok := errors.AsType[*wire.Error](err); ok {
		return worded
	}
	if coded, ok := errors.AsType[*query.Error](err); ok {
		return wire.NewError(coded.Code, coded.Message)
	}
	s.Log.Error("a gateway's request failed", "error", err)
	return wire.NewError(query.Internal, "the site failed on this request; its log says why")
}

func statusOf(code query.Code) int {
	switch code {
	case query.BadUserInput, wire.UnsupportedVersion:
		return http.StatusBadRequest
	case query.Unauthenticated:
		return http.StatusUnauthorized
	case query.Forbidden:
		return http.StatusForbidden
	case wire.SchemaChanged, wire.UnknownMoment:
		return http.StatusConflict
	case query.Overloaded:
		return http.StatusServiceUnavailable
	case query.Timeout:
		return http.StatusGatewayTimeout
	case query.SourceUnavailable, query.QueryObsolete, query.OutcomeUnknown:
		return http.StatusBadGateway
	case query.Internal, query.CatalogUnavailable:
		return http.StatusInternalServerError
	}
	return http.StatusUnprocessableEntity
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", wire.MediaJSON)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // A gateway that has left cannot be told.
}

func readBody(w http.ResponseWriter, r *http.Request, into any) error {
	// A page of another origin cannot send this type without asking first.
	if media, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";"); media != wire.MediaJSON {
		return query.BadInput("the Content-Type must be %s", wire.MediaJSON)
	}
	most := limits.From(r.Context()).Body
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(most)))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return limits.Exceeded("body", "the request is larger than %s", limits.Size(most))
	} else if err != nil {
		return query.BadInput("the request was cut off")
	}
	return wire.Decode(body, into)
}

// impatient gives each write its own deadline, so that a long stream lasts for as long as it is read.
type impatient struct{ http.ResponseWriter }

func (w impatient) Write(frame []byte) (int, error) {
	control := http.NewResponseController(w.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // not every writer has deadlines
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	return w.ResponseWriter.Write(frame)
}
