// Package continual runs queries on a schedule with nobody connected, keeps their results, and tells their owners.
//
// All its state is in the store. A replica claims a turn of a query for a few seconds at a time, and stores the run, its
// result and its notifications in one transaction if the claim is still its own. So a crash can only delay work.
package continual

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/impact"
	"qis/internal/panics"
	"qis/internal/store"
	"qis/query"
)

const defaultTimeout = time.Hour

// Config is what a Service stands on.
type Config struct {
	Gateway *gateway.Gateway
	Store   *store.Store
	// Current gives the rights that a caller of the past has now.
	Current func(was *access.Caller) (*access.Caller, error)
	// RememberedFor is how long webhooks and shared links outlive the token that they rest on. Nil means not at all.
	RememberedFor func() time.Duration
	// Now is the clock. Nil means time.Now.
	Now func() time.Time
	Log *slog.Logger
}

// Service is the continual queries of one catalog. It is safe for concurrent use.
type Service struct {
	config        Config
	settings      atomic.Pointer[Settings]
	queries       *store.Mirror[Query]
	results       *results
	notifications store.Records[Notification]
	dependents    store.Records[impact.Continual]
	hosts         store.Records[[]string]
	revisions     store.Records[int]
	forecasts     atomic.Pointer[forecasts]

	// rightsChecked is the last second in which the scheduler looked at the owners' rights.
	rightsChecked int64

	work       work
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
}

// Open makes a Service that runs nothing until Start.
func Open(config Config) (*Service, error) {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.RememberedFor == nil {
		config.RememberedFor = func() time.Duration { return 0 }
	}
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	s := &Service{
		config:        config,
		queries:       store.MirrorOf[Query](config.Store, "continual query"),
		notifications: store.RecordsOf[Notification](config.Store, "continual notification"),
		dependents:    dependentRecords(config.Store),
		hosts:         store.RecordsOf[[]string](config.Store, "webhook hosts"),
		revisions:     store.RecordsOf[int](config.Store, "continual revision"),
		work:          work{busy: map[task]bool{}, freed: make(chan struct{}, 1)},
	}
	s.settings.Store(&Settings{})
	s.life, s.end = context.WithCancel(context.Background())
	var err error
	s.results, err = newResults(config.Store)
	return s, err
}

// Start takes a share of the work, and follows that of other replicas, until Close.
func (s *Service) Start() {
	s.background.Go(func() { s.queries.Watch(s.life, s.queries.Refresh) })
	s.background.Go(func() { panics.Restart(s.life, s.config.Log, "the scheduler", s.schedule) })
}

// Alongside does the background work of what stands on the Service. Close ends life, and waits for it.
func (s *Service) Alongside(work func(life context.Context)) {
	s.background.Go(func() {
		panics.Restart(s.life, s.config.Log, "background work", func() { work(s.life) })
	})
}

// Close hands the work under way back, for another replica or the next start.
func (s *Service) Close() {
	s.end()
	s.background.Wait()
	s.work.running.Wait()
	s.results.cache.Close()
}

func (s *Service) now() time.Time { return s.config.Now().UTC() }

// RightsOf gives the rights that an owner has now, or says why they have none.
func (s *Service) RightsOf(owner Owner) (caller *access.Caller, err error) {
	if caller = owner.caller(); owner.Name != declarer {
		if caller, err = s.config.Current(caller); err != nil {
			return nil, err
		}
	}
	if !s.config.Gateway.HasRole(caller.Role) {
		return nil, query.Errorf(query.Forbidden, "the role %s of %s is gone", caller.Role, caller.Name)
	}
	return caller, nil
}

// Owns reports whether a caller may see and change what an owner has made. Whether they may see its results is another matter.
func (o Owner) Owns(caller *access.Caller) bool {
	return caller.Role == access.Admin || caller.Name == o.Name
}

// visibleTo also shows a declared query to all who have the very rights that it runs with.
func (s *Service) visibleTo(ctx context.Context, q *Query) bool {
	if q == nil || q.Owner.Owns(access.CallerOf(ctx)) {
		return q != nil
	}
	g := s.config.Gateway
	return q.Declared && access.CallerOf(ctx).Role == q.Owner.Role && g.Rights(ctx) == g.Rights(access.With(ctx, q.Owner.caller()))
}
