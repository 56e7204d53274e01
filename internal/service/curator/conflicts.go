package curator

import (
	"context"

	"qis/internal/engine/lower"
	"qis/internal/engine/sqltext"
	"qis/internal/gateway"
	"qis/internal/gateway/generation"
	"qis/internal/impact"
	"qis/internal/service/curator/conflict"
	"qis/query"
	"qis/query/scalar"
)

// Conflicts lists the columns on which the inputs of a merge disagree. It reads all of every input.
// A column that an input has lost cannot be compared, which the response that ctx is for declares in a notice.
func (s *Service) Conflicts(ctx context.Context, name string) ([]*conflict.Conflict, error) {
	var shared []sqltext.Shared
	var keys int
	overlap, err := s.gateway.Select(ctx, gateway.Options{}, func(view *generation.View) (gateway.Statement, error) {
		merge := view.Catalog.View(name)
		if merge == nil || merge.Definition.Merge == nil {
			return gateway.Statement{}, query.BadInput("there is no merge view %q", name)
		}
		slots := &query.Slots{}
		statement, columns, err := sqltext.BindOverlap(merge.Definition, sqltext.Env{Catalog: view.Catalog, Slots: slots})
		if err != nil {
			return gateway.Statement{}, query.Errorf(query.QueryObsolete, "view %s no longer binds: %v", name, err)
		}
		shared = columns
		keys = len(merge.Definition.Key)
		return gateway.Statement{Plan: s.gateway.Prepare(view, &lower.Lowered{Root: impact.SelectAll(statement), Slots: slots}, 0)}, nil
	})
	if err != nil {
		return nil, err
	}
	gateway.Notify(ctx, overlap.Notices...)
	return findConflicts(overlap.Values, keys, shared), nil
}

// findConflicts reads the rows of sqltext.BindOverlap, whose cells are all text.
func findConflicts(overlap [][]scalar.Value, keys int, shared []sqltext.Shared) []*conflict.Conflict {
	var conflicts []*conflict.Conflict
	next := keys
	for _, column := range shared {
		rows := make([]conflict.Row, len(overlap))
		for i, cells := range overlap {
			for _, part := range cells[:keys] {
				rows[i].Key = append(rows[i].Key, string(part))
			}
			rows[i].Values = make([]*string, len(column.Inputs))
			for input := range column.Inputs {
				if cell := cells[next+input]; cell != nil {
					rows[i].Values[input] = new(string(cell))
				}
			}
		}
		next += len(column.Inputs)
		if found := conflict.Find(column.Name, column.Numeric, column.Inputs, rows); found != nil {
			conflicts = append(conflicts, found)
		}
	}
	return conflicts
}
