package app

import (
	"context"
	"errors"
	"os"
	"slices"

	"qis/internal/app/config"
	"qis/internal/gateway/upstream"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/server"
	"qis/internal/server/site"
	"qis/internal/store"
	"qis/sources/wire"
)

// Server gives the routes, with those of a source server if forGateways is set. From now until Close, the App reads its
// configuration again by load at each signal, follows the sources that other replicas add, and retires what nothing uses.
func (a *App) Server(ctx context.Context, forGateways bool, signals <-chan os.Signal, load func() (*config.Config, error)) *server.Server {
	settings, log := a.settings.Load(), a.mode.Log
	a.warnOfIdleKeys(settings)
	settings.Auth.NoteServed(ctx, a.store, log)

	ctx, a.stopFollowing = context.WithCancel(ctx)
	a.following.Go(func() { addedSources(a.store).Watch(ctx, a.followAdded) })
	a.following.Go(func() { a.keepReloading(ctx, signals, load) })
	a.following.Go(func() {
		panics.Restart(ctx, log, "the retirement of what is unused", func() { a.Curator.KeepRetiringUnused(ctx) })
	})

	routes := server.New(a.Gateway, a.services.Auth, log)
	if forGateways {
		routes.Mount(wire.Root, site.New(site.Config{Gateway: a.Gateway, Mappings: a.services.Ontology.Exported, Log: log}))
	}
	return routes
}

func (a *App) keepReloading(ctx context.Context, signals <-chan os.Signal, load func() (*config.Config, error)) {
	log := a.mode.Log
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
		}
		err := panics.Catch(log, "a reload", func() error { return a.reload(ctx, load) })
		if err != nil {
			log.Error("the configuration was not reloaded, and the old one stays in force", "error", WithoutPasswords(err.Error()))
		} else {
			log.Info("the configuration was reloaded")
		}
	}
}

func (a *App) reload(ctx context.Context, load func() (*config.Config, error)) error {
	settings, err := load()
	if err != nil {
		return err
	}
	a.configuring.Lock()
	defer a.configuring.Unlock()
	if err := errors.Join(checkPaths(settings.Sources, a.Catalog(ctx).Sources), a.services.Auth.Vet(settings.Auth, a.WouldHaveRole(settings.Roles))); err != nil {
		return err
	}
	old, why := a.settings.Load(), store.AuditEntry{Actor: "qis", Action: "reload"}
	if err := a.configure(ctx, settings, a.added, why); err != nil {
		return err
	}
	err = panics.Catch(a.mode.Log, "a reload", func() error { return a.configureServices(ctx, settings) })
	if err != nil {
		return errors.Join(err, a.configure(ctx, old, a.added, why), a.configureServices(ctx, old))
	}
	return nil
}

// configureServices gives new settings to what stands on the gateway.
func (a *App) configureServices(ctx context.Context, settings *config.Config) error {
	a.warnOfIdleKeys(settings)
	if err := a.services.Ontology.Configure(ctx, settings.OntologySettings()); err != nil {
		return err
	}
	if err := a.services.Auth.Configure(settings.Auth); err != nil {
		return err
	}
	settings.Auth.NoteServed(ctx, a.store, a.mode.Log)
	return a.services.Continual.Configure(ctx, settings.Continual)
}

// configure serves a configuration with some added sources, or changes nothing. The caller holds configuring.
// A ready connection takes the place of a new one, and is the gateway's from then on.
func (a *App) configure(ctx context.Context, settings *config.Config, added map[string]addedSource, why store.AuditEntry, ready ...connection) error {
	connections, err := a.maker.connectAll(settings, added, slices.Concat(ready, a.connections))
	if err != nil {
		upstream.CloseAll(sourcesOf(ready))
		return err
	}
	if err := a.Reload(ctx, a.mode.gatewayConfig(settings, sourcesOf(connections)), why); err != nil {
		return err
	}
	limits.SetTotalMemory(settings.Limits.Total())
	a.settings.Store(settings)
	a.added, a.connections = added, connections
	return nil
}

// warnOfIdleKeys catches a misspelt role, whose callers would get the source's other key. It may yet be made through the API.
func (a *App) warnOfIdleKeys(settings *config.Config) {
	for _, source := range settings.Sources {
		for role := range source.RoleKeys {
			if !a.HasRole(role) {
				a.mode.Log.Warn("role_keys names a role that does not exist", "source", source.Name, "role", role)
			}
		}
	}
}
