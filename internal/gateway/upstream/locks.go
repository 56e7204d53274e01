package upstream

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"qis/query"
	"qis/sources"
)

// lockPause is the time between two tries at tables that are locked.
const lockPause = 50 * time.Millisecond

// lockQueues keeps the reads of locked tables off a source's connections. Of those that read the same tables,
// one keeps trying and the rest wait here, so the source goes on answering for its other tables.
type lockQueues struct {
	// count is the size of queues, which is nearly always 0.
	count  atomic.Int32
	mu     sync.Mutex
	queues map[string]chan struct{}
	// tries bounds the reads, of different tables, that try at once.
	tries chan struct{}
}

func newLockQueues(capacity int) *lockQueues {
	return &lockQueues{queues: map[string]chan struct{}{}, tries: make(chan struct{}, max(1, capacity/4))}
}

// tablesOf names all that some scans read.
func tablesOf(scans []*query.Scan) string {
	names := query.Map(scans, func(scan *query.Scan) string { return scan.Def.Name.String() })
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

// run does a read of some tables, and again for as long as it fails as Locked.
func (l *lockQueues) run(ctx context.Context, tables string, read func() error) error {
	for {
		if err := l.await(ctx, tables); err != nil {
			return err
		}
		if err := read(); sources.FailureOf(err) != sources.Locked {
			return err
		}
		if done, first := l.join(tables); first {
			defer done()
			return l.keepTrying(ctx, read, done)
		}
	}
}

// await waits for as long as another read is trying the tables.
func (l *lockQueues) await(ctx context.Context, tables string) error {
	if l.count.Load() == 0 {
		return nil
	}
	l.mu.Lock()
	ended, found := l.queues[tables]
	l.mu.Unlock()
	if !found {
		return nil
	}
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// join makes the caller the one that tries the tables, unless there is one. done lets the others go, and may be called again.
func (l *lockQueues) join(tables string) (done func(), first bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, found := l.queues[tables]; found {
		return nil, false
	}
	ended := make(chan struct{})
	l.queues[tables] = ended
	l.count.Add(1)
	return sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.queues, tables)
		l.count.Add(-1)
		close(ended)
	}), true
}

func (l *lockQueues) keepTrying(ctx context.Context, read func() error, done func()) error {
	// A try that has lasted this long has got its locks, and the others need not wait for its rows.
	const longerThanAnyWait = 2 * time.Second
	for {
		select {
		case <-time.After(lockPause):
		case <-ctx.Done():
			return ctx.Err()
		}
		select {
		case l.tries <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
		leave := sync.OnceFunc(func() { <-l.tries })
		running := time.AfterFunc(longerThanAnyWait, func() {
			leave()
			done()
		})
		err := read()
		running.Stop()
		leave()
		if sources.FailureOf(err) != sources.Locked {
			return err
		}
	}
}
