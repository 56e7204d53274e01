package sampling

import (
	"context"
	"sync/atomic"
	"time"

	"qis/catalog"
	"qis/versioning"
)

// Glances may take a twentieth of a source's time, and a second of it at once. So each request
// to a watched table gets one while traffic is light, and under load there are still many a second.
const (
	glanceShare = 20
	glanceBurst = time.Second
)

// allowance rations the time that requests spend on glances.
type allowance struct {
	// turn is held during a glance.
	turn chan struct{}
	// paidUntil, in nanoseconds since 1970, is when the glances so far will have been earned.
	paidUntil atomic.Int64
}

func (a *allowance) exhausted() bool {
	return time.Until(time.Unix(0, a.paidUntil.Load())) > glanceShare*glanceBurst
}

// spend needs the turn.
func (a *allowance) spend(since time.Time) {
	from := max(a.paidUntil.Load(), since.UnixNano())
	a.paidUntil.Store(from + int64(glanceShare*time.Since(since)))
}

// Glance looks at a few rows of a live table, and reports whether the source must be captured before the table is trusted.
// An UPDATE gives a statement no sign, as an ALTER does, so this is how a request finds a rescaling before the background does.
func (s *Sampler) Glance(ctx context.Context, source *catalog.Source, table *catalog.Table) bool {
	state := s.tables.Of(table.ID)
	if s.glances.exhausted() {
		return state.suspect.Load()
	}
	select {
	case s.glances.turn <- struct{}{}:
	case <-ctx.Done():
		return false
	}
	defer func() { <-s.glances.turn }()
	if state.suspect.Load() || s.glances.exhausted() {
		return state.suspect.Load()
	}
	defer s.glances.spend(time.Now())
	return s.GlanceNow(ctx, source, table)
}

// GlanceNow is Glance with no ration, for a write: a value that is written in the wrong unit stays wrong for good.
func (s *Sampler) GlanceNow(ctx context.Context, source *catalog.Source, table *catalog.Table) bool {
	state := s.tables.Of(table.ID)
	history, rows := s.look(ctx, table, reader.glance)
	if rows != nil && versioning.Reconsider(source, history, rows) {
		state.suspect.Store(true)
	}
	return state.suspect.Load()
}
