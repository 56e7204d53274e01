package gateway

import (
	"context"
	"errors"
	"slices"
	"time"

	"qis/internal/gateway/publisher/sampling"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/store"
	"qis/versioning"
)

// leastGrace is how long, at least, a source that has left the configuration stays open for the requests that still read it.
const leastGrace = time.Minute

// declaration is a Config, with what the gateway has seen of its sources. It is immutable.
type declaration struct {
	Config
	gateway *Gateway
	watched []*watched
}

// declare keeps what old knows of each source whose connector is the same.
func (g *Gateway) declare(config Config, old *declaration) *declaration {
	config.Log = g.config.Log
	d := &declaration{Config: config, gateway: g}
	for _, source := range config.Sources {
		known := old.source(source.Name)
		if known == nil || known.Connector != source.Connector {
			known = &watched{Source: source, turn: make(chan struct{}, 1), gate: limits.NewGate(source.Limits)}
			known.sampler = sampling.NewSampler(source.Connector, g.samples)
		}
		d.watched = append(d.watched, known)
	}
	return d
}

// declared is the configuration in force. It does not change during an edit that publish runs.
func (g *Gateway) declared() *declaration { return g.current.Load().declared }

func (d *declaration) source(name string) *watched {
	if d != nil {
		if i := slices.IndexFunc(d.watched, func(w *watched) bool { return w.Name == name }); i >= 0 {
			return d.watched[i]
		}
	}
	return nil
}

func (d *declaration) sourceNames() []string {
	names := make([]string, len(d.watched))
	for i, source := range d.watched {
		names[i] = source.Name
	}
	return names
}

// beyond lists the sources that other lacks.
func (d *declaration) beyond(other *declaration) []*watched {
	return slices.DeleteFunc(slices.Clone(d.watched), func(w *watched) bool { return slices.Contains(other.watched, w) })
}

// apply makes all that a draft declares, but for the schemas of its sources, what d declares.
func (d *declaration) apply(draft *versioning.Draft) error {
	d.declareExports(draft)
	return errors.Join(d.declareQueries(draft), draft.SetLinks(d.Links, d.sourceNames()), d.declareOperations(draft), d.declareRules(draft))
}

// withdraw takes out of a draft what is no longer declared, and so frees its names.
func (d *declaration) withdraw(draft *versioning.Draft) {
	draft.KeepSources(d.sourceNames())
	d.dropUndeclaredOperations(draft)
}

// Reload serves another configuration, or fails and changes nothing. A source whose Connector is
// the one in use goes on as it is. The Gateway owns the new connectors, even if Reload fails.
// Store, Watch, Ephemeral, Plain, RequireCaller, Static and Log stay as they were at Open.
func (g *Gateway) Reload(ctx context.Context, config Config, why store.AuditEntry) error {
	g.reloading.Lock()
	defer g.reloading.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.life, cancel)()
	return g.configure(ctx, config, why)
}

// configure publishes, as one version, whatever has changed in the configuration and in its new sources.
func (g *Gateway) configure(ctx context.Context, config Config, why store.AuditEntry) error {
	old := g.declared()
	next := g.declare(config, old)
	added := next.beyond(old)
	webhooks, err := g.findWebhooks(ctx, config.Webhooks)
	if err = errors.Join(err, checkWritable(config.Sources), g.life.Err()); err == nil {
		// The configuration may name what a migration has just made in a source that stays.
		g.catchUpWithAll(ctx, slices.DeleteFunc(slices.Clone(next.watched), func(w *watched) bool { return slices.Contains(added, w) }))
		err = g.publishDeclared(ctx, next, added, why)
	}
	if err != nil {
		return errors.Join(err, closeSources(added))
	}
	g.noteExportChange(ctx)
	g.warnOfLimits(config.Limits)
	for _, source := range old.beyond(next) {
		g.retire(source, max(old.Timeout, leastGrace))
	}
	for _, source := range added {
		if g.config.Watch > 0 {
			g.keepRunning("the watcher", func() { g.watch(source) })
		}
	}
	g.startSampling(ctx, added)
	g.stopWebhooks()
	var delivering context.Context
	delivering, g.stopWebhooks = context.WithCancel(g.life)
	for _, webhook := range webhooks {
		g.background.Go(func() { webhook.Run(delivering) })
	}
	return nil
}

// retire stops watching a source, and closes it once the requests that read it have had their time.
func (g *Gateway) retire(source *watched, grace time.Duration) {
	source.end()
	g.background.Go(func() {
		select {
		case <-g.life.Done():
		case <-time.After(grace):
		}
		if err := closeSources([]*watched{source}); err != nil {
			g.config.Log.Warn("a source cannot be closed", "source", source.Name, "error", err)
		}
	})
}

func closeSources(closing []*watched) error {
	var errs []error
	for _, source := range closing {
		if source.end != nil {
			source.end()
		}
		source.turn <- struct{}{} // no capture is under way, and none will start
		errs = append(errs, panics.Catch(nil, "closing source "+source.Name, source.Connector.Close))
		<-source.turn
	}
	return errors.Join(errs...)
}
