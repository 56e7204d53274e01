package harness

import (
	"context"
	"errors"
	"sync/atomic"

	"qis/catalog"
	"qis/internal/gateway"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// Fuse fails the call to a source at which it has burnt down. The delivery of a row counts as a call.
type Fuse struct{ Left atomic.Int64 }

func (f *Fuse) burn() error {
	if f.Left.Add(-1) == 0 {
		return &sources.Error{Failure: sources.Unavailable, Err: errors.New("the fuse blew")}
	}
	return nil
}

// Before puts the fuse in front of a source.
func (f *Fuse) Before(source gateway.Source) gateway.Source {
	source.Connector = &fusedConnector{source.Connector, f}
	return source
}

type fusedConnector struct {
	sources.Connector
	*Fuse
}

func (c *fusedConnector) Fingerprint(ctx context.Context) (string, error) {
	if err := c.burn(); err != nil {
		return "", err
	}
	return c.Connector.Fingerprint(ctx)
}

func (c *fusedConnector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	if err := c.burn(); err != nil {
		return nil, err
	}
	return c.Connector.Capture(ctx, previous)
}

func (c *fusedConnector) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	statement, err := c.Connector.Compile(tree, columns, fingerprint)
	return fusedStatement{statement, c.Fuse}, err
}

type fusedStatement struct {
	sources.Statement
	*Fuse
}

func (s fusedStatement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	if err := s.burn(); err != nil {
		return err
	}
	return s.Statement.Run(ctx, args, fusedSink{sink, s.Fuse})
}

type fusedSink struct {
	sources.Sink
	*Fuse
}

func (s fusedSink) Row(values []scalar.Value) error {
	if err := s.burn(); err != nil {
		return err
	}
	return s.Sink.Row(values)
}
