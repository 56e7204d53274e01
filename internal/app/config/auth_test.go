package config_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"qis/internal/service/auth"
)

func TestAuth(t *testing.T) {
	t.Setenv("KEY", "hunter2\n")
	got, err := load(t, fmt.Sprintf(`auth:
  keys:
    - {key: "${KEY}", role: doctor, claims: {sub: ann}, networks: [10.1.2.3/8, "::1"], expires: 2030-01-31}
    - {sha256: %x, name: lab, role: doctor, claims: {id: 9007199254740993, zip: 007, text: "7", "on": true, wards: [1, a]}}
  jwt: {issuer: me, audience: qis, jwks: keys.json, roles: {staff: doctor}}
  anonymous: visitor
  trusted_proxies: 127.0.0.1
  cors: ["https://App.example:443/", "https://*.example"]
  tls: {cert: a.pem, key: b.pem}
`, auth.HashOf("other")))
	want := &auth.Settings{
		Keys: []auth.Key{{
			Name: "ann@doctor", Hash: auth.HashOf("hunter2"), Role: "doctor", Claims: auth.Claims{"sub": "ann"}, Place: "etc/qis.yaml:3",
			Networks: auth.Networks{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("::1/128")},
			Expires:  time.Date(2030, 1, 31, 0, 0, 0, 0, time.UTC),
		}, {
			Name: "lab", Hash: auth.HashOf("other"), Role: "doctor", Place: "etc/qis.yaml:4",
			Claims: auth.Claims{"id": json.Number("9007199254740993"), "zip": "007", "text": "7", "on": true, "wards": []any{json.Number("1"), "a"}},
		}},
		JWT:       &auth.JWT{Issuer: "me", Audiences: []string{"qis"}, JWKS: "etc/keys.json", RoleClaim: "role", Roles: map[string]string{"staff": "doctor"}},
		Anonymous: "visitor", Proxies: auth.Networks{netip.MustParsePrefix("127.0.0.1/32")},
		Origins: []string{"https://app.example", "https://*.example"},
		TLS:     &auth.TLS{Cert: "etc/a.pem", Key: "etc/b.pem"}, Place: "etc/qis.yaml:1",
	}
	if err != nil || !reflect.DeepEqual(got.Auth, want) {
		t.Fatalf("%v\n got %+v\nwant %+v", err, got, want)
	}
	if got, err := load(t, "auth:\n#  anonymous: visitor\n"); err != nil || got.Auth == nil {
		t.Errorf("an empty auth must still require a login: %+v, %v", got, err)
	}
}

func TestAuthMistakes(t *testing.T) {
	t.Setenv("EMPTY", "")
	for text, want := range map[string]string{
		`keys: [hunter2]`:                                                             "write an API key as",
		`keys: [{hunter2: admin}]`:                                                    "write an API key as",
		`keys: [{key: hunter2}]`:                                                      "needs the key role",
		`keys: [{key: "${EMPTY}", role: a}]`:                                          "not empty",
		`keys: [{key: Bearer hunter2, role: a}]`:                                      "without the word Bearer",
		`keys: [{sha256: hunter2, role: a}]`:                                          "64 hexadecimal digits",
		`keys: [{key: hunter2, role: a}, {key: hunter2, role: b}]`:                    "same secret",
		`keys: [{key: x, role: a}, {key: y, role: b, name: a}]`:                       "has the name of",
		`keys: [{key: hunter2, role: a, networks: []}]`:                               "networks is empty",
		`keys: [{key: hunter2, role: a, networks: 10.0.0.0/33}]`:                      "ranges such as",
		`jwt: {issuer: "https://login.example"}`:                                      "needs the key audience",
		`jwt: {issuer: "http://login.example", audience: q}`:                          "https://",
		`jwt: {issuer: a, audience: q, jwks: "http://a.example"}`:                     "https://",
		`jwt: {issuer: a, audience: q, secret: hunter2}`:                              "needs at least 32",
		`jwt: {issuer: a, audience: q, secret: [hunter2]}`:                            "in quotes",
		`jwt: {issuer: a, audience: q, secret: "-----BEGIN PUBLIC KEY----- hunter2"}`: "give public keys as jwks",
		`cors: [app.example]`:                                                         "origins with no path",
		`cors: ["https://app.example/page"]`:                                          "origins with no path",
		`cors: ["https://*app.example"]`:                                              "origins with no path",
		`tls: {cert: a, key: "-----BEGIN hunter2"}`:                                   "not its content",
	} {
		if _, err := load(t, "auth:\n  "+text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s:\n got %v\nwant %s", text, err, want)
		}
	}
}
