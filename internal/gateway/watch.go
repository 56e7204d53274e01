package gateway

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"qis/catalog"
	"qis/internal/gateway/publisher/sampling"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/telemetry"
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
	gate    *limits.Gate
	sampler *sampling.Sampler
	// disputes, guarded by turn, counts how often one capture has had to undo another replica's.
	disputes disputes
	// life ends when the source leaves the configuration.
	life context.Context
	end  context.CancelFunc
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
	if !g.config.Ephemeral {
		source.sampler.Refresh(g.current.Load().catalog.Source(name))
		g.sampleNow(ctx, source)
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
	done, traced := make(chan error, 1), telemetry.Beside(ctx, source.life)
	go func() {
		defer func() { <-source.turn }()
		ctx, cancel := context.WithTimeout(traced, captureTimeout)
		defer cancel()
		schema, err := g.recapture(ctx, source, force)
		if source.life.Err() == nil {
			panics.Run(g.config.Log, "a check of health", func() { g.noteHealth(source, schema, err) })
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
