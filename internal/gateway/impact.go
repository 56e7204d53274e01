package gateway

import (
	"context"

	"qis/catalog"
	"qis/internal/store"
	"qis/versioning"
)

// QueryStatus is a stored query with its grade.
type QueryStatus struct {
	*catalog.Query
	Grade   versioning.Grade
	Reasons []string
}

// Queries grades each stored query against the sources as they are.
func (g *Gateway) Queries(ctx context.Context) []QueryStatus {
	var statuses []QueryStatus
	for _, stored := range g.generationOf(ctx).queries {
		grade, reasons := stored.grade()
		statuses = append(statuses, QueryStatus{stored.Query, grade, reasons})
	}
	return statuses
}

// Deltas lists the changes after a version, of one source or, for no name, of all.
func (g *Gateway) Deltas(ctx context.Context, source string, since int) ([]store.Delta, error) {
	return g.config.Store.Deltas(ctx, source, since)
}
