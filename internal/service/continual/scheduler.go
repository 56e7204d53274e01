package continual

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/store"
)

const (
	// lease is how long the work of a replica that died waits for another. Its holder renews it at each heartbeat.
	lease     = 8 * time.Second
	heartbeat = time.Second
	// keepBackground is how long the result of a background query waits to be fetched.
	keepBackground = 7 * day
)

// lane is a kind of work. Each has places of its own, so that long queries hold up no schedule, nor slow webhooks a run.
type lane uint8

const (
	scheduledLane lane = iota
	backgroundLane
	deliveryLane
)

var places = [...]int{scheduledLane: 8, backgroundLane: 4, deliveryLane: 32}

type task struct {
	lane lane
	name string
}

// work is the tasks under way in this replica.
type work struct {
	mutex   sync.Mutex
	busy    map[task]bool
	counts  [len(places)]int
	running sync.WaitGroup
	freed   chan struct{}
}

// errLost says that a claim is another's, or that there is nothing left to claim.
var errLost = errors.New("the claim is lost")

func (s *Service) schedule() {
	for {
		stale := s.queries.Now().Stale
		pause := time.Second // at most, since the clock may be set
		if _, next := s.dispatch(); !next.IsZero() {
			pause = min(pause, next.Sub(s.now()))
		}
		select {
		case <-s.life.Done():
			return
		case <-stale:
		case <-s.work.freed:
		case <-time.After(pause):
		}
	}
}

// dispatch starts the tasks that are due, longest due first, and says when the next will be.
func (s *Service) dispatch() (started int, next time.Time) {
	type dueTask struct {
		task
		at time.Time
		do func(ctx context.Context, name string) error
	}
	var tasks []dueTask
	now := s.now()
	checkRights := now.Unix() != s.rightsChecked // a change of rights sends no word
	s.rightsChecked = now.Unix()
	consider := func(t dueTask) {
		if due(t.at, now) {
			tasks = append(tasks, t)
		} else {
			next = earliest(next, t.at)
		}
	}
	for name, q := range s.queries.Now().Values {
		consider(dueTask{task{deliveryLane, name}, q.nextDelivery(), s.deliver})
		switch {
		case checkRights && s.outdatedRights(q, now):
			consider(dueTask{task{scheduledLane, name}, now, s.askForNewRights})
		case !q.Background():
			consider(dueTask{task{scheduledLane, name}, q.nextTurn(), s.takeTurn})
		case q.Ended == "":
			consider(dueTask{task{backgroundLane, name}, q.nextTurn(), s.takeTurn})
		default:
			consider(dueTask{task{scheduledLane, name}, q.EndedAt.Add(keepBackground), s.expire})
		}
	}
	slices.SortFunc(tasks, func(a, b dueTask) int { return a.at.Compare(b.at) })
	for _, t := range tasks {
		if s.work.enter(t.task) {
			started++
			s.work.running.Go(func() { s.perform(t.task, t.do) })
		}
	}
	return started, next
}

func (s *Service) perform(t task, do func(ctx context.Context, name string) error) {
	failed := true
	defer func() {
		if reason := recover(); reason != nil {
			_ = panics.Log(s.life, s.config.Log.With("query", t.name), "a continual query", reason)
		}
		if failed {
			select { // it is still due, and must not spin
			case <-s.life.Done():
			case <-time.After(heartbeat):
			}
		}
		s.work.leave(t)
	}()
	err := do(s.life, t.name)
	if errors.Is(err, errLost) {
		err = s.queries.Refresh(s.life)
	}
	if failed = err != nil; failed && s.life.Err() == nil {
		s.config.Log.Error("a continual query is delayed", "query", t.name, "error", err)
	}
}

func (w *work) enter(t task) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.busy[t] || w.counts[t.lane] == places[t.lane] {
		return false
	}
	w.busy[t] = true
	w.counts[t.lane]++
	return true
}

func (w *work) leave(t task) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.busy, t)
	w.counts[t.lane]--
	select {
	case w.freed <- struct{}{}:
	default:
	}
}

// amend changes a query that exists, and gives it as changed. An error from change stores nothing.
func (s *Service) amend(ctx context.Context, name string, change func(q *Query, also *store.Writes) error) (changed *Query, _ error) {
	err := s.queries.Change(ctx, name, func(q *Query, also *store.Writes) (*Query, error) {
		if changed = q; q == nil {
			return nil, errLost
		}
		return q, s.tidily(q, also, func() error { return change(q, also) })
	})
	return changed, err
}

// hold does work under a claim, which it renews. The work's ctx ends if renew says that the claim is lost.
// A store that cannot be reached ends nothing: the claim is checked again when the work is stored.
func (s *Service) hold(ctx context.Context, name string, renew func(q *Query) error, work func(ctx context.Context)) {
	working, stop := context.WithCancel(ctx)
	var renewer panics.Group
	defer renewer.Wait()
	defer stop()
	renewer.Go(func() {
		defer stop() // work must not go on under a claim that nobody renews
		for range limits.Every(working, heartbeat) {
			if _, err := s.amend(ctx, name, func(q *Query, _ *store.Writes) error { return renew(q) }); errors.Is(err, errLost) {
				stop()
			}
		}
	})
	work(working)
}

func (s *Service) expire(ctx context.Context, name string) error {
	return s.remove(ctx, name, func(q *Query) error {
		if q == nil || q.Ended == "" {
			return errLost
		}
		return nil
	})
}
