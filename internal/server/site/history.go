package site

import (
	"slices"
	"sync"

	"qis/sources/wire"
)

// A gateway that asks from a version which is no longer held gets the whole schema.
const mostAudiences, mostEditions = 256, 4

// audience is the keys that see one source alike.
type audience struct{ rights, source string }

// edition is a schema that has been sent, with what it was made from.
type edition struct {
	offer   offer
	schema  *wire.Schema
	version string
}

// history holds the editions that deltas can start from. An audience gets none from another's.
type history struct {
	mu       sync.Mutex
	editions map[audience][]edition
}

// of has the latest first.
func (h *history) of(a audience) []edition {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.editions[a]
}

func (h *history) add(a audience, latest edition) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.editions == nil || len(h.editions) >= mostAudiences && h.editions[a] == nil {
		h.editions = map[audience][]edition{}
	}
	editions := []edition{latest}
	for _, earlier := range h.editions[a] {
		if earlier.version != latest.version && len(editions) < mostEditions {
			editions = append(editions, edition{schema: earlier.schema, version: earlier.version}) // its offer holds a whole catalog
		}
	}
	h.editions[a] = slices.Clip(editions)
}
