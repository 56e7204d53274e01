package auth

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"qis/internal/engine/access"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// issuer checks the tokens of one identity provider.
type issuer struct {
	JWT
	keys *keySource
	// secret holds the shared secret, or is nil.
	secret *keySet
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
	next := &issuer{JWT: *settings, keys: keys}
	if settings.Secret != "" {
		next.secret = &keySet{keys: []jose.JSONWebKey{{Key: []byte(settings.Secret)}}, tokens: map[Hash]*token{}}
	}
	return next, err
}

// token is a JWT that has been found good, though it may have expired since.
type token struct {
	name    string
	claims  Claims
	expires time.Time
}

func (i *issuer) verify(ctx context.Context, text string, hash Hash) (*token, *query.Error) {
	if known := i.secret.recall(hash); known != nil {
		return known, nil
	}
	if known := i.keys.get().recall(hash); known != nil {
		return known, nil
	}
	allowed, words := i.algorithms()
	signed, err := jwt.ParseSigned(text, allowed)
	if err != nil {
		return nil, unauthenticated("the token is not a JWT signed with %s", words)
	}
	var standard jwt.Claims
	var claims Claims
	if signed.UnsafeClaimsWithoutVerification(&standard, &claims) != nil {
		return nil, unauthenticated("the token's claims cannot be read")
	}
	keys, refused := i.signerOf(ctx, signed)
	if refused != nil {
		return nil, refused
	}
	standard.Audience = textsOf(claimAt(claims, cmp.Or(i.AudienceClaim, "aud")))
	if err := i.check(standard); err != nil {
		return nil, err
	}
	good := &token{jwtPrefix + standard.Subject, claims, standard.Expiry.Time()}
	keys.remember(hash, good)
	return good, nil
}

// signerOf finds the set with the key that signed a token. HS256 is never tried with a public key, which anyone could sign with.
func (i *issuer) signerOf(ctx context.Context, signed *jwt.JSONWebToken) (*keySet, *query.Error) {
	if algorithmOf(signed) == jose.HS256 {
		if !i.secret.signed(signed) {
			return nil, unauthenticated("the token's HS256 signature is wrong")
		}
		return i.secret, nil
	}
	if keys := i.keys.get(); keys.signed(signed) {
		return keys, nil
	}
	keys := i.keys.renew(ctx)
	if keys == nil {
		return nil, query.Errorf(query.SourceUnavailable, "the token cannot be checked, because its issuer's keys cannot be fetched; the log says why")
	}
	if !keys.signed(signed) {
		return nil, unauthenticated("the token is not signed by any key of the issuer")
	}
	return keys, nil
}

// check leaves the expiry to Login, which allows no leeway.
func (i *issuer) check(claims jwt.Claims) *query.Error {
	switch err := claims.Validate(jwt.Expected{Issuer: i.Issuer, AnyAudience: i.Audiences}); {
	case errors.Is(err, jwt.ErrInvalidIssuer):
		return unauthenticated("the token's issuer is %q, not %q", claims.Issuer, i.Issuer)
	case errors.Is(err, jwt.ErrInvalidAudience):
		return unauthenticated("the token's audience (%s) is %q, not %q", cmp.Or(i.AudienceClaim, "aud"), []string(claims.Audience), i.Audiences)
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
	var roles []string
	for _, role := range textsOf(claimAt(t.claims, i.RoleClaim)) {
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

// textsOf reads a claim that holds a text or a list of them.
func textsOf(claim any) (texts []string) {
	values, isList := claim.([]any)
	if !isList {
		values = []any{claim}
	}
	for _, value := range values {
		if text, isText := value.(string); isText {
			texts = append(texts, text)
		}
	}
	return texts
}

// claimAt finds the claim that a setting names. A name that a rule could write means what it does there.
// In any other, such as https://example.org/claims.role, each dot may or may not lead into an object,
// so it counts only if the token allows just one reading.
func claimAt(claims map[string]any, name string) any {
	if syntax.ClaimPath(name) != nil {
		return access.ClaimAt(claims, name)
	}
	if found := readingsOf(claims, name); len(found) == 1 {
		return found[0]
	}
	return nil
}

func readingsOf(claims map[string]any, name string) (values []any) {
	if value, found := claims[name]; found {
		values = append(values, value)
	}
	for i, r := range name {
		if r != '.' {
			continue
		}
		if nested, isObject := claims[name[:i]].(map[string]any); isObject {
			values = append(values, readingsOf(nested, name[i+1:])...)
		}
	}
	return values
}
