package publisher

import (
	"context"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/query"
	"qis/sources"
)

const slowCheck = 250 * time.Millisecond

func (p *Publisher) watch(source *upstream.Source) {
	// A service sends its whole schema for each check, so one that is slow at that is left in peace for longer.
	const restFactor, longestRest = 50, time.Minute
	var rested time.Time
	for now := range limits.Every(source.Life, p.config.Watch) {
		if now.Before(rested) {
			continue
		}
		started := time.Now()
		err := p.Check(source.Life, source, now, false) // it is logged, and shown in Health
		if took := time.Since(started); err == nil && source.Service() != nil && took > slowCheck {
			rested = started.Add(min(restFactor*took, longestRest))
		}
	}
}

// Check sees to it that a source has been looked at since a moment. Unless forced, only a new fingerprint leads to a capture.
func (p *Publisher) Check(ctx context.Context, source *upstream.Source, since time.Time, force bool) error {
	return source.Check(ctx, since, force, func(ctx context.Context) (*catalog.Schema, error) { return p.recapture(ctx, source, force) })
}

// Source finds a source by the name that a user gave.
func (p *Publisher) Source(name string) (*upstream.Source, error) {
	gen := p.Current()
	if source := gen.Sources.Find(name); source != nil {
		return source, nil
	}
	return nil, query.BadInput("there is no source %q: the sources are %s", name, strings.Join(gen.Declared.SourceNames(), ", "))
}

// Health lists the sources in the order of the configuration.
func (p *Publisher) Health() []upstream.Health {
	gen := p.Current()
	health := make([]upstream.Health, len(gen.Sources))
	for i, source := range gen.Sources {
		health[i] = *source.Health()
		captured := gen.Catalog.Source(source.Name)
		health[i].Kind = source.Kind
		health[i].Captured = captured != nil
		if captured != nil && captured.Service != nil {
			health[i].Problems = captured.Service.Problems
		}
	}
	return health
}

// Running is how many statements a source is running.
func (p *Publisher) Running(name string) int {
	if source := p.Current().Sources.Find(name); source != nil {
		return source.Gate.Running()
	}
	return 0
}

// Capture captures a source now, and publishes any change.
func (p *Publisher) Capture(ctx context.Context, name string) (*catalog.Source, error) {
	source, err := p.Source(name)
	if err != nil {
		return nil, err
	}
	if err := p.Check(ctx, source, time.Now(), true); err != nil {
		if sources.FailureOf(err) == 0 {
			return nil, err
		}
		return nil, &query.Error{Code: query.SourceUnavailable, Element: name, Message: "source " + name + " cannot be captured", Cause: err}
	}
	if !p.config.Ephemeral && source.Service() == nil {
		source.Sampler.Refresh(p.Current().Catalog.Source(name))
		p.sampleNow(ctx, source)
	}
	return p.Current().Catalog.Source(name), nil
}

// catchUpPatience is how long a definition waits for the sources. A check that takes longer goes on without it.
const catchUpPatience = 10 * time.Second

// CatchUp captures the sources that have changed. Call it before checking a new definition, which may name
// what a migration has just made and the watcher has not yet seen.
func (p *Publisher) CatchUp(ctx context.Context) { p.checkAll(ctx, p.Current().Sources) }

// checkAll leaves a source that is down to the watcher, so that it holds up no work on the others.
func (p *Publisher) checkAll(ctx context.Context, all upstream.List) {
	ctx, cancel := context.WithTimeout(ctx, catchUpPatience)
	defer cancel()
	since := time.Now()
	var checks panics.Group
	for _, source := range all {
		if source.Health().Err == nil {
			checks.Go(func() { _ = p.Check(ctx, source, since, false) }) // it is logged, and shown in Health
		}
	}
	checks.Wait()
}

// Recheck checks sources, and reports whether one has been captured since a generation was made.
func (p *Publisher) Recheck(ctx context.Context, gen *generation.Generation, suspects ...string) bool {
	since := time.Now()
	moved := func(name string) bool {
		now, captured := p.Current().Fingerprints[name]
		then, wasCaptured := gen.Fingerprints[name]
		return now != then || captured != wasCaptured
	}
	for _, name := range suspects {
		if source, err := p.Source(name); err == nil && !moved(name) {
			ctx, cancel := source.Gate.Within(ctx)
			_ = p.Check(ctx, source, since, false) // if it fails, the request's own error stands
			cancel()
		}
	}
	return slices.ContainsFunc(suspects, moved)
}
