package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
)

// ErrNotFound is wrapped by the error for a version or delta that does not exist.
var ErrNotFound = errors.New("not found")

const latestVersion = `SELECT COALESCE(MAX(version), 0) FROM qis_versions`

// LatestVersion is the number of the newest version, or 0. It is cheap enough to poll.
func (s *Store) LatestVersion(ctx context.Context) (version int, err error) {
	err = s.db.QueryRowContext(ctx, latestVersion).Scan(&version)
	return version, err
}

// Latest loads the newest version. At first that is the empty catalog, version 0.
func (s *Store) Latest(ctx context.Context) (*catalog.Catalog, error) {
	version, err := s.LatestVersion(ctx)
	if err != nil {
		return nil, err
	}
	return s.At(ctx, version)
}

// At loads one version. It needs no transaction, since what is published never changes.
func (s *Store) At(ctx context.Context, version int) (*catalog.Catalog, error) {
	c, err := s.load(ctx, &catalog.Catalog{}, version)
	// This comes after the loading, which a pruning may have overlapped.
	if oldest, oldestErr := s.OldestVersion(ctx); oldestErr != nil {
		return nil, oldestErr
	} else if version > 0 && version < oldest {
		return nil, fmt.Errorf("catalog version %d is no longer kept: %w", version, ErrNotFound)
	}
	return c, err
}

// After loads the newest version, which shares with known the sources and tables that have not changed since.
// It is known itself if that is the newest.
func (s *Store) After(ctx context.Context, known *catalog.Catalog) (*catalog.Catalog, error) {
	switch version, err := s.LatestVersion(ctx); {
	case err != nil:
		return nil, err
	case version == known.Version:
		return known, nil
	case version < known.Version: // a backup has been restored
		return s.At(ctx, version)
	default:
		return s.load(ctx, known, version)
	}
}

func (s *Store) load(ctx context.Context, known *catalog.Catalog, version int) (*catalog.Catalog, error) {
	c := &catalog.Catalog{Stamp: catalog.Stamp{Version: version}}
	if version == 0 {
		return c, nil
	}
	err := s.db.QueryRowContext(ctx, `SELECT made_at, last_id FROM qis_versions WHERE version = $1`, version).
		Scan(asTime{&c.At}, &c.LastID)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("catalog version %d: %w", version, ErrNotFound)
	}
	if err == nil {
		c.Operations, err = operations.at(ctx, s.db, version)
	}
	if err == nil {
		c.Sources, err = s.sourcesAt(ctx, known, version)
	}
	if err == nil {
		c.Queries, err = queries.at(ctx, s.db, version)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot load catalog version %d: %w", version, err)
	}
	return c, nil
}

func body[T any](item *T) []any { return []any{asJSON{item}} }

func (s *Store) sourcesAt(ctx context.Context, known *catalog.Catalog, version int) ([]*catalog.Source, error) {
	changed, err := list(ctx, s.db, body[*catalog.Source], `
		SELECT body FROM qis_sources s
		WHERE version > $2 AND version = (SELECT MAX(version) FROM qis_sources WHERE id = s.id AND version <= $1)
		ORDER BY id`, version, known.Version)
	if err != nil {
		return nil, err
	}
	type row struct {
		source catalog.ID
		body   []byte
		table  *catalog.Table
	}
	rows, err := list(ctx, s.db, func(r *row) []any { return []any{&r.source, &r.body} }, `
		SELECT source_id, body FROM qis_tables t
		WHERE version > $2 AND version = (SELECT MAX(version) FROM qis_tables WHERE id = t.id AND version <= $1)
		ORDER BY id`, version, known.Version)
	if err != nil {
		return nil, err
	}
	if err := inParallel(rows, func(r *row) error { return json.Unmarshal(r.body, &r.table) }); err != nil {
		return nil, fmt.Errorf("a stored table cannot be read: %w", err)
	}
	knownTables, changedTables := map[catalog.ID][]*catalog.Table{}, map[catalog.ID][]*catalog.Table{}
	for _, source := range known.Sources {
		knownTables[source.ID] = source.Tables
	}
	for _, r := range rows {
		changedTables[r.source] = append(changedTables[r.source], r.table)
	}
	for _, source := range changed {
		source.Tables = overlay(knownTables[source.ID], changedTables[source.ID], func(t *catalog.Table) catalog.ID { return t.ID })
	}
	return overlay(known.Sources, changed, func(s *catalog.Source) catalog.ID { return s.ID }), nil
}

// overlay replaces or adds items by id. Both lists are in order of id, and so is the result.
func overlay[T any](known, changed []T, id func(T) catalog.ID) []T {
	items := slices.Clone(known)
	for _, item := range changed {
		if i, found := slices.BinarySearchFunc(items, item, func(a, b T) int { return cmp.Compare(id(a), id(b)) }); found {
			items[i] = item
		} else {
			items = slices.Insert(items, i, item)
		}
	}
	return items
}

// named is a table of things that are kept by a name. A row with no body says that its version deleted one.
type named[T any] struct {
	table, keyColumn string
	key              func(*T) string
}

var (
	queries    = named[catalog.Query]{"qis_queries", "name", func(q *catalog.Query) string { return q.Name }}
	operations = named[catalog.Operation]{"qis_operations", "id", func(o *catalog.Operation) string { return o.ID }}
)

// at loads those of a version, in order of key.
func (n named[T]) at(ctx context.Context, db querier, version int) ([]*T, error) {
	items, err := list(ctx, db, body[*T], fmt.Sprintf(`
		SELECT body FROM %[1]s t
		WHERE version = (SELECT MAX(version) FROM %[1]s WHERE %[2]s = t.%[2]s AND version <= $1)
		AND body IS NOT NULL`, n.table, n.keyColumn), version)
	slices.SortFunc(items, func(a, b *T) int { return strings.Compare(n.key(a), n.key(b)) })
	return items, err
}
