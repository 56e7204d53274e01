package cli

import (
	"context"
	"slices"

	"qis/internal/app/config"
	"qis/internal/gateway"
	"qis/internal/service/boards"
	"qis/internal/service/continual"
	"qis/internal/store"
)

// openContinual comes last, since a run may use any other service. Only a server runs anything.
func (f *federation) openContinual(ctx context.Context, settings *config.Config) error {
	service, err := continual.Open(continual.Config{
		Gateway: f.Gateway, Store: f.store, Current: f.services.Auth.Current, RememberedFor: f.services.Auth.RememberedFor, Log: f.how.log,
	})
	if err != nil {
		return err
	}
	f.services.Continual, f.services.Boards = service, boards.Open(f.store, service)
	f.services.Auth.AdmitGuests(f.services.Boards.Guest)
	if f.how.ephemeral {
		return nil
	}
	if err := service.Configure(ctx, settings.Continual); err != nil {
		return err
	}
	service.Start()
	return nil
}

// standingQueries are the continual queries of qis.yaml, and the others that a catalog has.
func (l locations) standingQueries(ctx context.Context, settings *config.Config) ([]gateway.Standing, error) {
	declared := settings.Continual.Standing()
	if !l.hasCatalog() {
		return declared, nil
	}
	catalogs, err := store.Open(ctx, l.catalogLocation())
	if err != nil {
		return nil, err
	}
	defer catalogs.Close()
	stored, err := gateway.ListStanding(ctx, catalogs)
	return append(declared, slices.DeleteFunc(stored, func(s gateway.Standing) bool {
		return slices.ContainsFunc(declared, func(d gateway.Standing) bool { return d.Name == s.Name })
	})...), err
}
