package auth

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"qis/internal/engine/access"
)

// provider is an OpenID Connect issuer on loopback. It is down while it has no keys.
type provider struct {
	*httptest.Server
	jwks    atomic.Pointer[[]byte]
	fetches atomic.Int32
}

func newProvider(t testing.TB) *provider {
	p := &provider{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch jwks := p.jwks.Load(); {
		case jwks == nil:
			w.WriteHeader(http.StatusBadGateway)
		case r.URL.Path == "/.well-known/openid-configuration":
			must(0, json.NewEncoder(w).Encode(Claims{"issuer": p.URL, "jwks_uri": p.URL + "/keys"}))
		default:
			p.fetches.Add(1)
			must(w.Write(*jwks))
		}
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *provider) publish(keys ...jose.JSONWebKey) {
	entries := []any{Claims{"kty": "not known yet"}}
	for _, key := range keys {
		entries = append(entries, key.Public())
	}
	p.jwks.Store(new(must(json.Marshal(Claims{"keys": entries}))))
}

func (p *provider) settings() *JWT {
	return &JWT{Issuer: p.URL, Audiences: []string{"qis"}, RoleClaim: "role"}
}

// login is the header of a good token, but for some changes. A nil removes a claim.
func (p *provider) login(key jose.JSONWebKey, changes Claims) string {
	claims := map[string]any{"iss": p.URL, "aud": "qis", "sub": "ann", "role": "doctor", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.SignatureAlgorithm(key.Algorithm), Key: key}, nil))
	return bearer + must(jwt.Signed(signer).Claims(claims).Serialize()) + "\n"
}

