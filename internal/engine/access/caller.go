// Package access decides what each role may see and do.
package access

import (
	"cmp"
	"context"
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
