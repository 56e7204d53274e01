package boards

import (
	"context"

	"qis/internal/impact"
	"qis/internal/store"
)

const records = "board"

// Dependents lists the stored boards, for the gateway to grade by the continual queries that they show.
func Dependents(ctx context.Context, catalogs *store.Store) (boards []impact.Board, _ error) {
	stored, err := store.RecordsOf[Board](catalogs, records).List(ctx)
	for _, record := range stored {
		b := record.Value
		queries := map[string]string{}
		for _, panel := range b.Panels {
			if panel.Query != "" {
				queries[panel.Query] = b.Authors[panel.Query]
			}
		}
		boards = append(boards, impact.Board{ID: b.ID, Owner: b.Owner.Name, Queries: queries})
	}
	return boards, err
}
