package eav

import (
	"context"
	"errors"
	"fmt"

	"qis/query"
	"qis/sources"
)

var _ sources.Writer = (*Connector)(nil)

// Write passes on writes to the tables that are not pivoted.
func (c *Connector) Write(ctx context.Context, writes []*query.Write, fingerprint string) ([]sources.Written, error) {
	writer, ok := c.source.(sources.Writer)
	if !ok {
		return nil, &sources.WriteError{Reason: sources.Unsupported, Err: errors.New("the source cannot be written to")}
	}
	m := c.current.Load()
	if m == nil || m.schema.Fingerprint != fingerprint {
		return nil, sources.Drift.Errorf("the source has been captured again")
	}
	for i, write := range writes {
		var refused error
		query.Walk(query.Where(write.Table, write.Where, write.Check), func(n query.Node) {
			if scan, ok := n.(*query.Scan); ok && m.pivots[scan.Def.Name] != nil {
				refused = fmt.Errorf("%s is pivoted from facts, and a write can neither change nor read it", scan.Def.Name)
			}
		})
		if refused != nil {
			return nil, &sources.WriteError{Reason: sources.Unsupported, Index: i, Err: refused}
		}
		if err := c.checkFormerNames(ctx, m, query.Where(write.Table, write.Where, write.Check)); err != nil {
			return nil, err
		}
	}
	return writer.Write(ctx, writes, m.captured.Fingerprint)
}
