package auth

import (
	"context"
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"qis/internal/engine/access"
	"qis/query"
)

// Anonymous is the name of every caller with no login.
const Anonymous = access.Anonymous

// The names of other callers start with how they logged in.
const keyPrefix, jwtPrefix = "key:", "jwt:"

// IsPersonal reports whether a caller's name stands for one key or person, and not for all who come the same way.
func IsPersonal(caller *access.Caller) bool {
	return strings.HasPrefix(caller.Name, keyPrefix) || strings.HasPrefix(caller.Name, jwtPrefix)
}

// IsToken reports whether a caller's name is that of a token's subject.
func IsToken(name string) bool { return strings.HasPrefix(name, jwtPrefix) }

// Credentials are all that a login depends on.
type Credentials struct {
	authorization, role, claims string
	// Address is the client's, as far as it can be trusted.
	Address netip.Addr
}

// CredentialsOf reads a request.
func (a *Authenticator) CredentialsOf(r *http.Request) Credentials {
	var proxies Networks
	if settings := a.current.Load().settings; settings != nil {
		proxies = settings.Proxies
	}
	return Credentials{Address: clientAddress(r, proxies)}.With(r.Header)
}

// With takes other headers, such as those that a socket's client sends later. They cannot change the address.
func (c Credentials) With(header http.Header) Credentials {
	// A header that is given twice is joined, and so refused rather than half read.
	get := func(name string) string { return strings.Join(header[name], ", ") }
	c.authorization = get("Authorization")
	c.role = get("Qis-Role")
	c.claims = get("Qis-Claims")
	return c
}

// clientAddress follows X-Forwarded-For from the right, for as long as a trusted proxy wrote it.
// An entry that cannot be read gives the zero address, which is in no network.
func clientAddress(r *http.Request, proxies Networks) netip.Addr {
	address := parseAddress(r.RemoteAddr)
	for forwarded := strings.Join(r.Header["X-Forwarded-For"], ","); forwarded != "" && proxies.contain(address); {
		comma := strings.LastIndexByte(forwarded, ',')
		address = parseAddress(strings.TrimSpace(forwarded[comma+1:]))
		forwarded = forwarded[:max(comma, 0)]
	}
	return address
}

func parseAddress(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(text)
	}
	return address.Unmap().WithZone("")
}

// Login gives the caller that credentials stand for. Its errors never quote them.
func (a *Authenticator) Login(ctx context.Context, c Credentials) (*access.Caller, *query.Error) {
	caller, others, err := a.identify(ctx, c)
	switch {
	case err != nil:
		return nil, err
	case expired(caller.Expires):
		return nil, unauthenticated("the login expired at %s", caller.Expires.UTC().Format(time.RFC3339))
	case !a.hasRole(caller.Role):
		return nil, query.Errorf(query.Forbidden, "the login is for the role %q, which no longer exists", caller.Role)
	case c.role == "" && c.claims == "":
		return caller, nil
	}
	return a.act(*caller, others, c)
}

// AdmitGuests has guest asked about each secret, to which it answers nil unless that is a shared link's. Call it before the first Login.
func (a *Authenticator) AdmitGuests(guest func(ctx context.Context, secret string) *access.Caller) {
	a.guest = guest
}

// identify also gives the other roles that the caller may choose.
func (a *Authenticator) identify(ctx context.Context, c Credentials) (*access.Caller, []string, *query.Error) {
	s := a.current.Load()
	switch {
	case s.settings == nil:
		return access.Owner, nil, nil
	case c.authorization == "" && s.anonymous != nil:
		return s.anonymous, nil, nil
	case c.authorization == "":
		return nil, nil, unauthenticated("log in with the header Authorization: Bearer KEY")
	}
	scheme, token, _ := strings.Cut(strings.TrimSpace(c.authorization), " ")
	token = strings.TrimSpace(token)
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return nil, nil, unauthenticated("the Authorization header must be the word Bearer, a space, and a key or token")
	}
	hash := HashOf(token)
	if a.guest != nil {
		if guest := a.guest(ctx, token); guest != nil {
			return guest, nil, nil
		}
	}
	switch key := s.keys.find(hash); {
	case key != nil && len(key.Networks) > 0 && !key.Networks.contain(c.Address):
		return nil, nil, query.Errorf(query.Forbidden, "the key does not work from this address (%s)", c.Address)
	case key != nil:
		return key.caller, nil, nil
	case s.issuer == nil || strings.Count(token, ".") != 2:
		return nil, nil, unauthenticated("the key is unknown, or has been revoked")
	}
	verified, err := s.issuer.verify(ctx, token, hash)
	if err != nil {
		return nil, nil, err
	}
	return s.issuer.callerOf(verified, a.hasRole)
}

// act applies Qis-Role and Qis-Claims. The caller keeps its name, so that logs show who really asked.
func (a *Authenticator) act(caller access.Caller, others []string, c Credentials) (*access.Caller, *query.Error) {
	admin := caller.Role == access.Admin || slices.Contains(others, access.Admin)
	own := c.role == caller.Role || slices.Contains(others, c.role)
	switch {
	case !admin && (!own || c.claims != ""):
		return nil, query.Errorf(query.Forbidden, "only an admin may act as another role, or with other claims")
	case c.role == "":
		return nil, query.BadInput("Qis-Claims needs Qis-Role")
	case !a.hasRole(c.role):
		return nil, query.BadInput("Qis-Role: there is no role %q", c.role)
	}
	caller.Role = c.role
	if own && c.claims == "" {
		return &caller, nil
	}
	var claims Claims
	if c.claims != "" && json.Unmarshal([]byte(c.claims), &claims) != nil {
		return nil, query.BadInput(`Qis-Claims must be a JSON object, such as {"sub": "ann"}`)
	}
	caller.Claims = claims
	caller.Acting = true
	return &caller, nil
}

func unauthenticated(format string, args ...any) *query.Error {
	return query.Errorf(query.Unauthenticated, format, args...)
}
