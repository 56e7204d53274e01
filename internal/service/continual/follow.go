package continual

import (
	"cmp"
	"context"
	"iter"
	"time"

	"qis/query"
)

// Changed is closed at the next change of any query, on any replica.
func (s *Service) Changed() <-chan struct{} { return s.queries.Now().Stale }

// Refresh brings Peek up to date with the other replicas, and the caller's queries with the caller's token.
func (s *Service) Refresh(ctx context.Context) error {
	if err := s.queries.Refresh(ctx); err != nil {
		return err
	}
	return s.followToken(ctx)
}

// Peek is Get without a look at the store, and so may be a moment behind another replica.
func (s *Service) Peek(ctx context.Context, name string) *Query {
	return s.shown(ctx, s.find(ctx, name))
}

// follow gives a query at once and after each change, until ctx ends, or it is deleted or no longer the caller's to see.
// Nothing waits for a follower: a slow one skips states.
func (s *Service) follow(ctx context.Context, name string) (*Query, iter.Seq[*Query], error) {
	first, err := s.Get(ctx, name)
	if first == nil {
		return nil, nil, cmp.Or(err, unknown(name))
	}
	return first, func(yield func(*Query) bool) {
		var seen *Query
		var seenWithheld string
		for {
			state := s.queries.Now()
			stored := state.Values[first.RecordName()]
			q := s.shown(ctx, stored)
			if q == nil || q.ID != first.ID {
				return
			}
			if (stored != seen || q.Withheld != seenWithheld) && !yield(q) {
				return
			}
			seen = stored
			seenWithheld = q.Withheld
			select {
			case <-ctx.Done():
				return
			case <-s.life.Done():
				return
			case <-state.Stale:
			case <-time.After(heartbeat): // a change of rights sends no word
			}
		}
	}, nil
}

// FollowResults gives a query with its latest result, or once its first run is over, and again at each notification of a result,
// and when its results come to be withheld.
func (s *Service) FollowResults(ctx context.Context, name string) (iter.Seq[*Query], error) {
	_, states, err := s.follow(ctx, name)
	return func(yield func(*Query) bool) {
		started, told, hadResult := false, 0, false
		withheld := ""
		for q := range states {
			if len(q.Runs) == 0 && (q.Asked || q.Claim != nil) {
				hadResult = false
				continue
			}
			isNews := q.Outbox.LastResult > told || !hadResult && q.Latest != nil || q.Withheld != withheld
			if (!started || isNews) && !yield(q) {
				return
			}
			started, told, hadResult = true, q.Outbox.LastResult, q.Latest != nil
			withheld = q.Withheld
		}
	}, err
}

// FollowProgress gives a query at each change, until it has ended.
func (s *Service) FollowProgress(ctx context.Context, name string) (iter.Seq[*Query], error) {
	_, states, err := s.follow(ctx, name)
	return func(yield func(*Query) bool) {
		for q := range states {
			if !yield(q) || q.Ended != "" {
				return
			}
		}
	}, err
}

// FollowNotifications gives each notification after a number, or with nil from now on.
func (s *Service) FollowNotifications(ctx context.Context, name string, after *int) (iter.Seq[*Notification], error) {
	first, states, err := s.follow(ctx, name)
	if err != nil {
		return nil, err
	}
	last := first.Outbox.Last
	if after != nil && *after > last {
		return nil, query.BadInput("%s has had only %s: it may have been deleted and made again", name, plural(int64(last), "notification"))
	} else if after != nil {
		last = *after
	}
	return func(yield func(*Notification) bool) {
		for q := range states {
			news, err := s.Notifications(ctx, q, last)
			if err != nil {
				continue // the next change tries again
			}
			for _, n := range news {
				if last = n.Number; !yield(n) {
					return
				}
			}
		}
	}, nil
}
