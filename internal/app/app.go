// Package app opens, reloads and closes everything that a command needs: the catalog, the connectors, the gateway and its services.
package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"qis/internal/app/config"
	"qis/internal/gateway"
	"qis/internal/gateway/upstream"
	"qis/internal/impact"
	"qis/internal/limits"
	"qis/internal/service/auth"
	"qis/internal/service/boards"
	"qis/internal/service/continual"
	"qis/internal/service/curator"
	"qis/internal/service/ontology"
	"qis/internal/store"
	"qis/resolvers"
)

// App is an open gateway with all that stands on it.
type App struct {
	*gateway.Gateway
	Curator *curator.Service

	store    *store.Store
	services *resolvers.Services
	mode     Mode
	maker    connectorMaker
	settings atomic.Pointer[config.Config]

	// configuring is held while settings, added and connections change, and guards the last two.
	configuring sync.Mutex
	added       map[string]addedSource
	connections []connection

	stopFollowing context.CancelFunc
	following     sync.WaitGroup
}

// Mode is how a command uses the catalog and the sources.
type Mode struct {
	// Ephemeral leaves the catalog as it is, and makes none where there is none.
	Ephemeral bool
	Watch     time.Duration
	Log       *slog.Logger
	// Progress gives the function that is told how the loading of a source's files goes, or nil.
	Progress func(source string) func(status string)
}

// Open opens the gateway, and then its services.
func Open(ctx context.Context, where Locations, settings *config.Config, mode Mode) (*App, error) {
	location := where.CatalogLocation()
	fresh := !where.HasCatalog()
	if fresh {
		// Look for typos before making a catalog, so that a command that fails leaves nothing behind.
		if err := checkPaths(settings.Sources, nil); err != nil {
			return nil, err
		}
	}
	a := &App{services: &resolvers.Services{}, mode: mode, maker: connectorMaker{Mode: mode, cache: where.fileCache()}, stopFollowing: func() {}}
	if fresh && mode.Ephemeral {
		location = ""
		a.maker.cache = ""
	}
	if err := a.openGateway(ctx, location, settings); err != nil {
		return nil, err
	}
	if err := a.openServices(ctx, settings); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *App) openGateway(ctx context.Context, location string, settings *config.Config) error {
	declared, err := a.maker.connectAll(settings, nil, nil)
	if err != nil {
		return err
	}
	if a.store, err = openStore(ctx, location, settings.Sources); err != nil {
		upstream.CloseAll(sourcesOf(declared))
		return err
	}
	if a.added, err = readAdded(ctx, a.store); err == nil {
		a.connections, err = a.maker.connectAll(settings, a.added, declared)
	}
	if err != nil {
		upstream.CloseAll(sourcesOf(declared))
		return errors.Join(err, a.store.Close())
	}
	a.settings.Store(settings)
	limits.SetTotalMemory(settings.Limits.Total()) // the caches are sized from it
	whole := a.mode.gatewayConfig(settings, sourcesOf(a.connections))
	whole.Store = a.store
	whole.Static = a.services.Static
	if a.Gateway, err = gateway.Open(ctx, whole); err != nil {
		return errors.Join(err, a.store.Close())
	}
	limits.SetTotalMemory(settings.Limits.Total()) // again, now that the catalog is in memory
	return nil
}

func openStore(ctx context.Context, location string, declared []config.Source) (*store.Store, error) {
	catalogs, err := store.Open(ctx, location)
	// A large catalog takes a second to load, and is needed here only to excuse a missing file.
	if err != nil || checkPaths(declared, nil) == nil {
		return catalogs, err
	}
	latest, err := catalogs.Latest(ctx)
	if err == nil {
		err = checkPaths(declared, latest.Sources)
	}
	if err != nil {
		return nil, errors.Join(err, catalogs.Close())
	}
	return catalogs, nil
}

// gatewayConfig is what the gateway takes from qis.yaml, at the start and at each reload.
func (mode Mode) gatewayConfig(settings *config.Config, connected []gateway.Source) gateway.Config {
	return gateway.Config{
		Sources: connected, Links: settings.Links, Queries: settings.Queries, Webhooks: settings.Webhooks,
		Views: settings.Views, Functions: settings.Functions, Roles: settings.Roles,
		Watch: mode.Watch, Timeout: settings.Timeout, Limits: settings.Limits, Ephemeral: mode.Ephemeral, Log: mode.Log,
		Operations: settings.Operations, PersistedOnly: settings.PersistedOnly && !mode.Ephemeral,
		LiveInterval: settings.LiveInterval, History: settings.History,
		Saved: savedReader(settings),
	}
}

// savedReader reads the continual queries, boards and mappings of a catalog, which may be nil, and the mappings of qis.yaml.
func savedReader(settings *config.Config) func(context.Context, *store.Store) (impact.Saved, error) {
	return func(ctx context.Context, catalogs *store.Store) (saved impact.Saved, _ error) {
		var mappingsErr, boardsErr, continualErr error
		saved.FindMapped = ontology.FindMapped
		saved.Mapped, mappingsErr = ontology.MappedElements(ctx, catalogs, settings.OntologySettings().Mappings)
		if catalogs != nil {
			saved.Boards, boardsErr = boards.Dependents(ctx, catalogs)
			saved.Continual, continualErr = continual.Dependents(ctx, catalogs)
		}
		return saved, cmp.Or(mappingsErr, boardsErr, continualErr)
	}
}

func (a *App) openServices(ctx context.Context, settings *config.Config) (err error) {
	services, mode := a.services, a.mode
	a.Curator = services.Attach(a.Gateway)
	if !mode.Ephemeral {
		services.Sources = sourceAdmin{a}
	}
	services.Auth, err = auth.Open(ctx, auth.Config{Settings: settings.Auth, Store: a.store, Ephemeral: mode.Ephemeral, HasRole: a.HasRole, Log: mode.Log})
	if err != nil {
		return err
	}
	services.Ontology, err = ontology.Open(ctx, ontology.Config{
		Settings: settings.OntologySettings(), Gateway: a.Gateway, Store: a.store, Watch: mode.Watch, Ephemeral: mode.Ephemeral, Log: mode.Log,
	})
	if err != nil {
		return err
	}
	return a.openContinual(ctx, settings)
}

// openContinual comes last, since a run may use any other service. Only a server runs anything.
func (a *App) openContinual(ctx context.Context, settings *config.Config) error {
	service, err := continual.Open(continual.Config{
		Gateway: a.Gateway, Store: a.store, Current: a.services.Auth.Current, RememberedFor: a.services.Auth.RememberedFor, Log: a.mode.Log,
	})
	if err != nil {
		return err
	}
	a.services.Continual, a.services.Boards = service, boards.Open(a.store, service)
	a.services.Auth.AdmitGuests(a.services.Boards.Guest)
	if a.mode.Ephemeral {
		return nil
	}
	if err := service.Configure(ctx, settings.Continual); err != nil {
		return err
	}
	service.Start()
	return nil
}

// Close ends all that Open and Server have started, the services first.
func (a *App) Close() {
	a.stopFollowing()
	a.following.Wait()
	if a.services.Continual != nil {
		a.services.Continual.Close()
	}
	if a.services.Auth != nil {
		a.services.Auth.Close()
	}
	if a.services.Ontology != nil {
		a.services.Ontology.Close()
	}
	_ = a.Gateway.Close()
	_ = a.store.Close()
}
