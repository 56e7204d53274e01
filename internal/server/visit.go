package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/attribute"

	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/limits"
	"qis/internal/telemetry"
	"qis/query"
)

// slowRequest is how long a request may take and still be logged only for debugging.
const slowRequest = 5 * time.Second

// route holds the metrics that nearly all of a route's requests go to.
type route struct {
	pattern  string
	answered prometheus.Counter
	seconds  prometheus.Observer
}

func newRoute(pattern string) *route {
	return &route{pattern, telemetry.Requests.WithLabelValues(pattern, "200"), telemetry.RequestSeconds.WithLabelValues(pattern)}
}

var noRoute = newRoute("other")

func (at *route) serve(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		visitOf(w).route = at
		next(w, r)
	}
}

// visit is what is known of a request. It is the ResponseWriter of every handler, which is cheaper to reach than a context's value.
type visit struct {
	http.ResponseWriter
	// id is an array so that the response's header needs no slice of its own.
	id      [1]string
	started time.Time
	route   *route
	span    telemetry.Span

	address netip.Addr
	// caller and limits are nil before a login.
	caller *access.Caller
	limits *limits.Limits
	// memory is what its body, and any copy of its answer, count for.
	memory limits.Account

	operation string
	status    int
	stream    bool
	// code and message are those of the first error.
	code    query.Code
	message string
}

func visitOf(w http.ResponseWriter) *visit { return w.(*visit) }

func newVisit(w http.ResponseWriter, r *http.Request) *visit {
	v := &visit{ResponseWriter: w, started: time.Now(), route: noRoute}
	given := ""
	if ids := r.Header["X-Request-Id"]; len(ids) > 0 {
		given = ids[0]
	}
	v.id[0] = telemetry.RequestID(given)
	w.Header()["X-Request-Id"] = v.id[:]
	return v
}

func (v *visit) WriteHeader(status int) {
	v.status = status
	v.ResponseWriter.WriteHeader(status)
}

// Unwrap lets an http.ResponseController flush and hijack.
func (v *visit) Unwrap() http.ResponseWriter { return v.ResponseWriter }

// context is ctx with the request's id.
func (v *visit) context(ctx context.Context) context.Context {
	return telemetry.WithRequest(ctx, &v.id[0])
}

func (v *visit) note(response *gateway.Response) {
	if len(response.Errors) > 0 {
		v.code = query.Code(fmt.Sprint(response.Errors[0].Extensions["code"]))
		v.message = response.Errors[0].Message
	}
}

// reserve counts some bytes in the process's memory until the request ends, unless they are few.
func (v *visit) reserve(ctx context.Context, bytes int) *refusal {
	const uncounted = 512 << 10
	if bytes <= uncounted {
		return nil
	}
	if err := v.memory.Take(ctx, bytes); err != nil {
		return refusalOf(&query.Error{Code: cmp.Or(query.CodeOf(err), query.Timeout), Message: err.Error()})
	}
	return nil
}

// statusHungUp is what proxies record for a client that did not wait for its answer.
const statusHungUp = 499

// leave counts a request that has been answered, logs it and ends its span.
func (s *Server) leave(v *visit, r *http.Request) {
	v.memory.Close()
	took := time.Since(v.started)
	if v.code == query.Timeout && r.Context().Err() != nil {
		v.status, v.code = statusHungUp, ""
	}
	v.status = cmp.Or(v.status, http.StatusOK)
	if v.status == http.StatusOK {
		v.route.answered.Inc()
	} else {
		telemetry.Requests.WithLabelValues(v.route.pattern, strconv.Itoa(v.status)).Inc()
	}
	if !v.stream {
		v.route.seconds.Observe(took.Seconds())
	}
	if level := v.level(took); s.log.Enabled(r.Context(), level) {
		if !v.address.IsValid() {
			v.address = s.auth.CredentialsOf(r).Address
		}
		s.log.LogAttrs(v.span.In(v.context(r.Context())), level, "request", v.logged(r.Method, took)...)
	}
	if v.span.On() {
		v.span.Rename(r.Method + " " + v.route.pattern)
		v.span.Set(attribute.String("http.request.method", r.Method), attribute.String("http.route", v.route.pattern),
			attribute.Int("http.response.status_code", v.status), attribute.String("qis.request_id", v.id[0]))
		if v.status < http.StatusInternalServerError {
			v.span.End("")
		} else {
			v.span.End(strconv.Itoa(v.status))
		}
	}
}

// levels are those of the errors that an operator should see. Any other is between a client and its own query.
var levels = map[query.Code]slog.Level{
	query.Internal: slog.LevelError, query.SourceUnavailable: slog.LevelWarn, query.Timeout: slog.LevelWarn, query.QueryObsolete: slog.LevelWarn,
	query.CatalogUnavailable: slog.LevelWarn, query.OutcomeUnknown: slog.LevelWarn,
	query.Unauthenticated: slog.LevelInfo, query.Forbidden: slog.LevelInfo, query.LimitExceeded: slog.LevelInfo,
}

func (v *visit) level(took time.Duration) slog.Level {
	if level, notable := levels[v.code]; notable {
		return level
	}
	if v.status == http.StatusForbidden || took > slowRequest && !v.stream {
		return slog.LevelInfo
	}
	return slog.LevelDebug
}

// logged leaves out the URL, the variables and the messages that quote them, any of which may hold a secret.
func (v *visit) logged(method string, took time.Duration) []slog.Attr {
	const microsInMilli, longest = 1000, 300
	attrs := []slog.Attr{
		slog.String("method", method), slog.String("route", v.route.pattern), slog.Int("status", v.status),
		slog.Float64("ms", float64(took.Microseconds())/microsInMilli), slog.String("address", v.address.String()),
	}
	add := func(key, value string) {
		if value != "" {
			attrs = append(attrs, slog.String(key, value[:min(len(value), longest)]))
		}
	}
	if v.caller != nil {
		add("caller", v.caller.Name)
		add("role", v.caller.Role)
	}
	add("operation", v.operation)
	add("code", string(v.code))
	if _, notable := levels[v.code]; notable {
		add("error", v.message)
	}
	return attrs
}
