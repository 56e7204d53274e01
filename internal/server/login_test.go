package server_test

import (
	"bufio"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"qis/internal/service/auth"
)

const (
	asRoot    = "Authorization: Bearer root-secret\n"
	asCurator = "Authorization: Bearer curator-secret\n"
	alerts    = `subscription { qisAlerts { id } }`
)

func withLogins() options {
	key := func(name, role string, networks ...netip.Prefix) auth.Key {
		return auth.Key{Name: name, Hash: auth.HashOf(name + "-secret"), Role: role, Networks: networks, Place: "qis.yaml:1"}
	}
	return options{auth: &auth.Settings{
		Keys:    []auth.Key{key("root", "admin"), key("curator", "curator"), key("far", "admin", netip.MustParsePrefix("192.0.2.0/24"))},
		Proxies: auth.Networks{netip.MustParsePrefix("127.0.0.1/32")}, Origins: []string{"https://*.app.example"},
	}}
}

func TestRoutesThatNeedALogin(t *testing.T) {
	const post = "POST /graphql"
	startWith(t, withLogins()).check(t, []exchange{
		{post, "", byKey, 401, "Www-Authenticate: Bearer"},
		{post, "Upgrade: websocket", byKey, 401, "UNAUTHENTICATED"},
		{post, "Accept: text/event-stream", byKey, 401, "UNAUTHENTICATED"},
		{"GET /graphql?query=%7B__typename%7D", "", "", 401, "UNAUTHENTICATED"},
		{"GET /operations/at", "", "", 401, "UNAUTHENTICATED"},
		{"POST /operations/absent", "", "", 401, "UNAUTHENTICATED"},
		{"GET /schema.graphql", "", "", 401, "UNAUTHENTICATED"},
		{"GET /graphiql/examples.json", "", "", 401, "UNAUTHENTICATED"},
		{"GET /healthz", "", "", 200, "ok"},
		{"GET /readyz", "", "", 200, "ready"},
		{"GET /graphiql", "", "", 200, "<title>"},
		{"GET /assets/icon.svg", "", "", 200, "<svg"},
		{post, asRoot + "Host: qis.example", byKey, 200, answer},
		{"GET /operations/at", asCurator, "", 200, "Vary: Accept, Authorization"},
		{post, asRoot + "Qis-Role: curator", `{"query":"{ qis { me { name role } } }"}`, 200, `{"name":"key:root","role":"curator"}`},
		{post, asCurator + "Qis-Role: admin", byKey, 403, "FORBIDDEN"},
	})
}

func TestCORS(t *testing.T) {
	s := startWith(t, withLogins())
	const post, allowed = "POST /graphql", "Origin: https://a.app.example\n"
	const preflight = "Access-Control-Request-Method: POST\nAccess-Control-Request-Headers: authorization,content-type"
	s.check(t, []exchange{
		{"OPTIONS /graphql", allowed + preflight, "", 204, "Access-Control-Allow-Headers: authorization,content-type"},
		{"OPTIONS /graphql", "Origin: https://a.example\n" + preflight, "", 403, "auth.cors"},
		{post, allowed + asRoot, byKey, 200, "Access-Control-Allow-Origin: https://a.app.example"},
		{post, allowed, byKey, 401, "Access-Control-Allow-Origin: https://a.app.example"},
		{post, asRoot + "Origin: " + s.url, byKey, 200, answer},
		{post, asRoot + "Origin: https://proxy.example\nSec-Fetch-Site: same-origin", byKey, 200, answer},
		{post, asRoot + "Origin: https://a.app.example.test", byKey, 403, "auth.cors"},
		{"GET /graphql", "Upgrade: websocket\nOrigin: https://a.example", "", 403, "auth.cors"},
	})
}

