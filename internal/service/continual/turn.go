package continual

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"qis/internal/engine/execute"
	"qis/internal/store"
	"qis/query"
)

const (
	// mostLapses keeps a run that brings its replica down from bringing down every one in turn.
	mostLapses = 3
	firstRetry = 15 * time.Second
)

// turn is one replica's work on a query: a run, a scheduled notification, an end, or several of them.
// It changes its own copy of the query, and finish stores that.
type turn struct {
	*Service
	q    *Query
	news []Notification
	// result is that of this turn's run, if no earlier run has the same.
	result       *Result
	resultNumber int
	// afresh is set where the owner may no longer see the past.
	afresh bool
	// claimedFor is the owner as stored when the turn began.
	claimedFor Owner
}

func (s *Service) takeTurn(ctx context.Context, name string) error {
	q, err := s.claimTurn(ctx, name)
	if err != nil {
		return err
	}
	return s.workTurn(ctx, q)
}

func (s *Service) claimTurn(ctx context.Context, name string) (*Query, error) {
	return s.amend(ctx, name, func(q *Query, _ *store.Writes) error {
		now := s.now()
		if !due(q.nextTurn(), now) {
			return errLost
		}
		claim := &Claim{Token: rand.Text(), Started: now, Until: now.Add(lease), Reads: q.wantsRun(now)}
		if q.Claim != nil {
			claim.Lapses = q.Claim.Lapses + 1
		}
		q.Claim, q.Asked = claim, false
		return nil
	})
}

func (s *Service) workTurn(ctx context.Context, q *Query) (err error) {
	t, name := &turn{Service: s, q: q, claimedFor: q.Owner}, q.RecordName()
	var rows atomic.Int64
	owner, claim := q.Owner, q.Claim
	s.hold(ctx, name, func(stored *Query) error {
		if _, err := s.RightsOf(owner); err != nil || !stored.Claim.is(claim) {
			return errLost
		}
		stored.Claim.Until, stored.Claim.Rows = s.now().Add(lease), rows.Load()
		return nil
	}, func(ctx context.Context) {
		if err = t.take(execute.WithProgress(ctx, &rows)); ctx.Err() != nil && t.q.Stopped == "" {
			err = errLost
		}
	})
	if err == nil {
		err = t.finish(context.WithoutCancel(ctx))
	}
	if err != nil {
		// Let the claim lapse now, and without blame. If this fails too, it lapses by itself.
		_, _ = s.amend(context.WithoutCancel(ctx), name, func(stored *Query, _ *store.Writes) error {
			if !stored.Claim.is(claim) {
				return errLost
			}
			stored.Claim.Until, stored.Claim.Lapses = claim.Started, -1
			return nil
		})
	}
	return err
}

func (t *turn) take(ctx context.Context) error {
	q := t.q
	timing, err := q.timing(q.Name)
	if err != nil {
		return err
	}
	caller, err := t.RightsOf(q.Owner)
	if err != nil {
		t.stop(err)
		return nil
	}
	if t.afresh = caller.Role != q.Owner.Role; t.afresh {
		q.forgetAll()
	}
	q.Owner = OwnerOf(caller)
	if q.Claim.Reads {
		rights := t.rightsKey(q.Owner)
		found := t.readInScope(ctx, caller)
		if _, err := t.RightsOf(q.Owner); err != nil {
			t.stop(err)
			return nil
		}
		if err := t.consider(ctx, found); err != nil {
			return err
		}
		q.Rights = rights
		t.reschedule(timing)
	}
	now := t.now()
	if q.scheduled() && due(q.DigestDue, now) && !q.over(q.DigestDue) {
		if err := t.tellResult(ctx, ""); err != nil {
			return err
		}
	}
	if due(q.DigestDue, now) && !q.Paused {
		q.DigestDue = timing.digest(q.Saved, now)
	}
	if q.over(now) {
		t.end("its last day has passed")
	}
	return nil
}

// reschedule counts from now, so that missed runs collapse into the one that has just been made.
func (t *turn) reschedule(timing timing) {
	q, now := t.q, t.now()
	if q.Background() {
		last := q.Runs[len(q.Runs)-1]
		if q.Failures > 0 {
			t.end("it failed: " + last.trouble())
		}
		t.end("it has run")
		return
	}
	q.Due = timing.trigger(q.Saved, now)
	if q.Failures > 0 && q.Runs[len(q.Runs)-1].metOutage() {
		const mostDoublings = 8
		q.Due = earliest(q.Due, now.Add(firstRetry<<min(q.Failures-1, mostDoublings)))
	}
}

// metOutage reports whether trying again soon may go better.
func (r Run) metOutage() bool {
	return slices.ContainsFunc(r.Errors, func(p Problem) bool { return p.Code == query.SourceUnavailable }) || r.lacksSource()
}

func (r Run) lacksSource() bool {
	return slices.ContainsFunc(r.Notices, func(n query.Notice) bool { return n.Code == query.SourceSkipped })
}

// trouble is why a run that gave no result did not.
func (r Run) trouble() string {
	if len(r.Errors) > 0 {
		return r.Errors[0].Message
	}
	i := slices.IndexFunc(r.Notices, func(n query.Notice) bool { return n.Code == query.SourceSkipped })
	return r.Notices[i].Message
}

func (t *turn) stop(reason error) {
	if t.q.Background() {
		t.end("it was stopped: " + reason.Error())
		return
	}
	t.q.Stopped = reason.Error()
	t.tell(StoppedNews, fmt.Sprintf("%s has stopped: %v.", t.q.Name, reason))
}

// end keeps the first reason that it is given.
func (t *turn) end(reason string) {
	if t.q.Ended == "" {
		t.q.Ended, t.q.EndedAt = reason, t.now()
		t.tell(EndedNews, fmt.Sprintf("%s has ended: %s.", t.q.Name, reason))
	}
}

// finish stores all that the turn has done, unless its claim has since gone to another or been cancelled.
func (t *turn) finish(ctx context.Context) error {
	q := t.q
	_, err := t.amend(ctx, q.RecordName(), func(stored *Query, also *store.Writes) error {
		if !stored.Claim.is(q.Claim) {
			return errLost
		}
		if t.afresh {
			t.dropNotifications(stored, also)
		}
		if stored.Owner.equal(t.claimedFor) { // or else the owner has shown another token meanwhile
			stored.Owner = q.Owner
		}
		stored.Claim, stored.Record, stored.Scope = nil, q.Record, q.Scope
		stored.Due, stored.DigestDue = q.Due, q.DigestDue
		stored.Stopped, stored.Ended, stored.EndedAt = q.Stopped, q.Ended, q.EndedAt
		if t.result != nil {
			t.results.Put(also, q.part(t.resultNumber), t.result)
		}
		for _, notification := range t.news {
			t.post(stored, also, notification)
		}
		return nil
	})
	return err
}

// forget drops the results. Run numbers go on rising, since they name records.
func (r *Record) forget() { *r = Record{LastRun: r.LastRun, Results: r.Results} }

func (s *Service) timeout() time.Duration { return cmp.Or(s.settings.Load().Timeout, defaultTimeout) }
