package auth

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"qis/internal/access"
	"qis/query"
)

// algorithms are those with a public key. With any other, whoever can check a token could make one.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// issuer checks the tokens of one identity provider.
type issuer struct {
	JWT
	keys *keySource
}

// with is the issuer for new settings. It keeps what has been fetched if they are the same.
func (i *issuer) with(settings *JWT, log *slog.Logger) (*issuer, error) {
	switch {
	case settings == nil:
		return nil, nil
	case i != nil && reflect.DeepEqual(i.JWT, *settings) && !i.keys.isFile():
		return i, nil
	}
	keys, err := newKeySource(*settings, log)
	return &issuer{*settings, keys}, err
}

// token is a JWT that has been found good, though it may have expired since.
type token struct {
	name    string
	claims  Claims
	expires time.Time
}

func (i *issuer) verify(ctx context.Context, text string, hash Hash) (*token, *query.Error) {
	keys := i.keys.get()
	if known := keys.recall(hash); known != nil {
		return known, nil
	}
	signed, err := jwt.ParseSigned(text, algorithms)
	if err != nil {
		return nil, unauthenticated("the token is not a JWT signed with RSA, ECDSA or Ed25519")
	}
	var standard jwt.Claims
	var claims Claims
	if signed.UnsafeClaimsWithoutVerification(&standard, &claims) != nil {
		return nil, unauthenticated("the token's claims cannot be read")
	}
	if !keys.signed(signed) {
		if keys = i.keys.renew(ctx); keys == nil {
			return nil, query.Errorf(query.SourceUnavailable, "the token cannot be checked, because its issuer's keys cannot be fetched; the log says why")
		}
		if !keys.signed(signed) {
			return nil, unauthenticated("the token is not signed by any key of the issuer")
		}
	}
	if err := i.check(standard); err != nil {
		return nil, err
	}
	good := &token{jwtPrefix + standard.Subject, claims, standard.Expiry.Time()}
	keys.remember(hash, good)
	return good, nil
}

// check leaves the expiry to Login, which allows no leeway.
func (i *issuer) check(claims jwt.Claims) *query.Error {
	switch err := claims.Validate(jwt.Expected{Issuer: i.Issuer, AnyAudience: i.Audiences}); {
	case errors.Is(err, jwt.ErrInvalidIssuer):
		return unauthenticated("the token's issuer is %q, not %q", claims.Issuer, i.Issuer)
	case errors.Is(err, jwt.ErrInvalidAudience):
		return unauthenticated("the token's audience is %q, not %q", []string(claims.Audience), i.Audiences)
	case err != nil && !errors.Is(err, jwt.ErrExpired):
		return unauthenticated("the token is not valid yet: check the clocks")
	case claims.Expiry == nil || claims.Expiry.Time().IsZero():
		return unauthenticated("the token has no exp claim")
	case claims.Subject == "":
		return unauthenticated("the token has no sub claim")
	}
	return nil
}

// callerOf gives the caller the first of the token's roles that exists, and lists the others.
func (i *issuer) callerOf(t *token, hasRole func(string) bool) (*access.Caller, []string, *query.Error) {
	claim := claimAt(t.claims, i.RoleClaim)
	values, isList := claim.([]any)
	if !isList {
		values = []any{claim}
	}
	var roles []string
	for _, value := range values {
		role, _ := value.(string)
		if i.Roles != nil {
			role = i.Roles[role]
		}
		if role != "" && hasRole(role) && !slices.Contains(roles, role) {
			roles = append(roles, role)
		}
	}
	if len(roles) == 0 && i.DefaultRole != "" {
		roles = []string{i.DefaultRole}
	}
	if len(roles) == 0 {
		return nil, nil, query.Errorf(query.Forbidden, "the token's claim %q names no role that qis has", i.RoleClaim)
	}
	return &access.Caller{Name: t.name, Role: roles[0], Claims: t.claims, Expires: t.expires}, roles[1:], nil
}

// claimAt follows a path whose names may hold dots themselves, as https://example.org/claims.role does.
func claimAt(claims map[string]any, path string) any {
	if value, found := claims[path]; found {
		return value
	}
	for dot := strings.LastIndexByte(path, '.'); dot > 0; dot = strings.LastIndexByte(path[:dot], '.') {
		if nested, ok := claims[path[:dot]].(map[string]any); ok {
			return claimAt(nested, path[dot+1:])
		}
	}
	return nil
}
