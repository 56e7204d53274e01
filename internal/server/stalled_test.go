package server_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"qis/internal/limits"
	"qis/internal/server"
)

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	// Each row repeats the alias, so that the answer is more than a connection's buffers hold.
	huge := `{"query":"subscription { pharm_receptor { ` + strings.Repeat("a", 900<<10) + `: name } }"}`
	for name, stall := range map[string]func(*testing.T, *site){
		"events": func(t *testing.T, s *site) {
			if status := s.subscribeUnread(t, huge); status != http.StatusOK {
				t.Fatal(status)
			}
		},
		"socket": func(t *testing.T, s *site) {
			conn := s.converse(t, protocol, hello, ack, `> {"type":"subscribe","id":"1","payload":`+huge+`}`)
			_, _, err := conn.Reader(t.Context()) // the answer has begun
			must(t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			server.SetWriteTimeout(t, time.Second)
			s := startLimited(t, func(l *limits.Limits) { l.Subscriptions = 1 })
			stall(t, s)
			s.check(t, []exchange{{"POST /graphql", "", byKey, 200, answer}})
			for deadline := time.Now().Add(20 * time.Second); s.subscribeUnread(t, byKey) != http.StatusOK; time.Sleep(50 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("the stalled client still has the only subscription")
				}
			}
		})
	}
}

// subscribeUnread opens an event stream, which stays open and unread, and gives its status.
func (s *site) subscribeUnread(t *testing.T, body string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+"/graphql", strings.NewReader(body))
	must(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}, "Accept-Encoding": {"identity"}}
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // The test's context closes it.
	must(t, err)
	return response.StatusCode
}
