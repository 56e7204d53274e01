package eav

import (
	"context"
	"slices"
	"strings"

	"qis/query"
	"qis/sources"
)

// statement reads the rows of a rewritten tree, and then the facts that those rows show.
type statement struct {
	connector *Connector
	guards    []guard
	rows      sources.Statement
	// width is the number of columns of rows, and outputs says where each column asked for comes from.
	width   int
	outputs []output
	reads   []*factRead
}

// output is the column of the rows at index or, if read is set, a field of the attribute at that index of its own.
type output struct {
	index int
	read  *factRead
	field field
}

// Compile implements sources.Connector.
func (c *Connector) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	m := c.current.Load()
	switch {
	case m == nil:
		return nil, sources.ErrNotCaptured
	case m.schema.Fingerprint != fingerprint:
		return failing{sources.Drift.Errorf("the source has been captured again")}, nil
	}
	r := newRewriter(m, tree, columns)
	rewritten := r.node(tree)
	switch {
	case r.lost != "":
		return failing{sources.Unavailable.Errorf("%s cannot be pivoted now", r.lost)}, nil
	case r.declined:
		return nil, sources.ErrDeclined
	}
	former, err := c.formerGuards(m, tree)
	if err != nil {
		return nil, err
	}
	if len(r.scans) == 0 && len(former) == 0 {
		return m.compile(tree, columns...)
	}
	s := &statement{connector: c}
	direct := s.place(r, columns)
	if s.rows, err = m.compile(rewritten, direct...); err != nil {
		return nil, err
	}
	for _, read := range s.reads {
		if err := read.compile(m.inner); err != nil {
			return nil, err
		}
	}
	s.guards, err = guardsOf(m.inner, r.scans)
	s.guards = append(s.guards, former...)
	return s, err
}

// place decides where each of the columns comes from, and lists the slots that the rows must have for that.
func (s *statement) place(r *rewriter, columns []query.Ref) (direct []query.Ref) {
	indexOf := func(ref query.Ref) int {
		direct = query.AddRefs(direct, ref)
		return slices.Index(direct, ref)
	}
	for _, ref := range columns {
		shown, ok := r.shown[ref.Slot]
		if !ok {
			s.outputs = append(s.outputs, output{index: indexOf(ref)})
			continue
		}
		i := slices.IndexFunc(s.reads, func(read *factRead) bool { return read.scan == shown.scan && read.store == shown.store })
		if i < 0 {
			read := &factRead{scan: shown.scan, store: shown.store, places: map[string]int{}}
			for _, key := range shown.scan.keyRefs {
				read.key = append(read.key, indexOf(key))
			}
			i = len(s.reads)
			s.reads = append(s.reads, read)
		}
		s.outputs = append(s.outputs, output{s.reads[i].place(shown.attribute), s.reads[i], shown.field})
		shown.scan.used = append(shown.scan.used, shown.attribute)
	}
	s.width = len(direct)
	if len(s.reads) == 0 {
		return columns
	}
	return direct
}

func (s *statement) Text() string {
	texts := []string{s.rows.Text()}
	for _, read := range s.reads {
		texts = append(texts, read.some.Text())
	}
	return strings.Join(texts, ";\n")
}

// Run starts no statement while it reads another, so that it cannot starve itself of connections.
func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	for _, g := range s.guards {
		if err := g.check(ctx); err != nil {
			if sources.FailureOf(err) == sources.Drift {
				s.connector.doubts.Add(1)
			}
			return err
		}
	}
	if len(s.reads) == 0 {
		return s.rows.Run(ctx, args, sink)
	}
	held := &heldRows{width: s.width}
	if err := s.rows.Run(ctx, args, held); err != nil {
		return err
	}
	facts := make(map[*factRead]*heldFacts, len(s.reads))
	for _, read := range s.reads {
		var err error
		if facts[read], err = read.run(ctx, held); err != nil {
			return err
		}
	}
	return s.deliver(ctx, held, facts, sink)
}

// failing is a statement that was compiled too late to run.
type failing struct{ err error }

func (f failing) Text() string { return "-- " + f.err.Error() }

func (f failing) Run(context.Context, []query.Arg, sources.Sink) error { return f.err }
