package eav

import (
	"context"
	"errors"
	"fmt"

	"qis/query"
	"qis/sources"
	"qis/sources/sqlgen"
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
		for _, scan := range sqlgen.ScansOfWrite(write) {
			if m.pivots[scan.Def.Name] != nil {
				refusal := fmt.Errorf("%s is pivoted from facts, and a write can neither change nor read it", scan.Def.Name)
				return nil, &sources.WriteError{Reason: sources.Unsupported, Index: i, Err: refusal}
			}
		}
		if err := c.checkFormerNames(ctx, m, query.Where(write.Table, write.Where, write.Check)); err != nil {
			return nil, err
		}
	}
	return writer.Write(ctx, writes, m.captured.Fingerprint)
}
