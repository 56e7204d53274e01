// Package gateway answers requests. It takes each through the pipeline (lower, repair, authorize, plan, execute)
// on its caller's view of the current generation.
package gateway

import (
	"context"
	"log/slog"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/live"
	"qis/internal/gateway/publisher"
	"qis/internal/gateway/upstream"
	"qis/internal/gateway/usage"
)

type (
	// Config is all that a Gateway is made from.
	Config = generation.Config
	// Source is a configured source.
	Source = upstream.Config
	// Reference stands for the text of a request.
	Reference = generation.Reference
)

// Gateway is safe for concurrent use. Every request needs an access.Caller in its context.
type Gateway struct {
	*publisher.Publisher
	Usage *usage.Recorder

	log  *slog.Logger
	live live.Hub[liveKey, polled]
}

// Open captures the sources and starts to watch them. A source that is down does not stop it,
// but a mistake in config does. The Gateway owns the connectors, even if Open fails.
func Open(ctx context.Context, config Config) (_ *Gateway, err error) {
	g := &Gateway{Usage: &usage.Recorder{Store: config.Store}}
	if !config.Ephemeral {
		if err := g.Usage.Start(ctx); err != nil {
			upstream.CloseAll(config.Sources)
			return nil, err
		}
	}
	g.Publisher, err = publisher.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	g.log = g.Current().Config.Log
	if !config.Ephemeral {
		g.KeepRunning("the refresher of results", g.keepResultsFresh)
		g.KeepRunning("the recorder of usage", func() { g.Usage.Run(g.Life, g.log) })
	}
	return g, nil
}

type generationKey struct{}

// Generation is the one that a query runs on, so that its resolvers all see one version. Outside a query, it is the current one.
func (g *Gateway) Generation(ctx context.Context) *generation.Generation {
	if gen, ok := ctx.Value(generationKey{}).(*generation.Generation); ok {
		return gen
	}
	return g.Current()
}

// Catalog is all that sources export, as of the version that a request runs on. It is for curators.
func (g *Gateway) Catalog(ctx context.Context) *catalog.Catalog {
	return g.Generation(ctx).Policies.Of(access.Admin).Catalog()
}
