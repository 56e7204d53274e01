package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"reflect"
	"slices"
	"syscall"

	"qis/internal/app/config"
	"qis/internal/gateway"
	"qis/internal/panics"
	"qis/internal/store"
)

// connection is a source in use, with all that its connector was made from.
type connection struct {
	gateway.Source
	declared config.Source
	indexes  map[string][][]string
}

// hangups must be called before the gateway opens, since a SIGHUP that nobody waits for ends the process.
func hangups() (received <-chan os.Signal, stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	return signals, func() { signal.Stop(signals) }
}

// keepCurrent reads the configuration again at each signal, and follows the sources that other replicas add, until close.
func (f *federation) keepCurrent(ctx context.Context, signals <-chan os.Signal, load func() (*config.Config, error)) {
	ctx, f.stopFollowing = context.WithCancel(ctx)
	f.following.Go(func() { addedSources(f.store).Watch(ctx, f.followAdded) })
	f.following.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-signals:
			}
			err := panics.Catch(f.how.log, "a reload", func() error { return f.reload(ctx, load) })
			if err != nil {
				f.how.log.Error("the configuration was not reloaded, and the old one stays in force", "error", withoutPasswords(err.Error()))
			} else {
				f.how.log.Info("the configuration was reloaded")
			}
		}
	})
}

func (f *federation) reload(ctx context.Context, load func() (*config.Config, error)) error {
	settings, err := load()
	if err != nil {
		return err
	}
	f.configuring.Lock()
	defer f.configuring.Unlock()
	if err := errors.Join(checkPaths(settings.Sources, f.Catalog(ctx).Sources), f.services.Auth.Vet(settings.Auth, f.WouldHaveRole(settings.Roles))); err != nil {
		return err
	}
	old, why := f.settings.Load(), store.AuditEntry{Actor: "qis", Action: "reload"}
	if err := f.configure(ctx, settings, f.added, why); err != nil {
		return err
	}
	err = panics.Catch(f.how.log, "a reload", func() error { return f.configureServices(ctx, settings) })
	if err != nil {
		return errors.Join(err, f.configure(ctx, old, f.added, why), f.configureServices(ctx, old))
	}
	return nil
}

// configureServices gives new settings to what stands on the gateway.
func (f *federation) configureServices(ctx context.Context, settings *config.Config) error {
	f.warnOfIdleKeys(settings)
	if err := f.services.Ontology.Configure(ctx, settings.OntologySettings()); err != nil {
		return err
	}
	if err := f.services.Auth.Configure(settings.Auth); err != nil {
		return err
	}
	settings.Auth.NoteServed(ctx, f.store, f.how.log)
	return f.services.Continual.Configure(ctx, settings.Continual)
}

// configure serves a configuration with some added sources, or changes nothing. The caller holds configuring.
// A ready connection takes the place of a new one, and is the gateway's from then on.
func (f *federation) configure(ctx context.Context, settings *config.Config, added map[string]addedSource, why store.AuditEntry, ready ...connection) error {
	connections, err := f.connectAll(settings, added, slices.Concat(ready, f.connections))
	if err != nil {
		closeAll(sourcesOf(ready))
		return err
	}
	if err := f.Reload(ctx, f.how.gatewayConfig(settings, sourcesOf(connections)), why); err != nil {
		return err
	}
	f.settings.Store(settings)
	f.added, f.connections = added, connections
	return nil
}

// connectAll connects the sources of a configuration and the added ones, but for those that an open connection serves as they are.
func (f *federation) connectAll(settings *config.Config, added map[string]addedSource, open []connection) ([]connection, error) {
	var connections, made []connection
	connect := func(source config.Source) error {
		wanted := describeConnection(settings, source)
		if i := slices.IndexFunc(open, wanted.equal); i >= 0 {
			connections = append(connections, open[i])
			return nil
		}
		fresh, err := f.connect(settings, source)
		if err == nil {
			connections, made = append(connections, fresh), append(made, fresh)
		}
		return err
	}
	var mistakes []error
	for _, source := range settings.Sources {
		if err := connect(source); err != nil {
			mistakes = append(mistakes, located(source, err))
		}
	}
	if len(mistakes) > 0 {
		closeAll(sourcesOf(made))
		return nil, errors.Join(mistakes...)
	}
	for name, source := range undeclared(settings, added) {
		// What was right when it was added, or is on another replica, must not stop this one.
		declared, err := settings.Allowance.Source(name, source.URL, string(source.Options))
		if err == nil {
			err = connect(declared)
		}
		if err != nil {
			connections = append(connections, connection{Source: gateway.Source{Name: name, Connector: &unconnected{err}}})
		}
	}
	return connections, nil
}

func (f *federation) connect(settings *config.Config, source config.Source) (connection, error) {
	maker := f.maker
	maker.links = settings.Links
	connected, err := maker.source(source)
	made := describeConnection(settings, source)
	made.Source = connected
	return made, err
}

func describeConnection(settings *config.Config, source config.Source) connection {
	source.Place, source.Options.Place = "", "" // a line that has moved is no change
	return connection{declared: source, indexes: linkedColumns(settings.Links, source.Name)}
}

func (c connection) equal(other connection) bool {
	return reflect.DeepEqual(c.declared, other.declared) && (config.IsURL(c.declared.URL) || reflect.DeepEqual(c.indexes, other.indexes))
}

func sourcesOf(connections []connection) []gateway.Source {
	connected := make([]gateway.Source, len(connections))
	for i, c := range connections {
		connected[i] = c.Source
	}
	return connected
}
