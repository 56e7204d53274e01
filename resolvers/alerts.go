package resolvers

import (
	"context"
	"slices"

	"qis/graph"
	"qis/internal/service/curator/model"
	"qis/internal/store"
)

func (r overview) Alerts(ctx context.Context, _ *model.Qis, after int, recipient *string) ([]*graph.QisAlert, error) {
	alerts, err := r.gateway.Alerts(ctx, int64(after), recipient)
	shown := r.curator.ShownAlerts(ctx, slices.Values(alerts))
	return each(slices.Collect(shown), alertOf), err
}

func (r subscriptions) QisAlerts(ctx context.Context, after *int, recipient *string) (<-chan *graph.QisAlert, error) {
	start, err := r.gateway.LastAlert(ctx)
	if err != nil {
		return nil, err
	}
	if after != nil {
		start = int64(*after)
	}
	alerts := r.gateway.FollowAlerts(ctx, start, recipient)
	return stream(ctx, r.curator.ShownAlerts(ctx, alerts), nil, alertOf)
}

func alertOf(alert store.Alert) *graph.QisAlert {
	return &graph.QisAlert{
		ID: int(alert.ID), At: alert.At, Version: alert.Version, Kind: alert.Kind, Source: optional(alert.Source), Element: optional(alert.Element),
		Role: optional(alert.Role), Query: optional(alert.Query), Status: optional(alert.Status), Recipient: optional(alert.Recipient), Message: alert.Message,
		View: optional(alert.View), Operation: optional(alert.Operation), Dependent: optional(alert.Dependent),
	}
}
