package resolvers

import (
	"context"
	"strconv"
	"time"

	"qis/graph"
	"qis/internal/service/curator/model"
	"qis/internal/store"
	"qis/query"
)

func (r overview) Audit(ctx context.Context, _ *model.Qis, before, actor, source *string, limit int) ([]*graph.QisAction, error) {
	filter := store.ActionFilter{Actor: given(actor), Source: given(source)}
	if before != nil {
		var err error
		if filter.BeforeID, err = strconv.ParseInt(*before, 10, 64); err != nil || filter.BeforeID < 1 {
			return nil, query.BadInput("before must be the id of an entry")
		}
	}
	actions, err := r.curator.Actions(ctx, filter, limit)
	return each(each(actions, r.curator.Past(ctx).Action), actionOf), err
}

func actionOf(a store.Action) *graph.QisAction {
	action := &graph.QisAction{
		ID: strconv.FormatInt(a.ID, 10), At: a.At, Actor: a.Actor, Role: a.Role, Name: a.Name, Outcome: graph.QisOutcome(a.Outcome),
		Source: optional(a.Source), Element: optional(a.Element), Detail: optional(a.Detail), Code: optional(a.Code),
	}
	if a.Rows != nil {
		action.Rows = new(int(*a.Rows))
	}
	return action
}

func (r mutations) QisPruneAudit(ctx context.Context, before time.Time) (*int, error) {
	count, err := r.curator.PruneActions(ctx, before)
	if err != nil {
		return nil, err
	}
	return new(int(count)), nil
}
