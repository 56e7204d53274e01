package auth

import (
	"context"
	"reflect"
	"time"

	"qis/internal/access"
	"qis/query"
)

// recheck is how often a stream's login is tried again for what sends no word: a withdrawn signing key, a deleted role.
const recheck = 15 * time.Second

// Hold waits for as long as credentials stand for the same caller, and then says why they do not.
// It returns nil once ctx ends.
func (a *Authenticator) Hold(ctx context.Context, c Credentials, caller *access.Caller) *query.Error {
	for {
		replaced := a.current.Load().replaced
		switch now, err := a.Login(ctx, c); {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			return err
		case !reflect.DeepEqual(now, caller):
			return unauthenticated("the login's rights have changed: connect again")
		}
		wait := recheck
		if !caller.Expires.IsZero() {
			wait = min(wait, time.Until(caller.Expires))
		}
		select {
		case <-ctx.Done():
			return nil
		case <-replaced:
		case <-time.After(wait):
		}
	}
}
