package gateway

import (
	"context"
	"errors"
	"fmt"

	"qis/catalog"
	"qis/internal/gateway/publisher/sampling"
	"qis/internal/panics"
	"qis/internal/store"
	"qis/internal/telemetry"
	"qis/sources"
	"qis/versioning"
)

var (
	errOvertaken = errors.New("another replica has published a capture meanwhile")
	errWithdrawn = errors.New("it has been taken out of the configuration")
)

// recapture publishes a source's schema, and returns it. Unless forced, it does nothing while the fingerprint is the same.
func (g *Gateway) recapture(ctx context.Context, source *watched, force bool) (_ *catalog.Schema, err error) {
	// It runs on a goroutine of its own, where a panic would end the process.
	defer func() {
		if reason := recover(); reason != nil {
			err = panics.Log(ctx, g.config.Log.With("source", source.Name), "a capture", reason)
		}
	}()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if known, captured := g.current.Load().fingerprints[source.Name]; captured && !force {
		if fingerprint, err := source.Connector.Fingerprint(ctx); err != nil || fingerprint == known {
			return nil, err
		}
	}
	for {
		before := g.current.Load().catalog
		schema, witness, err := source.capture(ctx, before)
		if err != nil {
			return nil, err
		}
		switch err := g.publishCapture(ctx, source, schema, witness, before); {
		case err == nil:
			return schema, nil
		case !errors.Is(err, errOvertaken):
			return nil, fmt.Errorf("the capture of %s cannot be published: %w", source.Name, err)
		}
	}
}

// capture reads a source's whole schema, which a catalog may have an earlier version of, and the rows that show what has changed since.
func (w *watched) capture(ctx context.Context, before *catalog.Catalog) (_ *catalog.Schema, _ *sampling.Witness, err error) {
	const maxAttempts = 3
	telemetry.Captures.WithLabelValues(w.Name).Inc()
	ctx, span := telemetry.Start(ctx, "capture "+w.Name)
	defer func() { span.End(telemetry.FailureOf(err)) }()
	for attempt := 1; ; attempt++ {
		schema, err := w.Connector.Capture(ctx, versioning.Captured(before.Source(w.Name)))
		if err != nil {
			return nil, nil, err
		}
		witness, err := w.gather(ctx, before, schema)
		switch drifted := sources.FailureOf(err) == sources.Drift; {
		case err == nil, drifted && attempt == maxAttempts: // a table that keeps changing gives no evidence
			return schema, witness, nil
		case !drifted:
			return nil, nil, err
		}
	}
}

// publishCapture publishes a schema that was captured when the catalog was before.
func (g *Gateway) publishCapture(ctx context.Context, source *watched, schema *catalog.Schema, witness *sampling.Witness, before *catalog.Catalog) error {
	audit := store.AuditEntry{Actor: "qis", Action: "capture", Detail: source.Name}
	var differed bool
	published, err := g.publish(ctx, audit, map[string]string{source.Name: schema.Fingerprint}, func(draft *versioning.Draft) error {
		gen := g.current.Load()
		if gen.declared.source(source.Name) != source || gen.superseded && gen.catalog.Source(source.Name) == nil {
			return errWithdrawn
		}
		draft.Consult(witness)
		if err := draft.Capture(source.Name, source.Options, schema); err != nil {
			return err
		}
		if differed = recaptured(gen.catalog, draft.Catalog(), source.Name); differed {
			if recaptured(before, gen.catalog, source.Name) {
				return errOvertaken
			}
			if err := source.disputes.allow(schema.Fingerprint); err != nil {
				return err
			}
		}
		draft.Resample(source.Name, source.last)
		if gen.superseded {
			return nil
		}
		// Links and queries that waited for this source may turn out wrong. That must not hold back its changes.
		d := gen.declared
		d.declareExports(draft)
		for _, err := range []error{d.declareViews(draft), draft.SetLinks(d.Links, d.sourceNames()), d.bindWaitingQueries(draft), d.declareRules(draft)} {
			if err != nil {
				g.config.Log.Error("the configuration does not fit a source", "source", source.Name, "error", err)
			}
		}
		return nil
	})
	if err == nil {
		source.disputes.note(schema.Fingerprint, differed)
		g.keepEvidence(ctx, source, witness, before, published.catalog)
	}
	return err
}
