package client

import (
	"container/list"
	"context"
	"maps"
	"net/http"
	"strings"
	"sync"
)

// DefaultCacheSize bounds the bytes of the answers that one source keeps.
const DefaultCacheSize = 32 << 20

// cache keeps the latest answers that have an ETag. None is used before the service has confirmed it.
type cache struct {
	limit   int
	account Account

	mutex sync.Mutex
	// recent holds each *kept, the last used first.
	recent list.List
	byKey  map[string]*list.Element
	size   int
	closed bool
}

type kept struct {
	key    string
	answer *Answer
}

func (k *kept) size() int {
	const headers = 1 << 10
	return len(k.key) + cap(k.answer.Body) + headers
}

// IsKept reports whether the answer goes into the cache, so that asking for it again costs the service little.
func (a *Answer) IsKept() bool {
	return a.Header.Get("Etag") != "" && !strings.Contains(a.Header.Get("Cache-Control"), "no-store") && cap(a.Body) < a.cache.limit*3/4
}

// Discard takes the answer out of the cache, so that its address is next asked for whole.
func (a *Answer) Discard() {
	a.cache.mutex.Lock()
	defer a.cache.mutex.Unlock()
	if element := a.cache.byKey[a.Address.String()]; element != nil {
		a.cache.remove(element)
	}
}

func newCache(limit int, account Account) *cache {
	return &cache{limit: limit, account: account, byKey: map[string]*list.Element{}}
}

func (c *cache) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.closed = true
	for c.size > 0 {
		c.remove(c.recent.Back())
	}
}

func (c *cache) get(key string) *Answer {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	element := c.byKey[key]
	if element == nil {
		return nil
	}
	c.recent.MoveToFront(element)
	return element.Value.(*kept).answer
}

func (c *cache) put(ctx context.Context, key string, answer *Answer) {
	if answer.Status != http.StatusOK {
		return
	}
	entry := &kept{key, answer}
	hasRoom := answer.IsKept() && c.account.Take(ctx, entry.size()) == nil
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if earlier := c.byKey[key]; earlier != nil {
		c.remove(earlier)
	}
	if !hasRoom {
		return
	}
	c.byKey[key] = c.recent.PushFront(entry)
	c.size += entry.size()
	for c.size > c.limit || c.closed && c.size > 0 {
		c.remove(c.recent.Back())
	}
}

func (c *cache) remove(element *list.Element) {
	entry := c.recent.Remove(element).(*kept)
	delete(c.byKey, entry.key)
	c.size -= entry.size()
	c.account.Give(entry.size())
}

// revalidated is a kept answer with the headers of the 304 that has confirmed it.
func revalidated(earlier, confirmation *Answer) *Answer {
	answer := *earlier
	answer.Header = maps.Clone(earlier.Header)
	maps.Copy(answer.Header, confirmation.Header)
	return &answer
}
