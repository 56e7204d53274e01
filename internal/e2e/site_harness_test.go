package e2e

import (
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

// sourceServer is a site on loopback, at which each role's key is its name.
type sourceServer struct {
	client
	url string
	// between, if it is set, stands between the site and the network.
	between func(w http.ResponseWriter, r *http.Request, site http.Handler)
}

func newSite(t *testing.T, config gateway.Config) *sourceServer {
	t.Helper()
	s := &sourceServer{client: open(t, config)}
	handler := site.New(site.Config{Gateway: s.Gateway, Log: slog.New(slog.DiscardHandler)})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		role := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		r = r.WithContext(access.With(r.Context(), &access.Caller{Name: "key:" + role, Role: role}))
		if s.between != nil {
			s.between(w, r, handler)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// source is the site's only source, as a gateway has it.
func (s *sourceServer) source(name, key string) gateway.Source {
	return gateway.Source{Name: name, Connector: must(remote.New("qis+"+s.url, remote.Options{Key: key}))}
}

// behindSite gives each gateway a site of its own, which hears of a change no sooner than that gateway does.
func behindSite(t *testing.T, db database) database {
	return database{db.exec, func(name string) gateway.Source {
		return newSite(t, gateway.Config{Sources: []gateway.Source{db.connect("lab")}}).source(name, access.Admin)
	}}
}

func newPostgresSite(t *testing.T, statements string) database {
	return behindSite(t, newPostgres(t, statements))
}
