package limits

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"qis/sources"
)

// DefaultStatements is how many statements a source is asked to run at once, unless it is configured.
const DefaultStatements = 128

// DefaultCheckTimeout is how long a source may take to answer its check before it counts as down.
const DefaultCheckTimeout = 15 * time.Second

// Source keeps one source's troubles its own. The zero Source is the default.
type Source struct {
	// Timeout, unless it is 0, is how long a statement may take, waiting included, before the source counts as unavailable.
	Timeout time.Duration
	// Statements is how many may run at once. The rest wait their turn.
	Statements int
	// CheckTimeout, unless it is 0, stands in for DefaultCheckTimeout.
	CheckTimeout time.Duration
}

// Gate holds the statements of one source to its limits.
type Gate struct {
	timeout time.Duration
	turns   chan struct{}
}

// NewGate makes the gate of a source.
func NewGate(limits Source) *Gate {
	return &Gate{limits.Timeout, make(chan struct{}, cmp.Or(limits.Statements, DefaultStatements))}
}

// Running is how many statements have their turn now.
func (g *Gate) Running() int { return len(g.turns) }

var errSlow = errors.New("the source's time is up")

// Within is ctx for no longer than the source's timeout.
func (g *Gate) Within(ctx context.Context) (context.Context, context.CancelFunc) {
	if g.timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, g.timeout, errSlow)
}

// Timed does a read or a transaction, with its waits, within the source's timeout.
func (g *Gate) Timed(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := g.Within(ctx)
	defer cancel()
	err := work(ctx)
	if err == nil || !errors.Is(context.Cause(ctx), errSlow) {
		return err
	}
	if _, refused := errors.AsType[*sources.WriteError](err); refused {
		return err // it may say that a commit's outcome is unknown
	}
	return &sources.Error{Failure: sources.Unavailable, Err: fmt.Errorf("it did not answer within its timeout of %s", g.timeout)}
}

// Enter waits for a turn, which the caller ends with Leave.
func (g *Gate) Enter(ctx context.Context) error {
	select {
	case g.turns <- struct{}{}: // by itself, this is several times cheaper than a choice
		return nil
	default:
	}
	select {
	case g.turns <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Leave follows an Enter that succeeded.
func (g *Gate) Leave() { <-g.turns }

// Capacity is how many statements may have their turn at once.
func (g *Gate) Capacity() int { return cap(g.turns) }
