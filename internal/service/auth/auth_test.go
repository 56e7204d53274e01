package auth

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"qis/internal/engine/access"
	"qis/internal/store"
	"qis/query"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func hasRole(name string) bool {
	return slices.Contains([]string{access.Admin, access.Curator, "doctor", "visitor"}, name)
}

func openAt(t testing.TB, catalog string, settings *Settings) *Authenticator {
	catalogs := must(store.Open(t.Context(), catalog))
	a := must(Open(t.Context(), Config{Settings: settings, Store: catalogs, HasRole: hasRole, Log: slog.New(slog.DiscardHandler)}))
	t.Cleanup(func() { a.Close(); catalogs.Close() })
	return a
}

// credentials are those of a request with some headers, of which "From" stands for the peer's address.
func (a *Authenticator) credentials(headers string) Credentials {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	for line := range strings.Lines(headers) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if r.Header.Add(name, value); name == "From" {
			r.RemoteAddr = value
		}
	}
	return a.CredentialsOf(r)
}

// expect checks that each set of headers gives a caller or an error that starts with some text.
func (a *Authenticator) expect(t *testing.T, wants map[string]string) {
	t.Helper()
	for headers, want := range wants {
		var got string
		if caller, err := a.Login(t.Context(), a.credentials(headers)); err != nil {
			got = string(err.Code) + " " + err.Message
		} else {
			got = caller.Name + " " + caller.Role + " " + Claims(caller.Claims).String()
		}
		if !strings.HasPrefix(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%.200q:\n got %s\nwant %s", headers, got, want)
		}
	}
}

const bearer = "Authorization: Bearer "

func declared(name, role string) Key {
	return Key{Name: name, Hash: HashOf(name + "-secret"), Role: role, Claims: Claims{"sub": name}, Place: "qis.yaml:1"}
}

func TestKeysAndActing(t *testing.T) {
	old := declared("old", "doctor")
	old.Expires = time.Now().Add(-time.Second)
	const ann, root = bearer + "ann-secret\n", bearer + "root-secret\n"
	openAt(t, "", &Settings{Keys: []Key{declared("ann", "doctor"), declared("root", "admin"), old}, Anonymous: "visitor"}).expect(t, map[string]string{
		ann:                                 `key:ann doctor {"sub":"ann"}`,
		"Authorization: bearer  ann-secret": "key:ann",
		"":                                  "anonymous visitor {}",
		bearer + "ann-secre":                "UNAUTHENTICATED the key is unknown",
		bearer + "a.b.secret":               "UNAUTHENTICATED the key is unknown",
		bearer + "old-secret":               "UNAUTHENTICATED the login expired",
		bearer:                              "UNAUTHENTICATED the Authorization header must",
		"Authorization: ann-secret":         "UNAUTHENTICATED the Authorization header must",
		ann + root:                          "UNAUTHENTICATED",

		root + "Qis-Role: doctor": "key:root doctor {}",
		root + "Qis-Role: doctor\nQis-Claims: {\"id\": 9007199254740993}": `key:root doctor {"id":9007199254740993}`,
		root + "Qis-Role: doctor\nQis-Claims: [1]":                        "BAD_USER_INPUT",
		root + "Qis-Role: nurse":                                          "BAD_USER_INPUT",
		root + "Qis-Claims: {}":                                           "BAD_USER_INPUT",
		ann + "Qis-Role: doctor":                                          `key:ann doctor {"sub":"ann"}`,
		ann + "Qis-Role: admin":                                           "FORBIDDEN",
		ann + "Qis-Role: nurse":                                           "FORBIDDEN",
		ann + "Qis-Role: doctor\nQis-Claims: {\"sub\": \"bob\"}":          "FORBIDDEN",
		"Qis-Role: doctor":                                                "FORBIDDEN",
	})
	openAt(t, "", &Settings{}).expect(t, map[string]string{"": "UNAUTHENTICATED log in"})
	openAt(t, "", nil).expect(t, map[string]string{"": "admin admin", ann: "admin admin", "Qis-Role: doctor": "admin doctor"})
}

