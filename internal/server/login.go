package server

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"

	"qis/internal/engine/access"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/service/auth"
	"qis/internal/telemetry"
	"qis/query"
)

// private lets through only requests that log in and keep to their rate, with their callers in their contexts.
func (s *Server) private(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v, credentials := visitOf(w), s.auth.CredentialsOf(r)
		ctx, span := telemetry.StartRequest(r)
		v.span = span
		if err := s.logIn(ctx, v, credentials); err != nil {
			auth.Refuse(w, err)
			return
		}
		if wait, err := s.checkRate(v); err != nil {
			w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
			(&refusal{http.StatusTooManyRequests, err.Code, err.Message}).write(w, mediaJSON)
			return
		}
		next(w, r.WithContext(access.With(v.context(ctx), v.caller)))
	}
}

func (s *Server) logIn(ctx context.Context, v *visit, credentials auth.Credentials) (err *query.Error) {
	v.address = credentials.Address
	if v.caller, err = s.auth.Login(ctx, credentials); err != nil {
		v.code, v.message = err.Code, err.Message
		return err
	}
	v.limits = s.gateway.Limits(v.caller.Role)
	return nil
}

// metered is whose allowance a request comes out of. Those who share a name have one for each address.
func (v *visit) metered() limits.Caller {
	caller := limits.Caller{Name: v.caller.Name, Role: v.caller.Role}
	if !auth.IsPersonal(v.caller) {
		caller.Address = limits.Network(v.address)
	}
	return caller
}

func (s *Server) checkRate(v *visit) (wait time.Duration, err *query.Error) {
	if v.limits.Rate.Count == 0 {
		return 0, nil
	}
	return s.meter.Request(v.metered(), v.limits.Rate, v.started)
}

// openStream counts an operation on a stream until the function that it returns is called.
func (s *Server) openStream(v *visit, transport string) (closeStream func(), err *query.Error) {
	caller, open := v.metered(), telemetry.Streams.WithLabelValues(transport)
	if err := s.meter.Open(caller, v.limits.Subscriptions); err != nil {
		return nil, err
	}
	v.stream = true
	open.Inc()
	return sync.OnceFunc(func() {
		open.Dec()
		s.meter.Close(caller)
	}), nil
}

// watchLogin calls end if the login of the caller in ctx expires or is revoked before ctx ends.
func (s *Server) watchLogin(ctx context.Context, workers *sync.WaitGroup, credentials auth.Credentials, end func(*query.Error)) {
	if !s.auth.Enabled() {
		return
	}
	workers.Go(func() {
		// A stream whose login can no longer be watched must end too.
		why := query.Errorf(query.Internal, "qis has a fault, which it has logged")
		panics.Run(s.log, "the watch on a login", func() { why = s.auth.Hold(ctx, credentials, access.CallerOf(ctx)) })
		if why != nil {
			panics.Run(s.log, "the end of a stream", func() { end(why) })
		}
	})
}
