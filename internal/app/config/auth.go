package config

import (
	"encoding/json"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"qis/internal/service/auth"
)

// auth is never nil, so that `auth:` with nothing under it lets no one in.
func (r *reader) auth(section entry) *auth.Settings {
	settings := &auth.Settings{Place: r.place(section.line)}
	r.object("auth", section.value, fields{
		"keys":            func(e entry) { settings.Keys = r.apiKeys(e) },
		"jwt":             func(e entry) { settings.JWT = r.jwt(e) },
		"anonymous":       r.into(&settings.Anonymous),
		"trusted_proxies": func(e entry) { settings.Proxies = oneOrMoreOf(r, e, r.network) },
		"cors":            func(e entry) { settings.Origins = oneOrMoreOf(r, e, r.origin) },
		"tls": func(e entry) {
			settings.TLS = &auth.TLS{}
			r.object("tls", e.value, fields{
				"cert": func(e entry) { settings.TLS.Cert = r.pemPath(e) },
				"key":  func(e entry) { settings.TLS.Key = r.pemPath(e) },
			}, "cert", "key")
		},
	})
	return settings
}

func oneOrMoreOf[T any](r *reader, e entry, read func(entry) T) (result []T) {
	for _, item := range e.oneOrMore() {
		result = append(result, read(entry{e.key, item.line, item}))
	}
	if len(result) == 0 {
		r.fail(e.line, "%s is empty: fill it in, or leave it out", e.key)
	}
	return result
}

func (r *reader) apiKeys(e entry) []auth.Key {
	keys := listOf(r, e, r.apiKey)
	for i, key := range keys {
		first := slices.IndexFunc(keys, func(other auth.Key) bool { return other.Hash == key.Hash })
		if first < i && key.Hash != (auth.Hash{}) {
			r.fail(e.items[i].line, "this key has the same secret as the one on line %d", e.items[first].line)
		}
		first = slices.IndexFunc(keys, func(other auth.Key) bool { return other.Name == key.Name })
		if namesake := keys[first]; namesake.Role != key.Role || namesake.Claims.String() != key.Claims.String() {
			r.fail(e.items[i].line, "this key has the name of the one on line %d, and so needs its role and claims", e.items[first].line)
		}
	}
	return keys
}

func (r *reader) apiKey(v value) auth.Key {
	key := auth.Key{Place: r.place(v.line)}
	// The usual messages would quote a secret that was typed in the place of a map, or of a member's name.
	if v.shape != mapping || v.find("key") < 0 && v.find("sha256") < 0 {
		r.fail(v.line, `write an API key as {key: "${VAR}", role: NAME}, with a space after each colon`)
		return key
	}
	r.object("an API key", v, fields{
		"key": func(e entry) { key.Hash = r.secret(e) },
		"sha256": func(e entry) {
			if key.Hash.UnmarshalText([]byte(strings.TrimSpace(r.text(e)))) != nil {
				r.fail(e.line, "sha256 must be 64 hexadecimal digits")
			}
		},
		"name": func(e entry) {
			key.Name = scalarAs(r, e, auth.KeyNameRule, func(text string) (string, bool) { return text, auth.IsKeyName(text) })
		},
		"role":     r.into(&key.Role),
		"claims":   func(e entry) { key.Claims = mapOf(r, e, r.claim) },
		"networks": func(e entry) { key.Networks = oneOrMoreOf(r, e, r.network) },
		"expires":  func(e entry) { key.Expires = r.moment(e) },
	}, "role")
	if v.find("key") >= 0 && v.find("sha256") >= 0 {
		r.fail(v.line, "give key or sha256, not both")
	}
	if key.Name == "" {
		key.Name = key.DefaultName()
	}
	return key
}

// secret drops the line break that a key read from a file ends in, which no header could carry.
func (r *reader) secret(e entry) (hash auth.Hash) {
	if text := r.secretText(e); text != "" {
		hash = auth.HashOf(text)
	}
	return hash
}

// secretText is empty after a mistake, whose message never quotes it.
func (r *reader) secretText(e entry) string {
	text, ok := r.expand(e.value)
	text = strings.TrimSpace(text)
	switch {
	case !ok:
	case !e.scalar() || text == "":
		r.fail(e.line, "key must be text that is not empty")
	case strings.ContainsFunc(text, unicode.IsSpace):
		r.fail(e.line, "key has white space in it: give the secret alone, without the word Bearer")
	default:
		return text
	}
	return ""
}

