package curation

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/gateway/generation"
	"qis/internal/server"
	"qis/internal/service/auth"
	"qis/internal/store"
)

func addAndCapture(c harness.Client, db harness.Database, columns ...string) {
	for _, column := range columns {
		db.Exec(c.T, `ALTER TABLE receptor ADD COLUMN `+column+` text`)
	}
	decide(c, `qisCapture(source: "s")`)
}

func TestAlertsReachCuratorsAndAuthors(t *testing.T) {
	harness.EachEngine(t, curatedTables+`CREATE TABLE other (id integer);`, func(t *testing.T, db harness.Database) {
		catalog := harness.LastingStore(t)
		c := harness.Open(t, gateway.Config{Store: catalog, Sources: []gateway.Source{db.Connect("s")}})
		decide(c, `qisSaveQuery(name: "q", author: "ann", sql: "SELECT name FROM s.receptor ORDER BY location")`)
		decide(c, `qisSaveQuery(name: "apart", author: "bob", sql: "SELECT id FROM s.other")`)
		c.Expect(`{ qis { alerts { id } } }`, `{"qis":{"alerts":[]}}`)
		addAndCapture(c, db, "gene")
		c.Expect(`{ qis { alerts { id version kind element query recipient } } }`, `{"qis":{"alerts":[
			{"id":1,"version":4,"kind":"DELTA","element":"receptor.gene","query":null,"recipient":null},
			{"id":2,"version":4,"kind":"NEW_COLUMN","element":"receptor.gene","query":"q","recipient":"ann"}]}}`)

		c.Close()
		db.Exec(t, `ALTER TABLE receptor DROP COLUMN location`)
		c = harness.Open(t, gateway.Config{Store: catalog, Sources: []gateway.Source{db.Connect("s")}})
		decide(c, `qisRestoreField(source: "s", element: "receptor.location", sql: "gene")`)
		c.Expect(`{ qis { ann: alerts(after: 2, recipient: "ann") { kind status } bob: alerts(recipient: "bob") { id } } }`, `{"qis":{"ann":[
			{"kind":"DELTA","status":"BROKEN"},{"kind":"QUERY_STATUS","status":"BROKEN"},
			{"kind":"DELTA","status":"REPAIRED"},{"kind":"QUERY_STATUS","status":"REPAIRED"}],"bob":[]}}`)
	})
}

func TestAlertsWaitForASlowSubscriber(t *testing.T) {
	db := harness.NewSQLite(t, curatedTables)
	c := harness.Serve(t, db.Connect("s"))
	next, stop := iter.Pull(c.Subscribe(harness.AlertContext(t), gateway.Request{Query: `subscription { qisAlerts(after: 0) { element } }`}))
	defer stop()
	take := func(column int) {
		t.Helper()
		event, open := next()
		if !open {
			t.Fatalf("the subscription ended before alert %d", column)
		}
		c.Verify(event, "an alert", fmt.Sprintf(`{"qisAlerts":{"element":"receptor.c%d"}}`, column))
	}
	addAndCapture(c, db, "c0")
	take(0)
	const backlog = 120
	for i := 1; i <= backlog; i += 3 {
		addAndCapture(c, db, fmt.Sprint("c", i), fmt.Sprint("c", i+1), fmt.Sprint("c", i+2))
	}
	for i := 1; i <= backlog; i++ {
		take(i)
	}
	c.Close()
	if event, open := next(); open {
		t.Errorf("after Close came %s", event.JSON())
	}
}

