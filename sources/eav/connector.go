// Package eav serves entity-attribute-value tables of another connector as ordinary tables.
//
// It writes no SQL. A tree over pivoted tables is rewritten into one over the tables that hold the facts,
// with a join for each attribute that decides which rows come back. The attributes that are only shown
// are then read for just those rows.
package eav

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"qis/catalog"
	"qis/sources"
)

// A look at the facts that took longer than slowLook stands for restFactor times as long, so that watching
// a large table takes a bounded share of its source's time.
const (
	slowLook   = time.Second
	restFactor = 20
)

// Connector pivots the tables that its options name, and passes the others through.
type Connector struct {
	source  sources.Connector
	options Options
	current atomic.Pointer[model]
	// doubts counts the reads that met something which the current model does not allow for.
	doubts atomic.Int64

	// mu guards last, the latest look at the facts.
	mu   sync.Mutex
	last look
}

type look struct {
	*model
	doubts int64
	until  time.Time
}

var _ sources.Connector = (*Connector)(nil)

// New wraps a connector, which it then owns.
func New(source sources.Connector, options Options) *Connector {
	return &Connector{source: source, options: options}
}

// Close implements sources.Connector.
func (c *Connector) Close() error { return c.source.Close() }

// Fingerprint reads the metadata, counts the facts of each attribute, and surveys those whose count has changed.
func (c *Connector) Fingerprint(ctx context.Context) (string, error) {
	fingerprint, err := c.source.Fingerprint(ctx)
	if err != nil {
		return "", err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	current, changed := c.current.Load(), fingerprint+" and more"
	if current == nil || current.captured.Fingerprint != fingerprint {
		return changed, nil
	}
	known := c.last.surveys
	if c.last.doubts != c.doubts.Load() {
		known = nil
	} else if time.Now().Before(c.last.until) {
		return c.last.schema.Fingerprint, nil
	}
	switch err := c.look(ctx, current.captured, current.schema, known); {
	case sources.FailureOf(err) == sources.Drift:
		return changed, nil
	case err != nil:
		return "", err
	}
	return c.last.schema.Fingerprint, nil
}

// Capture implements sources.Connector.
func (c *Connector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	const maxTries = 3
	for try := 1; ; try++ {
		captured, err := c.source.Capture(ctx, c.innerBefore(previous))
		if err != nil {
			return nil, err
		}
		switch err := c.look(ctx, captured, previous, nil); {
		case err == nil:
			c.current.Store(c.last.model)
			return c.last.schema, nil
		case sources.FailureOf(err) != sources.Drift:
			return nil, err
		case try == maxTries:
			return nil, sources.Unavailable.Wrap(errors.New("its tables keep changing: " + err.Error()))
		}
	}
}

func (c *Connector) look(ctx context.Context, captured, previous *catalog.Schema, known map[string]surveys) error {
	doubts, start, last := c.doubts.Load(), time.Now(), model{surveys: known}
	if c.last.model != nil {
		last.finders = c.last.finders
	}
	m, err := build(ctx, inner{c.source, captured}, c.options, previous, last)
	if err != nil {
		return err
	}
	c.last = look{model: m, doubts: doubts}
	if took := time.Since(start); took > slowLook {
		c.last.until = time.Now().Add(restFactor * took)
	}
	return nil
}

// innerBefore is what the inner source held at its last capture, as far as that is known.
func (c *Connector) innerBefore(previous *catalog.Schema) *catalog.Schema {
	previous = cmp.Or(previous, &catalog.Schema{})
	if c.last.model != nil {
		before := *c.last.captured
		before.Answers = previous.Answers
		return &before
	}
	before := &catalog.Schema{Epoch: innerEpoch(previous.Epoch), Answers: previous.Answers}
	for _, table := range previous.Tables {
		if !pivoted(table) {
			before.Tables = append(before.Tables, table)
		}
	}
	return before
}

// outgrown is the error of a read that met something which another capture would allow for.
func (c *Connector) outgrown(format string, args ...any) error {
	c.doubts.Add(1)
	return sources.Drift.Errorf(format, args...)
}