func newKey(id string) jose.JSONWebKey {
	return jose.JSONWebKey{KeyID: id, Algorithm: "ES256", Key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
}

func TestTokens(t *testing.T) {
	p, key := newProvider(t), newKey("ec")
	byRSA := jose.JSONWebKey{KeyID: "rsa", Algorithm: "RS256", Key: must(rsa.GenerateKey(rand.Reader, 2048))}
	byEd := jose.JSONWebKey{Algorithm: "EdDSA", Key: ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	p.publish(key, byRSA, byEd)
	with := func(name string, value any) string { return p.login(key, Claims{name: value}) }
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(p.login(key, nil), ".")[1] + "."
	several := with("role", []string{"other", "visitor", "doctor"})
	openAt(t, "", &Settings{JWT: p.settings(), Anonymous: "visitor"}).expect(t, map[string]string{
		p.login(key, nil):                 "jwt:ann doctor",
		p.login(byRSA, nil):               "jwt:ann doctor",
		p.login(byEd, nil):                "jwt:ann doctor",
		with("a", 9007199254740993):       `jwt:ann doctor {"a":9007199254740993,`,
		with("aud", []string{"x", "qis"}): "jwt:ann doctor",
		several:                           "jwt:ann visitor",
		several + "Qis-Role: doctor":      `jwt:ann doctor {"aud"`,
		several + "Qis-Role: curator":     "FORBIDDEN",
		with("role", "nurse"):             "FORBIDDEN",
		with("role", nil):                 "FORBIDDEN",

		with("exp", time.Now().Unix()-1):    "UNAUTHENTICATED the login expired",
		with("exp", 0):                      "UNAUTHENTICATED the login expired",
		with("exp", nil):                    "UNAUTHENTICATED the token has no exp",
		with("sub", nil):                    "UNAUTHENTICATED the token has no sub",
		with("nbf", time.Now().Unix()+3600): "UNAUTHENTICATED the token is not valid yet",
		with("aud", "other"):                "UNAUTHENTICATED the token's audience",
		with("aud", nil):                    "UNAUTHENTICATED the token's audience",
		with("iss", "other"):                "UNAUTHENTICATED the token's issuer",
		p.login(newKey("ec"), nil):          "UNAUTHENTICATED the token is not signed",
		bearer + unsigned:                   "UNAUTHENTICATED the token is not a JWT",

		p.login(jose.JSONWebKey{KeyID: "ec", Algorithm: "HS256", Key: *p.jwks.Load()}, nil): "UNAUTHENTICATED the token is not a JWT",
	})
}

func TestMappedRolesFromAFileOfKeys(t *testing.T) {
	p, key := newProvider(t), newKey("a")
	p.publish(key)
	settings := p.settings()
	settings.JWKS, settings.RoleClaim = filepath.Join(t.TempDir(), "keys.json"), "https://a.example/x.groups"
	settings.Roles, settings.DefaultRole = map[string]string{"staff": "doctor"}, "visitor"
	must(0, os.WriteFile(settings.JWKS, *p.jwks.Swap(nil), 0o600))
	in := func(groups ...string) string {
		return p.login(key, Claims{"https://a.example/x": Claims{"groups": groups}})
	}
	openAt(t, "", &Settings{JWT: settings}).expect(t, map[string]string{
		in("admin", "staff"): "jwt:ann doctor", in("admin"): "jwt:ann visitor", p.login(key, nil): "jwt:ann visitor",
	})
}

func TestTheIssuerComesUpAndChangesItsKeys(t *testing.T) {
	p, first, second := newProvider(t), newKey("1"), newKey("2")
	a := openAt(t, "", &Settings{JWT: p.settings()})
	keys := a.current.Load().issuer.keys
	rest := func() { keys.tried.Store(&time.Time{}) }
	old := p.login(first, nil)
	a.expect(t, map[string]string{old: "SOURCE_UNAVAILABLE"})

	p.publish(first)
	rest()
	a.expect(t, map[string]string{old: "jwt:ann"})
	keys.tried.Store(new(time.Now().Add(time.Hour)))
	a.expect(t, map[string]string{p.login(newKey("3"), nil): "UNAUTHENTICATED", p.login(newKey("4"), nil): "UNAUTHENTICATED"})
	if fetches := p.fetches.Load(); fetches != 1 {
		t.Errorf("bad tokens caused %d fetches", fetches-1)
	}

	p.jwks.Store(nil)
	rest()
	keys.renew(t.Context())
	a.expect(t, map[string]string{p.login(first, nil): "jwt:ann"})

	p.publish(second)
	rest()
	a.expect(t, map[string]string{p.login(second, nil): "jwt:ann"})
	a.expect(t, map[string]string{old: "UNAUTHENTICATED"})
}

func TestATokensStreamsEndWhenItExpires(t *testing.T) {
	p, key := newProvider(t), newKey("a")
	p.publish(key)
	a := openAt(t, "", &Settings{JWT: p.settings()})
	a.expect(t, map[string]string{p.login(key, nil): "jwt:ann"})
	expires := time.Now().Unix() + 3
	if err := <-a.hold(t, p.login(key, Claims{"exp": expires})); !strings.Contains(err.Message, "expired") || time.Now().Unix() < expires {
		t.Errorf("ended with %v", err)
	}
}

func BenchmarkLogin(b *testing.B) {
	p, key := newProvider(b), newKey("a")
	p.publish(key)
	a := openAt(b, "", &Settings{JWT: p.settings(), Keys: []Key{declared("ann", "doctor")}})
	for name, header := range map[string]string{"key": bearer + "ann-secret", "jwt": p.login(key, nil)} {
		b.Run(name, func(b *testing.B) {
			for credentials := a.credentials(header); b.Loop(); {
				if _, err := a.Login(b.Context(), credentials); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestSavedWorkOutlivesItsTokenForAWhile(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		rememberedFor, since time.Duration
		goesOn               bool
	}{{0, 29 * day, true}, {0, 31 * day, false}, {time.Hour, -day, true}, {time.Hour, day, true}, {40 * day, 31 * day, true}} {
		settings := newProvider(t).settings()
		settings.RememberedFor = c.rememberedFor
		was := &access.Caller{Name: "jwt:ann", Role: "doctor", Expires: time.Now().Add(-c.since)}
		if now, err := openAt(t, "", &Settings{JWT: settings}).Current(was); (err == nil) != c.goesOn || c.goesOn && !now.Expires.Equal(was.Expires) {
			t.Errorf("%+v gave %v, %v", c, now, err)
		}
	}
}

func TestASharedSecret(t *testing.T) {
	const secret = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	p, public := newProvider(t), newKey("ec")
	p.publish(public)
	shared := func(algorithm string, key []byte) string {
		return p.login(jose.JSONWebKey{KeyID: "ec", Algorithm: algorithm, Key: key}, nil)
	}
	cases := map[string]string{
		shared("HS256", []byte(secret)):     "jwt:ann doctor",
		shared("HS256", []byte(secret+"x")): "UNAUTHENTICATED the token's HS256 signature is wrong",
		shared("HS256", *p.jwks.Load()):     "UNAUTHENTICATED the token's HS256 signature is wrong",
		shared("HS512", []byte(secret)):     "UNAUTHENTICATED the token is not a JWT signed with HS256",
	}
	byPublicKey := p.login(public, nil)
	settings := p.settings()
	settings.Secret = secret
	cases[byPublicKey] = "UNAUTHENTICATED the token is not a JWT signed with HS256"
	openAt(t, "", &Settings{JWT: settings}).expect(t, cases)
	if p.fetches.Load() != 0 {
		t.Error("keys are fetched where the secret alone counts")
	}

	settings.JWKS = p.URL + "/keys"
	cases[byPublicKey] = "jwt:ann doctor"
	openAt(t, "", &Settings{JWT: settings}).expect(t, cases)
}

func TestTheAlgorithmEd25519(t *testing.T) {
	p, key := newProvider(t), ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	p.publish(newKey("ec"), jose.JSONWebKey{Key: key})
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"Ed25519"}`)) + "." + strings.Split(p.login(newKey("any"), nil), ".")[1]
	openAt(t, "", &Settings{JWT: p.settings()}).expect(t, map[string]string{
		bearer + signed + "." + encode(ed25519.Sign(key, []byte(signed))):  "jwt:ann doctor",
		bearer + signed + "." + encode(ed25519.Sign(key, []byte("other"))): "UNAUTHENTICATED the token is not signed",
	})
}

func TestAnotherClaimForTheAudience(t *testing.T) {
	p, key := newProvider(t), newKey("a")
	p.publish(key)
	settings := p.settings()
	settings.AudienceClaim = "client_id"
	openAt(t, "", &Settings{JWT: settings}).expect(t, map[string]string{
		p.login(key, Claims{"client_id": "qis", "aud": nil}):    "jwt:ann doctor",
		p.login(key, Claims{"client_id": []string{"x", "qis"}}): "jwt:ann doctor",
		p.login(key, Claims{"client_id": "other"}):              "UNAUTHENTICATED the token's audience (client_id)",
		p.login(key, nil): "UNAUTHENTICATED the token's audience (client_id)",
	})
}

func TestAKeyWithADotIsNotANestedRoleClaim(t *testing.T) {
	nested, dotted := Claims{"realm": map[string]any{"role": "doctor"}}, Claims{"realm.role": "admin"}
	both := Claims{"my-realm": map[string]any{"role": "doctor"}, "my-realm.role": "admin"}
	for _, c := range []struct {
		claims Claims
		name   string
		want   any
	}{
		{nested, "realm.role", "doctor"}, {dotted, "realm.role", nil}, {dotted, `"realm.role"`, "admin"}, {nested, `"realm.role"`, nil},
		{both, "my-realm.role", nil}, {both, `"my-realm".role`, "doctor"},
	} {
		if got := claimAt(c.claims, c.name); got != c.want {
			t.Errorf("%s of %v is %v, not %v", c.name, c.claims, got, c.want)
		}
	}
}
