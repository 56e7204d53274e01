package gateway

import (
	"context"
	"errors"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/internal/store"
	"qis/query"
)

// CatalogAt is the catalog as it was in a version, less what sources did not export then or do not now.
func (g *Gateway) CatalogAt(ctx context.Context, version int) (*catalog.Catalog, error) {
	if current := g.Catalog(ctx); version == current.Version {
		return current, nil
	}
	earlier, err := g.config.Store.At(ctx, version)
	if errors.Is(err, store.ErrNotFound) {
		return nil, query.Errorf(query.BadUserInput, "there is no version %d of the catalog", version)
	}
	if err != nil {
		return nil, err
	}
	part, _ := g.generationOf(ctx).policies.Of(access.Admin).Earlier(earlier)
	return part, nil
}
