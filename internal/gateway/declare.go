package gateway

import (
	"context"
	"errors"
	"sync"
	"time"

	"qis/catalog"
	"qis/internal/gateway/publisher/sampling"
	"qis/internal/panics"
	"qis/internal/store"
	"qis/versioning"
)

// publishDeclared captures the sources that a configuration adds, and puts it in force.
//
// A start must not depend on the state of the sources. So a source whose capture cannot be published counts as
// down, and a configuration that has been served before is served again, without the parts that no longer fit.
func (g *Gateway) publishDeclared(ctx context.Context, next *declaration, added []*watched, why store.AuditEntry) error {
	before := g.current.Load()
	settings := next.declaredSettings()
	served, err := g.config.Store.WasServed(ctx, servedKind, settings)
	if err != nil {
		return err
	}
	schemas, witnesses := g.captureAll(ctx, before.catalog, added)
	var published *generation
	fingerprints := map[string]string{}
	for {
		published, err = g.publishAs(ctx, next, why, fingerprints, func(draft *versioning.Draft) error {
			clear(fingerprints)
			next.withdraw(draft)
			if err := g.addCaptures(draft, before.catalog, added, schemas, witnesses, fingerprints); err != nil {
				return err
			}
			misfits := next.apply(draft)
			if misfits != nil && served {
				g.config.Log.Error("the configuration no longer fits the sources, and the rest of it is served", "error", misfits)
				misfits = nil
			}
			return errors.Join(ctx.Err(), misfits)
		})
		refused, isRefusal := errors.AsType[*refusedCapture](err)
		starting := before.schema == nil
		if !isRefusal || !starting || refused.dueToOptions && !served {
			break
		}
		schemas[refused.index] = nil
		g.noteHealth(added[refused.index], nil, refused)
	}
	if err != nil || g.config.Ephemeral {
		return err
	}
	g.config.Store.NoteServed(ctx, g.config.Log, servedKind, settings)
	for i, source := range added {
		if _, captured := fingerprints[source.Name]; captured {
			g.keepEvidence(ctx, source, witnesses[i], before.catalog, published.catalog)
		}
	}
	return nil
}

const servedKind = "gateway"

// declaredSettings is the part of a configuration that is checked against the sources.
func (d *declaration) declaredSettings() []any {
	settings := []any{d.Links, d.Queries, d.Views, d.Functions, d.Roles, d.Operations}
	for _, source := range d.Sources {
		settings = append(settings, source.Name, source.Options)
	}
	return settings
}

// captureAll captures new sources at once, and notes their health. One that cannot be read has a nil schema.
func (g *Gateway) captureAll(ctx context.Context, before *catalog.Catalog, added []*watched) ([]*catalog.Schema, []*sampling.Witness) {
	schemas := make([]*catalog.Schema, len(added))
	witnesses := make([]*sampling.Witness, len(added))
	errs := make([]error, len(added))
	var captures sync.WaitGroup
	for i, source := range added {
		source.life, source.end = context.WithCancel(g.life)
		captures.Go(func() {
			errs[i] = panics.Catch(g.config.Log.With("source", source.Name), "a capture", func() (err error) {
				schemas[i], witnesses[i], err = source.capture(ctx, before)
				return err
			})
		})
	}
	captures.Wait()
	for i, source := range added {
		g.noteHealth(source, schemas[i], errs[i])
	}
	return schemas, witnesses
}

// refusedCapture is a draft's refusal of the schema of the added source at an index.
type refusedCapture struct {
	index int
	err   error
	// dueToOptions says that the fault is in the source's names, types or keys in the configuration.
	dueToOptions bool
}

func (r *refusedCapture) Error() string { return r.err.Error() }

func (r *refusedCapture) Unwrap() error { return r.err }

// addCaptures puts into a draft the schemas that were captured when the catalog was before, and fills in their fingerprints.
// After an error, discard the draft.
func (g *Gateway) addCaptures(
	draft *versioning.Draft, before *catalog.Catalog, added []*watched, schemas []*catalog.Schema, witnesses []*sampling.Witness,
	fingerprints map[string]string,
) error {
	for i, source := range added {
		schema := schemas[i]
		// What another replica has published meanwhile may be newer. The first check will tell.
		if schema == nil || recaptured(before, draft.Catalog(), source.Name) && !agrees(draft.Catalog(), source, schema) {
			continue
		}
		bind := func(draft *versioning.Draft, options versioning.SourceOptions) error {
			log := g.config.Log.With("source", source.Name)
			return panics.Catch(log, "a capture", func() error { return draft.Capture(source.Name, options, schema) })
		}
		draft.Consult(witnesses[i])
		if err := bind(draft, source.Options); err != nil {
			withoutOptions := bind(versioning.Next(before, time.Now()), versioning.SourceOptions{})
			return &refusedCapture{index: i, err: err, dueToOptions: withoutOptions == nil}
		}
		fingerprints[source.Name] = schema.Fingerprint
	}
	return nil
}
