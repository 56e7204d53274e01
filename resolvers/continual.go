package resolvers

import (
	"context"
	"encoding/json"
	"iter"
	"slices"

	"qis/graph"
	"qis/internal/engine/access"
	"qis/internal/impact"
	"qis/internal/panics"
	"qis/internal/service/continual"
	"qis/internal/service/curator/model"
	"qis/query"
)

func (r overview) ContinualQueries(ctx context.Context, _ *model.Qis) ([]*graph.QisContinualQuery, error) {
	queries, err := r.Continual.List(ctx, false)
	return each(queries, continualOf), err
}

func (r overview) BackgroundQueries(ctx context.Context, _ *model.Qis) ([]*graph.QisContinualQuery, error) {
	queries, err := r.Continual.List(ctx, true)
	return each(queries, continualOf), err
}

func (r overview) ContinualQuery(ctx context.Context, _ *model.Qis, name string) (*graph.QisContinualQuery, error) {
	return continualOrError(r.Continual.Get(ctx, name))
}

func (r overview) WebhookHosts(ctx context.Context, _ *model.Qis) ([]string, error) {
	if !slices.Contains(r.gateway.Policy(ctx).Features(), access.Webhooks) {
		return []string{}, nil
	}
	return r.Continual.Hosts(ctx)
}

func (r mutations) QisSetWebhookHosts(ctx context.Context, hosts []string) ([]string, error) {
	return neverNull(r.Continual.SetHosts(ctx, hosts))
}

func (r mutations) QisSaveContinualQuery(
	ctx context.Context, name string, graphql, storedQuery *string, variables *model.JSON, description *string, trigger string, timeZone *string,
	notify *graph.QisNotifyInput, end *graph.QisEndInput, webhook *graph.QisWebhookInput, key []string, history *int, acceptPartial bool,
	revision *int,
) (*graph.QisContinualQuery, error) {
	d := definitionOf(graphql, storedQuery, variables, description, webhook, acceptPartial)
	d.Trigger, d.TimeZone, d.Key = trigger, given(timeZone), key
	// The service takes 0 for a number that is not given.
	var err error
	count := func(name string, number *int) int {
		if number != nil && *number < 1 {
			err = query.BadInput("%s must be at least 1, not %d", name, *number)
		}
		return given(number)
	}
	d.History = count("history", history)
	if notify != nil {
		d.Notify = continual.Notify{
			When: continual.When(given(notify.When)), Schedule: given(notify.Schedule), Growth: count("growth", notify.Growth),
			CountColumn: given(notify.CountColumn), Condition: given(notify.Condition),
		}
	}
	if end != nil {
		d.End = continual.End{Until: given(end.Until), Runs: count("runs", end.Runs), Condition: given(end.Condition)}
	}
	if err != nil {
		return nil, err
	}
	r.gateway.CatchUp(ctx)
	return continualOrError(r.Continual.Save(ctx, name, d, revision))
}

func (r mutations) QisRunInBackground(
	ctx context.Context, graphql, storedQuery *string, variables *model.JSON, description *string, webhook *graph.QisWebhookInput, acceptPartial bool,
) (*graph.QisContinualQuery, error) {
	r.gateway.CatchUp(ctx)
	return continualOrError(r.Continual.RunInBackground(ctx, definitionOf(graphql, storedQuery, variables, description, webhook, acceptPartial)))
}

func definitionOf(graphql, storedQuery *string, variables *model.JSON, description *string, webhook *graph.QisWebhookInput, acceptPartial bool) continual.Definition {
	d := continual.Definition{
		Reading: impact.Reading{GraphQL: given(graphql), Stored: given(storedQuery)}, Description: given(description), AcceptPartial: acceptPartial,
	}
	if variables != nil {
		d.Variables = json.RawMessage(*variables)
	}
	if webhook != nil {
		d.Webhook = &continual.Webhook{URL: webhook.URL, Secret: given(webhook.Secret)}
	}
	return d
}

func (r mutations) QisPauseContinualQuery(ctx context.Context, name string) (*graph.QisContinualQuery, error) {
	return continualOrError(r.Continual.Pause(ctx, name))
}

func (r mutations) QisResumeContinualQuery(ctx context.Context, name string) (*graph.QisContinualQuery, error) {
	return continualOrError(r.Continual.Resume(ctx, name))
}

func (r mutations) QisRunContinualQuery(ctx context.Context, name string) (*graph.QisContinualQuery, error) {
	return continualOrError(r.Continual.RunNow(ctx, name))
}

func (r mutations) QisCancelContinualQuery(ctx context.Context, name string) (*graph.QisContinualQuery, error) {
	return continualOrError(r.Continual.Cancel(ctx, name))
}

func (r mutations) QisDeleteContinualQuery(ctx context.Context, name string) (*string, error) {
	return &name, r.Continual.Delete(ctx, name)
}

func (r subscriptions) QisContinualQuery(ctx context.Context, name string) (<-chan *graph.QisContinualQuery, error) {
	queries, err := r.Continual.FollowResults(ctx, name)
	return stream(ctx, queries, err, continualOf)
}

func (r subscriptions) QisProgress(ctx context.Context, name string) (<-chan *graph.QisContinualQuery, error) {
	queries, err := r.Continual.FollowProgress(ctx, name)
	return stream(ctx, queries, err, continualOf)
}

func (r subscriptions) QisNotifications(ctx context.Context, name string, after *int) (<-chan *graph.QisNotification, error) {
	notifications, err := r.Continual.FollowNotifications(ctx, name, after)
	return stream(ctx, notifications, err, notificationOf)
}

// stream turns a sequence, unless it could not be had, into the channel that gqlgen wants.
func stream[From, To any](ctx context.Context, items iter.Seq[From], err error, convert func(From) To) (<-chan To, error) {
	if err != nil {
		return nil, err
	}
	events := make(chan To)
	go panics.Run(nil, "a subscription", func() {
		defer close(events)
		for item := range items {
			select {
			case events <- convert(item):
			case <-ctx.Done():
				return
			}
		}
	})
	return events, nil
}
