package sampling

import (
	"cmp"
	"context"
	"time"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/sources"
	"qis/versioning"
	"qis/versioning/evidence"
)

// A capture must not wait long for rows, since requests may be waiting for it. What is not read in time
// is left to the background, and its retyped columns are unconfirmed until then.
const (
	// revisedPatience is for tables that look the same but were altered, as all are after a dump and restore.
	revisedPatience = 2 * time.Second
	changedPatience = 20 * time.Second
)

// Witness is the evidence for one capture, all read beforehand, so that no lock is held while a source answers.
type Witness struct {
	schema      *catalog.Schema
	unexplained bool
	due         map[catalog.ID]bool
	histories   map[catalog.ID]evidence.History
	rows        map[catalog.TableName]*evidence.Rows
}

var _ versioning.Witness = (*Witness)(nil)

// Due implements versioning.Witness.
func (w *Witness) Due(table catalog.ID, _ *catalog.CapturedTable) bool { return w.due[table] }

// Unexplained implements versioning.Witness.
func (w *Witness) Unexplained() bool { return w.unexplained }

// History implements versioning.Witness.
func (w *Witness) History(table catalog.ID) evidence.History { return w.histories[table] }

// Rows implements versioning.Witness.
func (w *Witness) Rows(now *catalog.CapturedTable) *evidence.Rows { return w.rows[now.Name] }

// Spell implements versioning.Witness.
func (*Witness) Spell(column string) string { return sqltext.Spell(column) }

// gatherer fills a Witness with whatever a trial capture asks for.
type gatherer struct {
	*Witness
	ctx    context.Context
	reader reader
	// isDue and load stand for the samples, wherever those are. exhaustive lifts the limits on time.
	isDue      func(catalog.ID, *catalog.CapturedTable) bool
	load       func(catalog.ID) (evidence.History, error)
	exhaustive bool
	started    time.Time
	// err is the first failure that makes the evidence unfit for use.
	err error
}

func newGatherer(ctx context.Context, connector sources.Connector, schema *catalog.Schema) *gatherer {
	return &gatherer{
		ctx:     ctx,
		reader:  reader{connector, schema},
		started: time.Now(),
		Witness: &Witness{
			schema:    schema,
			due:       map[catalog.ID]bool{},
			histories: map[catalog.ID]evidence.History{},
			rows:      map[catalog.TableName]*evidence.Rows{},
		},
	}
}

// gather tries a capture on a draft that is thrown away. If the draft refuses it, so will the real one.
func (g *gatherer) gather(before *catalog.Catalog, capture func(*versioning.Draft) error) (*Witness, error) {
	draft := versioning.Next(before, time.Now())
	draft.Consult(g)
	_ = capture(draft)
	return g.Witness, g.err
}

func (g *gatherer) within(patience time.Duration) bool {
	return g.exhaustive || time.Since(g.started) < patience
}

func (g *gatherer) Due(table catalog.ID, now *catalog.CapturedTable) bool {
	if g.reader.canRead(now) && g.isDue(table, now) {
		g.due[table] = true
	}
	return g.due[table]
}

func (g *gatherer) History(table catalog.ID) evidence.History {
	if _, loaded := g.histories[table]; !loaded {
		history, err := g.load(table)
		g.histories[table] = history
		g.err = cmp.Or(g.err, err)
	}
	return g.histories[table]
}

func (g *gatherer) Rows(now *catalog.CapturedTable) *evidence.Rows {
	if _, tried := g.rows[now.Name]; tried || !g.reader.canRead(now) || !g.within(changedPatience) {
		return g.rows[now.Name]
	}
	rows, err := g.reader.rows(g.ctx, now)
	g.rows[now.Name] = rows
	if sources.FailureOf(err) == sources.Drift {
		g.err = cmp.Or(g.err, err)
	}
	return rows
}

// Baseline is where the samples for a forecast come from: a source that is read as it is now, or else a catalog's store.
type Baseline struct {
	Connector sources.Connector
	Schema    *catalog.Schema
	Stored    func(context.Context, catalog.ID) (evidence.History, error)
}

// Forecast gathers the evidence for a capture of a migrated copy. It compares every table, since a copy's revisions are its own.
func Forecast(
	ctx context.Context, baseline Baseline, before *catalog.Catalog,
	migrated sources.Connector, schema *catalog.Schema, capture func(*versioning.Draft) error,
) (*Witness, error) {
	g := newGatherer(ctx, migrated, schema)
	g.exhaustive = true
	g.unexplained = true
	g.load = func(id catalog.ID) (evidence.History, error) { return baseline.history(ctx, before, id) }
	g.isDue = func(id catalog.ID, _ *catalog.CapturedTable) bool { return len(g.History(id)) > 0 }
	return g.gather(before, capture)
}

func (b Baseline) history(ctx context.Context, before *catalog.Catalog, id catalog.ID) (evidence.History, error) {
	switch {
	case b.Connector == nil && b.Stored == nil:
		return nil, nil
	case b.Connector == nil:
		return b.Stored(ctx, id)
	}
	_, element := before.Table(id)
	r := reader{b.Connector, b.Schema}
	for _, table := range b.Schema.Tables {
		if table.Name != element.Name || !r.canRead(table) {
			continue
		}
		rows, err := r.rows(ctx, table)
		if err != nil {
			return nil, nil //nolint:nilerr // the table is then reported as unchecked
		}
		return evidence.History{}.With(rows, before.Version, false), nil
	}
	return nil, nil
}

// Compared reports whether a table had rows both before and after, so that they could show a change of meaning.
func (w *Witness) Compared(table *catalog.Table) bool {
	sample, rows := w.histories[table.ID].Latest(), w.rows[table.Def.Name]
	return sample != nil && sample.Rows > 0 && rows != nil && len(rows.Values) > 0
}
