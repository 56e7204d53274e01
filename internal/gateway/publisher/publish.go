package publisher

import (
	"context"
	"errors"
	"maps"
	"time"

	"qis/internal/gateway/generation"
	"qis/internal/impact"
	"qis/internal/panics"
	"qis/internal/store"
	"qis/internal/telemetry"
	"qis/versioning"
)

// change is the making of one catalog version.
type change struct {
	audit store.AuditEntry
	edit  func(*versioning.Draft) error
	// setup, unless it is nil, comes into force with the version.
	setup *generation.Setup
	// fingerprints, which edit may fill, are those of the captures in the version.
	fingerprints map[string]string
}

// Publish makes the next catalog version by edit, stores it, and serves it.
// If another replica has published first, edit runs again on that one's version.
func (p *Publisher) Publish(ctx context.Context, audit store.AuditEntry, edit func(*versioning.Draft) error) (*generation.Generation, error) {
	return p.publish(ctx, change{audit: audit, edit: edit})
}

func (p *Publisher) publish(ctx context.Context, c change) (*generation.Generation, error) {
	p.publishing.Lock()
	defer p.publishing.Unlock()
	for {
		err := panics.Catch(p.config.Log, "publishing a version", func() error { return p.commit(ctx, c) })
		if !errors.Is(err, store.ErrConflict) {
			return p.Current(), err
		}
		if err := p.adoptLatest(ctx); err != nil {
			return p.Current(), err
		}
	}
}

// commit makes the version, stores it with its alerts, and serves it.
func (p *Publisher) commit(ctx context.Context, c change) error {
	old := p.Current()
	fresh := old.Successor(c.setup)
	draft := versioning.Next(old.Catalog, time.Now())
	if err := c.edit(draft); err != nil {
		return err
	}
	declared := fresh.Declared
	if fresh.Superseded {
		declared = declared.WithViewsOf(old.Catalog) // this replica must not bring back its own
	}
	if err := declared.Federate(draft); err != nil {
		return err
	}
	// Any edit may change a view's columns. A view's own faults are reported at the start and at each capture.
	_ = declared.DeclareViews(draft)
	impact.MarkLostInputs(draft)
	next, deltas := draft.Finish()
	fresh.Catalog = next
	maps.Copy(fresh.Fingerprints, c.fingerprints)

	// The generation is built first, so that the store never holds a version that the next start could not serve.
	p.complete(fresh)
	if !p.config.Ephemeral && next != old.Catalog {
		raised := p.alertsOf(old, fresh, deltas)
		// A caller that goes away must not leave it unknown whether the version was stored.
		if err := p.config.Store.Publish(context.WithoutCancel(ctx), old.Catalog, next, deltas, c.audit, raised...); err != nil {
			return err
		}
	}
	p.serve(fresh)
	for _, delta := range deltas {
		telemetry.Deltas.WithLabelValues(delta.Source, string(delta.Kind)).Inc()
		p.config.Log.Info("a source changed", "source", delta.Source, "version", delta.Version, "change", delta.Message)
	}
	return nil
}

// complete readies a successor of the current generation. Like serve, it is for the holder of publishing.
func (p *Publisher) complete(fresh *generation.Generation) *generation.Generation {
	fresh.StoredRoles = p.roles.Now()
	fresh.Complete(p.Current())
	return fresh
}

func (p *Publisher) serve(fresh *generation.Generation) {
	p.current.Store(fresh)
	p.feed.Wake()
}

// SetMeanings serves other meanings in a new generation, so that no plan or result outlives those that it was made from.
func (p *Publisher) SetMeanings(meanings generation.Meanings) {
	p.publishing.Lock()
	defer p.publishing.Unlock()
	fresh := p.Current().Successor(nil)
	fresh.Meanings = meanings
	p.serve(p.complete(fresh))
}
