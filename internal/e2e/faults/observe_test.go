//go:build linux

package faults

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

func TestMetricsFollowRequestsAndDrift(t *testing.T) {
	t.Parallel()
	home := newFolder(t, "sources: {s: {url: s.db}}\nqueries: {ids: {sql: SELECT id FROM s.t, cache: 1h}}")
	home.sqlite("s.db", "CREATE TABLE t (id INTEGER PRIMARY KEY, note TEXT); INSERT INTO t VALUES (1, 'a'), (2, 'b')")
	qis := home.serve(t, "--watch=0")
	qis.get("/operations/ids")
	qis.get("/operations/ids")
	qis.expect("{ typo }", "BAD_USER_INPUT")
	home.sqlite("s.db", "ALTER TABLE t DROP note")
	qis.expect("{ s_t { note } }", "ELEMENT_REMOVED")

	metrics := qis.get("/metrics")
	for _, want := range []string{
		`http_requests_total{route="/operations/{name}",status="200"} 2`, `http_request_duration_seconds_count{route="/graphql"} 2`,
		`operations_total{outcome="ok",role="admin"} 2`, `operations_total{outcome="partial",role="admin"} 1`, `errors_total{code="BAD_USER_INPUT"} 1`,
		`source_rows_total{source="s"} 4`, `source_statement_duration_seconds_count{source="s"} 3`, `source_failures_total{failure="drift",source="s"} 1`,
		`source_captures_total{source="s"} 2`, `cache_lookups_total{cache="result",result="hit"} 1`, `cache_lookups_total{cache="document",result="miss"} 3`,
		`deltas_total{kind="REMOVED",source="s"} 1`, `notices_total{code="ELEMENT_REMOVED"} 1`, `deprecated_field_uses_total{field="s_t.note"} 1`,
	} {
		if name, _, _ := strings.Cut(want, "{"); !strings.Contains(metrics, "\nqis_"+want+"\n") {
			t.Errorf("want %s among %q", want, slices.DeleteFunc(strings.Split(metrics, "\n"), func(line string) bool { return !strings.HasPrefix(line, "qis_"+name) }))
		}
	}
}

func TestAClientThatHangsUpIsNoError(t *testing.T) {
	t.Parallel()
	source, settings := geneSettings(t)
	qis := newFolder(t, settings).serve(t, "--watch=0")
	blocker := must(pgx.Connect(t.Context(), source.URL))
	defer blocker.Close(t.Context())
	must(blocker.Exec(t.Context(), `BEGIN; LOCK gene`))
	ctx, hangUp := context.WithCancel(t.Context())
	go func() {
		if response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(ctx, http.MethodGet, qis.url+"/graphql?query={lab_gene{symbol}}", nil))); err == nil {
			response.Body.Close()
		}
	}()
	eventually(t, "the request waits at the source", func() bool {
		return strings.Contains(qis.get("/metrics"), `qis_source_statements_running{source="lab"} 1`)
	})
	hangUp()

	eventually(t, "the request is counted", func() bool { return strings.Contains(qis.get("/metrics"), `{route="/graphql",status="499"} 1`) })
	metrics := qis.get("/metrics")
	if !strings.Contains(metrics, `{outcome="cancelled",role="admin"} 1`) || strings.Contains(metrics+qis.output.String(), "TIMEOUT") {
		t.Errorf("it counts as a failure:\n%s\n%s", qis.output.String(), metrics)
	}
}

func TestARequestIsLoggedAndTracedToItsStatement(t *testing.T) {
	t.Parallel()
	const traceID, secret = "0af7651916cd43dd8448eb211c80319c", "987654321"
	var mutex sync.Mutex
	spans := map[string]*trace.Span{}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var export collector.ExportTraceServiceRequest
		must(0, proto.Unmarshal(must(io.ReadAll(r.Body)), &export))
		mutex.Lock()
		defer mutex.Unlock()
		for _, span := range export.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
			if hex.EncodeToString(span.GetTraceId()) == traceID {
				spans[span.GetName()] = span
			}
		}
	}))
	defer receiver.Close()
	home := newFolder(t, "sources: {s: {url: s.db}}")
	home.sqlite("s.db", family)
	qis := home.serve(t, "--log-format=json", "--log-level=debug", "OTEL_EXPORTER_OTLP_ENDPOINT="+receiver.URL)

	request := must(http.NewRequest(http.MethodPost, qis.url+"/graphql", strings.NewReader(`{"query":"{ s_kid_by_pk(id: `+secret+`) { id } }"}`)))
	request.Header = http.Header{"Content-Type": {"application/json"}, "X-Request-Id": {"mine"}, "Traceparent": {"00-" + traceID + "-b7ad6b7169203331-01"}}
	response := must(http.DefaultClient.Do(request))
	if must(0, response.Body.Close()); response.Header.Get("X-Request-Id") != "mine" {
		t.Errorf("the headers are %v", response.Header)
	}
	must(0, qis.Process.Signal(syscall.SIGTERM))
	<-qis.exited

	var logged map[string]any
	for line := range strings.Lines(qis.output.String()) {
		if strings.Contains(line, `"msg":"request"`) {
			must(0, json.Unmarshal([]byte(line), &logged))
		}
	}
	if logged["request_id"] != "mine" || logged["trace_id"] != traceID || strings.Contains(qis.output.String(), secret) {
		t.Errorf("the log has %v", logged)
	}
	mutex.Lock()
	defer mutex.Unlock()
	for child, parent := range map[string]string{"source s": "operation", "operation": "POST /graphql"} {
		if spans[child] == nil || !slices.Equal(spans[child].GetParentSpanId(), spans[parent].GetSpanId()) {
			t.Fatalf("%s is not inside %s: %v", child, parent, spans)
		}
	}
	if statement := spans["source s"].String(); !strings.Contains(statement, "SELECT") || strings.Contains(statement, secret) {
		t.Errorf("the statement's span is %s", statement)
	}
}
