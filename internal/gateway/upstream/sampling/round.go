package sampling

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"qis/catalog"
	"qis/versioning"
	"qis/versioning/evidence"
)

// RoundSize bounds the tables that one round reads, and so the load that sampling puts on a source.
const RoundSize = 50

const (
	// defaultInterval is for tables in use, where the source is not watched.
	defaultInterval = 10 * time.Second
	// unusedIntervals is how many intervals a table waits that no request reads.
	unusedIntervals = 6
	// soon is when a thin sample is followed by another.
	soon = time.Second
)

// Schedule says how often tables are sampled.
type Schedule struct {
	// Watch is how often the source is checked. With 0, only requests cause a table to be sampled again.
	Watch time.Duration
	// Needed lists the tables that stored queries and roles use, which go before the rest. It is costly, and called only where that matters.
	Needed func() map[catalog.ID]bool
}

// Round is the rows of the tables that were due, read at about one moment.
type Round struct {
	sampler *Sampler
	schema  *catalog.Schema
	rows    map[catalog.ID]*evidence.Rows
	// Next is how long until the next round is due.
	Next time.Duration
}

type dueTable struct {
	id    catalog.ID
	table *catalog.CapturedTable
	state *Table
	rank  rank
	// at is when the table was due.
	at time.Time
}

// rank orders the tables that are due.
type rank int

const (
	inUse rank = iota
	neededAndUnsampled
	unsampled
	sampled
)

// Read starts a round, and ends it early with ctx. It is nil where the source has not been captured.
func (s *Sampler) Read(ctx context.Context, source *catalog.Source, schedule Schedule) *Round {
	last := s.captured.Load()
	if last == nil || source == nil {
		return nil
	}
	round := &Round{sampler: s, schema: last.schema, rows: map[catalog.ID]*evidence.Rows{}}
	started := time.Now()
	due := round.choose(last, source, schedule)
	for _, d := range due[:min(len(due), RoundSize)] {
		d.state.used.Store(false)
		rows, err := last.rows(ctx, d.table)
		switch {
		case ctx.Err() != nil:
			round.Next = 0
			return round
		case err != nil:
			d.state.noteFailure(last.schema.Fingerprint)
		default:
			round.rows[d.id] = rows
			round.Next = min(round.Next, soon)
		}
	}
	if len(due) > RoundSize {
		round.Next = cmp.Or(schedule.Watch, defaultInterval)
		// A rest is some times as long as the work. A rule on all of a source's tables makes each one needed, so those go gently.
		const shortRest, longRest = 4, 40
		switch work := time.Since(started); due[RoundSize].rank {
		case inUse:
			round.Next = shortRest * work
		case neededAndUnsampled:
			round.Next = min(round.Next, longRest*work)
		}
	}
	return round
}

// choose lists the tables that are due, most urgent first, and sets Next for the others.
func (r *Round) choose(last *captured, source *catalog.Source, schedule Schedule) (due []dueTable) {
	now := time.Now()
	r.Next = time.Hour
	for _, element := range source.Tables {
		table := last.byName()[element.Name]
		if element.Status != catalog.Live || table == nil || !last.canRead(table) {
			continue
		}
		d := dueTable{id: element.ID, table: table, state: r.sampler.tables.Of(element.ID)}
		var scheduled bool
		d.at, scheduled = d.state.dueAt(last.schema, table, schedule.Watch)
		switch {
		case !scheduled:
		case d.at.After(now):
			r.Next = min(r.Next, d.at.Sub(now))
		default:
			due = append(due, d)
		}
	}
	if len(due) <= RoundSize {
		return due
	}
	needed := sync.OnceValue(schedule.Needed)
	for i, d := range due {
		switch {
		case d.state.used.Load():
			due[i].rank = inUse
		case d.state.last.Load() != nil:
			due[i].rank = sampled
		case needed()[d.id]:
			due[i].rank = neededAndUnsampled
		default:
			due[i].rank = unsampled
		}
	}
	slices.SortStableFunc(due, func(a, b dueTable) int { return cmp.Or(cmp.Compare(a.rank, b.rank), a.at.Compare(b.at)) })
	return due
}

// dueAt is when the table should next be sampled. It is false if nothing calls for that yet.
func (t *Table) dueAt(schema *catalog.Schema, table *catalog.CapturedTable, watch time.Duration) (time.Time, bool) {
	last := t.last.Load()
	interval := cmp.Or(watch, defaultInterval)
	switch {
	case last == nil || last.at.IsZero():
		return time.Time{}, true
	case schema.Copied: // its rows change only with a capture
		return time.Time{}, last.fingerprint != schema.Fingerprint
	case last.revision != table.Revision && last.fingerprint != schema.Fingerprint:
		return time.Time{}, true
	case last.first && watch > 0, last.thin && t.used.Load():
		return last.at.Add(min(interval, soon)), true
	case t.used.Load(), t.Watched() && watch > 0:
		return last.at.Add(interval), true
	}
	return last.at.Add(unusedIntervals * interval), watch > 0
}

// Current reports whether the round has rows, and the source is still as it was captured.
// Rows from after a migration must not take the place of those that would show what it did.
func (r *Round) Current(ctx context.Context) bool {
	if len(r.rows) == 0 {
		return false
	}
	if r.schema.Copied {
		return true // statements read the captured copy or none
	}
	fingerprint, err := r.sampler.connector.Fingerprint(ctx)
	if err == nil && fingerprint == r.schema.Fingerprint {
		return true
	}
	r.Next = defaultInterval // a capture wakes the sampler sooner
	return false
}

// Keep stores the round's samples. No capture may run meanwhile. suspect says that some rows call for one, and were not kept.
func (r *Round) Keep(ctx context.Context, c *catalog.Catalog) (suspect bool, _ error) {
	s := r.sampler
	if s.captured.Load().schema.Fingerprint != r.schema.Fingerprint {
		return false, nil
	}
	histories := map[catalog.ID]evidence.History{}
	for id, rows := range r.rows {
		source, table := c.Table(id)
		history, err := s.tables.store.Samples(ctx, id)
		if err != nil {
			return false, err
		}
		if versioning.Reconsider(source, history, rows) {
			s.tables.Of(id).suspect.Store(true)
			suspect = true
			continue
		}
		if next := extend(history, rows, table, c.Version); tellsMore(history, next) {
			histories[id] = next
		} else {
			s.tables.Of(id).note(history, r.schema.Fingerprint)
		}
	}
	return suspect, s.put(ctx, histories, r.schema.Fingerprint)
}

// tellsMore spares the store a write for a table whose rows hold still.
func tellsMore(history, next evidence.History) bool {
	old, latest := history.Latest(), next.Latest()
	if old == nil || len(next) != len(history) || old.Revision != latest.Revision || latest.Taken.Sub(old.Taken) > time.Hour {
		return true
	}
	return len(next) > 1 && next[len(next)-2].Taken.Equal(old.Taken) || !slices.EqualFunc(old.Columns, latest.Columns, func(a, b evidence.Column) bool {
		return a.Watched == b.Watched && bytes.Equal(a.Cells, b.Cells)
	})
}
