package continual

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"qis/internal/engine/lower"
	"qis/internal/gateway"
	"qis/internal/service/sheet"
	"qis/query"
)

const (
	mostResultBytes = 32 << 20
	mostErrors      = 10
	// mostMissing bounds the rows that are remembered while partial results lack them.
	mostMissing = 200_000
)

// finding is what a run read.
type finding struct {
	Run
	data    json.RawMessage
	layouts []sheet.Layout
}

func (f *finding) fail(code query.Code, format string, args ...any) {
	f.Errors = append(f.Errors, Problem{code, fmt.Sprintf(format, args...)})
}

// read runs the query as the caller in ctx.
func (t *turn) read(ctx context.Context) *finding {
	q := t.q
	f := &finding{Run: Run{Number: q.LastRun + 1, Started: q.Claim.Started, Outcome: Failed}}
	if q.Claim.Lapses >= mostLapses {
		f.fail(query.Internal, "qis went down %d times while it ran this query", q.Claim.Lapses)
	} else {
		f.read(ctx, t.Service, q, gateway.Options{Client: "qis continual query " + q.Name, Timeout: t.timeout()})
	}
	digest := sha256.New()
	digest.Write(f.data)
	fmt.Fprint(digest, f.Notices, f.Errors, f.layouts)
	f.Finished, f.Digest = t.now(), hex.EncodeToString(digest.Sum(nil)[:16])
	return f
}

func (f *finding) read(ctx context.Context, s *Service, q *Query, options gateway.Options) {
	response, layouts, err := s.execute(ctx, q.Reading, options)
	defer response.Release()
	if err != nil {
		f.fail(query.BadUserInput, "%v", err)
	}
	for _, err := range response.Errors[:min(len(response.Errors), mostErrors)] {
		f.fail(lower.Coded(err).Code, "%s", err.Message)
	}
	if len(f.Errors) > 0 {
		return
	}
	if len(response.Data) > mostResultBytes {
		f.fail(query.LimitExceeded, "the result has %d MB, and at most %d MB are kept: select less", len(response.Data)>>20, mostResultBytes>>20)
		return
	}
	// This is the form that the store gives back, so that equal values have equal bytes.
	data, err := json.Marshal(json.RawMessage(response.Data))
	if err = cmp.Or(err, q.arrange(layouts)); err != nil {
		f.fail(query.QueryObsolete, "%v", err)
		return
	}
	f.data, f.layouts, f.Notices, f.Outcome = data, layouts, slices.Clone(response.Notices), Whole
	slices.SortFunc(f.Notices, func(a, b query.Notice) int { return cmp.Compare(a.Message, b.Message) })
	if slices.ContainsFunc(f.Notices, query.Notice.Lacks) {
		f.Outcome = Partial
	}
}

// consider records a run, and decides whether it calls for a notification or the end.
func (t *turn) consider(ctx context.Context, f *finding) error {
	q := t.q
	accepted := f.data != nil && (q.AcceptPartial || !f.lacksSource())
	sheets, err := sheet.Read(f.data, f.layouts)
	if err != nil {
		return err
	}
	if f.data != nil {
		for _, s := range sheets {
			f.RowCount += s.Size()
		}
		f.Result = t.sameResult(f, accepted)
		if f.Result == 0 {
			f.Result, t.resultNumber, t.result = f.Number, f.Number, &Result{Data: f.data, Layouts: f.layouts}
		}
	}
	failing := q.Failures > 0
	if accepted {
		if err := t.accept(ctx, f, sheets); err != nil {
			return err
		}
	}
	q.remember(f.Run, q.History)
	switch troubled := !accepted || len(f.Errors) > 0; {
	case troubled:
		if q.Failures++; !failing {
			t.tell(FailedNews, fmt.Sprintf("%s failed: %s.", q.Name, f.trouble())).Run = f.Number
		}
	case failing:
		q.Failures = 0
		t.news = slices.Insert(t.news, 0, Notification{Kind: RecoveredNews, Message: q.Name + " works again.", Run: f.Number})
	}
	return nil
}

// sameResult finds a stored result that a run can share, or is 0.
func (t *turn) sameResult(f *finding, accepted bool) int {
	earlier := t.q.Latest
	if runs := t.q.Runs; !accepted && len(runs) > 0 {
		earlier = &runs[len(runs)-1]
	}
	if earlier == nil || earlier.Digest != f.Digest {
		return 0
	}
	return earlier.Result
}

