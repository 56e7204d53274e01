package publisher

import (
	"context"
	"errors"
	"strings"
	"time"

	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/internal/limits"
	"qis/internal/store"
	"qis/sources"
)

// minGrace is how long, at least, a source that has left the configuration stays open for the requests that still read it.
const minGrace = time.Minute

// Reload serves another configuration, or fails and changes nothing. A source whose Connector is
// the one in use goes on as it is. The Publisher owns the new connectors, even if Reload fails.
func (p *Publisher) Reload(ctx context.Context, config generation.Config, why store.AuditEntry) error {
	p.reloading.Lock()
	defer p.reloading.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.Life, cancel)()
	return p.configure(ctx, config, why)
}

// configure publishes, as one version, whatever has changed in the configuration and in its new sources.
func (p *Publisher) configure(ctx context.Context, config generation.Config, why store.AuditEntry) error {
	old := p.Current().Setup
	next := p.setUp(config, old)
	added := next.Sources.Without(old.Sources)
	webhooks, err := p.findWebhooks(ctx, config.Webhooks)
	err = errors.Join(err, checkWritable(config.Sources), p.Life.Err())
	if err == nil {
		// The configuration may name what a migration has just made in a source that stays.
		p.checkAll(ctx, next.Sources.Without(added))
		err = p.publishSetup(ctx, next, added, why)
	}
	if err != nil {
		return errors.Join(err, added.Close())
	}

	p.noteExportChange(ctx)
	p.warnOfLimits(config.Limits)
	for _, source := range old.Sources.Without(next.Sources) {
		p.retire(source, max(old.Config.Timeout, minGrace))
	}
	for _, source := range added {
		if p.config.Watch > 0 {
			p.KeepRunning("the watcher", func() { p.watch(source) })
		}
	}
	p.startSampling(ctx, added)
	p.stopWebhooks()
	var delivering context.Context
	delivering, p.stopWebhooks = context.WithCancel(p.Life)
	for _, webhook := range webhooks {
		p.background.Go(func() { webhook.Run(delivering) })
	}
	return nil
}

// setUp keeps each source of old whose connector is the same.
func (p *Publisher) setUp(config generation.Config, old generation.Setup) *generation.Setup {
	config.Store = p.config.Store
	config.Watch = p.config.Watch
	config.Ephemeral = p.config.Ephemeral
	config.Plain = p.config.Plain
	config.Static = p.config.Static
	config.Log = p.config.Log
	setup := &generation.Setup{Config: &config, Declared: config.Declaration(old.Declared.Static)}
	for _, wanted := range config.Sources {
		source := old.Sources.Find(wanted.Name)
		if source == nil || source.Connector != wanted.Connector {
			source = upstream.New(p.Life, wanted, p.Samples, config.Watch > 0, config.Log)
		}
		setup.Sources = append(setup.Sources, source)
	}
	return setup
}

// checkWritable refuses a source that is declared writable and cannot be.
func checkWritable(declared []upstream.Config) error {
	for _, source := range declared {
		_, isService := source.Connector.(sources.Service)
		if _, can := source.Connector.(sources.Writer); source.Options.Writable && !can && !isService {
			return errors.New(strings.TrimPrefix(source.Options.Place+": source "+source.Name, ": ") + ": writable is for PostgreSQL, MySQL, a SQLite file on disk, a GraphQL service, or a source server")
		}
	}
	return nil
}

// warnOfLimits cannot refuse a role that does not exist, since an admin may create it later.
func (p *Publisher) warnOfLimits(settings *limits.Settings) {
	if settings == nil {
		return
	}
	for role := range settings.Roles {
		if !p.HasRole(role) {
			p.config.Log.Warn("limits.roles names a role that does not exist", "role", role)
		}
	}
}

// retire stops watching a source, and closes it once the requests that read it have had their time.
func (p *Publisher) retire(source *upstream.Source, grace time.Duration) {
	source.End()
	p.background.Go(func() {
		select {
		case <-p.Life.Done():
		case <-time.After(grace):
		}
		if err := (upstream.List{source}).Close(); err != nil {
			p.config.Log.Warn("a source cannot be closed", "source", source.Name, "error", err)
		}
	})
}
