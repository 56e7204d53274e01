package server_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

func TestServerSentEvents(t *testing.T) {
	const events = "Accept: text/event-stream"
	start(t).check(t, []exchange{
		{"POST /graphql", events, byKey, 200, "event: next\ndata: " + answer + "\n\nevent: complete\ndata:\n\n"},
		{"POST /graphql", events, `{"query":"{ nope }"}`, 200, "event: next\ndata: {\"errors\":"},
		{"GET /graphql?query=" + url.QueryEscape(mutation), events, "", 200, "event: next\ndata: {\"errors\":"},
		{"POST /graphql", events, `{}`, 400, "no query"},
	})
}

// converse sends the lines that start with "> ", and expects the start of each other line.
func (s *site) converse(t *testing.T, protocol string, lines ...string) *websocket.Conn {
	t.Helper()
	conn, _, err := websocket.Dial(t.Context(), s.url+"/graphql", &websocket.DialOptions{Subprotocols: []string{protocol}}) //nolint:bodyclose // Dial closes it.
	must(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	for _, line := range lines {
		if sent, ok := strings.CutPrefix(line, "> "); ok {
			must(t, conn.Write(t.Context(), websocket.MessageText, []byte(sent)))
		} else if _, got, err := conn.Read(t.Context()); err != nil || !strings.HasPrefix(string(got), line) {
			t.Fatalf("got %s, %v; want %s", got, err, line)
		}
	}
	return conn
}

const (
	protocol  = "graphql-transport-ws"
	hello     = `> {"type":"connection_init"}`
	ack       = `{"type":"connection_ack"}`
	subscribe = `> {"type":"subscribe","id":"1","payload":` + byKey + `}`
)

func TestSocket(t *testing.T) {
	const next, complete = `{"type":"next","id":"1","payload":` + answer + `}`, `{"type":"complete","id":"1"}`
	start(t).converse(t, protocol, hello, ack,
		subscribe, next, complete,
		`> {"type":"subscribe","id":"1","payload":{"query":"{ nope }"}}`, `{"type":"error","id":"1","payload":[{`,
		`> {"type":"complete","id":"unknown"}`,
		`> {"type":"ping"}`, `{"type":"pong"}`,
		subscribe, next, complete,
	)
}

func TestSocketCloseCodes(t *testing.T) {
	s := start(t)
	for _, c := range []struct {
		code     websocket.StatusCode
		protocol string
		lines    []string
	}{
		{4406, "graphql-ws", nil},
		{4401, protocol, []string{subscribe}},
		{4429, protocol, []string{hello, ack, hello}},
		{4400, protocol, []string{"> nonsense"}},
		{4400, protocol, []string{`> {"type":"` + strings.Repeat("é", 200) + `"}`}},
		{4400, protocol, []string{hello, ack, `> {"type":"subscribe","id":"1"}`}},
		{4400, protocol, []string{`> {"type":"connection_init","payload":{"headers":{"qis-partial":"maybe"}}}`}},
	} {
		if _, _, err := s.converse(t, c.protocol, c.lines...).Read(t.Context()); websocket.CloseStatus(err) != c.code {
			t.Errorf("%v: %v, want %d", c.lines, err, c.code)
		}
	}
}

func TestShutdownTellsSocketsAndProbes(t *testing.T) {
	s := start(t)
	conn, closed := s.converse(t, protocol, hello, ack), make(chan error)
	go func() {
		_, _, err := conn.Read(t.Context())
		closed <- err
	}()
	s.stop()
	if err := <-closed; websocket.CloseStatus(err) != websocket.StatusGoingAway {
		t.Errorf("closed with %v", err)
	}
	probe := httptest.NewRecorder()
	s.handler.ServeHTTP(probe, httptest.NewRequest(http.MethodGet, s.url+"/readyz", nil))
	if probe.Code != http.StatusServiceUnavailable {
		t.Errorf("readyz is %d", probe.Code)
	}
}
