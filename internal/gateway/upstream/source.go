// Package upstream holds each source as a running gateway has it: its connector, its limits, its health and its samples.
package upstream

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"qis/catalog"
	"qis/internal/gateway/upstream/sampling"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/telemetry"
	"qis/sources"
	"qis/versioning"
)

// Config is a configured source.
type Config struct {
	Name      string
	Connector sources.Connector
	Options   versioning.SourceOptions
	Limits    limits.Source
	// Kind says what it is, such as "a PostgreSQL database".
	Kind string
	// ByRole marks a source that may give each role other rows, as a source server does that has a key for each.
	ByRole bool
}

// Source is a source in use. It lasts through every generation that has its connector.
type Source struct {
	Config
	Gate    *limits.Gate
	Sampler *sampling.Sampler
	// Life ends when the source leaves the configuration, which End brings about.
	Life context.Context
	End  context.CancelFunc

	// capacity is how many statements it can run at once. Snapshots and transactions may each take only a part of that.
	capacity         int
	tickets, writers chan struct{}
	locks            *lockQueues

	// measures are set for a service, whose requests have no statements to keep them in.
	measures *telemetry.Source
	log      *slog.Logger
	health   atomic.Pointer[Health]
	// polled says that a watcher checks it.
	polled bool

	// turn is held during a check, and guards the rest. It is a channel, so that waiting for it can be cancelled.
	turn chan struct{}
	// checked is when the last check started.
	checked     time.Time
	LastCapture *catalog.Schema
	Disputes    Disputes
}

// New makes a Source that ends with life at the latest.
func New(life context.Context, config Config, samples *sampling.Tables, polled bool, log *slog.Logger) *Source {
	s := &Source{Config: config, log: log.With("source", config.Name), polled: polled, turn: make(chan struct{}, 1)}
	s.Gate = limits.NewGate(config.Limits)
	if s.Service() != nil {
		s.measures = telemetry.SourceNamed(config.Name)
	}
	s.capacity = s.Gate.Capacity()
	if pooled, ok := config.Connector.(sources.Pooled); ok && pooled.Connections() > 0 {
		s.capacity = min(s.capacity, pooled.Connections())
	}
	snapshots := max(1, s.capacity*3/4)
	if bound, ok := config.Connector.(sources.SnapshotBound); ok {
		snapshots = min(snapshots, bound.Snapshots())
	}
	s.tickets = make(chan struct{}, snapshots)
	s.writers = make(chan struct{}, max(1, s.capacity/2))
	s.locks = newLockQueues(s.capacity)
	s.Sampler = sampling.NewSampler(config.Connector, samples)
	s.Life, s.End = context.WithCancel(life)
	s.health.Store(&Health{Name: config.Name})
	return s
}

// List is some sources, in the order of the configuration.
type List []*Source

// Find is nil if no source has the name.
func (l List) Find(name string) *Source {
	if i := slices.IndexFunc(l, func(s *Source) bool { return s.Name == name }); i >= 0 {
		return l[i]
	}
	return nil
}

// Without lists the sources that other lacks.
func (l List) Without(other List) List {
	return slices.DeleteFunc(slices.Clone(l), func(s *Source) bool { return slices.Contains(other, s) })
}

// Close closes the connectors.
func (l List) Close() error {
	var errs []error
	for _, s := range l {
		s.End()
		s.turn <- struct{}{} // no capture is under way, and none will start
		errs = append(errs, panics.Catch(nil, "closing source "+s.Name, s.Connector.Close))
		<-s.turn
	}
	return errors.Join(errs...)
}

// CloseAll closes the connectors of sources that never came into use.
func CloseAll(unused []Config) {
	for _, source := range unused {
		_ = source.Connector.Close()
	}
}
