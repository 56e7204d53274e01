package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"qis/internal/app/config"
	"qis/internal/gateway"
	"qis/internal/service/auth"
	"qis/internal/service/ontology"
	"qis/internal/store"
	"qis/resolvers"
)

const (
	defaultConfig  = "qis.yaml"
	defaultCatalog = ".qis/catalog.db"
)

// locations are the flags that every command takes. Each is empty where it was not given.
type locations struct{ config, catalog string }

// load reads the configuration, and adds the sources of the command line to it.
func (l locations) load(args []string) (*config.Config, error) {
	settings := config.Default()
	if l.config != "" || exists(defaultConfig) {
		var err error
		if settings, err = config.Load(cmp.Or(l.config, defaultConfig)); err != nil {
			return nil, err
		}
	}
	return settings, addSources(settings, args)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

var errNoSources = errors.New("there are no sources: name a database or a data file, list them in " +
	defaultConfig + ", or try `qis demo`")

func lacksSources(settings *config.Config) bool {
	return len(settings.Sources) == 0 && !settings.Allowance.Declared
}

// federation is an open gateway with its catalog.
type federation struct {
	*gateway.Gateway
	store    *store.Store
	services *resolvers.Services
	how      manner
	maker    connectorMaker
	settings atomic.Pointer[config.Config]

	// configuring is held while settings, added and connections change, and guards the last two.
	configuring sync.Mutex
	added       map[string]addedSource
	connections []connection

	stopFollowing context.CancelFunc
	following     sync.WaitGroup
}

func (f *federation) close() {
	f.stopFollowing()
	f.following.Wait()
	if f.services.Continual != nil {
		f.services.Continual.Close()
	}
	if f.services.Auth != nil {
		f.services.Auth.Close()
	}
	if f.services.Ontology != nil {
		f.services.Ontology.Close()
	}
	_ = f.Close()
	_ = f.store.Close()
}

// manner is how a command uses the catalog and the sources.
type manner struct {
	// ephemeral leaves the catalog as it is, and makes none where there is none.
	ephemeral bool
	watch     time.Duration
	log       *slog.Logger
}

func (l locations) open(ctx context.Context, settings *config.Config, how manner) (*federation, error) {
	location, fresh := l.catalogLocation(), !l.hasCatalog()
	if fresh {
		// Look for typos before making a catalog, so that a command that fails leaves nothing behind.
		if err := checkPaths(settings.Sources, nil); err != nil {
			return nil, err
		}
	}
	services := &resolvers.Services{}
	f := &federation{services: services, how: how, maker: connectorMaker{cache: l.fileCache(), log: how.log}, stopFollowing: func() {}}
	if fresh && how.ephemeral {
		location, f.maker.cache = "", ""
	}
	if err := f.openGateway(ctx, location, settings); err != nil {
		return nil, err
	}
	opened, catalogs := f.Gateway, f.store
	if !how.ephemeral {
		services.Sources = sourceAdmin{f}
	}
	var err error
	logins := auth.Config{Settings: settings.Auth, Store: catalogs, Ephemeral: how.ephemeral, HasRole: opened.HasRole, Log: how.log}
	if services.Auth, err = auth.Open(ctx, logins); err != nil {
		f.close()
		return nil, err
	}
	concepts := ontology.Config{
		Settings: settings.OntologySettings(), Gateway: opened, Store: catalogs, Watch: how.watch, Ephemeral: how.ephemeral, Log: how.log,
	}
	if services.Ontology, err = ontology.Open(ctx, concepts); err != nil {
		f.close()
		return nil, err
	}
	if err := f.openContinual(ctx, settings); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *federation) openGateway(ctx context.Context, location string, settings *config.Config) error {
	declared, err := f.connectAll(settings, nil, nil)
	if err != nil {
		return err
	}
	if f.store, err = openStore(ctx, location, settings.Sources); err != nil {
		closeAll(sourcesOf(declared))
		return err
	}
	if f.added, err = readAdded(ctx, f.store); err == nil {
		f.connections, err = f.connectAll(settings, f.added, declared)
	}
	if err != nil {
		closeAll(sourcesOf(declared))
		return errors.Join(err, f.store.Close())
	}
	f.settings.Store(settings)
	whole := f.how.gatewayConfig(settings, sourcesOf(f.connections))
	whole.Store, whole.Static = f.store, f.services.Static
	if f.Gateway, err = gateway.Open(ctx, whole); err != nil {
		return errors.Join(err, f.store.Close())
	}
	return nil
}

// gatewayConfig is what the gateway takes from qis.yaml, at the start and at each reload.
func (how manner) gatewayConfig(settings *config.Config, connected []gateway.Source) gateway.Config {
	return gateway.Config{
		Sources: connected, Links: settings.Links, Queries: settings.Queries, Webhooks: settings.Webhooks,
		Views: settings.Views, Functions: settings.Functions, Roles: settings.Roles,
		Watch: how.watch, Timeout: settings.Timeout, Limits: settings.Limits, Ephemeral: how.ephemeral, Log: how.log,
		Operations: settings.Operations, PersistedOnly: settings.PersistedOnly && !how.ephemeral,
		LiveInterval:  settings.LiveInterval,
		Saved:         savedReader(settings),
		RequireCaller: settings.Auth != nil && !how.ephemeral,
	}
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

// openOnce opens the federation for one command, which may share its catalog with a server.
func (l locations) openOnce(ctx context.Context, settings *config.Config, stderr io.Writer) (*federation, error) {
	log := slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	opened, err := l.open(ctx, settings, manner{ephemeral: true, log: log})
	if err == nil {
		opened.warn(stderr)
	}
	return opened, err
}

// warn says which sources cannot be read, in whole or in part.
func (f *federation) warn(stderr io.Writer) {
	for _, source := range f.Health() {
		if source.Err != nil {
			fmt.Fprintf(stderr, "qis: warning: source %s cannot be read: %v\n", source.Name, source.Err)
		}
		for _, problem := range slices.Concat(source.Problems, source.Warnings) {
			fmt.Fprintf(stderr, "qis: warning: source %s: %s\n", source.Name, problem)
		}
	}
}
