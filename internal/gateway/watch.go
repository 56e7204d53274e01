package gateway

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"qis/catalog"
	"qis/query"
	"qis/sources"
)

// captureTimeout keeps a hung source from holding its turn for ever. A large file takes minutes to load.
const captureTimeout = 15 * time.Minute

// watched is a source, with what the gateway has seen of it.
type watched struct {
	Source
	// turn is held during a check. It is a channel, so that waiting for it can be cancelled.
	turn chan struct{}
	// checked is when the last check started. It and last, the latest capture, are guarded by turn.
	checked time.Time
	last    *catalog.Schema
	health  atomic.Pointer[SourceHealth]
	// disputes, guarded by turn, counts how often one capture has had to undo another replica's.
	disputes disputes
	// life ends when the source leaves the configuration.
	life context.Context
	end  context.CancelFunc
}

// SourceHealth is how the last check of a source went.
type SourceHealth struct {
	Name string
	// Captured says that the catalog has a schema for the source, from this run or an earlier one.
	Captured bool
	Err      error
	// Problems are the parts of the source that cannot be served.
	Problems []string
}

// Health lists the sources in the order of the configuration.
func (g *Gateway) Health() []SourceHealth {
	gen := g.current.Load()
	health := make([]SourceHealth, len(gen.declared.watched))
	for i, source := range gen.declared.watched {
		health[i] = *source.health.Load()
		health[i].Captured = gen.catalog.Source(source.Name) != nil
	}
	return health
}

// noteHealth records the outcome of a check, and logs what is new in it. schema is nil if there was no capture.
func (g *Gateway) noteHealth(source *watched, schema *catalog.Schema, err error) {
	old := source.health.Load()
	if old == nil {
		old = &SourceHealth{}
	}
	now := &SourceHealth{Name: source.Name, Err: err, Problems: old.Problems}
	if schema != nil {
		source.last, now.Problems = schema, nil
		for _, problem := range schema.Problems {
			if now.Problems = append(now.Problems, problem.Message); !slices.Contains(old.Problems, problem.Message) {
				g.config.Log.Warn("part of a source cannot be served", "source", source.Name, "problem", problem.Message)
			}
		}
	}
	switch {
	case err != nil && old.Err == nil:
		g.config.Log.Warn("a source cannot be read", "source", source.Name, "error", err)
	case err == nil && old.Err != nil:
		g.config.Log.Info("a source is back", "source", source.Name)
	}
	source.health.Store(now)
}

func (g *Gateway) watch(source *watched) {
	ticker := time.NewTicker(g.config.Watch)
	defer ticker.Stop()
	for {
		select {
		case <-source.life.Done():
			return
		case now := <-ticker.C:
			_ = g.check(source.life, source, now, false) // it is logged, and shown in Health
		}
	}
}

func (g *Gateway) source(name string) (*watched, error) {
	declared := g.declared()
	if source := declared.source(name); source != nil {
		return source, nil
	}
	return nil, query.Errorf(query.BadUserInput, "there is no source %q: the sources are %s", name, strings.Join(declared.sourceNames(), ", "))
}

// Capture captures a source now, and publishes any change.
func (g *Gateway) Capture(ctx context.Context, name string) (*catalog.Source, error) {
	source, err := g.source(name)
	if err != nil {
		return nil, err
	}
	if err := g.check(ctx, source, time.Now(), true); err != nil {
		if sources.FailureOf(err) == 0 {
			return nil, err
		}
		return nil, &query.Error{Code: query.SourceUnavailable, Element: name, Message: "source " + name + " cannot be captured", Cause: err}
	}
	return g.current.Load().catalog.Source(name), nil
}

// check sees to it that the source has been looked at since a moment. All callers that wait
// during one check share the next, so a crowd that meets one change causes one capture.
// Unless forced, only a new fingerprint leads to a capture.
func (g *Gateway) check(ctx context.Context, source *watched, since time.Time, force bool) error {
	select {
	case source.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if !force && source.checked.After(since) {
		<-source.turn
		return source.health.Load().Err
	}
	source.checked = time.Now()
	// The check serves every caller, so it outlives the one that happened to start it.
	done := make(chan error, 1)
	go func() {
		defer func() { <-source.turn }()
		ctx, cancel := context.WithTimeout(source.life, captureTimeout)
		defer cancel()
		schema, err := g.recapture(ctx, source, force)
		if source.life.Err() == nil {
			g.noteHealth(source, schema, err)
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
