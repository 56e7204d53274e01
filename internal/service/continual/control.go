package continual

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"qis/internal/engine/access"
	"qis/internal/store"
	"qis/query"
)

func unknown(name string) error { return query.BadInput("you have no continual query named %q", name) }

// List gives the queries that the caller may see: continual ones by name, or background ones by age.
func (s *Service) List(ctx context.Context, background bool) (queries []*Query, _ error) {
	err := s.Refresh(ctx)
	for _, q := range s.queries.Now().Values {
		if q.Background() == background {
			queries = append(queries, s.shown(ctx, q))
		}
	}
	queries = slices.DeleteFunc(queries, func(q *Query) bool { return q == nil })
	slices.SortFunc(queries, func(a, b *Query) int {
		if background {
			return cmp.Or(a.Saved.Compare(b.Saved), cmp.Compare(a.Name, b.Name))
		}
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Owner.Name, b.Owner.Name))
	})
	return queries, err
}

// Get gives a query, or nil if the caller may see none of that name.
func (s *Service) Get(ctx context.Context, name string) (*Query, error) {
	if err := s.Refresh(ctx); err != nil {
		return nil, err
	}
	return s.Peek(ctx, name), nil
}

// mayControl refuses all but a query's owner and admins.
func (s *Service) mayControl(ctx context.Context, name string, q *Query) error {
	switch {
	case q != nil && q.Owner.Owns(access.CallerOf(ctx)):
		return nil
	case s.visibleTo(ctx, q):
		return query.Errorf(query.Forbidden, "continual query %s comes from qis.yaml, so only an admin may do that", name)
	}
	return unknown(name)
}

// control changes a query that has not ended, as its owner asks.
func (s *Service) control(ctx context.Context, name string, change func(q *Query, also *store.Writes) error) (*Query, error) {
	record, err := s.recordOf(ctx, name)
	if err != nil {
		return nil, err
	}
	q, err := s.amend(ctx, record, func(q *Query, also *store.Writes) error {
		if err := s.mayControl(ctx, name, q); err != nil {
			return err
		}
		if q.Ended != "" {
			return query.BadInput("%s has ended, since %s", name, s.shown(ctx, q).Ended)
		}
		// A token tells of its subject's rights only while it is shown.
		if caller := access.CallerOf(ctx); caller.Name == q.Owner.Name && s.Require(ctx, q.features()...) == nil {
			s.renewOwner(q, also, caller)
		}
		return change(q, also)
	})
	if errors.Is(err, errLost) {
		return nil, unknown(name)
	}
	if err != nil {
		return nil, err
	}
	return s.shown(ctx, q), nil
}

// Pause suspends a query's schedules.
func (s *Service) Pause(ctx context.Context, name string) (*Query, error) {
	return s.control(ctx, name, func(q *Query, _ *store.Writes) error {
		if q.Background() {
			return query.BadInput("a background query cannot be paused, only cancelled")
		}
		q.Paused = true
		return nil
	})
}

// Resume undoes Pause, and starts a stopped query again if its owner has rights again.
func (s *Service) Resume(ctx context.Context, name string) (*Query, error) {
	return s.control(ctx, name, func(q *Query, _ *store.Writes) error {
		if err := s.Require(ctx, q.features()...); err != nil {
			return err
		}
		if _, err := s.RightsOf(q.Owner); err != nil {
			return query.BadInput("%s cannot run, since %v: save it again to take it over", name, err)
		}
		q.Paused, q.Stopped = false, ""
		return nil
	})
}

// RunNow asks for a run, after the one under way if there is one.
func (s *Service) RunNow(ctx context.Context, name string) (*Query, error) {
	return s.control(ctx, name, func(q *Query, _ *store.Writes) error {
		if err := s.Require(ctx, q.features()...); err != nil {
			return err
		}
		if q.Stopped != "" {
			return query.BadInput("%s has stopped, since %s: resume it first", name, q.Stopped)
		}
		q.Asked = true
		return nil
	})
}

// Cancel drops the run that is under way or waiting. Its replica notices within a heartbeat.
func (s *Service) Cancel(ctx context.Context, name string) (*Query, error) {
	return s.control(ctx, name, func(q *Query, also *store.Writes) error {
		now := s.now()
		timing, err := q.timing(q.Name)
		if err != nil || !q.wantsRun(now) {
			return cmp.Or[error](err, query.BadInput("%s has no run to cancel", name))
		}
		run := Run{Number: q.LastRun + 1, Started: now, Finished: now, Outcome: Cancelled}
		if q.Claim != nil {
			run.Started = q.Claim.Started
		}
		q.remember(run, q.History)
		if q.Claim, q.Asked = nil, false; q.Background() {
			q.Ended, q.EndedAt = "it was cancelled", now
			s.post(q, also, Notification{Kind: EndedNews, Message: q.Name + " has ended: it was cancelled."})
		} else {
			q.Due = timing.trigger(q.Saved, now)
		}
		return nil
	})
}

// Delete removes a query with all that it has stored.
func (s *Service) Delete(ctx context.Context, name string) error {
	record, err := s.recordOf(ctx, name)
	if err != nil {
		return err
	}
	return s.remove(ctx, record, func(q *Query) error {
		if s.visibleTo(ctx, q) && q.Declared {
			return query.BadInput("continual query %s comes from qis.yaml: remove it there", name)
		}
		return s.mayControl(ctx, name, q)
	})
}

// remove deletes a query if allow, which may be given nil, does not object.
func (s *Service) remove(ctx context.Context, name string, allow func(*Query) error) error {
	return s.queries.Change(ctx, name, func(q *Query, also *store.Writes) (*Query, error) {
		if err := allow(q); err != nil {
			return nil, err
		}
		if !q.Background() {
			s.revisions.Amend(also, highestDeleted, func(highest int) int { return max(highest, q.Revision()) })
		}
		return nil, s.tidily(q, also, func() error {
			s.dropNotifications(q, also)
			q.forget()
			q.Ended = "it was deleted"
			return nil
		})
	})
}
