package cli

import (
	"context"

	"qis/internal/app/config"
	"qis/internal/gateway"
	"qis/internal/service/boards"
	"qis/internal/service/ontology"
	"qis/internal/store"
)

// savedReader reads the boards and mappings of a catalog, which may be nil, and the mappings of qis.yaml.
func savedReader(settings *config.Config) func(context.Context, *store.Store) (gateway.Saved, error) {
	return func(ctx context.Context, catalogs *store.Store) (saved gateway.Saved, err error) {
		saved.FindMapped = ontology.FindMapped
		saved.Mapped, err = ontology.MappedElements(ctx, catalogs, settings.OntologySettings().Mappings)
		if err == nil && catalogs != nil {
			saved.Boards, err = boards.Dependents(ctx, catalogs)
		}
		return saved, err
	}
}

// readSaved reads them for a command that keeps no store open.
func (l locations) readSaved(ctx context.Context, settings *config.Config) (gateway.Saved, error) {
	var catalogs *store.Store
	if l.hasCatalog() {
		opened, err := store.Open(ctx, l.catalogLocation())
		if err != nil {
			return gateway.Saved{}, err
		}
		defer opened.Close()
		catalogs = opened
	}
	return savedReader(settings)(ctx, catalogs)
}
