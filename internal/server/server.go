// Package server puts a gateway on HTTP: its routes, its transports and the guards before them.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"

	"qis/console"
	"qis/internal/gateway"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/service/auth"
	"qis/internal/service/curator"
	"qis/query"
)

const (
	// keepAlive is how often an idle stream is touched, so that proxies keep it and dead peers are found.
	keepAlive = 15 * time.Second
	// drainTimeout is how long requests may take to finish at shutdown.
	drainTimeout = 30 * time.Second
)

// writeTimeout is how long a stream waits for a client that has stopped reading. Only tests change it.
var writeTimeout = 30 * time.Second

// Server is the HTTP handler of one gateway.
type Server struct {
	gateway *gateway.Gateway
	curator *curator.Service
	auth    *auth.Authenticator
	log     *slog.Logger
	routes  *chi.Mux
	meter   limits.Meter

	// running ends when shutdown begins. Streams, which would never finish, end with it.
	running context.Context
	stop    context.CancelFunc
	// sockets counts the connections that net/http has handed over and no longer waits for.
	sockets sync.WaitGroup
}

// New makes the routes.
func New(g *gateway.Gateway, logins *auth.Authenticator, log *slog.Logger) *Server {
	s := &Server{gateway: g, curator: curator.New(g), auth: logins, log: log}
	s.running, s.stop = context.WithCancel(context.Background())

	routes := chi.NewRouter()
	on := func(method, pattern string, handler http.HandlerFunc) {
		routes.Method(method, pattern, newRoute(pattern).serve(handler))
	}
	read := func(pattern string, handler http.HandlerFunc) {
		on(http.MethodGet, pattern, handler)
		on(http.MethodHead, pattern, handler)
	}
	on(http.MethodGet, "/graphql", s.orSocket(s.private(s.serveGraphQL)))
	on(http.MethodPost, "/graphql", s.private(s.serveGraphQL))
	read("/operations/{name}", s.private(s.serveOperation))
	on(http.MethodPost, "/operations/{name}", s.private(s.serveOperation))
	read("/schema.graphql", s.private(s.serveSchema))
	read("/metrics", s.private(metricsOf(g)))
	read("/healthz", serveHealth)
	read("/readyz", s.serveReadiness)
	read("/", redirect("/graphiql"))
	read("/graphiql/", redirect("/graphiql"))
	read("/graphiql", page("graphiql.html"))
	read("/console", page("console.html"))
	read("/console/*", page("console.html"))
	read("/graphiql/examples.json", s.private(s.serveExamples))
	read("/assets/{name}", func(w http.ResponseWriter, r *http.Request) { console.Serve(w, r, chi.URLParam(r, "name")) })
	routes.NotFound(func(w http.ResponseWriter, _ *http.Request) {
		refuse(http.StatusNotFound, "no such route: try /graphql, /graphiql, /operations/NAME or /schema.graphql").write(w, mediaJSON)
	})
	s.routes = routes
	return s
}

// Mount gives a handler all the requests under a path, once they have logged in. It must come before Serve.
func (s *Server) Mount(path string, handler http.Handler) {
	s.routes.Handle(path+"/*", newRoute(path).serve(s.private(handler.ServeHTTP)))
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v := newVisit(w, r)
	w.Header()["X-Content-Type-Options"] = noSniff
	defer func() {
		if cause := recover(); cause != nil {
			s.recovered(v.context(r.Context()), cause).write(v, mediaJSON)
		}
		s.leave(v, r)
	}()
	if s.auth.Guard(v, r) {
		s.routes.ServeHTTP(v, r)
	}
}

// recovered logs a panic, if there was one, and gives what the client is told.
func (s *Server) recovered(ctx context.Context, cause any) *refusal {
	if cause == nil {
		return nil
	}
	_ = panics.Log(ctx, s.log, "a request", cause)
	return &refusal{http.StatusInternalServerError, query.Internal, "qis failed on this request; its log says why"}
}

// Serve answers until ctx ends. It then closes the streams, and lets the requests under way finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s,
		ConnContext:       withConn,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(gatheringListener{listener}) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	s.stop()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if server.Shutdown(draining) != nil {
		err = errors.Join(err, fmt.Errorf("requests were cut off %s after the order to stop", drainTimeout), server.Close())
	}
	s.sockets.Wait()
	return err
}

func redirect(to string) http.HandlerFunc {
	return http.RedirectHandler(to, http.StatusFound).ServeHTTP
}

func page(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { console.Serve(w, r, name) }
}