// accept makes a run the latest.
func (t *turn) accept(ctx context.Context, f *finding, sheets []sheet.Sheet) error {
	q, changed := t.q, false
	var first sheet.Changes
	if t.result != nil && !q.Background() {
		changes, err := t.compare(ctx, f, sheets)
		if err != nil {
			return err
		}
		first, t.result.Changes = changes[0], listChanges(changes)
		changed = q.Latest == nil || slices.ContainsFunc(changes, sheet.Changes.Any) || !slices.Equal(f.Notices, q.Latest.Notices)
	}
	test := func(condition, purpose string) bool {
		if condition == "" {
			return false
		}
		held, err := holds(ctx, condition, sheets, first)
		if err != nil {
			f.fail(cmp.Or(query.CodeOf(err), query.QueryObsolete), "the condition to %s on: %v", purpose, err)
		}
		return held
	}
	held, ends := test(q.Notify.Condition, "notify"), test(q.End.Condition, "end")
	q.Told = q.baseline(&f.Run)
	q.Latest = &f.Run
	q.Results++
	reason, wanted := t.wantsNews(changed, held)
	if q.Held = held; wanted {
		if err := t.tellResult(ctx, reason); err != nil {
			return err
		}
	}
	if ends {
		t.end("its condition to end holds")
	} else if q.End.Runs > 0 && q.Results >= q.End.Runs {
		t.end("it has had " + plural(int64(q.Results), "result"))
	}
	return nil
}

// baseline is the result that a notification of a run would be measured from, or nil if all its rows are news.
func (q *Query) baseline(run *Run) *Run {
	switch q.Notify.When {
	case OnCondition:
		return cmp.Or(q.Latest, run) // as are the condition's own tables added, changed and removed
	case OnChange, EachRun:
		return cmp.Or(q.Told, q.Latest)
	default:
		return cmp.Or(q.Told, q.Latest, run)
	}
}

// wantsNews applies the rule for notifying to the latest result.
func (t *turn) wantsNews(changed, held bool) (reason string, wanted bool) {
	switch q := t.q; q.Notify.When {
	case OnChange:
		return "", changed
	case OnGrowth:
		growth := q.Latest.RowCount - q.Told.RowCount
		return " has grown by " + plural(growth, "row") + ", and", growth >= int64(q.Notify.Growth)
	case OnCondition:
		return " meets its condition, and", held && (changed || !q.Held)
	default:
		return "", q.Notify.When == EachRun
	}
}

// compare finds how a run differs from the latest. What a partial run lacks is no difference.
func (t *turn) compare(ctx context.Context, f *finding, sheets []sheet.Sheet) ([]sheet.Changes, error) {
	known, err := t.knownAt(ctx, t.q.Latest)
	if err != nil {
		return nil, err
	}
	if f.Outcome == Partial && known != nil {
		// A column that is only displayed is the one thing whose loss leaves the rows as they are.
		rowsMissing := slices.ContainsFunc(f.Notices, func(n query.Notice) bool {
			return n.Lacks() && n.Code != query.ElementRemoved && n.Code != query.MeaningChanged && n.Code != query.DataAmbiguous
		})
		sheets = slices.Clone(sheets)
		for i, s := range sheets {
			old := namesake(known, s)
			sheets[i] = sheet.Complete(old, s, rowsMissing && len(old.Rows) < len(s.Rows)+mostMissing)
		}
		t.result.Completed = sheets
	}
	return compareAll(known, sheets), nil
}

func (t *turn) resultOf(ctx context.Context, run *Run) (*Result, error) {
	if run != nil && t.result != nil && run.Result == t.resultNumber {
		return t.result, nil
	}
	return t.Result(ctx, t.q, run)
}

func (t *turn) knownAt(ctx context.Context, run *Run) ([]sheet.Sheet, error) {
	result, err := t.resultOf(ctx, run)
	if err != nil {
		return nil, err
	}
	return result.known()
}

func namesake(sheets []sheet.Sheet, s sheet.Sheet) sheet.Sheet {
	if i := slices.IndexFunc(sheets, func(other sheet.Sheet) bool { return other.Name == s.Name }); i >= 0 {
		return sheets[i]
	}
	return sheet.Sheet{Layout: s.Layout}
}

func compareAll(old, now []sheet.Sheet) []sheet.Changes {
	changes := make([]sheet.Changes, len(now))
	for i, s := range now {
		changes[i] = sheet.Compare(namesake(old, s), s)
	}
	return changes
}

func listChanges(changes []sheet.Changes) []RowChanges {
	listed := []RowChanges{}
	for _, c := range changes {
		if c.Any() && !c.Reordered {
			listed = append(listed, RowChanges{c.Added.Name, c.Added.Objects(), c.Changed.Objects(), c.Before.Objects(), c.Removed.Objects()})
		}
	}
	return listed
}
