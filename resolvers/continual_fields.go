package resolvers

import (
	"context"
	"slices"
	"time"

	"qis/graph"
	"qis/internal/service/continual"
	"qis/internal/service/curator/model"
	"qis/internal/service/sheet"
	"qis/query"
	"qis/versioning/repair"
)

type (
	continualFields root
	runFields       root
)

func (r root) QisContinualQuery() graph.QisContinualQueryResolver { return continualFields(r) }
func (r root) QisRun() graph.QisRunResolver                       { return runFields(r) }

func continualOrError(q *continual.Query, err error) (*graph.QisContinualQuery, error) {
	if q == nil || err != nil {
		return nil, err
	}
	return continualOf(q), nil
}

func continualOf(q *continual.Query) *graph.QisContinualQuery {
	state, reason := q.State()
	shown := &graph.QisContinualQuery{
		Query: q, Name: q.Name, FullName: q.FullName(), Revision: q.Revision(),
		LatestRun: runOf(q, q.Latest), State: graph.QisContinualState(state), StateReason: optional(reason),
		Withheld: optional(q.Withheld), Runs: q.Results, Owner: q.Owner.Name, Declared: q.Declared, Description: optional(q.Description),
		Graphql: optional(q.GraphQL), StoredQuery: optional(q.Stored), Variables: optional(model.JSON(q.Variables)),
		Trigger: optional(q.Trigger), TimeZone: q.TimeZone, Key: append([]string{}, q.Key...), HistoryLimit: q.History, AcceptPartial: q.AcceptPartial,
		Notify: &graph.QisNotify{
			When: graph.QisNotifyWhen(q.Notify.When), Schedule: optional(q.Notify.Schedule), Growth: optional(q.Notify.Growth),
			CountColumn: optional(q.Notify.CountColumn), Condition: optional(q.Notify.Condition),
		},
		End: &graph.QisEnd{Until: optional(q.End.Until), Runs: optional(q.End.Runs), Condition: optional(q.End.Condition)},
	}
	if next := q.NextRun(); !next.IsZero() {
		shown.NextRun = &next
	}
	if state == continual.Running {
		shown.Progress = &graph.QisProgress{StartedAt: q.Claim.Started, Seconds: max(0, time.Since(q.Claim.Started).Seconds()), RowsRead: float64(q.Claim.Rows)}
	}
	if q.Webhook != nil {
		shown.Webhook = &graph.QisWebhook{URL: optional(q.Webhook.URL), Pending: q.Undelivered(), Error: optional(q.Outbox.Error)}
	}
	return shown
}

func (r continualFields) Latest(ctx context.Context, q *graph.QisContinualQuery) (*model.JSON, error) {
	return runFields(r).Data(ctx, &graph.QisRun{Query: q.Query, Run: q.Query.Latest})
}

func (r continualFields) Sheets(ctx context.Context, q *graph.QisContinualQuery) ([]*graph.QisSheet, error) {
	sheets, err := r.Continual.LatestSheets(ctx, q.Query)
	if sheets == nil {
		return nil, err
	}
	return each(sheets, sheetOf), nil
}

func (r continualFields) History(_ context.Context, q *graph.QisContinualQuery, limit int) ([]*graph.QisRun, error) {
	if limit < 0 {
		return nil, query.BadInput("limit cannot be negative")
	}
	runs := each(q.Query.Runs, func(run continual.Run) *graph.QisRun { return runOf(q.Query, &run) })
	slices.Reverse(runs)
	return runs[:min(limit, len(runs))], nil
}

func (r continualFields) Notifications(ctx context.Context, q *graph.QisContinualQuery, after int) ([]*graph.QisNotification, error) {
	notifications, err := r.Continual.Notifications(ctx, q.Query, after)
	return each(notifications, notificationOf), err
}

func (r continualFields) Status(ctx context.Context, q *graph.QisContinualQuery) (repair.Grade, error) {
	grade, _ := r.Continual.Grade(ctx, q.Query)
	return grade, nil
}

func (r continualFields) Reasons(ctx context.Context, q *graph.QisContinualQuery) ([]string, error) {
	_, reasons := r.Continual.Grade(ctx, q.Query)
	return append([]string{}, reasons...), nil
}

func runOf(q *continual.Query, run *continual.Run) *graph.QisRun {
	if run == nil {
		return nil
	}
	return &graph.QisRun{
		Query: q, Run: run, Number: run.Number, StartedAt: run.Started, FinishedAt: run.Finished, Outcome: graph.QisRunOutcome(run.Outcome),
		RowCount: float64(run.RowCount), Notices: noticesOf(run.Notices),
		Errors: each(run.Errors, func(p continual.Problem) *graph.QisRunError {
			return &graph.QisRunError{Code: string(p.Code), Message: p.Message}
		}),
	}
}

func (r runFields) Data(ctx context.Context, run *graph.QisRun) (*model.JSON, error) {
	result, err := r.Continual.Result(ctx, run.Query, run.Run)
	if result == nil {
		return nil, err
	}
	return optional(model.JSON(result.Data)), nil
}

func (r runFields) Changes(ctx context.Context, run *graph.QisRun) ([]*graph.QisRowChanges, error) {
	if run.Run.Result != run.Number {
		return []*graph.QisRowChanges{}, nil // it found nothing, or what an earlier run did
	}
	result, err := r.Continual.Result(ctx, run.Query, run.Run)
	if err != nil {
		return nil, err
	}
	return each(result.Changes, rowChangesOf), nil
}

func notificationOf(n *continual.Notification) *graph.QisNotification {
	shown := &graph.QisNotification{
		ID: n.ID, Number: n.Number, At: n.At, Kind: graph.QisNotificationKind(n.Kind), Message: n.Message, Run: optional(n.Run),
		Data: optional(model.JSON(n.Data)), Changes: each(n.Changes, rowChangesOf), Notices: noticesOf(n.Notices), Omitted: append([]string{}, n.Omitted...),
	}
	if n.RowCount != nil {
		shown.RowCount = new(float64(*n.RowCount))
	}
	return shown
}

func rowChangesOf(c continual.RowChanges) *graph.QisRowChanges {
	return &graph.QisRowChanges{
		Field: c.Field, Added: model.JSON(c.Added), Changed: model.JSON(c.Changed), Before: model.JSON(c.Before), Removed: model.JSON(c.Removed),
	}
}

func sheetOf(s sheet.Sheet) *graph.QisSheet {
	return &graph.QisSheet{
		Name: s.Name, Rows: model.JSON(s.Objects()),
		Columns: each(s.Columns, func(c sheet.Column) *graph.QisSheetColumn {
			return &graph.QisSheetColumn{Name: c.Name, Type: c.Type.String()}
		}),
	}
}

func noticesOf(notices []query.Notice) []*graph.QisNotice {
	return each(notices, func(notice query.Notice) *graph.QisNotice {
		return &graph.QisNotice{Code: string(notice.Code), Element: notice.Element, Message: notice.Message}
	})
}