func TestForwardedAddressesCountOnlyFromTrustedProxies(t *testing.T) {
	key := declared("ann", "doctor")
	key.Networks = Networks{netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("2001:db8::/32")}
	const from, via = bearer + "ann-secret\nFrom: ", bearer + "ann-secret\nFrom: 10.0.0.1:9\nX-Forwarded-For: "
	openAt(t, "", &Settings{Keys: []Key{key}, Proxies: Networks{netip.MustParsePrefix("10.0.0.0/8")}}).expect(t, map[string]string{
		from + "192.0.2.7:9":                               "key:ann",
		from + "[::ffff:192.0.2.7]:9":                      "key:ann",
		from + "[2001:db8::1%eth0]:9":                      "key:ann",
		from + "10.0.0.1:9":                                "FORBIDDEN",
		from + "203.0.113.1:9\nX-Forwarded-For: 192.0.2.7": "FORBIDDEN",
		via + "192.0.2.7":                                  "key:ann",
		via + "203.0.113.1, 192.0.2.7:80, 10.0.0.2":        "key:ann",
		via + "192.0.2.7, 203.0.113.1":                     "FORBIDDEN",
		via + "192.0.2.7\nX-Forwarded-For: 203.0.113.1":    "FORBIDDEN",
		via + "192.0.2.7, unknown":                         "FORBIDDEN",
	})
}

// hold logs in, and gives what ends that login's streams.
func (a *Authenticator) hold(t *testing.T, headers string) <-chan *query.Error {
	t.Helper()
	credentials, ended := a.credentials(headers), make(chan *query.Error, 1)
	caller, err := a.Login(t.Context(), credentials)
	if err != nil {
		t.Fatal(err)
	}
	go func() { ended <- a.Hold(t.Context(), credentials, caller) }()
	return ended
}

func TestStoredKeysAreHashedAndFollowedByOtherProcesses(t *testing.T) {
	folder := t.TempDir()
	catalog := filepath.Join(folder, "catalog.db")
	here := openAt(t, catalog, &Settings{Keys: []Key{declared("root", "admin")}})
	_, secret, err := here.CreateKey(t.Context(), Key{Name: "lab", Role: "doctor"})
	must(0, err)
	there := openAt(t, catalog, &Settings{})
	for _, file := range must(filepath.Glob(catalog + "*")) {
		if bytes.Contains(must(os.ReadFile(file)), []byte(secret)) {
			t.Errorf("%s holds the secret", file)
		}
	}

	ended := there.hold(t, bearer+secret)
	_, rotated, err := here.RotateKey(t.Context(), "lab")
	must(0, err)
	<-ended
	there.expect(t, map[string]string{bearer + secret: "UNAUTHENTICATED", bearer + rotated: "key:lab doctor"})
	owner := must(there.Current(&access.Caller{Name: "key:lab"}))

	ended = there.hold(t, bearer+rotated)
	must(0, here.RevokeKey(t.Context(), "lab"))
	here.expect(t, map[string]string{bearer + rotated: "UNAUTHENTICATED"})
	<-ended
	if _, err := there.Current(owner); err == nil {
		t.Error("a revoked key still has rights")
	}

	for _, key := range []Key{
		{Name: "lab", Role: "doctor"}, {Name: "root", Role: "doctor"}, {Name: "a b", Role: "doctor"},
		{Name: "a", Role: "nurse"}, {Name: "a", Role: "doctor", Expires: time.Now()},
	} {
		if _, _, err := here.CreateKey(t.Context(), key); err == nil {
			t.Errorf("made %+v", key)
		}
	}
	if err := here.RevokeKey(t.Context(), "root"); err == nil || !strings.Contains(err.Error(), "qis.yaml") {
		t.Errorf("revoking a declared key: %v", err)
	}
}

func TestNewSettingsEndOnlyTheStreamsThatTheyChange(t *testing.T) {
	a := openAt(t, "", &Settings{Keys: []Key{declared("ann", "doctor"), declared("bob", "doctor")}})
	ann, bob := a.hold(t, bearer+"ann-secret"), a.hold(t, bearer+"bob-secret")
	for _, bad := range []*Settings{nil, {Anonymous: "nurse"}, {TLS: &TLS{}}} {
		if a.Configure(bad) == nil {
			t.Errorf("took %+v", bad)
		}
	}
	must(0, a.Configure(&Settings{Keys: []Key{declared("ann", "doctor"), declared("bob", "visitor")}}))
	if err := <-bob; !strings.Contains(err.Message, "changed") || len(ann) > 0 {
		t.Errorf("bob: %v; ended for ann: %d", err, len(ann))
	}
}
