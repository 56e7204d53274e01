package gateway

import (
	"context"
	"errors"
	"maps"
	"time"

	"qis/internal/engine/access"
	"qis/internal/panics"
	"qis/internal/store"
	"qis/versioning"
)

// publish makes the next catalog version by edit, stores it, and swaps in its generation.
// fingerprints, which edit may fill, are those of the captures in the version.
func (g *Gateway) publish(ctx context.Context, audit store.AuditEntry, fingerprints map[string]string, edit func(*versioning.Draft) error) (*generation, error) {
	return g.publishAs(ctx, nil, audit, fingerprints, edit)
}

// publishAs is publish that also puts a configuration in force, unless that is nil.
// If another replica has published first, edit runs again on that one's version.
func (g *Gateway) publishAs(
	ctx context.Context, declared *declaration, audit store.AuditEntry, fingerprints map[string]string, edit func(*versioning.Draft) error,
) (*generation, error) {
	g.publishing.Lock()
	defer g.publishing.Unlock()
	for {
		old := g.current.Load()
		fresh := old.successor(declared)
		err := panics.Catch(g.config.Log, "publishing a version", func() error { return g.commit(ctx, old, fresh, audit, fingerprints, edit) })
		if errors.Is(err, store.ErrConflict) {
			if err = g.adoptLatest(ctx); err == nil {
				continue
			}
		}
		if err != nil {
			return nil, err
		}
		return fresh, nil
	}
}

// successor starts the next generation, with a new configuration unless that is nil.
func (gen *generation) successor(declared *declaration) *generation {
	fresh := &generation{declared: declared, policies: gen.policies, fingerprints: map[string]string{}}
	if declared == nil {
		fresh.declared, fresh.superseded = gen.declared, gen.superseded
	}
	for name, fingerprint := range gen.fingerprints {
		if fresh.declared.source(name) == gen.declared.source(name) {
			fresh.fingerprints[name] = fingerprint
		}
	}
	return fresh
}

// commit gives fresh the version that edit makes of old's, stores that with its alerts, and serves it.
func (g *Gateway) commit(
	ctx context.Context, old, fresh *generation, audit store.AuditEntry, fingerprints map[string]string, edit func(*versioning.Draft) error,
) error {
	draft := versioning.Next(old.catalog, time.Now())
	if err := edit(draft); err != nil {
		return err
	}
	// Any edit may change a view's columns. A view's own faults are reported at the start and at each capture.
	_ = fresh.viewsInForce(old.catalog).declareViews(draft)
	markLostInputs(draft)
	next, deltas := draft.Finish()
	fresh.catalog, fresh.queries = next, old.queriesAt(next)
	maps.Copy(fresh.fingerprints, fingerprints)
	// The generation is built first, so that the store never holds a version that the next start could not serve.
	if err := g.complete(old, fresh); err != nil {
		return err
	}
	if !g.config.Ephemeral && next != old.catalog {
		alerts := g.alertsOf(old, fresh, deltas)
		// A caller that goes away must not leave it unknown whether the version was stored.
		err := g.config.Store.Publish(context.WithoutCancel(ctx), old.catalog, next, deltas, audit, alerts...)
		if err != nil {
			return err
		}
	}
	g.current.Store(fresh)
	g.feed.Wake()
	countDeltas(deltas)
	for _, delta := range deltas {
		g.config.Log.Info("a source changed", "source", delta.Source, "version", delta.Version, "change", delta.Message)
	}
	return nil
}

// swapIn completes a generation whose catalog is already stored, and serves it in place of old.
func (g *Gateway) swapIn(old, fresh *generation) error {
	if err := g.complete(old, fresh); err != nil {
		return err
	}
	g.current.Store(fresh)
	g.feed.Wake()
	return nil
}

// complete gives a generation that has its catalog all else that a request needs.
func (g *Gateway) complete(old, fresh *generation) error {
	fresh.policies, fresh.faces, fresh.storedRoles = old.policies, old.faces, g.roles.Now()
	if fresh.catalog != old.policies.Catalog() || fresh.declared != old.declared || fresh.storedRoles != old.storedRoles {
		fresh.policies = access.New(fresh.catalog, allRoles(fresh.declared.Roles, rolesIn(fresh.storedRoles)))
		fresh.faces = &faces{}
	}
	fresh.policy = fresh.policies.Of(access.Admin)
	admins := g.faceOf(fresh, fresh.policy)
	fresh.schema, fresh.static = admins.schema, admins.static
	return g.equip(fresh)
}
