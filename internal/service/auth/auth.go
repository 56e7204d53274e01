// Package auth finds out who a request is from, by an API key, a JWT or neither.
// What that caller may see is for package access to say.
package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rs/cors"

	"qis/internal/engine/access"
	"qis/internal/store"
)

// Config is all that an Authenticator is made from.
type Config struct {
	Settings *Settings
	// Store keeps the keys that admins create.
	Store *store.Store
	// Ephemeral refuses to change them.
	Ephemeral bool
	HasRole   func(name string) bool
	Log       *slog.Logger
}

// Authenticator checks logins. It is safe for concurrent use.
type Authenticator struct {
	records   store.Records[Key]
	ephemeral bool
	hasRole   func(string) bool
	log       *slog.Logger
	// guest logs in the holder of a link to something shared, or gives nil.
	guest   func(ctx context.Context, secret string) *access.Caller
	current atomic.Pointer[state]
	// changing is held from reading what the next state is made of to swapping it in.
	changing sync.Mutex

	stop     context.CancelFunc
	watching sync.WaitGroup
}

// state is what logins are checked against at one time. It is immutable.
type state struct {
	settings  *Settings
	stored    []Key
	keys      keyring
	issuer    *issuer
	anonymous *access.Caller
	cors      *cors.Cors
	// replaced is closed once there is a newer state.
	replaced chan struct{}
}

// Open loads the stored keys, and follows the changes that any process makes to them until Close.
func Open(ctx context.Context, config Config) (*Authenticator, error) {
	a := &Authenticator{records: store.RecordsOf[Key](config.Store, "key"), ephemeral: config.Ephemeral, hasRole: config.HasRole, log: config.Log}
	a.current.Store(&state{settings: config.Settings, replaced: make(chan struct{})})
	hasRole, err := rolesAtStart(ctx, config)
	if err := errors.Join(err, a.reload(ctx), a.configure(config.Settings, hasRole)); err != nil {
		return nil, err
	}
	ctx, a.stop = context.WithCancel(context.WithoutCancel(ctx))
	a.watching.Go(func() { a.records.Watch(ctx, a.reload) })
	return a, nil
}

// Close stops following the store.
func (a *Authenticator) Close() {
	a.stop()
	a.watching.Wait()
}

// Enabled reports whether there are logins. If not, every caller is an admin.
func (a *Authenticator) Enabled() bool { return a.current.Load().settings != nil }

// Vet finds why Configure would refuse settings, if the roles were those of hasRole.
func (a *Authenticator) Vet(settings *Settings, hasRole func(string) bool) error {
	next := a.current.Load()
	switch old := next.settings; {
	case (old == nil) != (settings == nil):
		return errors.New("turning auth on or off needs a restart")
	case settings == nil:
		return nil
	case !reflect.DeepEqual(old.TLS, settings.TLS):
		return fmt.Errorf("%s: a change of tls needs a restart", settings.Place)
	}
	if err := settings.checkRoles(hasRole); err != nil {
		return err
	}
	for _, key := range settings.Keys {
		if slices.ContainsFunc(next.stored, func(stored Key) bool { return stored.Name == key.Name && stored.Revoked.IsZero() }) {
			return fmt.Errorf("%s: a key made through the API has the name %q: give this one another name", key.Place, key.Name)
		}
	}
	return nil
}

// Configure takes new settings, and ends the streams that they no longer allow. After an error the old ones hold.
func (a *Authenticator) Configure(settings *Settings) error { return a.configure(settings, a.hasRole) }

func (a *Authenticator) configure(settings *Settings, hasRole func(string) bool) error {
	a.changing.Lock()
	defer a.changing.Unlock()
	err := a.Vet(settings, hasRole)
	if err != nil || settings == nil {
		return err
	}
	next := *a.current.Load()
	if next.issuer, err = next.issuer.with(settings.JWT, a.log); err != nil {
		return fmt.Errorf("%s: %w", settings.Place, err)
	}
	next.settings = settings
	next.cors = newCORS(settings.Origins)
	next.anonymous = nil
	if settings.Anonymous != "" {
		next.anonymous = &access.Caller{Name: Anonymous, Role: settings.Anonymous}
	}
	a.swap(&next)
	a.warn(&next)
	return nil
}

func (a *Authenticator) reload(ctx context.Context) error {
	a.changing.Lock()
	defer a.changing.Unlock()
	records, err := a.records.List(ctx)
	if err != nil {
		return err
	}
	next := *a.current.Load()
	next.stored = nil
	for _, record := range records {
		record.Value.Name = record.Name
		next.stored = append(next.stored, record.Value)
	}
	a.swap(&next)
	return nil
}

func (a *Authenticator) swap(next *state) {
	next.keys, next.replaced = newKeyring(next.allKeys()), make(chan struct{})
	close(a.current.Swap(next).replaced)
}

func (s *state) allKeys() []Key {
	if s.settings == nil {
		return slices.Clone(s.stored)
	}
	return slices.Concat(s.settings.Keys, s.stored)
}

func (a *Authenticator) warn(s *state) {
	if role := s.settings.Anonymous; access.Curates(role) {
		a.log.Warn("anyone who can reach qis has this role, with no login", "role", role)
	}
	if len(s.keys) == 0 && s.issuer == nil && s.anonymous == nil {
		a.log.Warn("no one can log in: auth has no keys, jwt or anonymous")
	}
}
