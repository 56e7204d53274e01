package generation

import (
	"encoding/binary"
	"runtime"

	"github.com/dgraph-io/ristretto/v2"

	"qis/internal/telemetry"
)

// A key in the cache starts with its kind.
const (
	DocumentKey = 'd'
	PlanKey     = 'p'
	StoredKey   = 's'
	PartKey     = 'a'
	SentKey     = 't'
)

// These are the parts that each cache may have of the memory that is set aside for them all.
const (
	plansShare     = 0.375
	resultsShare   = 0.5
	automaticShare = 0.125
)

// Cached is the view's value under key, which create makes if need be. Its cost is reckoned from the length of the key,
// and from its own Size if it has one.
func Cached[T any](v *View, key []byte, create func() (value T, keep bool)) T {
	defer runtime.KeepAlive(v)
	key = binary.BigEndian.AppendUint32(key, v.scope)
	kept, found := v.cache.Get(key)
	if key[0] == DocumentKey {
		telemetry.Documents.Count(found)
	} else {
		telemetry.Plans.Count(found)
	}
	if found {
		return kept.(T)
	}
	value, keep := create()
	if keep {
		const fixedCost, costPerByte = 4096, 64
		cost := fixedCost + costPerByte*len(key)
		if sized, ok := any(value).(interface{ Size() int }); ok {
			cost += sized.Size()
		}
		v.cache.Set(key, value, int64(cost))
	}
	return value
}

// newCache makes a cache whose goroutines end when its owner is collected, and so not before the last request that uses it.
func newCache[K ristretto.Key, V, Owner any](owner *Owner, counters, bytes int64) *ristretto.Cache[K, V] {
	cache, _ := ristretto.NewCache(&ristretto.Config[K, V]{NumCounters: counters, MaxCost: bytes, BufferItems: 64}) // only a size of 0 fails
	runtime.AddCleanup(owner, (*ristretto.Cache[K, V]).Close, cache)
	return cache
}
