package publisher

import (
	"context"
	"errors"
	"fmt"

	"qis/catalog"
	"qis/internal/gateway/upstream"
	"qis/internal/gateway/upstream/sampling"
	"qis/internal/store"
	"qis/versioning"
)

var (
	errOvertaken = errors.New("another replica has published a capture meanwhile")
	errWithdrawn = errors.New("it has been taken out of the configuration")
)

// recapture publishes a source's schema, and returns it. Unless forced, it does nothing while the fingerprint is the same.
func (p *Publisher) recapture(ctx context.Context, source *upstream.Source, force bool) (*catalog.Schema, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	known, captured := p.Current().Fingerprints[source.Name]
	switch {
	case captured && force:
		if err := source.Probe(ctx); err != nil {
			return nil, err
		}
	case captured:
		if fingerprint, err := source.Fingerprint(ctx); err != nil || fingerprint == known {
			return nil, err
		}
	}
	for {
		before := p.Current().Catalog
		schema, witness, err := source.Capture(ctx, before)
		if err != nil {
			return nil, err
		}
		switch err := p.publishCapture(ctx, source, schema, witness, before); {
		case err == nil:
			return schema, nil
		case !errors.Is(err, errOvertaken):
			return nil, fmt.Errorf("the capture of %s cannot be published: %w", source.Name, err)
		}
	}
}

// publishCapture publishes a schema that was captured when the catalog was before.
func (p *Publisher) publishCapture(ctx context.Context, source *upstream.Source, schema *catalog.Schema, witness *sampling.Witness, before *catalog.Catalog) error {
	audit := store.AuditEntry{Actor: "qis", Action: "capture", Detail: source.Name}
	var differed bool
	edit := func(draft *versioning.Draft) error {
		gen := p.Current()
		if gen.Sources.Find(source.Name) != source || gen.Superseded && gen.Catalog.Source(source.Name) == nil {
			return errWithdrawn
		}
		draft.Consult(witness)
		if err := draft.Capture(source.Name, source.Options, schema); err != nil {
			return err
		}
		differed = recaptured(gen.Catalog, draft.Catalog(), source.Name)
		if differed {
			if recaptured(before, gen.Catalog, source.Name) {
				return errOvertaken
			}
			if err := source.Disputes.Allow(schema.Fingerprint); err != nil {
				return err
			}
		}
		draft.Resample(source.Name, source.LastCapture)
		if gen.Superseded {
			return nil
		}
		// Links and queries that waited for this source may turn out wrong. That must not hold back its changes.
		if err := gen.Declared.Refit(draft); err != nil {
			p.config.Log.Error("the configuration does not fit a source", "source", source.Name, "error", err)
		}
		return nil
	}
	published, err := p.publish(ctx, change{audit: audit, edit: edit, fingerprints: map[string]string{source.Name: schema.Fingerprint}})
	if err == nil {
		source.Disputes.Note(schema.Fingerprint, differed)
		p.keepEvidence(ctx, source, witness, before, published.Catalog)
	}
	return err
}
