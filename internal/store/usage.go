package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"
)

// Usage counts one client's uses of one deprecated field.
type Usage struct {
	Field    string
	Client   string
	Count    int64
	LastSeen time.Time
}

// RecordUsage adds counts to those already stored.
func (s *Store) RecordUsage(ctx context.Context, usage []Usage) error {
	rows := make([][]any, len(usage))
	for i, u := range usage {
		rows[i] = []any{u.Field, asText(u.Client), u.Count, u.LastSeen.UnixMicro()}
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		return execEach(ctx, tx, `
			INSERT INTO qis_usage AS u (field, client, uses, last_seen) VALUES ($1, $2, $3, $4)
			ON CONFLICT (field, client) DO UPDATE SET
				uses = u.uses + excluded.uses,
				last_seen = CASE WHEN excluded.last_seen > u.last_seen THEN excluded.last_seen ELSE u.last_seen END`, rows)
	})
}

// Usage lists the totals, by field and then client.
func (s *Store) Usage(ctx context.Context) ([]Usage, error) {
	usage, err := list(ctx, s.db, func(u *Usage) []any { return []any{&u.Field, &u.Client, &u.Count, asTime{&u.LastSeen}} },
		`SELECT field, client, uses, last_seen FROM qis_usage`)
	slices.SortFunc(usage, func(a, b Usage) int { return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Client, b.Client)) })
	return usage, err
}
