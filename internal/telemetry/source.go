package telemetry

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"qis/sources"
)

var (
	statementSeconds  = histogram("source_statement_duration_seconds", "The time from asking a source to its last row.", "source")
	statementRows     = counter("source_rows_total", "Rows read from a source.", "source")
	statementFailures = counter("source_failures_total", "Statements that a source failed.", "source", "failure")
)

// Source measures the statements of one source. It is made with a plan, so that a run looks nothing up.
type Source struct {
	name    string
	seconds prometheus.Observer
	rows    prometheus.Counter
}

// SourceNamed gives the measures of a source.
func SourceNamed(name string) *Source {
	return &Source{name, statementSeconds.WithLabelValues(name), statementRows.WithLabelValues(name)}
}

// Statement is one that is running.
type Statement struct {
	source  *Source
	span    Span
	started time.Duration
}

// epoch lets a moment be read from the monotonic clock alone, which halves the cost.
var epoch = time.Now()

// Start is for a statement that is about to run in the context that it returns. Its text is asked for only if it is traced.
func (s *Source) Start(ctx context.Context, statement interface{ Text() string }) (context.Context, Statement) {
	ctx, span := start(ctx, s.name, trace.SpanKindClient)
	if span.On() {
		span.Rename("source " + s.name)
		span.Set(attribute.String("qis.source", s.name), attribute.String("db.query.text", statement.Text()))
	}
	return ctx, Statement{s, span, time.Since(epoch)}
}

// StartWrite is Start for a whole transaction.
func (s *Source) StartWrite(ctx context.Context) (context.Context, Statement) {
	ctx, span := start(ctx, "write "+s.name, trace.SpanKindClient)
	return ctx, Statement{s, span, time.Since(epoch)}
}

// End takes the source's own error, and not one with which the gateway stopped reading.
func (s Statement) End(rows int, err error) {
	s.source.seconds.Observe((time.Since(epoch) - s.started).Seconds())
	s.source.rows.Add(float64(rows))
	if s.span.On() {
		s.span.Set(attribute.Int("db.response.returned_rows", rows))
	}
	failure := FailureOf(err)
	if err != nil {
		statementFailures.WithLabelValues(s.source.name, failure).Inc()
	}
	s.span.End(failure)
}

var failureNames = map[sources.Failure]string{
	sources.Unavailable: "unavailable", sources.Drift: "drift", sources.Denied: "denied", sources.Invalid: "invalid",
}

// FailureOf names the kind of a source's error, and is "" for none.
func FailureOf(err error) string {
	if err == nil {
		return ""
	}
	switch name, classed := failureNames[sources.FailureOf(err)]; {
	case errors.Is(err, context.Canceled):
		return "cancelled"
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case classed:
		return name
	}
	return "other"
}
