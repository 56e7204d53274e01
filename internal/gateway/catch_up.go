package gateway

import (
	"context"
	"time"

	"qis/internal/panics"
)

// catchUpPatience is how long a definition waits for the sources. A check that takes longer goes on without it.
const catchUpPatience = 10 * time.Second

// CatchUp captures the sources that have changed. Call it before checking a new definition, which may name
// what a migration has just made and the watcher has not yet seen.
func (g *Gateway) CatchUp(ctx context.Context) { g.catchUpWithAll(ctx, g.declared().watched) }

// catchUpWithAll leaves a source that is down to the watcher, so that it holds up no work on the others.
func (g *Gateway) catchUpWithAll(ctx context.Context, all []*watched) {
	ctx, cancel := context.WithTimeout(ctx, catchUpPatience)
	defer cancel()
	since := time.Now()
	var checks panics.Group
	for _, source := range all {
		if source.health.Load().Err == nil {
			checks.Go(func() { _ = g.check(ctx, source, since, false) }) // it is logged, and shown in Health
		}
	}
	checks.Wait()
}