func TestKeysThroughTheAPI(t *testing.T) {
	ask := func(text, want string) exchange {
		return exchange{"POST /graphql", asRoot, `{"query":"` + strings.ReplaceAll(text, `"`, `\"`) + `"}`, 200, want}
	}
	startWith(t, withLogins()).check(t, []exchange{
		ask(`mutation { qisCreateKey(name: "a", role: "curator", claims: {id: 9007199254740993}, networks: ["10.1.1.1/8"]) { secret } }`, `"secret":"qis_`),
		ask(`{ qis { keys { name claims networks creator declared } } }`,
			`{"name":"a","claims":{"id":9007199254740993},"networks":["10.0.0.0/8"],"creator":"key:root","declared":false}`),
		ask(`mutation { qisCreateKey(name: "b", role: "curator", networks: ["x"]) { secret } }`, "not an address"),
		ask(`mutation { qisCreateKey(name: "b", role: "curator", claims: 1) { secret } }`, "must be an object"),
		ask(`mutation { qisChangeKey(name: "a", role: "admin", revision: "earlier") { role } }`, "CONFLICT"),
		ask(`mutation { qisChangeKey(name: "a", role: "nobody") { role } }`, "there is no role"),
		ask(`mutation { qisChangeKey(name: "root", role: "curator") { role } }`, "declared in qis.yaml"),
		ask(`mutation { qisChangeKey(name: "a", role: "admin") { role claims networks creator } }`, `{"role":"admin","claims":{},"networks":[],"creator":"key:root"}`),
		ask(`mutation { qisRotateKey(name: "a") { key { name } } }`, `{"name":"a"}`),
		ask(`mutation { qisRevokeKey(name: "a") }`, `"qisRevokeKey":true`),
		ask(`{ qis { keys { name revoked } } }`, `{"name":"a","revoked":"20`),
	})
}

func helloWith(payload string) string {
	return `> {"type":"connection_init","payload":` + payload + `}`
}

func TestSocketsLogIn(t *testing.T) {
	s := startWith(t, withLogins())
	s.converse(t, protocol, helloWith(`{"headers":{"authorization":"Bearer root-secret","Qis-Role":"curator","Qis-Claims":{"a":1}}}`), ack,
		`> {"type":"subscribe","id":"1","payload":{"query":"{ qis { me { role claims } } }"}}`,
		`{"type":"next","id":"1","payload":{"data":{"qis":{"me":{"role":"curator","claims":{"a":1}}`)
	for _, line := range []string{
		hello, helloWith(`{"Authorization":"Bearer other"}`), helloWith(`{"Authorization":"Bearer far-secret","X-Forwarded-For":"192.0.2.1"}`),
		helloWith(`{"Authorization":"Bearer root-secret","authorization":"Bearer other"}`),
	} {
		if _, _, err := s.converse(t, protocol, line).Read(t.Context()); websocket.CloseStatus(err) != 4403 {
			t.Errorf("%s: %v", line, err)
		}
	}
}

// events opens an event stream, and waits until it has begun.
func (s *site) events(t *testing.T, secret, text string) *bufio.Reader {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.url+"/graphql?query="+url.QueryEscape(text), nil)
	must(t, err)
	request.Header = http.Header{"Accept": {"text/event-stream"}, "Authorization": {"Bearer " + secret}}
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // The test's context closes it.
	must(t, err)
	if response.StatusCode != http.StatusOK {
		t.Fatal(response.Status)
	}
	return bufio.NewReader(response.Body)
}

func TestStreamsEndWhenTheirKeyIsRevoked(t *testing.T) {
	s := startWith(t, withLogins())
	_, secret, err := s.auth.CreateKey(t.Context(), auth.Key{Name: "brief", Role: "curator"})
	must(t, err)
	events := s.events(t, secret, alerts)
	conn := s.converse(t, protocol, helloWith(`{"Authorization":"Bearer `+secret+`"}`), ack,
		`> {"type":"subscribe","id":"1","payload":{"query":"`+alerts+`"}}`, `> {"type":"ping"}`, `{"type":"pong"}`)
	must(t, s.auth.RevokeKey(t.Context(), "brief"))

	if _, got, err := conn.Read(t.Context()); websocket.CloseStatus(err) != 4403 {
		t.Errorf("the socket: %s, %v", got, err)
	}
	if rest, err := io.ReadAll(events); err != nil || !strings.Contains(string(rest), "UNAUTHENTICATED") || strings.Contains(string(rest), "complete") {
		t.Errorf("the events: %s, %v", rest, err)
	}
}
