package harness

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/server/site"
	"qis/sources/remote"
)

// SourceServer is a site on loopback, at which each role's key is its name.
type SourceServer struct {
	Client
	URL string
	// between, if it is set, stands between the site and the network.
	Between func(w http.ResponseWriter, r *http.Request, site http.Handler)
}

// NewSite starts a source server, which stops with the test.
func NewSite(t *testing.T, config gateway.Config) *SourceServer {
	t.Helper()
	s := &SourceServer{Client: Open(t, config)}
	handler := site.New(site.Config{Gateway: s.Gateway, Log: slog.New(slog.DiscardHandler)})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		role := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		r = r.WithContext(access.With(r.Context(), &access.Caller{Name: "key:" + role, Role: role}))
		if s.Between != nil {
			s.Between(w, r, handler)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// AsSource is the site's only source, as a gateway has it.
func (s *SourceServer) AsSource(name, key string) gateway.Source {
	return gateway.Source{Name: name, Connector: must(remote.New("qis+"+s.URL, remote.Options{Key: key}))}
}

// behindSite gives each gateway a site of its own, which hears of a change no sooner than that gateway does.
func behindSite(t *testing.T, db Database) Database {
	return Database{db.Exec, func(name string) gateway.Source {
		return NewSite(t, gateway.Config{Sources: []gateway.Source{db.Connect("lab")}}).AsSource(name, access.Admin)
	}}
}

// NewPostgresSite is NewPostgres behind a source server.
func NewPostgresSite(t *testing.T, statements string) Database {
	return behindSite(t, NewPostgres(t, statements))
}

// InRole is the context of a caller who has a role and no claims.
func (c Client) InRole(role string) context.Context {
	return access.With(c.T.Context(), &access.Caller{Name: role, Role: role})
}