// claim gives what the same value in a JWT would be decoded to.
func (r *reader) claim(e entry) any {
	switch {
	case e.empty():
		return nil
	case e.shape == mapping:
		return mapOf(r, e, r.claim)
	case e.shape == list:
		return append([]any{}, listOf(r, e, func(item value) any { return r.claim(entry{e.key, item.line, item}) })...)
	case e.shape == plain && jsonNumber.MatchString(e.text):
		return json.Number(e.text)
	case e.shape == plain && (strings.EqualFold(e.text, "true") || strings.EqualFold(e.text, "false")):
		return r.boolean(e)
	}
	return r.text(e)
}

func (r *reader) jwt(section entry) *auth.JWT {
	jwt := &auth.JWT{RoleClaim: "role"}
	before := len(r.mistakes)
	r.object("jwt", section.value, fields{
		"issuer":         r.into(&jwt.Issuer),
		"audience":       func(e entry) { jwt.Audiences = r.names(e) },
		"audience_claim": r.into(&jwt.AudienceClaim),
		"secret":         func(e entry) { jwt.Secret = r.sharedSecret(e) },
		"jwks":           func(e entry) { jwt.JWKS = r.location(e) },
		"role_claim":     r.into(&jwt.RoleClaim),
		"roles":          func(e entry) { jwt.Roles = mapOf(r, e, r.nonEmpty) },
		"default_role":   r.into(&jwt.DefaultRole),
		"remembered_for": func(e entry) { jwt.RememberedFor = r.duration(e) },
	}, "issuer", "audience")
	switch {
	case len(r.mistakes) > before:
	case jwt.JWKS == "" && jwt.Secret == "" && !auth.IsSafeURL(jwt.Issuer):
		r.fail(section.line, "issuer must be an https:// address, unless jwks says where its keys are, or there is a secret")
	case IsURL(jwt.JWKS) && !auth.IsSafeURL(jwt.JWKS):
		r.fail(section.line, "jwks must be an https:// address, or the path of a file")
	}
	return jwt
}

// sharedSecret drops the line break that a secret read from a file ends in. Its mistakes never quote it.
func (r *reader) sharedSecret(e entry) string {
	if !e.scalar() {
		r.fail(e.line, `write the secret as "${VAR}", in quotes`)
		return ""
	}
	text, ok := r.expand(e.value)
	text = strings.TrimRight(text, "\r\n")
	if err := auth.CheckSecret(text); ok && err != nil {
		r.fail(e.line, "%v", err)
	}
	return text
}

func (r *reader) network(e entry) netip.Prefix {
	return scalarAs(r, e, "addresses, or ranges such as 10.0.0.0/8", auth.ParseNetwork)
}

var webOrigin = regexp.MustCompile(`^(\*|[a-z][a-z0-9+.-]*://(\*\.)?[a-z0-9_.:\[\]-]+)$`)

// origin takes an address as it is copied from a browser, and spells it as the Origin header does.
func (r *reader) origin(e entry) string {
	return scalarAs(r, e, `origins with no path, such as https://app.example.org or "https://*.example.org"`, func(text string) (string, bool) {
		text = strings.TrimSuffix(strings.ToLower(text), "/")
		for scheme, port := range map[string]string{"http://": ":80", "https://": ":443"} {
			if strings.HasPrefix(text, scheme) {
				text = strings.TrimSuffix(text, port)
			}
		}
		return text, webOrigin.MatchString(text)
	})
}

func (r *reader) moment(e entry) time.Time {
	return scalarAs(r, e, "a date such as 2030-01-31, or a time such as 2030-01-31T12:00:00Z", func(text string) (time.Time, bool) {
		moment, err := time.Parse(time.RFC3339, text)
		if err != nil {
			moment, err = time.Parse(time.DateOnly, text)
		}
		return moment, err == nil
	})
}

// pemPath refuses a file's content, which the error of opening it as a path would print.
func (r *reader) pemPath(e entry) string {
	path := r.location(e)
	if strings.Contains(path, "-----BEGIN") {
		r.fail(e.line, "%s must be the path of a PEM file, not its content", e.key)
	}
	return path
}
