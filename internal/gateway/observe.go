package gateway

import (
	"context"
	"errors"
	"slices"

	"go.opentelemetry.io/otel/attribute"

	"qis/internal/engine/lower"
	"qis/internal/telemetry"
)

// observe counts an operation that has been answered, and ends its span.
func observe(ctx context.Context, span telemetry.Span, role string, response *Response) {
	outcome, failure := "ok", ""
	switch {
	case len(response.Errors) > 0 && errors.Is(ctx.Err(), context.Canceled):
		outcome = "cancelled"
	case len(response.Notices)+len(response.Errors) > 0:
		outcome, failure = countProblems(response)
	}
	telemetry.Operations.WithLabelValues(role, outcome).Inc()
	if span.On() {
		span.Set(attribute.String("qis.role", role), attribute.String("qis.outcome", outcome))
	}
	span.End(failure)
}

func countProblems(response *Response) (outcome, firstCode string) {
	var notices, failures []string
	for _, notice := range response.Notices {
		if code := string(notice.Code); !slices.Contains(notices, code) {
			notices = append(notices, code)
			telemetry.Notices.WithLabelValues(code).Inc()
		}
	}
	for _, err := range response.Errors {
		if code := string(lower.Coded(err).Code); !slices.Contains(failures, code) {
			failures = append(failures, code)
			telemetry.Errors.WithLabelValues(code).Inc()
		}
	}
	switch {
	case failures == nil:
		return "partial", ""
	case response.Data == nil:
		return "refused", failures[0]
	}
	return "failed", failures[0]
}
