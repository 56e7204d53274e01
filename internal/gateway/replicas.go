package gateway

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"time"

	"qis/catalog"
	"qis/versioning"
)

const (
	// followInterval is how soon a replica finds a version that another has published.
	followInterval = 500 * time.Millisecond
	followTimeout  = 30 * time.Second
)

// followReplicas serves what other processes publish. While the store is down, the last generation stays.
func (g *Gateway) followReplicas() {
	ticker := time.NewTicker(followInterval)
	defer ticker.Stop()
	for down := false; ; {
		select {
		case <-g.life.Done():
			return
		case <-ticker.C:
		}
		err := g.Follow(g.life)
		switch {
		case g.life.Err() != nil:
		case err != nil && !down:
			g.config.Log.Warn("the catalog cannot be read, so the last schema stays in force", "error", err)
		case err == nil && down:
			g.config.Log.Info("the catalog is back")
		}
		down = err != nil
	}
}

// Follow serves the newest version in the store, which another replica may have published.
func (g *Gateway) Follow(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	if latest, err := g.config.Store.LatestVersion(ctx); err != nil || latest == g.current.Load().catalog.Version {
		return err
	}
	g.publishing.Lock()
	defer g.publishing.Unlock()
	return g.adoptLatest(ctx)
}

// adoptLatest is Follow for the holder of publishing.
func (g *Gateway) adoptLatest(ctx context.Context) error {
	old := g.current.Load()
	latest, err := g.config.Store.After(ctx, old.catalog)
	if err != nil || latest == old.catalog {
		return err
	}
	fresh := old.successor(nil)
	fresh.catalog = latest
	if old.schema == nil { // nothing is served yet
		g.current.Store(fresh)
		return nil
	}
	fresh.queries = examineQueries(latest)
	if fresh.superseded = !fresh.declared.holdsIn(latest); fresh.superseded && !old.superseded {
		g.config.Log.Warn("another replica has published a different configuration, whose queries, views and links are now served")
	}
	// A connector compiles only against a capture of its own.
	var changed []*watched
	for _, source := range fresh.declared.watched {
		if latest.Source(source.Name) != nil && recaptured(old.catalog, latest, source.Name) {
			delete(fresh.fingerprints, source.Name)
			changed = append(changed, source)
		}
	}
	if err := g.swapIn(old, fresh); err != nil {
		return err
	}
	now := time.Now()
	for _, source := range changed {
		go g.check(source.life, source, now, false) //nolint:errcheck // it is logged, and shown in Health
	}
	return nil
}

// holdsIn reports whether a catalog declares just what d does.
func (d *declaration) holdsIn(c *catalog.Catalog) bool {
	quiet, draft := *d, versioning.Next(c, time.Now())
	quiet.Log = slog.New(slog.DiscardHandler)
	quiet.withdraw(draft)
	_ = quiet.apply(draft) // what is at fault is left out, here as in c
	next, _ := draft.Finish()
	return next == c
}

// viewsInForce declares the views to keep up to date. A superseded replica must not bring back its own.
func (gen *generation) viewsInForce(c *catalog.Catalog) *declaration {
	if !gen.superseded {
		return gen.declared
	}
	d := *gen.declared
	d.Views, d.Functions = nil, nil
	for _, table := range c.Views() {
		d.Views = append(d.Views, View{View: *table.Definition})
	}
	if views := c.Source(catalog.ViewSource); views != nil {
		for name, function := range views.Functions {
			d.Functions = append(d.Functions, Function{Name: name, Function: function})
		}
	}
	return &d
}

// recaptured reports whether two catalogs have different schemas for a source.
func recaptured(a, b *catalog.Catalog, name string) bool {
	x, y := a.Source(name), b.Source(name)
	return x != y && !reflect.DeepEqual(versioning.Captured(x), versioning.Captured(y))
}

// agrees reports whether a catalog has a source as it was captured.
func agrees(c *catalog.Catalog, source *watched, schema *catalog.Schema) bool {
	draft := versioning.Next(c, time.Now())
	return draft.Capture(source.Name, source.Options, schema) == nil && !recaptured(c, draft.Catalog(), source.Name)
}

// disputes keeps two replicas that see a source differently from undoing each other's versions for ever.
type disputes struct {
	fingerprint string
	undone      int
	last        time.Time
}

const (
	mostUndone   = 2
	disputePause = time.Minute
)

// allow says whether a capture may change the catalog.
func (d *disputes) allow(fingerprint string) error {
	if fingerprint == d.fingerprint && d.undone >= mostUndone && time.Since(d.last) < disputePause {
		return errors.New("another replica keeps finding a different schema for it: give all replicas the same source")
	}
	return nil
}

// note counts a capture that changed the catalog although the source had not changed.
func (d *disputes) note(fingerprint string, differed bool) {
	if fingerprint != d.fingerprint {
		*d = disputes{fingerprint: fingerprint}
	} else if differed {
		d.undone, d.last = d.undone+1, time.Now()
	}
}
