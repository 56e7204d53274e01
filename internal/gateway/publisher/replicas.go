package publisher

import (
	"context"
	"reflect"
	"time"

	"qis/catalog"
	"qis/internal/gateway/upstream"
	"qis/internal/limits"
	"qis/versioning"
)

const (
	// followInterval is how soon a replica finds a version that another has published.
	followInterval = 500 * time.Millisecond
	followTimeout  = 30 * time.Second
)

// followReplicas serves what other processes publish. While the store is down, the last generation stays.
func (p *Publisher) followReplicas() {
	down := false
	for range limits.Every(p.Life, followInterval) {
		err := p.Follow(p.Life)
		switch {
		case p.Life.Err() != nil:
		case err != nil && !down:
			p.config.Log.Warn("the catalog cannot be read, so the last schema stays in force", "error", err)
		case err == nil && down:
			p.config.Log.Info("the catalog is back")
		}
		down = err != nil
	}
}

// Follow serves the newest version in the store, which another replica may have published.
func (p *Publisher) Follow(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	if latest, err := p.config.Store.LatestVersion(ctx); err != nil || latest == p.Current().Catalog.Version {
		return err
	}
	p.publishing.Lock()
	defer p.publishing.Unlock()
	return p.adoptLatest(ctx)
}

// adoptLatest is Follow for the holder of publishing.
func (p *Publisher) adoptLatest(ctx context.Context) error {
	old := p.Current()
	latest, err := p.config.Store.After(ctx, old.Catalog)
	if err != nil || latest == old.Catalog {
		return err
	}
	fresh := old.Successor(nil)
	fresh.Catalog = latest
	if old.Admin == nil { // nothing is served yet
		p.current.Store(fresh)
		return nil
	}
	fresh.Superseded = !fresh.Declared.HoldsIn(latest)
	if fresh.Superseded && !old.Superseded {
		p.config.Log.Warn("another replica has published a different configuration, whose queries, views and links are now served")
	}
	// A connector compiles only against a capture of its own.
	var changed upstream.List
	for _, source := range fresh.Sources {
		if latest.Source(source.Name) != nil && recaptured(old.Catalog, latest, source.Name) {
			delete(fresh.Fingerprints, source.Name)
			changed = append(changed, source)
		}
	}
	p.serve(p.complete(fresh))
	now := time.Now()
	for _, source := range changed {
		go p.Check(source.Life, source, now, false) //nolint:errcheck // it is logged, and shown in Health
	}
	return nil
}

// recaptured reports whether two catalogs have different schemas for a source.
func recaptured(a, b *catalog.Catalog, name string) bool {
	x, y := a.Source(name), b.Source(name)
	return x != y && !reflect.DeepEqual(capturedBeyond(x, y), capturedBeyond(y, x))
}

// capturedBeyond is a source's schema without the tables that another version of it shares, which are most.
func capturedBeyond(source, other *catalog.Source) *catalog.Schema {
	if source == nil || other == nil {
		return versioning.Captured(source)
	}
	rest := *source
	rest.Tables = nil
	for i, table := range source.Tables {
		if i >= len(other.Tables) || other.Tables[i] != table {
			rest.Tables = append(rest.Tables, table)
		}
	}
	return versioning.Captured(&rest)
}

// agrees reports whether a catalog has a source as it was captured.
func agrees(c *catalog.Catalog, source *upstream.Source, schema *catalog.Schema) bool {
	draft := versioning.Next(c, time.Now())
	return draft.Capture(source.Name, source.Options, schema) == nil && !recaptured(c, draft.Catalog(), source.Name)
}
