package continual

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"qis/internal/engine/access"
	"qis/internal/gateway/upstream"
	"qis/internal/impact"
	"qis/internal/store"
)

// declarer owns the queries of qis.yaml. No caller has this name.
const declarer = "qis.yaml"

// Settings are what qis.yaml says of continual queries.
type Settings struct {
	Queries      []Declared
	WebhookHosts []string
	// Timeout bounds each run. 0 means an hour.
	Timeout time.Duration
}

// Declared is a continual query of qis.yaml, which runs with the rights of a role. Place goes before error messages.
type Declared struct {
	Definition
	Name, Role, Place string
	Claims            map[string]any
}

func (d Declared) caller() *access.Caller {
	return &access.Caller{Name: declarer, Role: d.Role, Claims: d.Claims}
}

// Dependents is the declared queries, for grading where no gateway has stored them.
func (s Settings) Dependents() (dependents []impact.Continual) {
	for _, d := range s.Queries {
		dependents = append(dependents, impact.Continual{Reading: d.Reading, Name: d.Name, Owner: declarer})
	}
	return dependents
}

func (s Settings) webhookOf(name string) *Webhook {
	if i := slices.IndexFunc(s.Queries, func(d Declared) bool { return d.Name == name }); i >= 0 {
		return s.Queries[i].Webhook
	}
	return nil
}

// Configure puts settings in force, and makes the declared queries theirs. A mistake changes nothing.
func (s *Service) Configure(ctx context.Context, settings Settings) error {
	if err := s.queries.Refresh(ctx); err != nil {
		return err
	}
	stored := s.queries.Now().Values
	var changed []Declared
	var mistakes []error
	for _, d := range settings.Queries {
		if d.Webhook != nil {
			d.Webhook = &Webhook{}
		}
		// Only what is new must fit, so that drift never stops a start.
		if old := stored[d.Name]; !d.defines(old) {
			err := s.vetDeclared(ctx, d, old)
			if err != nil && d.sameAs(old) {
				s.config.Log.Error("a continual query stays stopped", "query", d.Name, "error", err)
				continue
			}
			if err != nil {
				mistakes = append(mistakes, fmt.Errorf("%s: continual query %s: %w", d.Place, d.Name, err))
			}
			changed = append(changed, d)
		}
	}
	if len(mistakes) > 0 {
		return errors.Join(mistakes...)
	}
	s.settings.Store(&settings)
	for _, d := range changed {
		mistakes = append(mistakes, s.declare(ctx, d))
	}
	for name, q := range stored {
		if q.Declared && !slices.ContainsFunc(settings.Queries, func(d Declared) bool { return d.Name == name }) {
			mistakes = append(mistakes, s.undeclare(ctx, name))
		}
	}
	return errors.Join(mistakes...)
}

// defines reports whether a stored query is the declared one, and able to run.
func (d Declared) defines(q *Query) bool { return d.sameAs(q) && q.Stopped == "" }

// sameAs reports whether a stored query is the declared one.
func (d Declared) sameAs(q *Query) bool {
	if q == nil || !q.Declared {
		return false
	}
	// Both are in the form that is stored.
	want, _ := json.Marshal([]any{d.Definition, OwnerOf(d.caller())})
	have, _ := json.Marshal([]any{q.Definition, q.Owner})
	return bytes.Equal(want, have)
}

func (s *Service) vetDeclared(ctx context.Context, d Declared, old *Query) error {
	switch {
	case old != nil && !old.Declared:
		return fmt.Errorf("%s has saved one of that name: delete it, or choose another name", old.Owner.Name)
	case !s.config.Gateway.HasRole(d.Role):
		return fmt.Errorf("there is no role %q", d.Role)
	}
	err := s.fits(access.With(ctx, d.caller()), &d.Definition)
	unread := func(h upstream.Health) bool { return !h.Captured || len(h.Problems) > 0 }
	if err != nil && slices.ContainsFunc(s.config.Gateway.Health(), unread) {
		s.config.Log.Warn("a continual query waits for a source", "query", d.Name, "error", err)
		return nil
	}
	return err
}

func (s *Service) declare(ctx context.Context, d Declared) error {
	return s.queries.Change(ctx, d.Name, func(old *Query, also *store.Writes) (*Query, error) {
		if d.defines(old) {
			return old, nil // another replica came first
		}
		owner := OwnerOf(d.caller())
		if old != nil && !bytes.Equal(old.Owner.Claims, owner.Claims) {
			old.Owner.Role = "" // other claims are other rights, whose readers must not see the past
		}
		q := cmp.Or(old, newQuery(d.Name))
		q.Declared = true
		return q, s.define(q, also, d.Definition, owner)
	})
}

func (s *Service) undeclare(ctx context.Context, name string) error {
	err := s.remove(ctx, name, func(q *Query) error {
		if q == nil || !q.Declared {
			return errLost
		}
		return nil
	})
	if errors.Is(err, errLost) {
		return nil
	}
	return err
}
