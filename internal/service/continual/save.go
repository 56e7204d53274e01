package continual

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/service/auth"
	"qis/internal/store"
	"qis/query"
)

const (
	// mostOwned is how many continual and background queries one who is no admin may have.
	mostOwned      = 100
	mostNameBytes  = 100
	mostSavedBytes = 256 << 10
)

// CheckName refuses what cannot name a continual query, a board or a part of one.
func CheckName(name string) error {
	if !catalog.Legal(name) || len(name) > mostNameBytes {
		return query.BadInput("the name %q must be up to %d ASCII letters, digits and _, and start with no digit and no __", name, mostNameBytes)
	}
	return nil
}

// MayOwn refuses a caller who cannot be told from others.
func MayOwn(caller *access.Caller) error {
	if caller.Name == auth.Anonymous {
		return query.Errorf(query.Unauthenticated, "log in first: what is saved belongs to its owner")
	}
	return nil
}

// Save creates or replaces a continual query, which the caller then owns.
func (s *Service) Save(ctx context.Context, name string, d Definition) (*Query, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	if strings.TrimSpace(d.Trigger) == "" {
		return nil, query.BadInput("give a trigger, such as @every 1h or daily")
	}
	return s.save(ctx, name, d)
}

// RunInBackground has a query run once, under a new name.
func (s *Service) RunInBackground(ctx context.Context, d Definition) (*Query, error) {
	d.Trigger, d.Notify = "", Notify{When: EachRun}
	return s.save(ctx, "background-"+strings.ToLower(rand.Text()[:12]), d)
}

func (s *Service) save(ctx context.Context, name string, d Definition) (saved *Query, _ error) {
	caller := access.CallerOf(ctx)
	if err := s.vet(ctx, name, &d); err != nil {
		return nil, err
	}
	err := s.queries.Change(ctx, name, func(old *Query, also *store.Writes) (*Query, error) {
		switch {
		case old != nil && old.Declared:
			return nil, query.BadInput("continual query %s comes from qis.yaml: change it there", name)
		case old != nil && old.Owner.Name != caller.Name && caller.Role != access.Admin:
			return nil, query.BadInput("someone else has a continual query named %s: choose another name", name)
		}
		if hook := d.Webhook; hook != nil && hook.Secret == "" {
			if old == nil || old.Webhook == nil || old.Webhook.URL != hook.URL {
				return nil, query.BadInput("a webhook needs a secret, with which its posts are signed")
			}
			d.Webhook = old.Webhook
		}
		var err error
		saved, err = s.define(old, also, name, d, OwnerOf(caller))
		return saved, err
	})
	if err != nil {
		return nil, err
	}
	return s.shown(ctx, saved), nil
}

// vet finds what is wrong with a definition, for the caller as they are now.
func (s *Service) vet(ctx context.Context, name string, d *Definition) error {
	if err := MayOwn(access.CallerOf(ctx)); err != nil {
		return err
	}
	if err := s.Require(ctx, d.features()...); err != nil {
		return err
	}
	if err := d.Check(); err != nil {
		return err
	}
	if text, _ := json.Marshal(d); len(text) > mostSavedBytes {
		return query.Errorf(query.LimitExceeded, "the definition has %d kB, and may have %d kB", len(text)>>10, mostSavedBytes>>10)
	}
	if timing, _ := d.timing(name); !timing.until.IsZero() && !timing.until.After(s.now()) {
		return query.BadInput("until %q has passed", d.End.Until)
	}
	if err := s.fits(ctx, d); err != nil {
		return err
	}
	if err := CheckConcepts(ctx, s.config.Gateway, d.Reading); err != nil {
		return err
	}
	if d.Webhook != nil {
		hosts, err := s.Hosts(ctx)
		if err != nil {
			return err
		}
		if err := hosts.admit(d.Webhook.URL); err != nil {
			return err
		}
	}
	return s.checkRoom(ctx, name)
}

// fits checks a definition against the caller's schema.
func (s *Service) fits(ctx context.Context, d *Definition) error {
	layouts, err := s.layouts(ctx, d.Reading)
	if err != nil {
		return err
	}
	if err := d.arrange(layouts); err != nil {
		return err
	}
	return d.checkConditions(ctx, layouts)
}

func (s *Service) checkRoom(ctx context.Context, name string) error {
	caller, owned := access.CallerOf(ctx), 0
	if err := s.queries.Refresh(ctx); err != nil || caller.Role == access.Admin {
		return err
	}
	for _, q := range s.queries.Now().Values {
		if q.Owner.Name == caller.Name && q.Name != name {
			owned++
		}
	}
	if owned >= mostOwned {
		return query.Errorf(query.LimitExceeded, "you have %d continual and background queries, which is the most: delete one", owned)
	}
	return nil
}

// define gives a query, which may be nil, a new definition. A run of the old one that is under way is dropped.
func (s *Service) define(q *Query, also *store.Writes, name string, d Definition, owner Owner) (*Query, error) {
	timing, err := d.timing(name)
	if err != nil {
		return nil, err
	}
	if d.Variables != nil {
		d.Variables, _ = json.Marshal(d.Variables) // as the store gives them back
	}
	if q == nil {
		q = &Query{Name: name, ID: strings.ToLower(rand.Text())}
	}
	return q, s.tidily(q, also, func() error {
		if q.Owner.Name != owner.Name || q.Owner.Role != owner.Role {
			s.dropNotifications(q, also)
			q.forgetAll()
		}
		if !q.Equal(d.Reading) {
			q.forget()
		}
		if q.Notify != d.Notify {
			q.Told, q.Held = nil, false
		}
		box := &q.Outbox
		if box.Claim, box.Failures, box.Error = nil, 0, ""; q.Webhook == nil {
			box.Delivered = box.Last // a new webhook starts with the next notification
		}
		q.Definition, q.Owner, q.Saved, q.Results = d, owner, s.now(), 0
		q.Unconfirmed = false
		q.Stopped, q.Ended, q.Claim, q.Asked = "", "", nil, true
		q.Due, q.DigestDue, q.Until = timing.trigger.first(q.Saved), timing.digest.first(q.Saved), timing.until.UTC()
		return nil
	})
}
