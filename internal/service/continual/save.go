package continual

import (
	"bytes"
	"cmp"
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

// highestDeleted names the record of the highest revision that a deleted continual query had.
// New ones start above it, so that an edit of a deleted query cannot pass for an edit of the next one of its name.
const highestDeleted = "highest deleted"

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

// Save creates a continual query, which the caller then owns, or changes one, which stays its owner's.
// revision is the one that the change began from, 0 for a new query, or nil for any.
func (s *Service) Save(ctx context.Context, name string, d Definition, revision *int) (*Query, error) {
	if err := s.queries.Refresh(ctx); err != nil {
		return nil, err
	}
	target, err := s.target(ctx, name, revision)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(d.Trigger) == "" {
		return nil, query.BadInput("give a trigger, such as @every 1h or daily")
	}
	return s.save(ctx, target, d, revision)
}

// RunInBackground has a query run once, under a new name.
func (s *Service) RunInBackground(ctx context.Context, d Definition) (*Query, error) {
	d.Trigger, d.Notify = "", Notify{When: EachRun}
	return s.save(ctx, newQuery("background-"+strings.ToLower(rand.Text()[:12])), d, nil)
}

// newQuery has no definition and no owner yet.
func newQuery(name string) *Query { return &Query{Name: name, ID: strings.ToLower(rand.Text())} }

func (q *Query) isNew() bool { return q.Saved.IsZero() }

// target is the query that a save is for. It is a new one unless the caller may change one of that name, and means to.
func (s *Service) target(ctx context.Context, name string, revision *int) (*Query, error) {
	caller := access.CallerOf(ctx)
	found := s.find(ctx, name)
	wantsNew := revision != nil && *revision == 0
	switch {
	case !s.visibleTo(ctx, found):
	case found.Declared:
		return nil, query.BadInput("continual query %s comes from qis.yaml: change it there", name)
	case found.Owner.Name == caller.Name || !wantsNew:
		return found, CheckName(found.Name)
	}
	if revision != nil && !wantsNew {
		return nil, deletedSince(name)
	}
	q := newQuery(name)
	if found != nil {
		q.StoredAs = fullName(name, caller.Name)
	}
	return q, CheckName(name)
}

func deletedSince(name string) error {
	return query.Errorf(query.Conflict, "continual query %s has been deleted since you read it", name)
}

// ownerOf is who owns a query once the caller has saved it. An admin takes over only one that its owner can no longer run.
func (s *Service) ownerOf(q *Query, caller *access.Caller) (Owner, *access.Caller) {
	if !q.isNew() && q.Owner.Name != caller.Name {
		if rights, err := s.RightsOf(q.Owner); err == nil {
			return q.Owner, rights
		}
	}
	return OwnerOf(caller), caller
}

func (s *Service) save(ctx context.Context, target *Query, d Definition, revision *int) (saved *Query, _ error) {
	caller := access.CallerOf(ctx)
	_, rights := s.ownerOf(target, caller)
	if rights == caller && !target.isNew() && target.Owner.Name != caller.Name && s.ownedBy(caller.Name, target.Name) != nil {
		return nil, query.BadInput("you cannot take over %s, since you have a continual query of that name", target.FullName())
	}
	if err := s.vet(ctx, target, &d, rights); err != nil {
		return nil, err
	}
	deleted, err := s.revisions.Get(ctx, highestDeleted)
	if err != nil {
		return nil, err
	}
	err = s.queries.Change(ctx, target.RecordName(), func(old *Query, also *store.Writes) (*Query, error) {
		if err := checkUnchanged(target, old, caller, revision); err != nil {
			return nil, err
		}
		saved = cmp.Or(old, &Query{Name: target.Name, ID: target.ID, StoredAs: target.StoredAs, Edits: deleted.Value})
		if hook := d.Webhook; hook != nil && hook.Secret == "" {
			if saved.Webhook == nil || saved.Webhook.URL != hook.URL {
				return nil, query.BadInput("a webhook needs a secret, with which its posts are signed")
			}
			d.Webhook = saved.Webhook
		}
		owner, _ := s.ownerOf(saved, caller)
		if owner.Name == caller.Name {
			saved.Unconfirmed = false
		}
		return saved, s.define(saved, also, d, owner)
	})
	if err != nil {
		return nil, err
	}
	return s.shown(ctx, saved), nil
}

// checkUnchanged refuses a save that would replace what the caller has not seen. stored is nil where there is no record.
func checkUnchanged(target, stored *Query, caller *access.Caller, revision *int) error {
	switch {
	case stored == nil && (target.isNew() || revision == nil):
		return nil
	case stored == nil:
		return deletedSince(target.Name)
	case stored.ID != target.ID && stored.Owner.Name != caller.Name:
		return query.Errorf(query.Conflict, "the name %s was taken at this very moment: save again", target.Name)
	case revision == nil || *revision == stored.Revision() && stored.ID == target.ID:
		return nil
	case *revision == 0:
		return query.Errorf(query.Conflict, "you already have a continual query named %s", target.Name)
	}
	return query.Errorf(query.Conflict, "continual query %s has been changed since you read it", target.Name)
}

// vet finds what is wrong with a definition that the caller gives a query, which will run with the rights of owner.
func (s *Service) vet(ctx context.Context, q *Query, d *Definition, owner *access.Caller) error {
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
	if timing, _ := d.timing(q.Name); !timing.until.IsZero() && !timing.until.After(s.now()) {
		return query.BadInput("until %q has passed", d.End.Until)
	}
	asOwner := access.With(ctx, owner)
	if err := s.fits(asOwner, d); err != nil {
		return err
	}
	if err := CheckConcepts(asOwner, s.config.Gateway, d.Reading); err != nil {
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
	if q.isNew() {
		return s.checkRoom(ctx)
	}
	return nil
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

func (s *Service) checkRoom(ctx context.Context) error {
	caller, owned := access.CallerOf(ctx), 0
	if err := s.queries.Refresh(ctx); err != nil || caller.Role == access.Admin {
		return err
	}
	for _, q := range s.queries.Now().Values {
		if q.Owner.Name == caller.Name {
			owned++
		}
	}
	if owned >= mostOwned {
		return query.Errorf(query.LimitExceeded, "you have %d continual and background queries, which is the most: delete one", owned)
	}
	return nil
}

// define gives a query a new definition. A run of the old one that is under way is dropped.
func (s *Service) define(q *Query, also *store.Writes, d Definition, owner Owner) error {
	timing, err := d.timing(q.Name)
	if err != nil {
		return err
	}
	if d.Variables != nil {
		d.Variables, _ = json.Marshal(d.Variables) // as the store gives them back
	}
	return s.tidily(q, also, func() error {
		if q.Owner.Name != owner.Name || q.Owner.Role != owner.Role {
			s.dropNotifications(q, also)
			q.forgetAll()
		}
		if !q.Equal(d.Reading) {
			q.forget()
		}
		if q.Notify != d.Notify {
			q.Told, q.Held = q.Latest, false
		}
		box := &q.Outbox
		if box.Claim, box.Failures, box.Error = nil, 0, ""; q.Webhook == nil {
			box.Delivered = box.Last // a new webhook starts with the next notification
		}
		if q.countsAfresh(d) {
			q.Results = 0
		}
		if !q.isNew() && !q.sameAs(d) {
			q.Edits++
		}
		q.Definition, q.Owner, q.Saved = d, owner, s.now()
		q.Due, q.DigestDue, q.Until = timing.trigger.first(q.Saved), timing.digest.first(q.Saved), timing.until.UTC()
		q.Stopped, q.Claim = "", nil
		if isUsedUp := d.End.Runs > 0 && q.Results >= d.End.Runs; !isUsedUp {
			q.Ended, q.Asked = "", true
		}
		return nil
	})
}

// countsAfresh reports whether the results so far no longer count towards the end, once a query has a new definition.
func (q *Query) countsAfresh(d Definition) bool {
	switch {
	case !q.Equal(d.Reading):
		return true
	case q.End.Runs != d.End.Runs:
		return q.End.Runs == 0 || d.End.Runs > 0 && d.End.Runs <= q.Results
	}
	// To save one that has ended, just as it is, starts it again.
	return q.Ended != "" && q.sameAs(d)
}

// sameAs compares two definitions in the form that is stored.
func (d *Definition) sameAs(other Definition) bool {
	a, _ := json.Marshal(d)
	b, _ := json.Marshal(other)
	return bytes.Equal(a, b)
}
