package continual

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"qis/internal/engine/access"
	"qis/internal/service/auth"
	"qis/internal/store"
	"qis/query"
)

// errUnconfirmed holds a webhook back, since whoever set it up meant it for other rows.
var errUnconfirmed = query.Errorf(query.Forbidden, "the owner's claims have changed: resume the query to post what it now reads")

// CheckToken refuses an owner whose token has expired, and is not remembered. Webhooks and shared links need it,
// since they give data to whoever holds them, with no login that could show that the owner still has a right to it.
func (s *Service) CheckToken(owner Owner) error {
	if !auth.IsToken(owner.Name) {
		return nil
	}
	if s.now().Before(owner.Expires.Add(s.config.RememberedFor())) {
		return nil
	}
	return query.Errorf(query.Forbidden, "the token of %s expired at %s: resume or save the query with a new one",
		owner.Name, owner.Expires.UTC().Format(time.RFC3339))
}

// checkWebhookLogin says why nothing may be posted to a query's webhook now, if that is so.
func (s *Service) checkWebhookLogin(q *Query) error {
	if q.Unconfirmed {
		return errUnconfirmed
	}
	return s.CheckToken(q.Owner)
}

// renewOwner has a query go on with the login of its owner, who has just set it going.
func (s *Service) renewOwner(q *Query, also *store.Writes, caller *access.Caller) {
	if caller.Role != q.Owner.Role {
		s.dropNotifications(q, also)
		q.forgetAll()
		q.Claim = nil
		q.Asked = true
	} else if q.scheduled() && !s.HasRightsOf(caller, q.Owner) {
		q.Asked = true
	}
	if s.checkWebhookLogin(q) != nil {
		q.Outbox.Failures = 0 // so that what has waited is posted at once
		q.Outbox.Error = ""
	}
	q.Owner = OwnerOf(caller)
	q.Unconfirmed = false
}

// followToken gives the caller's running queries the claims of the caller's token, if it is newer and its rights differ.
// An issuer cannot be asked what someone's claims are now, so the newest token that they show is the best word on it.
func (s *Service) followToken(ctx context.Context) error {
	caller := access.CallerOf(ctx)
	if !auth.IsToken(caller.Name) || caller.Acting {
		return nil
	}
	for name, q := range s.queries.Now().Values {
		if !s.isBehind(q, caller) {
			continue
		}
		_, err := s.amend(ctx, name, func(q *Query, _ *store.Writes) error {
			if !s.isBehind(q, caller) {
				return errLost
			}
			q.Owner = OwnerOf(caller)
			q.Unconfirmed = true
			q.Asked = true
			return nil
		})
		if err != nil && !errors.Is(err, errLost) {
			return err
		}
	}
	return nil
}

// isBehind reports whether a query runs on an earlier token of the caller, with other rights.
// Another role does not count, since one token may hold several.
func (s *Service) isBehind(q *Query, caller *access.Caller) bool {
	if q.Owner.Name != caller.Name || q.Owner.Role != caller.Role || q.Background() || !q.scheduled() {
		return false
	}
	return !isOlder(caller, q.Owner.caller()) && !s.HasRightsOf(caller, q.Owner)
}

// isOlder compares two tokens by when they were issued, or if either does not say, by when they expire.
func isOlder(a, b *access.Caller) bool {
	issuedA, knownA := issuedAt(a)
	issuedB, knownB := issuedAt(b)
	if knownA && knownB {
		return issuedA < issuedB
	}
	return a.Expires.Before(b.Expires)
}

func issuedAt(caller *access.Caller) (seconds float64, known bool) {
	number, _ := caller.Claims["iat"].(json.Number)
	seconds, err := number.Float64()
	return seconds, err == nil
}
