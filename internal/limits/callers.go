package limits

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"qis/query"
)

// Rate allows Count requests at once, and gives them back evenly over Per. The zero Rate allows any number.
type Rate struct {
	Count int
	Per   time.Duration
}

// Caller is one whose requests are counted together.
type Caller struct {
	Name, Role string
	// Address tells apart those who have no name of their own.
	Address netip.Addr
}

// Network is an address less the part that an IPv6 client can choose for itself.
func Network(address netip.Addr) netip.Addr {
	const subnetBits = 64
	if address.Is6() {
		return netip.PrefixFrom(address, subnetBits).Masked().Addr()
	}
	return address
}

// Meter counts what each caller is using. The zero Meter is ready, and safe for concurrent use.
type Meter struct {
	mutex sync.Mutex
	// rested is when each caller will have all its requests back.
	rested map[Caller]time.Time
	// sweepAt is the size at which those who have are forgotten.
	sweepAt int
	streams map[Caller]int
}

// Request counts one, or says how long the caller must wait. A refused request costs nothing.
func (m *Meter) Request(caller Caller, rate Rate, now time.Time) (wait time.Duration, err *query.Error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(m.rested) >= m.sweepAt {
		m.sweep(now)
	}
	rested := m.rested[caller]
	if rested.Before(now) {
		rested = now
	}
	rested = rested.Add(rate.Per / time.Duration(rate.Count))
	if wait = rested.Sub(now) - rate.Per; wait > 0 {
		return wait, Exceeded("rate", "the caller has made more than %d requests in %s", rate.Count, rate.Per)
	}
	m.rested[caller] = rested
	return 0, nil
}

func (m *Meter) sweep(now time.Time) {
	const leastSweep = 1024
	if m.rested == nil {
		m.rested = map[Caller]time.Time{}
	}
	maps.DeleteFunc(m.rested, func(_ Caller, rested time.Time) bool { return rested.Before(now) })
	m.sweepAt = max(leastSweep, 2*len(m.rested))
}

// Open counts a stream until Close, unless the caller already has the most that it may.
func (m *Meter) Open(caller Caller, most int) *query.Error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.streams[caller] >= most {
		return Exceeded("subscriptions", "the caller already has %d subscriptions", most)
	}
	if m.streams == nil {
		m.streams = map[Caller]int{}
	}
	m.streams[caller]++
	return nil
}

// Close undoes an Open.
func (m *Meter) Close(caller Caller) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.streams[caller]--; m.streams[caller] == 0 {
		delete(m.streams, caller)
	}
}
