package upstream

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"qis/catalog"
	"qis/internal/gateway/upstream/sampling"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/telemetry"
	"qis/sources"
	"qis/versioning"
)

// captureTimeout keeps a hung source from holding its turn for ever. A large file takes minutes to load.
const captureTimeout = 15 * time.Minute

// Check sees to it that look has run since a moment, or if forced that it runs now. All callers that wait during
// one check share the next, so a crowd that meets one change causes one capture. look gives its capture, if it made one.
func (s *Source) Check(ctx context.Context, since time.Time, force bool, look func(context.Context) (*catalog.Schema, error)) error {
	if err := s.TakeTurn(ctx); err != nil {
		return err
	}
	if !force && s.checked.After(since) {
		s.EndTurn()
		return s.Health().Err
	}
	s.checked = time.Now()

	// The check serves every caller, so it outlives the one that happened to start it.
	done := make(chan error, 1)
	traced := telemetry.Beside(ctx, s.Life)
	go func() {
		defer s.EndTurn()
		ctx, cancel := context.WithTimeout(traced, captureTimeout)
		defer cancel()
		var schema *catalog.Schema
		err := panics.Catch(s.log, "a capture", func() (err error) {
			schema, err = look(ctx)
			return err
		})
		if s.Life.Err() == nil {
			panics.Run(s.log, "a check of health", func() { s.NoteCheck(schema, err) })
		}
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

var errNoAnswer = errors.New("it does not answer")

// Fingerprint asks the source for its fingerprint, within its check_timeout. The caller must have the turn.
func (s *Source) Fingerprint(ctx context.Context) (string, error) {
	if s.Health().copied { // its check may be a download, and its copy answers meanwhile
		return s.Connector.Fingerprint(ctx)
	}
	patience := cmp.Or(s.Limits.CheckTimeout, limits.DefaultCheckTimeout)
	timed, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	fingerprint, err := s.Connector.Fingerprint(timed)
	switch {
	case err == nil, ctx.Err() != nil:
	case timed.Err() != nil:
		err = sources.Unavailable.Errorf("%w its check within %s (check_timeout)", errNoAnswer, patience)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded): // as when it takes no connection in time
		err = sources.Unavailable.Errorf("%w: %w", errNoAnswer, err)
	}
	return fingerprint, err
}

// Probe fails only if the source does not answer within its check_timeout. A capture would wait far longer,
// and the source would pass for up meanwhile. The caller must have the turn.
func (s *Source) Probe(ctx context.Context) error {
	if s.Health().copied {
		return nil
	}
	if _, err := s.Fingerprint(ctx); errors.Is(err, errNoAnswer) {
		return err
	}
	return nil
}

// TakeTurn waits until no check is under way, and keeps others from starting until EndTurn.
func (s *Source) TakeTurn(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// EndTurn follows a TakeTurn that succeeded.
func (s *Source) EndTurn() { <-s.turn }

// Capture reads a source's whole schema, which a catalog may have an earlier version of, and the rows that show what has changed since.
func (s *Source) Capture(ctx context.Context, before *catalog.Catalog) (_ *catalog.Schema, _ *sampling.Witness, err error) {
	const maxAttempts = 3
	telemetry.Captures.WithLabelValues(s.Name).Inc()
	ctx, span := telemetry.Start(ctx, "capture "+s.Name)
	defer func() { span.End(telemetry.FailureOf(err)) }()
	for attempt := 1; ; attempt++ {
		schema, err := s.Connector.Capture(ctx, versioning.Captured(before.Source(s.Name)))
		if err != nil {
			return nil, nil, err
		}
		witness, err := s.gather(ctx, before, schema)
		switch drifted := sources.FailureOf(err) == sources.Drift; {
		case err == nil, drifted && attempt == maxAttempts: // a table that keeps changing gives no evidence
			return schema, witness, nil
		case !drifted:
			return nil, nil, err
		}
	}
}

// gather reads the evidence for a schema that was captured when the catalog was before.
func (s *Source) gather(ctx context.Context, before *catalog.Catalog, schema *catalog.Schema) (*sampling.Witness, error) {
	if schema.Service != nil || !slices.ContainsFunc(before.Sources, func(known *catalog.Source) bool { return known.Name == s.Name }) {
		return sampling.NoEvidence(schema), nil
	}
	return s.Sampler.Gather(ctx, before, schema, func(draft *versioning.Draft) error { return draft.Capture(s.Name, s.Options, schema) })
}

// Disputes keeps two replicas that see a source differently from undoing each other's versions for ever.
type Disputes struct {
	fingerprint string
	undone      int
	last        time.Time
}

const (
	maxUndone    = 2
	disputePause = time.Minute
)

// Allow says whether a capture may change the catalog.
func (d *Disputes) Allow(fingerprint string) error {
	if fingerprint == d.fingerprint && d.undone >= maxUndone && time.Since(d.last) < disputePause {
		return errors.New("another replica keeps finding a different schema for it: give all replicas the same source")
	}
	return nil
}

// Note counts a capture that changed the catalog although the source had not changed.
func (d *Disputes) Note(fingerprint string, differed bool) {
	if fingerprint != d.fingerprint {
		*d = Disputes{fingerprint: fingerprint}
	} else if differed {
		d.undone++
		d.last = time.Now()
	}
}
