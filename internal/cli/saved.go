package cli

import (
	"context"

	"qis/internal/boards"
	"qis/internal/config"
	"qis/internal/gateway"
	"qis/internal/ontology"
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

// savedOnce is savedReader for a gateway that has no store: it reads them now.
func (l locations) savedOnce(ctx context.Context, settings *config.Config) (func(context.Context, *store.Store) (gateway.Saved, error), error) {
	var catalogs *store.Store
	if l.hasCatalog() {
		opened, err := store.Open(ctx, l.catalogLocation())
		if err != nil {
			return nil, err
		}
		defer opened.Close()
		catalogs = opened
	}
	saved, err := savedReader(settings)(ctx, catalogs)
	return func(context.Context, *store.Store) (gateway.Saved, error) { return saved, nil }, err
}
