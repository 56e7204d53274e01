package server_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel/sdk/trace"

	"qis/internal/limits"
	"qis/internal/telemetry"
)

// BenchmarkRequest shows what the limits and the traces that are off by default add to one row by its key.
func BenchmarkRequest(b *testing.B) {
	b.Run("default", func(b *testing.B) { askByKey(b, start(b)) })
	b.Run("rate", func(b *testing.B) {
		askByKey(b, startLimited(b, func(l *limits.Limits) { l.Rate = limits.Rate{Count: 1e9, Per: time.Second} }))
	})
	b.Run("traced", func(b *testing.B) {
		telemetry.Trace(trace.NewTracerProvider())
		defer telemetry.Trace(nil)
		askByKey(b, start(b))
	})
}

func askByKey(b *testing.B, s *site) {
	b.ReportAllocs()
	body := strings.NewReader(byKey)
	request := httptest.NewRequest(http.MethodPost, s.url+"/graphql", body)
	request.Header.Set("Content-Type", "application/json")
	for b.Loop() {
		body.Reset(byKey)
		recorder := httptest.NewRecorder()
		if s.handler.ServeHTTP(recorder, request); recorder.Body.String() != answer {
			b.Fatal(recorder.Body)
		}
	}
}
