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
	left := map[string]*catalog.Operation{}
	for _, operation := range previous.Operations {
		left[operation.ID] = operation
	}
	var rows [][]any
	for _, operation := range next.Operations {
		if left[operation.ID] != operation {
			rows = append(rows, []any{operation.ID, next.Version, asJSON{operation}})
		}
		delete(left, operation.ID)
	}
	for id := range left {
		rows = append(rows, []any{id, next.Version, nil})
	}
	return execEach(ctx, tx, `INSERT INTO qis_operations (id, version, body) VALUES ($1, $2, $3)`, rows)
}
