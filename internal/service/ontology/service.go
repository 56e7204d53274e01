// Package ontology lets callers ask by meaning. It holds the vocabularies, and the mappings from
// tables, columns and values to their concepts, and tells the gateway what each _concept filter matches.
package ontology

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"qis/internal/gateway"
	"qis/internal/panics"
	"qis/internal/service/ontology/vocabulary"
	"qis/internal/store"
	"qis/query"
)

// Settings are what qis.yaml declares.
type Settings struct {
	Ontologies []Declared
	Mappings   []DeclaredMapping
	// Admit checks a location that the API names, and gives it as it is to be opened. Nil admits none.
	Admit func(location string) (string, error)
}

// Declared is an ontology of qis.yaml. Place, such as "qis.yaml:12", goes before error messages.
type Declared struct {
	Name, URL, Place string
	vocabulary.Options
}

// DeclaredMapping is a mapping of qis.yaml.
type DeclaredMapping struct {
	Statement
	Place string
}

// Config is all that a Service is made from.
type Config struct {
	Settings
	Gateway *gateway.Gateway
	Store   *store.Store
	// Watch is how often the declared files are checked for a new release. 0 means never.
	Watch time.Duration
	// Ephemeral reads the store and writes nothing to it.
	Ephemeral bool
	Log       *slog.Logger
}

// Service is safe for concurrent use.
type Service struct {
	gateway   *gateway.Gateway
	store     *store.Store
	ephemeral bool
	log       *slog.Logger

	headers  store.Records[header]
	contents store.Records[[]byte]
	mappings store.Records[mappingRecord]
	locals   store.Records[localConcept]
	// baselines are those of declared mappings, by id.
	baselines store.Records[int]

	state atomic.Pointer[state]
	// changing is held from reading the state to replacing it.
	changing sync.Mutex

	end        context.CancelFunc
	background sync.WaitGroup
}

// Open loads the vocabularies and mappings, and gives them to the gateway.
func Open(ctx context.Context, config Config) (*Service, error) {
	s := &Service{
		gateway: config.Gateway, store: config.Store, ephemeral: config.Ephemeral, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		headers:  store.RecordsOf[header](config.Store, "ontology"),
		contents: store.RecordsOf[[]byte](config.Store, "ontology terms"),
		mappings: store.RecordsOf[mappingRecord](config.Store, mappingRecords),
		locals:   store.RecordsOf[localConcept](config.Store, "local concept"),

		baselines: store.RecordsOf[int](config.Store, "mapping baseline"),
	}
	s.state.Store(&state{})
	if err := s.Configure(ctx, config.Settings); err != nil {
		return nil, err
	}
	var life context.Context
	life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	if config.Ephemeral {
		return s, nil
	}
	for _, watch := range []func(context.Context, func(context.Context) error){s.headers.Watch, s.mappings.Watch, s.locals.Watch} {
		s.background.Go(func() { watch(life, s.catchUp) })
	}
	if config.Watch > 0 {
		s.background.Go(func() {
			panics.Restart(life, s.log, "the watcher of ontologies", func() { s.watchFiles(life, config.Watch) })
		})
	}
	return s, nil
}

// Close stops the background work.
func (s *Service) Close() {
	s.end()
	s.background.Wait()
}

// catchUp follows what other replicas have stored.
func (s *Service) catchUp(ctx context.Context) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	return s.refresh(ctx)
}

func (s *Service) refresh(ctx context.Context) error {
	old := s.state.Load()
	next, err := s.follow(ctx, old, nil)
	if err != nil || next.revisions == old.revisions {
		return err
	}
	return s.serve(next)
}

func (s *Service) serve(next *state) error {
	next.complete()
	s.gateway.SetMeanings(next)
	s.state.Store(next)
	if !s.ephemeral {
		for _, loaded := range next.releases {
			go panics.Run(s.log, "indexing an ontology", loaded.terms.Warm)
		}
	}
	return nil
}

var errEphemeral = query.Errorf(query.Forbidden, "this qis does not write to its catalog: send the mutation to qis serve")

// change lets edit write to the store, in view of the latest that it holds, and serves the outcome.
func (s *Service) change(ctx context.Context, edit func(*View) error) error {
	if s.ephemeral {
		return errEphemeral
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	if err := s.refresh(ctx); err != nil {
		return err
	}
	return errors.Join(edit(s.View(ctx)), s.refresh(context.WithoutCancel(ctx)))
}
