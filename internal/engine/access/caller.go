// Package access decides what each role may see and do.
package access

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"time"
)

// The built-in roles.
const (
	Admin   = "admin"
	Curator = "curator"
)

// Caller is who a request is from. It is immutable.
type Caller struct {
	// Name tells callers apart, as owners and in the audit log: "key:NAME", "jwt:SUBJECT", "anonymous" or "admin".
	Name string
	Role string
	// Claims are what row rules read, as encoding/json decodes them with UseNumber.
	Claims map[string]any
	// Expires is when the caller's streams end, or zero for never.
	Expires time.Time
	// Acting marks an admin who has put on a role or claims that their login does not have.
	Acting bool
}

// ClaimsJSON is the claims as a JSON object. Equal claims give equal text.
func (c *Caller) ClaimsJSON() []byte {
	if len(c.Claims) == 0 {
		return []byte("{}")
	}
	text, _ := json.Marshal(c.Claims) // they came from JSON
	return text
}

// lastingClaims is a digest of the claims, less those that differ from one token of a login to the next.
func (c *Caller) lastingClaims() string {
	lasting := maps.Clone(c.Claims)
	for _, name := range []string{"exp", "iat", "nbf", "jti"} {
		delete(lasting, name)
	}
	return digestOf(string((&Caller{Claims: lasting}).ClaimsJSON()))
}

// Owner is every caller where no auth is configured.
var Owner = &Caller{Name: Admin, Role: Admin}

// Nobody is the caller of work that names none. It has no role, and so no rights.
var Nobody = &Caller{}

type callerKey struct{}

// With is a context for the requests of a caller.
func With(ctx context.Context, caller *Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf is the caller that With put in ctx, or else Nobody.
func CallerOf(ctx context.Context) *Caller {
	caller, _ := ctx.Value(callerKey{}).(*Caller)
	return cmp.Or(caller, Nobody)
}
