package server

import (
	"context"
	"net/http"
	"sync"

	"qis/internal/access"
	"qis/internal/auth"
	"qis/query"
)

// private lets through only requests that log in, with their callers in their contexts.
func (s *Server) private(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		caller, err := s.auth.Login(r.Context(), s.auth.CredentialsOf(r))
		if err != nil {
			auth.Refuse(w, err)
			return
		}
		next(w, r.WithContext(access.With(r.Context(), caller)))
	}
}

// watchLogin calls end if the login of the caller in ctx expires or is revoked before ctx ends.
func (s *Server) watchLogin(ctx context.Context, workers *sync.WaitGroup, credentials auth.Credentials, end func(*query.Error)) {
	if !s.auth.Enabled() {
		return
	}
	workers.Go(func() {
		if err := s.auth.Hold(ctx, credentials, access.CallerOf(ctx)); err != nil {
			end(err)
		}
	})
}
