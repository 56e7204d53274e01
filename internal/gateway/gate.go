package gateway

import (
	"context"
	"errors"

	"qis/internal/telemetry"
	"qis/query"
	"qis/sources"
)

// Running is how many statements a source is running.
func (g *Gateway) Running(name string) int {
	if source := g.declared().source(name); source != nil {
		return source.gate.Running()
	}
	return 0
}

// gated compiles statements that keep to their source's limits, and tell of its health.
type gated struct {
	gateway *Gateway
	source  *watched
}

func (g gated) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	statement, err := g.source.Connector.Compile(tree, columns, fingerprint)
	if err != nil {
		return nil, err
	}
	return &gatedStatement{statement, g}, nil
}

type gatedStatement struct {
	sources.Statement
	gated
}

func (s *gatedStatement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	err := s.source.gate.Run(ctx, func(ctx context.Context) error { return s.Statement.Run(ctx, args, sink) })
	if err == nil || ctx.Err() == nil { // a caller who gives up says nothing of the source
		s.gateway.noteStatement(s.source, err)
	}
	return err
}

// write makes a transaction, which counts as one statement. fingerprint is that of the capture behind it.
func (g gated) write(ctx context.Context, writer sources.Writer, writes []*query.Write, fingerprint string) (written []sources.Written, err error) {
	traced, running := telemetry.SourceNamed(g.source.Name).StartWrite(ctx)
	err = g.source.gate.Run(traced, func(ctx context.Context) (err error) {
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
	if running.End(returned, fault); fault == nil || ctx.Err() == nil {
		g.gateway.noteStatement(g.source, fault)
	}
	return written, err
}
