package gateway

import (
	"context"
	"errors"

	"qis/catalog"
	"qis/internal/store"
	"qis/query"
)

// CatalogAt is the catalog as it was in a version.
func (g *Gateway) CatalogAt(ctx context.Context, version int) (*catalog.Catalog, error) {
	if current := g.Catalog(ctx); version == current.Version {
		return current, nil
	}
	earlier, err := g.config.Store.At(ctx, version)
	if errors.Is(err, store.ErrNotFound) {
		return nil, query.Errorf(query.BadUserInput, "there is no version %d of the catalog", version)
	}
	return earlier, err
}
