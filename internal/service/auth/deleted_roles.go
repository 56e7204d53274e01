package auth

import (
	"context"
	"log/slog"
	"slices"

	"qis/internal/store"
)

// rolesAtStart says which roles the settings may name when qis starts. An admin may have deleted one through the API
// since they were last served. Its logins are then refused, and the others must still work.
func rolesAtStart(ctx context.Context, config Config) (hasRole func(string) bool, _ error) {
	if config.Settings == nil || config.Settings.checkRoles(config.HasRole) == nil {
		return config.HasRole, nil
	}
	served, err := config.Store.WasServed(ctx, servedKind, config.Settings.roleNames())
	if !served {
		return config.HasRole, err
	}
	config.Log.Error("a login names a role that has been deleted, and is refused", "error", config.Settings.checkRoles(config.HasRole))
	return func(string) bool { return true }, nil
}

const servedKind = "roles of logins"

// NoteServed records the roles that settings in force name, for the next start.
func (s *Settings) NoteServed(ctx context.Context, catalogs *store.Store, log *slog.Logger) {
	if s != nil {
		catalogs.NoteServed(ctx, log, servedKind, s.roleNames())
	}
}

func (s *Settings) roleNames() []string {
	var names []string
	_ = s.checkRoles(func(name string) bool { // it only lists them
		names = append(names, name)
		return true
	})
	slices.Sort(names)
	return slices.Compact(names)
}
