package limits

import (
	"cmp"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// availableMemory is the least of what the machine has and what its container and its resource limits allow.
func availableMemory() int64 {
	least := uint64(math.MaxInt64)
	for _, provider := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem, dataLimit} {
		if bytes, err := provider(); err == nil {
			least = min(least, bytes)
		}
	}
	return int64(least)
}

// SetTotalMemory sizes the process's Memory: 0 gives the default. Unless GOMEMLIMIT is set, it also has the
// garbage collector keep the heap near that size, beside what is in use already, such as the catalog.
func SetTotalMemory(total int64) {
	available := availableMemory()
	total = cmp.Or(total, available/2)
	Memory.total.Store(total)
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(min(available/10*7, total+total/4+2*int64(live[0].Value.Uint64())))
}

// collectBefore frees garbage before a large allocation that would take the heap past its limit.
// The collector would start only then, and several such allocations can outrun it.
func collectBefore(bytes int64) {
	const large = 4 << 20
	if bytes < large {
		return
	}
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/gomemlimit:bytes"}}
	metrics.Read(samples)
	if samples[0].Value.Uint64()+uint64(bytes) > samples[1].Value.Uint64()/10*9 {
		runtime.GC()
	}
}
