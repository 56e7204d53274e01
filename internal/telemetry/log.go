// Package telemetry is what qis tells its operators: logs, Prometheus metrics and OpenTelemetry traces.
// As is usual with those libraries, the metrics and the tracer belong to the process.
package telemetry

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"log/slog"
	"math/rand/v2"
	"strings"

	"go.opentelemetry.io/otel/trace"
)

// RequestID is the id that a client or a proxy gave, if it is fit for a log, or else a new one.
func RequestID(given string) string {
	const longest = 128
	unfit := func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }
	if given != "" && len(given) <= longest && !strings.ContainsFunc(given, unfit) {
		return given
	}
	var random [8]byte
	var id [2 * len(random)]byte
	binary.LittleEndian.PutUint64(random[:], rand.Uint64())
	hex.Encode(id[:], random[:])
	return string(id[:])
}

type requestKey struct{}

// WithRequest is a context whose log lines carry a request's id. A pointer goes into a context with no copy.
func WithRequest(ctx context.Context, id *string) context.Context {
	return context.WithValue(ctx, requestKey{}, id)
}

// Correlated adds to each line the ids of the request and the trace that it was logged for.
func Correlated(handler slog.Handler) slog.Handler { return correlated{handler} }

type correlated struct{ slog.Handler }

func (c correlated) Handle(ctx context.Context, record slog.Record) error {
	if id, ok := ctx.Value(requestKey{}).(*string); ok {
		record.AddAttrs(slog.String("request_id", *id))
	}
	if span := trace.SpanContextFromContext(ctx); span.IsSampled() {
		record.AddAttrs(slog.String("trace_id", span.TraceID().String()))
	}
	return c.Handler.Handle(ctx, record)
}

func (c correlated) WithAttrs(attrs []slog.Attr) slog.Handler {
	return correlated{c.Handler.WithAttrs(attrs)}
}

func (c correlated) WithGroup(name string) slog.Handler { return correlated{c.Handler.WithGroup(name)} }
