// Package live shares one poll among all who follow the same thing.
package live

import (
	"context"
	"iter"
	"sync"
	"time"

	"qis/internal/panics"
)

// Poll reads a value. It is given the one before, or nil, and returns that very one if nothing has changed.
// After a last value the poll is over, and whoever follows its key next starts another.
type Poll[V any] func(ctx context.Context, before *V) (value *V, last bool)

// Hub runs one poll for each key that has followers. The zero Hub is ready, and safe for concurrent use.
type Hub[K comparable, V any] struct {
	mutex  sync.Mutex
	topics map[K]*topic[V]
}

// topic is guarded by its hub's mutex.
type topic[V any] struct {
	followers int
	stop      context.CancelFunc
	value     *V
	over      bool
	// news is closed, and replaced, when value or over changes.
	news chan struct{}
}

// Follow gives the latest value under a key, and then each new one, until ctx ends or the poll is over.
// The first follower's poll serves all, with the values of its ctx. No poll waits for a follower: a slow one skips values.
func (h *Hub[K, V]) Follow(ctx context.Context, key K, interval time.Duration, poll Poll[V]) iter.Seq[*V] {
	return func(yield func(*V) bool) {
		t := h.join(ctx, key, interval, poll)
		defer h.leave(key, t)
		for seen := (*V)(nil); ctx.Err() == nil; {
			h.mutex.Lock()
			value, over, news := t.value, t.over, t.news
			h.mutex.Unlock()
			if value != seen && !yield(value) || over {
				return
			}
			seen = value
			select {
			case <-ctx.Done():
			case <-news:
			}
		}
	}
}

func (h *Hub[K, V]) join(ctx context.Context, key K, interval time.Duration, poll Poll[V]) *topic[V] {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	t := h.topics[key]
	if t == nil {
		if h.topics == nil {
			h.topics = map[K]*topic[V]{}
		}
		t = &topic[V]{news: make(chan struct{})}
		h.topics[key] = t
		ctx, t.stop = context.WithCancel(context.WithoutCancel(ctx))
		go panics.Restart(ctx, nil, "a live query", func() { h.run(ctx, key, t, interval, poll) })
	}
	t.followers++
	return t
}

func (h *Hub[K, V]) leave(key K, t *topic[V]) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if t.followers--; t.followers == 0 {
		t.stop()
		h.forget(key, t)
	}
}

func (h *Hub[K, V]) forget(key K, t *topic[V]) {
	if h.topics[key] == t {
		delete(h.topics, key)
	}
}

func (h *Hub[K, V]) run(ctx context.Context, key K, t *topic[V], interval time.Duration, poll Poll[V]) {
	for before := (*V)(nil); ctx.Err() == nil; {
		started := time.Now()
		value, last := poll(ctx, before)
		if value != before || last {
			h.publish(key, t, value, last)
		}
		if before = value; last {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(max(interval, time.Since(started))): // a slow poll takes at most half of its source's time
		}
	}
}

func (h *Hub[K, V]) publish(key K, t *topic[V], value *V, last bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if t.value, t.over = value, last; last {
		h.forget(key, t)
	}
	close(t.news)
	t.news = make(chan struct{})
}
