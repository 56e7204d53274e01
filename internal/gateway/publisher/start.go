package publisher

import (
	"context"
	"errors"
	"sync"
	"time"

	"qis/catalog"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/internal/gateway/upstream/sampling"
	"qis/internal/panics"
	"qis/internal/store"
	"qis/versioning"
)

const servedKind = "gateway"

// firstCapture is that of a source which a configuration adds. schema is nil if the source cannot be read.
type firstCapture struct {
	source  *upstream.Source
	schema  *catalog.Schema
	witness *sampling.Witness
}

// publishSetup captures the sources that a configuration adds, and puts it in force.
//
// A start must not depend on the state of the sources. So a source whose capture cannot be published counts as
// down, and a configuration that has been served before is served again, without the parts that no longer fit.
func (p *Publisher) publishSetup(ctx context.Context, next *generation.Setup, added upstream.List, why store.AuditEntry) error {
	before := p.Current()
	settings := next.Declared.Settings()
	served, err := p.config.Store.WasServed(ctx, servedKind, settings)
	if err != nil {
		return err
	}
	captures := p.captureAll(ctx, before.Catalog, added)
	c := change{audit: why, setup: next, fingerprints: map[string]string{}}
	c.edit = func(draft *versioning.Draft) error {
		clear(c.fingerprints)
		next.Declared.Withdraw(draft)
		// Services are published first, since a table's name can give way with less harm than a name that subgraphs share.
		for _, services := range []bool{true, false} {
			for _, capture := range captures {
				if (capture.source.Service() != nil) != services {
					continue
				}
				if err := p.addCapture(draft, before.Catalog, capture, c.fingerprints); err != nil {
					return err
				}
			}
			if err := next.Declared.Federate(draft); err != nil {
				return err
			}
		}
		misfits := next.Declared.Apply(draft)
		if misfits != nil && served {
			p.config.Log.Error("the configuration no longer fits the sources, and the rest of it is served", "error", misfits)
			misfits = nil
		}
		return errors.Join(ctx.Err(), misfits)
	}
	var published *generation.Generation
	for {
		published, err = p.publish(ctx, c)
		refused, isRefusal := errors.AsType[*refusedCapture](err)
		starting := before.Admin == nil
		if !isRefusal || !starting || refused.dueToOptions && !served {
			break
		}
		refused.capture.schema = nil
		refused.capture.source.NoteCheck(nil, refused)
	}
	if err != nil || p.config.Ephemeral {
		return err
	}
	p.config.Store.NoteServed(ctx, p.config.Log, servedKind, settings)
	for _, capture := range captures {
		if _, captured := c.fingerprints[capture.source.Name]; captured {
			p.keepEvidence(ctx, capture.source, capture.witness, before.Catalog, published.Catalog)
		}
	}
	return nil
}

// captureAll captures new sources at once, and notes their health.
func (p *Publisher) captureAll(ctx context.Context, before *catalog.Catalog, added upstream.List) (captures []*firstCapture) {
	errs := make([]error, len(added))
	var running sync.WaitGroup
	for i, source := range added {
		capture := &firstCapture{source: source}
		captures = append(captures, capture)
		running.Go(func() {
			errs[i] = panics.Catch(p.config.Log.With("source", source.Name), "a capture", func() (err error) {
				capture.schema, capture.witness, err = source.Capture(ctx, before)
				return err
			})
		})
	}
	running.Wait()
	for i, capture := range captures {
		capture.source.NoteCheck(capture.schema, errs[i])
	}
	return captures
}

// refusedCapture is a draft's refusal of a schema.
type refusedCapture struct {
	capture *firstCapture
	err     error
	// dueToOptions says that the fault is in the source's names, types or keys in the configuration.
	dueToOptions bool
}

func (r *refusedCapture) Error() string { return r.err.Error() }

func (r *refusedCapture) Unwrap() error { return r.err }

// addCapture puts into a draft a schema that was captured when the catalog was before, and fills in its fingerprint.
// After an error, discard the draft.
func (p *Publisher) addCapture(draft *versioning.Draft, before *catalog.Catalog, capture *firstCapture, fingerprints map[string]string) error {
	source, schema := capture.source, capture.schema
	// What another replica has published meanwhile may be newer. The first check will tell.
	if schema == nil || recaptured(before, draft.Catalog(), source.Name) && !agrees(draft.Catalog(), source, schema) {
		return nil
	}
	bind := func(draft *versioning.Draft, options versioning.SourceOptions) error {
		log := p.config.Log.With("source", source.Name)
		return panics.Catch(log, "a capture", func() error { return draft.Capture(source.Name, options, schema) })
	}
	draft.Consult(capture.witness)
	if err := bind(draft, source.Options); err != nil {
		withoutOptions := bind(versioning.Next(before, time.Now()), versioning.SourceOptions{})
		return &refusedCapture{capture: capture, err: err, dueToOptions: withoutOptions == nil}
	}
	fingerprints[source.Name] = schema.Fingerprint
	return nil
}
