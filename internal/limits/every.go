package limits

import (
	"context"
	"iter"
	"time"
)

// Every paces background work: it gives the time at each interval, until ctx ends. A tick that comes during the work is not made up for.
func Every(ctx context.Context, interval time.Duration) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case now := <-ticker.C:
				if !yield(now) {
					return
				}
			}
		}
	}
}
