package resolvers

import (
	"context"

	"qis/graph"
	"qis/internal/impact"
	"qis/internal/service/curator/conflict"
	"qis/internal/service/curator/model"
	"qis/versioning/repair"
)

func (r overview) Views(ctx context.Context, _ *model.Qis) ([]*graph.QisView, error) {
	shown := each(r.curator.Views(ctx), r.curator.Past(ctx).View)
	return each(shown, viewOf), nil
}

func viewOf(view impact.ViewStatus) *graph.QisView {
	return &graph.QisView{
		Name: view.Name, Description: optional(view.Description), Status: view.Grade, Reasons: view.Reasons,
		SQL: optional(view.SQL), Merges: view.Merge,
		Uses: each(view.Uses, func(use repair.Use) *graph.QisUse { return useOf(impact.ViewDependent, view.Name, use) }),
	}
}

func (r overview) Conflicts(ctx context.Context, _ *model.Qis, view string) ([]*graph.QisConflict, error) {
	conflicts, err := r.curator.Conflicts(ctx, view)
	if err != nil {
		return nil, err
	}
	return each(conflicts, func(c *conflict.Conflict) *graph.QisConflict {
		return &graph.QisConflict{
			Column: c.Column, Count: c.Count, Proposal: optional(c.Proposal), Inputs: c.Inputs,
			Examples: each(c.Examples, func(row conflict.Row) *graph.QisConflictExample {
				return &graph.QisConflictExample{Key: row.Key, Values: row.Values}
			}),
		}
	}), nil
}
