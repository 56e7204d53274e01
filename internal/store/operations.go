package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"qis/catalog"
)

func (s *Store) operationsAt(ctx context.Context, version int) ([]*catalog.Operation, error) {
	operations, err := list(ctx, s.db, body[*catalog.Operation], `
		SELECT body FROM qis_operations o
		WHERE version = (SELECT MAX(version) FROM qis_operations WHERE id = o.id AND version <= $1)
		AND body IS NOT NULL`, version)
	slices.SortFunc(operations, func(a, b *catalog.Operation) int { return strings.Compare(a.ID, b.ID) })
	return operations, err
}

func writeOperations(ctx context.Context, tx *sql.Tx, previous, next *catalog.Catalog) error {
	rows := revisions(previous.Operations, next.Operations, next.Version, func(o *catalog.Operation) string { return o.ID })
	return execEach(ctx, tx, `INSERT INTO qis_operations (id, version, body) VALUES ($1, $2, $3)`, rows)
}
