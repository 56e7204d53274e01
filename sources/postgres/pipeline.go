package postgres

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/internal/panics"
	"qis/query/scalar"
	"qis/sources"
)

// A quick statement costs less to run than to send, so runs that overlap in time travel together:
// one write, one wake-up of the server and one read for all. Each is still executed with its own
// values. Whatever goes wrong, the runs that are left go again, each by itself.
const (
	// A statement is quick once a run has taken less than quickTime, and until one takes more than
	// slowTime, or gives more than quickBytes. slowTime also bounds how long one run can hold up another.
	quickTime  = time.Millisecond
	slowTime   = 250 * time.Millisecond
	quickBytes = 64 << 10
	// Runs that average more than sharedTime, batch after batch, are better spread over the server's cores.
	sharedTime     = 2 * time.Millisecond
	maxSlowBatches = 8
	maxWaiting     = 64
	// A statement whose last run took longer than longTime is always guarded: that costs it less than to be run twice.
	longTime = 250 * time.Millisecond
)

var errTooLarge = errors.New("the result is too large to share a connection")

// pace is what has been seen of one statement's runs.
type pace struct {
	quick, long atomic.Bool
	slowBatches atomic.Int32
}

// alone learns from a run that went by itself.
func (p *pace) alone(took time.Duration, bytes int) {
	p.long.Store(took > longTime)
	if bytes > quickBytes || took > slowTime {
		p.quick.Store(false)
	} else if took < quickTime {
		p.quick.Store(true)
	}
}

// shared learns from the average time of the runs in a batch.
func (p *pace) shared(average time.Duration) {
	if average < sharedTime {
		p.slowBatches.Store(0)
	} else if p.slowBatches.Add(1) >= maxSlowBatches {
		p.quick.Store(false)
	}
}

// pipeline gathers the quick runs of one source.
type pipeline struct {
	running atomic.Int32

	mu      sync.Mutex
	waiting []*ticket
	senders int
}

// ticket is one run in a batch. Its rows are held until its own goroutine takes them.
type ticket struct {
	statement *statement
	params    [][]byte
	data      []byte
	sizes     []int // of each cell, or -1 for null
	rows      int
	values    []scalar.Value
	// served tells whether the rows are all there.
	served chan bool
}

var tickets = sync.Pool{New: func() any { return &ticket{data: make([]byte, 0, 256), served: make(chan bool, 1)} }}

// share runs r in a batch. It is false if r must run by itself.
func (s *statement) share(ctx context.Context, r *run) (bool, error) {
	t := tickets.Get().(*ticket)
	t.statement, t.params = s, r.appendParams(t.params[:0])
	p := &s.connector.pipeline
	p.mu.Lock()
	if len(p.waiting) == maxWaiting {
		p.mu.Unlock()
		return false, nil
	}
	p.waiting = append(p.waiting, t)
	if p.senders < runtime.GOMAXPROCS(0) {
		p.senders++
		go s.connector.sendWaiting()
	}
	p.mu.Unlock()

	select {
	case <-ctx.Done():
		return true, ctx.Err() // the ticket is still the sender's
	case served := <-t.served:
		defer tickets.Put(t)
		if !served {
			return false, nil
		}
		return true, t.replay(len(s.sql.Columns), r.sink)
	}
}

func (c *Connector) sendWaiting() {
	p := &c.pipeline
	var batch []*ticket
	for {
		p.mu.Lock()
		batch, p.waiting = p.waiting, batch[:0]
		if len(batch) == 0 {
			p.senders--
			p.mu.Unlock()
			return
		}
		p.mu.Unlock()

		start := time.Now()
		served := 0 // after a panic, each ticket runs by itself
		panics.Run(nil, "a batch of statements", func() { served = c.send(batch) })
		average := time.Since(start) / time.Duration(len(batch))
		for i, t := range batch {
			// The server holds results back, so any of those that did not arrive may be the one at fault.
			t.statement.pace.shared(average)
			if i >= served {
				t.statement.pace.quick.Store(false)
			}
			t.served <- i < served
		}
	}
}

// send runs a batch, and counts the tickets at its start that have their rows.
func (c *Connector) send(batch []*ticket) (served int) {
	ctx, cancel := context.WithTimeout(context.Background(), slowTime)
	defer cancel()
	changes := c.changes.Load()
	// A run that fails here meets its error again by itself, where it is classified.
	_, _ = c.attempt(ctx, func(session *session) error {
		if session.pooled || !session.canonical {
			return nil
		}
		var messages pgconn.Batch
		for _, t := range batch {
			kept, err := session.prepareTrusted(ctx, t.statement, changes)
			if err != nil || !kept.trusted {
				return err
			}
			messages.ExecStatement(kept.StatementDescription, t.params, nil, nil)
		}
		analyses := session.analyses
		results := session.conn.ExecBatch(ctx, &messages)
		for served < len(batch) && results.NextResult() && batch[served].take(results.ResultReader()) == nil && session.analyses == analyses {
			served++
		}
		if served < len(batch) && session.analyses == analyses {
			cancel() // the rest is not worth reading
		}
		err := results.Close()
		if session.analyses != analyses {
			session.distrust()
		}
		return err
	})
	return served
}

func (t *ticket) take(result *pgconn.ResultReader) error {
	columns := len(t.statement.sql.Columns)
	data, sizes := t.data[:0], t.sizes[:0]
	for t.rows = 0; result.NextRow(); {
		for _, value := range result.Values()[:columns] {
			size := len(value)
			if value == nil {
				size = -1
			}
			data = append(data, value...)
			sizes = append(sizes, size)
		}
		t.rows++
		if len(data)+t.rows > 2*quickBytes {
			return errTooLarge
		}
	}
	t.data, t.sizes = data, sizes
	_, err := result.Close()
	return err
}

func (t *ticket) replay(columns int, sink sources.Sink) error {
	t.values = slices.Grow(t.values[:0], columns)
	data, sizes, values := t.data, t.sizes, t.values[:columns]
	for range t.rows {
		for i, size := range sizes[:columns] {
			values[i] = nil
			if size >= 0 {
				values[i], data = data[:size:size], data[size:]
			}
		}
		sizes = sizes[columns:]
		if err := sink.Row(values); err != nil {
			return err
		}
	}
	return nil
}
