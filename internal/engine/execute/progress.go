package execute

import (
	"context"
	"sync/atomic"
)

// progressStep is how many rows a statement reads before it adds them to the count.
const progressStep = 1024

type progressKey struct{}

// WithProgress is a context whose runs add the rows that they read from sources to a count, as they go.
func WithProgress(ctx context.Context, rows *atomic.Int64) context.Context {
	return context.WithValue(ctx, progressKey{}, rows)
}

func (r *run) progress(rows int) {
	if count, wanted := r.ctx.Value(progressKey{}).(*atomic.Int64); wanted {
		count.Add(int64(rows))
	}
}