func TestAlertsTravelByWebSocketAndEvents(t *testing.T) {
	db, ctx := harness.NewSQLite(t, curatedTables), harness.AlertContext(t)
	c := harness.Serve(t, db.Connect("s"))
	catalogs := must(store.Open(ctx, ""))
	defer catalogs.Close()
	logins := must(auth.Open(ctx, auth.Config{Store: catalogs, HasRole: c.HasRole}))
	defer logins.Close()
	site := httptest.NewServer(server.New(c.Gateway, logins, slog.New(slog.DiscardHandler)))
	defer site.Close()
	addAndCapture(c, db, "past")
	const subscription = `subscription { qisAlerts(after: 1) { id element } }`

	request := must(http.NewRequestWithContext(ctx, http.MethodGet, site.URL+"/graphql?query="+url.QueryEscape(subscription), nil))
	request.Header.Set("Accept", "text/event-stream")
	response, err := site.Client().Do(request)
	must(0, err)
	defer response.Body.Close()
	events := bufio.NewScanner(response.Body)

	socket, _, err := websocket.Dial(ctx, site.URL+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}) //nolint:bodyclose // the socket owns it
	must(0, err)
	defer socket.CloseNow() //nolint:errcheck // the test is over
	receive := func() string {
		_, message, err := socket.Read(ctx)
		return string(must(message, err))
	}
	must(0, socket.Write(ctx, websocket.MessageText, []byte(`{"type":"connection_init"}`)))
	receive()
	must(0, socket.Write(ctx, websocket.MessageText, fmt.Appendf(nil, `{"type":"subscribe","id":"a","payload":{"query":%q}}`, subscription)))

	for i, column := range []string{"one", "two"} {
		addAndCapture(c, db, column)
		want := fmt.Sprintf(`{"data":{"qisAlerts":{"id":%d,"element":"receptor.%s"}}}`, i+2, column)
		for events.Scan() && !strings.HasPrefix(events.Text(), "data:") {
			continue
		}
		if events.Text() != "data: "+want {
			t.Errorf("the event is %q, not %s", events.Text(), want)
		}
		if message := receive(); !strings.Contains(message, `"payload":`+want) {
			t.Errorf("the message is %s, not %s", message, want)
		}
	}
}

func TestAlertsArePostedAtLeastOnce(t *testing.T) {
	const secret = "hunter2"
	db, catalog, ctx := harness.NewSQLite(t, curatedTables), harness.LastingStore(t), harness.AlertContext(t)
	var status atomic.Int32
	attempts := make(chan string, 100)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, answer := must(io.ReadAll(r.Body)), int(status.Load())
		var alert store.Alert
		mac := hmac.New(sha256.New, []byte(secret))
		fmt.Fprintf(mac, "%s.%s", r.Header.Get("Qis-Timestamp"), body)
		if json.Unmarshal(body, &alert) != nil || r.URL.Path != "/token123" || r.Header.Get("Qis-Alert-Id") != fmt.Sprint(alert.ID) ||
			r.Header.Get("Qis-Signature") != fmt.Sprintf("sha256=%x", mac.Sum(nil)) {
			t.Errorf("a delivery to %s is %s, with %v", r.URL, body, r.Header)
		}
		attempts <- fmt.Sprint(alert.Element, " ", answer)
		if answer == 0 {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(answer)
	}))
	defer receiver.Close()
	// await lets the retries of a refused alert pass, and no other attempt.
	await := func(want, retried string) {
		t.Helper()
		for {
			select {
			case got := <-attempts:
				if got == want {
					return
				} else if !strings.HasPrefix(got, retried+" ") {
					t.Fatalf("%s came before %s", got, want)
				}
			case <-ctx.Done():
				t.Fatalf("%s never came", want)
			}
		}
	}
	var log bytes.Buffer
	hook := generation.Webhook{URL: strings.Replace(receiver.URL, "//", "//user9:pass9@", 1) + "/token123", Secret: secret}
	start := func(hooks ...generation.Webhook) harness.Client {
		return harness.Open(t, gateway.Config{Store: catalog, Sources: []gateway.Source{db.Connect("s")}, Webhooks: hooks, Log: slog.New(slog.NewTextHandler(&log, nil))})
	}

	c := start()
	addAndCapture(c, db, "before_the_hook")
	c.Close()
	db.Exec(t, `ALTER TABLE receptor ADD COLUMN a text`)
	c = start(hook)
	await("receptor.a 0", "")
	status.Store(http.StatusTemporaryRedirect)
	await("receptor.a 307", "receptor.a")
	status.Store(http.StatusNoContent)
	await("receptor.a 204", "receptor.a")

	status.Store(http.StatusInternalServerError)
	addAndCapture(c, db, "b", "c")
	await("receptor.b 500", "")
	c.Close()
	status.Store(http.StatusOK)
	c = start(hook)
	await("receptor.b 200", "receptor.b")
	await("receptor.c 200", "receptor.b")
	c.Close()

	for _, hidden := range []string{secret, "user9", "pass9", "token123"} {
		if text := log.String(); strings.Contains(text, hidden) || !strings.Contains(text, "not delivered") {
			t.Errorf("the log holds %s, or no failure: %s", hidden, text)
		}
	}
}
