package upstream

import (
	"context"
	"slices"

	"qis/query"
	"qis/sources"
)

// A request that may send a source several statements holds a snapshot of it, and so a connection, while it waits for other sources.
// Two such requests could wait for each other. So each first takes a ticket for every snapshot that it may need: all of them, or it
// waits with none. A source has fewer tickets than connections, so whoever has one gets a connection, and so does a lone statement.

// Reads is the snapshots that a request needs. Nil needs none.
type Reads struct{ sources []*sourceReads }

type sourceReads struct {
	source     *Source
	statements []sources.Statement
	scans      []*query.Scan
	// tables is what its statements wait under while a table is locked.
	tables string
}

// NewReads takes the statements that a request can run, and the most that it may send to each source.
func NewReads(statements []sources.Statement, most map[string]int) *Reads {
	var all []*sourceReads
	needed := map[*Source]bool{}
	for _, statement := range statements {
		gated, reachable := statement.(*gatedStatement)
		if !reachable || !gated.source.hasSnapshots() {
			continue
		}
		i := slices.IndexFunc(all, func(r *sourceReads) bool { return r.source == gated.source })
		if i < 0 {
			i = len(all)
			all = append(all, &sourceReads{source: gated.source})
		}
		all[i].statements = append(all[i].statements, gated.Statement)
		all[i].scans = append(all[i].scans, gated.scans...)
		if _, compound := gated.Statement.(sources.Compound); compound || most[gated.source.Name] > 1 {
			needed[gated.source] = true
		}
	}
	if len(needed) == 0 {
		return nil
	}
	// A source with one connection has none to spare for a lone statement, which therefore takes the ticket too.
	all = slices.DeleteFunc(all, func(r *sourceReads) bool { return !needed[r.source] && r.source.capacity > 1 })
	for _, r := range all {
		r.tables = tablesOf(r.scans)
	}
	return &Reads{all}
}

func (s *Source) hasSnapshots() bool {
	_, has := s.Connector.(sources.Snapshotter)
	return has
}

// Moment is the snapshots of one request. Each is taken when its source is first read.
type Moment struct{ held []*held }

// held is one source within a Moment.
type held struct {
	*sourceReads
	// alone is set where the moment has no other source, and so can give its ticket back while it waits.
	alone bool
	// turn is held by the statement that is running, and guards the rest.
	turn      chan struct{}
	hasTicket bool
	snapshot  sources.Snapshot
	err       error
}

// Open waits for the tickets. If ctx ends first, the moment's statements fail. The caller must close it.
func (r *Reads) Open(ctx context.Context) *Moment {
	m := &Moment{}
	for _, reads := range r.sources {
		m.held = append(m.held, &held{sourceReads: reads, alone: len(r.sources) == 1, turn: make(chan struct{}, 1)})
	}
	for _, h := range m.held {
		h.fail(h.source.unresponsive())
		if h.err == nil {
			h.fail(h.source.Gate.Timed(ctx, func(ctx context.Context) error { return h.source.locks.await(ctx, h.tables) }))
		}
	}
	for awaited := m.takeTickets(); awaited != nil; awaited = m.takeTickets() {
		for _, h := range m.held {
			h.returnTicket()
		}
		awaited.fail(awaited.source.Gate.Timed(ctx, awaited.awaitTicket))
	}
	return m
}

// takeTickets takes those that are free, up to the first that is not, whose source it returns.
func (m *Moment) takeTickets() *held {
	for _, h := range m.held {
		if h.hasTicket || h.err != nil {
			continue
		}
		select {
		case h.source.tickets <- struct{}{}:
			h.hasTicket = true
		default:
			return h
		}
	}
	return nil
}

func (h *held) awaitTicket(ctx context.Context) error {
	select {
	case h.source.tickets <- struct{}{}:
		h.hasTicket = true
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (h *held) returnTicket() {
	if h.hasTicket {
		<-h.source.tickets
		h.hasTicket = false
	}
}

// fail makes an error, unless it is nil, that of all the source's statements.
func (h *held) fail(err error) {
	if err != nil {
		h.err = err
	}
}

// Bind gives a context whose statements read at the moment.
func (m *Moment) Bind(ctx context.Context) context.Context {
	return context.WithValue(ctx, sources.MomentKey{}, m)
}

// heldIn is nil unless the context's moment has the source.
func heldIn(ctx context.Context, source *Source) *held {
	m, _ := ctx.Value(sources.MomentKey{}).(*Moment)
	if m == nil {
		return nil
	}
	for _, h := range m.held {
		if h.source == source {
			return h
		}
	}
	return nil
}

func (h *held) run(ctx context.Context, statement sources.Statement, args []query.Arg, sink sources.Sink) error {
	select {
	case h.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-h.turn }()
	if h.snapshot == nil && h.err == nil {
		h.err = h.source.locks.run(ctx, h.tables, func() error { return h.begin(ctx) })
	}
	if h.err != nil {
		return h.err
	}
	return statement.Run(h.snapshot.Bind(ctx), args, sink)
}

// begin takes the snapshot, which counts as one running statement for as long as it lasts.
func (h *held) begin(ctx context.Context) (err error) {
	if !h.hasTicket {
		if err := h.awaitTicket(ctx); err != nil {
			return err
		}
	}
	if err := h.source.Gate.Enter(ctx); err != nil {
		return err
	}
	defer func() {
		if h.snapshot == nil {
			h.source.Gate.Leave()
		}
	}()
	h.snapshot, err = h.source.Connector.(sources.Snapshotter).Snapshot(sources.Impatiently(ctx), h.statements)
	if err != nil && h.alone {
		h.returnTicket()
	}
	return err
}

// Close ends the snapshots, and names the sources that may have changed under them.
func (m *Moment) Close(ctx context.Context) (drifted []string) {
	for _, h := range m.held {
		h.turn <- struct{}{}
		if h.snapshot != nil {
			if h.snapshot.Close(ctx) != nil {
				drifted = append(drifted, h.source.Name)
			}
			h.source.Gate.Leave()
		}
		h.returnTicket()
		h.snapshot, h.err = nil, sources.ErrSnapshotLost
		<-h.turn
	}
	return drifted
}
