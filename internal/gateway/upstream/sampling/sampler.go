package sampling

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"qis/catalog"
	"qis/sources"
	"qis/versioning"
	"qis/versioning/evidence"
)

// Sampler keeps the samples of one source. It is safe for concurrent use.
type Sampler struct {
	connector sources.Connector
	tables    *Tables
	// captured is the source's last published capture, or nil.
	captured atomic.Pointer[captured]
	wake     chan struct{}
	glances  allowance
}

// captured is a schema with its tables by name.
type captured struct {
	reader
	byName func() map[catalog.TableName]*catalog.CapturedTable
}

// differsUnseenFrom reports whether a later schema has another fingerprint, and the same tables at the same revisions.
// That matters only in a database that has no ids for its columns.
func (c *captured) differsUnseenFrom(later *catalog.Schema) bool {
	if c == nil || later.Epoch != "" || later.Copied || later.Fingerprint == c.schema.Fingerprint {
		return false
	}
	return slices.EqualFunc(c.schema.Tables, later.Tables, func(a, b *catalog.CapturedTable) bool {
		return a.Name == b.Name && a.Revision == b.Revision && a.Revision != ""
	})
}

// NewSampler does no I/O.
func NewSampler(connector sources.Connector, tables *Tables) *Sampler {
	return &Sampler{connector: connector, tables: tables, wake: make(chan struct{}, 1), glances: allowance{turn: make(chan struct{}, 1)}}
}

// Woken receives when a sample may have become due early.
func (s *Sampler) Woken() <-chan struct{} { return s.wake }

func (s *Sampler) wakeUp() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Use notes that a request has read a table, whose sample then stays fresh.
func (s *Sampler) Use(table *Table) {
	if !table.used.Load() {
		table.used.Store(true)
		s.wakeUp()
	}
}

// Refresh makes every table of a source due for a sample.
func (s *Sampler) Refresh(source *catalog.Source) {
	for _, element := range source.Tables {
		table := s.tables.Of(element.ID)
		if last := table.last.Load(); last != nil {
			table.last.Store(&look{revision: last.revision})
		}
	}
}

// Gather reads the evidence for a schema that has just been captured, and that capture puts into a draft.
// An error of the kind sources.Drift says that the source has changed again.
func (s *Sampler) Gather(ctx context.Context, before *catalog.Catalog, schema *catalog.Schema, capture func(*versioning.Draft) error) (*Witness, error) {
	g := newGatherer(ctx, s.connector, schema)
	g.load = func(id catalog.ID) (evidence.History, error) { return s.tables.store.Samples(ctx, id) }
	g.unexplained = s.captured.Load().differsUnseenFrom(schema)
	g.isDue = func(id catalog.ID, now *catalog.CapturedTable) bool {
		table := s.tables.Of(id)
		last := table.last.Load()
		revised := last != nil && (last.revision != now.Revision || g.unexplained)
		return table.suspect.Load() || (revised || table.Watched()) && g.within(revisedPatience)
	}
	return g.gather(before, capture)
}

// NoEvidence is the witness for a source's first capture, which has nothing to compare with.
func NoEvidence(schema *catalog.Schema) *Witness { return &Witness{schema: schema} }

// Published follows the publication of a capture, which took a source from before, which may be nil, to after.
// The rows that were read for it become the samples.
func (s *Sampler) Published(ctx context.Context, w *Witness, before, after *catalog.Source, version int) error {
	s.captured.Store(&captured{reader{s.connector, w.schema}, sync.OnceValue(func() map[catalog.TableName]*catalog.CapturedTable {
		byName := make(map[catalog.TableName]*catalog.CapturedTable, len(w.schema.Tables))
		for _, table := range w.schema.Tables {
			byName[table.Name] = table
		}
		return byName
	})})
	defer s.wakeUp()
	histories := map[catalog.ID]evidence.History{}
	tables, was := tablesByName(after), predecessors(before, after)
	for name, rows := range w.rows {
		table := tables[name]
		if rows == nil {
			s.tables.Of(table.ID).suspect.Store(false)
			continue
		}
		histories[table.ID] = extend(w.histories[was[name]], rows, table, version)
	}
	return s.put(ctx, histories, w.schema.Fingerprint)
}

func tablesByName(source *catalog.Source) map[catalog.TableName]*catalog.Table {
	tables := make(map[catalog.TableName]*catalog.Table, len(source.Tables))
	for _, table := range source.Tables {
		tables[table.Name] = table
	}
	return tables
}

// predecessors gives, for each table, the element whose samples show what its name, or else its former name, stood for before a capture.
func predecessors(before, after *catalog.Source) map[catalog.TableName]catalog.ID {
	if before == nil {
		return nil
	}
	tables := tablesByName(before)
	ids := make(map[catalog.TableName]catalog.ID, len(before.Tables))
	note := func(name catalog.TableName, was *catalog.Table) {
		if holder := tables[was.Def.Name]; holder != nil && ids[name] == 0 {
			ids[name] = holder.ID
		}
	}
	for _, old := range before.Tables {
		note(old.Name, old)
	}
	for i, old := range before.Tables {
		note(after.Tables[i].Def.Name, old)
	}
	return ids
}

func extend(history evidence.History, rows *evidence.Rows, table *catalog.Table, version int) evidence.History {
	changed := len(history) > 0 && table.Version > history.Latest().Version
	return history.With(rows, version, changed)
}

func (s *Sampler) put(ctx context.Context, histories map[catalog.ID]evidence.History, fingerprint string) error {
	if err := s.tables.store.PutSamples(ctx, histories); err != nil {
		return err
	}
	for id, history := range histories {
		s.tables.Of(id).note(history, fingerprint)
	}
	return nil
}

// Disjoint reports whether a removed column and a present one of its table both had values, and share none. known is false without a sample.
func (s *Sampler) Disjoint(ctx context.Context, source *catalog.Source, table *catalog.Table, old, heir *catalog.Column) (disjoint, known bool) {
	history, rows := s.look(ctx, source.Table(table.Def.Name), reader.rows)
	sample := history.Before(old.Left.Version, old.Def.Name)
	if rows == nil || sample == nil || time.Since(sample.Taken) > evidence.Day {
		return false, false
	}
	return evidence.Compare(sample, rows, nil).Disjoint(old.Def.Name, heir.Def.Name), true
}

// look reads a live table and its samples. The rows are nil if either cannot be read.
func (s *Sampler) look(
	ctx context.Context, table *catalog.Table, read func(reader, context.Context, *catalog.CapturedTable) (*evidence.Rows, error),
) (evidence.History, *evidence.Rows) {
	last := s.captured.Load()
	if last == nil {
		return nil, nil
	}
	now := last.byName()[table.Name]
	if now == nil || !last.canRead(now) {
		return nil, nil
	}
	history, err := s.tables.store.Samples(ctx, table.ID)
	if err != nil {
		return nil, nil
	}
	rows, err := read(last.reader, ctx, now)
	if err != nil {
		return history, nil
	}
	return history, rows
}
