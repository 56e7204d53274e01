package eav

import (
	"context"

	"qis/sources"
)

// Snapshot implements sources.Snapshotter, as far as the source of the facts does.
func (c *Connector) Snapshot(ctx context.Context, statements []sources.Statement) (sources.Snapshot, error) {
	source, ok := c.source.(sources.Snapshotter)
	if !ok {
		return noSnapshot{}, nil
	}
	var inner []sources.Statement
	for _, part := range statements {
		if compound, ok := part.(sources.Compound); ok {
			inner = append(inner, compound.Statements()...)
		} else {
			inner = append(inner, part)
		}
	}
	return source.Snapshot(ctx, inner)
}

// Connections implements sources.Pooled.
func (c *Connector) Connections() int {
	if pooled, ok := c.source.(sources.Pooled); ok {
		return pooled.Connections()
	}
	return 0
}

// Statements implements sources.Compound.
func (s *statement) Statements() []sources.Statement {
	statements := []sources.Statement{s.rows}
	for _, read := range s.reads {
		statements = append(statements, read.some, read.all)
	}
	for _, g := range s.guards {
		statements = append(statements, g.reads())
	}
	return statements
}

type noSnapshot struct{}

func (noSnapshot) Bind(ctx context.Context) context.Context { return ctx }

func (noSnapshot) Close(context.Context) error { return nil }
