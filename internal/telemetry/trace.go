package telemetry

import (
	"context"
	"net/http"
	"sync/atomic"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// tracer is nil while tracing is off. OpenTelemetry's own stand-in would allocate for each span.
var tracer atomic.Pointer[trace.Tracer]

// Trace sends spans to a provider from now on, or nowhere if that is nil.
func Trace(provider trace.TracerProvider) {
	if provider == nil {
		tracer.Store(nil)
		return
	}
	otel.SetTextMapPropagator(propagation.TraceContext{})
	tracer.Store(new(provider.Tracer("qis")))
}

// Span is a step of a trace. The zero Span, which is all that there is with tracing off, does nothing.
type Span struct{ span trace.Span }

// Start begins a span inside that of ctx.
func Start(ctx context.Context, name string) (context.Context, Span) {
	return start(ctx, name, trace.SpanKindInternal)
}

// StartRequest begins the span of a request, in the trace that its headers name.
func StartRequest(r *http.Request) (context.Context, Span) {
	if tracer.Load() == nil {
		return r.Context(), Span{}
	}
	ctx := otel.GetTextMapPropagator().Extract(r.Context(), propagation.HeaderCarrier(r.Header))
	return start(ctx, r.Method, trace.SpanKindServer)
}

// Beside is life inside the span of ctx, for work that a request starts and may not wait for.
func Beside(ctx, life context.Context) context.Context {
	if tracer.Load() == nil {
		return life
	}
	return trace.ContextWithSpanContext(life, trace.SpanContextFromContext(ctx))
}

func start(ctx context.Context, name string, kind trace.SpanKind) (context.Context, Span) {
	active := tracer.Load()
	if active == nil {
		return ctx, Span{}
	}
	ctx, span := (*active).Start(ctx, name, trace.WithSpanKind(kind))
	if !span.IsRecording() {
		return ctx, Span{}
	}
	return ctx, Span{span}
}

// Describe sets an attribute of the span that ctx is in.
func Describe(ctx context.Context, key, value string) {
	if tracer.Load() != nil && value != "" {
		trace.SpanFromContext(ctx).SetAttributes(attribute.String(key, value))
	}
}

// On reports whether the span is being recorded, and so whether its attributes are worth making.
func (s Span) On() bool { return s.span != nil }

// In is ctx inside the span.
func (s Span) In(ctx context.Context) context.Context {
	if s.span == nil {
		return ctx
	}
	return trace.ContextWithSpan(ctx, s.span)
}

// Rename is for a span whose name is known only later. The span must be on.
func (s Span) Rename(name string) { s.span.SetName(name) }

// Set adds attributes. The span must be on.
func (s Span) Set(attributes ...attribute.KeyValue) { s.span.SetAttributes(attributes...) }

// End takes the kind of a failure, or "" for none. It takes no message, since those can quote data.
func (s Span) End(failure string) {
	if s.span == nil {
		return
	}
	if failure != "" {
		s.span.SetStatus(codes.Error, failure)
		s.span.SetAttributes(attribute.String("error.type", failure))
	}
	s.span.End()
}
