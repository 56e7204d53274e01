package gateway

import (
	"context"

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
	err := s.source.gate.Run(ctx, s.Statement, args, sink)
	if err == nil || ctx.Err() == nil { // a caller who gives up says nothing of the source
		s.gateway.noteStatement(s.source, err)
	}
	return err
}
