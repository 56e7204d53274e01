package upstream

import (
	"context"
	"errors"
	"slices"
	"sync"

	"qis/internal/telemetry"
	"qis/query"
	"qis/sources"
)

// Compile makes a statement that keeps to the source's limits, and tells of its health.
func (s *Source) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	statement, err := s.Connector.Compile(tree, columns, fingerprint)
	if err != nil {
		return nil, err
	}
	return s.gated(statement, query.Scans(tree)), nil
}

// Bundle implements sources.Bundler, as far as the connector does.
func (s *Source) Bundle(parts []sources.Part) (*sources.Bundle, error) {
	bundler, able := s.Connector.(sources.Bundler)
	if !able {
		return nil, sources.ErrDeclined
	}
	parts = slices.Clone(parts)
	var scans []*query.Scan
	for i, part := range parts {
		gated := part.Statement.(*gatedStatement)
		parts[i].Statement = gated.Statement
		scans = append(scans, gated.scans...)
	}
	bundle, err := bundler.Bundle(parts)
	if err != nil {
		return nil, err
	}
	bundle.Few = s.gated(bundle.Few, scans)
	bundle.Many = s.gated(bundle.Many, scans)
	return bundle, nil
}

type gatedStatement struct {
	sources.Statement
	source *Source
	scans  []*query.Scan
	tables string
}

func (s *Source) gated(statement sources.Statement, scans []*query.Scan) *gatedStatement {
	return &gatedStatement{statement, s, scans, tablesOf(scans)}
}

func (s *gatedStatement) runAlone(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	if err := s.source.Gate.Enter(ctx); err != nil {
		return err
	}
	defer s.source.Gate.Leave()
	return s.Statement.Run(sources.Impatiently(ctx), args, sink)
}

func (s *gatedStatement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	if err := s.source.unresponsive(); err != nil {
		return err
	}
	err := s.source.Gate.Timed(ctx, func(ctx context.Context) error {
		if t, _ := ctx.Value(transactionKey{}).(*transaction); t != nil && t.source == s.source {
			return t.run(ctx, s.Statement, args, sink)
		}
		if held := heldIn(ctx, s.source); held != nil {
			return held.run(ctx, s.Statement, args, sink)
		}
		return s.source.locks.run(ctx, s.tables, func() error { return s.runAlone(ctx, args, sink) })
	})
	if err == nil || ctx.Err() == nil { // a caller who gives up says nothing of the source
		s.source.noteStatement(err)
	}
	return err
}

type transactionKey struct{}

// transaction is an open write, whose connection its readers share.
type transaction struct {
	source *Source
	turn   sync.Mutex
}

// InTransaction takes the context of a sources.Reader, and gives one in which the source's statements take turns within its write.
func (s *Source) InTransaction(ctx context.Context) context.Context {
	return context.WithValue(ctx, transactionKey{}, &transaction{source: s})
}

func (t *transaction) run(ctx context.Context, statement sources.Statement, args []query.Arg, sink sources.Sink) error {
	t.turn.Lock()
	defer t.turn.Unlock()
	return statement.Run(ctx, args, sink)
}

// Write makes a transaction, which counts as one statement. fingerprint is that of the capture behind it.
func (s *Source) Write(ctx context.Context, writer sources.Writer, writes []*query.Write, fingerprint string) (written []sources.Written, err error) {
	if err := s.unresponsive(); err != nil {
		return nil, err
	}
	traced, running := telemetry.SourceNamed(s.Name).StartWrite(ctx)
	err = s.Gate.Timed(traced, func(ctx context.Context) (err error) {
		// Writes wait for locks at the source, so they may take only some of its connections.
		select {
		case s.writers <- struct{}{}:
			defer func() { <-s.writers }()
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := s.Gate.Enter(ctx); err != nil {
			return err
		}
		defer s.Gate.Leave()
		written, err = writer.Write(ctx, writes, fingerprint)
		return err
	})
	fault := err
	if refusal, refused := errors.AsType[*sources.WriteError](err); refused && refusal.Reason == sources.OutcomeUnknown {
		fault = &sources.Error{Failure: sources.Unavailable, Err: err}
	} else if refused {
		fault = nil // the source is well enough to say no
	}
	returned := 0
	for _, result := range written {
		returned += len(result.Rows)
	}
	running.End(returned, fault)
	if fault == nil || ctx.Err() == nil {
		s.noteStatement(fault)
	}
	return written, err
}

// ErrUnreached is why a source that has not been captured as the catalog has it cannot be asked.
var ErrUnreached = errors.New("it has not been reached since qis started, or since it changed")

// Unreached stands in for such a source in a plan. Source is nil for one that only another replica knows so far.
type Unreached struct{ Source *Source }

// Compile gives a statement that always fails.
func (u Unreached) Compile(query.Node, []query.Ref, string) (sources.Statement, error) { return u, nil }

// Text implements sources.Statement.
func (Unreached) Text() string { return "(not sent: the source is down)" }

// Run implements sources.Statement.
func (u Unreached) Run(context.Context, []query.Arg, sources.Sink) error {
	cause := errors.New("it is not in the configuration of this replica")
	if u.Source != nil {
		cause = u.Source.Health().Err
	}
	return &sources.Error{Failure: sources.Unavailable, Err: errors.Join(ErrUnreached, cause)}
}
