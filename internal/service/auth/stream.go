package auth

import (
	"context"
	"reflect"
	"time"

	"qis/internal/engine/access"
	"qis/query"
)

// recheck is how often a stream's login is tried again for what sends no word: a withdrawn signing key, a deleted role.
const recheck = 15 * time.Second

// Hold waits for as long as credentials stand for the same caller, and then says why they do not.
// It returns nil once ctx ends.
func (a *Authenticator) Hold(ctx context.Context, c Credentials, caller *access.Caller) *query.Error {
	for {
		replaced := a.current.Load().replaced
		switch current, err := a.Login(ctx, c); {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			return err
		case !reflect.DeepEqual(current, caller):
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

// minRunning is how long, at least, continual queries go on running after the token that saved them expires.
// It outlasts a holiday, and gives nothing away: only a login with the same rights sees their results.
const minRunning = 30 * 24 * time.Hour

// RememberedFor is how long webhooks and shared links outlive the token that they rest on.
func (a *Authenticator) RememberedFor() time.Duration {
	if issuer := a.current.Load().issuer; issuer != nil {
		return issuer.RememberedFor
	}
	return 0
}

// Current is what a caller of the past is now, for work that goes on in their name. A key has the rights
// that it has today. A token cannot be asked again, so it keeps its own for a while after it expires.
func (a *Authenticator) Current(was *access.Caller) (*access.Caller, error) {
	s := a.current.Load()
	switch {
	case s.settings == nil && was.Name == access.Owner.Name:
		return access.Owner, nil
	case s.anonymous != nil && was.Name == Anonymous:
		return s.anonymous, nil
	case s.issuer != nil && IsToken(was.Name):
		if time.Since(was.Expires) > max(s.issuer.RememberedFor, minRunning) {
			return nil, unauthenticated("the token of %s expired too long ago", was.Name)
		}
		return was, nil
	}
	for _, key := range s.keys {
		if key.caller.Name == was.Name && !expired(key.Expires) {
			return key.caller, nil
		}
	}
	return nil, unauthenticated("%s can no longer log in", was.Name)
}
