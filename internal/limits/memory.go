package limits

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"qis/query"
)

// Memory is the one pool that all requests of the process draw on, for whatever grows with their data.
var Memory = NewPool(availableMemory() / 2)

const (
	// A request that holds nothing waits this long for memory. One that holds some never waits, or all could wait for each other.
	memoryPatience = time.Second
	memoryPoll     = 10 * time.Millisecond
	// An account that holds no more than smallAccount may use the last part of the pool, which larger ones leave free.
	smallAccount = 1 << 20
	smallShare   = 8
	// cacheShare is the part of the total that is set aside for the caches.
	cacheShare = 4
)

// Pool counts the bytes in use. It is safe for concurrent use.
type Pool struct{ total, used, refusals atomic.Int64 }

// NewPool makes a pool of so many bytes in all.
func NewPool(total int64) *Pool {
	p := &Pool{}
	p.total.Store(total)
	return p
}

// Total is the size of the pool, with the caches.
func (p *Pool) Total() int64 { return p.total.Load() }

// Used is how much requests hold now.
func (p *Pool) Used() int64 { return p.used.Load() }

// Refusals counts the times that there was not enough.
func (p *Pool) Refusals() int64 { return p.refusals.Load() }

// CacheSize is the size of a cache that would like some bytes, and may have a fraction of what is set aside for caches.
func (p *Pool) CacheSize(wanted int64, fraction float64) int64 {
	return min(wanted, int64(float64(p.Total()/cacheShare)*fraction))
}

// room is the most that may be in use once an account has grown to some size.
func (p *Pool) room(account int64) int64 {
	forRequests := p.Total() - p.Total()/cacheShare
	if account <= smallAccount {
		return forRequests
	}
	return forRequests - forRequests/smallShare
}

func (p *Pool) tryTake(bytes, account int64) bool {
	for {
		used := p.used.Load()
		if used+bytes > p.room(account) {
			return false
		}
		if p.used.CompareAndSwap(used, used+bytes) {
			return true
		}
	}
}

// Account is what one request holds of the process's Memory. The zero Account is ready, and safe for concurrent use.
type Account struct{ held atomic.Int64 }

// Take adds bytes to the account, or refuses with OVERLOADED.
func (a *Account) Take(ctx context.Context, bytes int) error {
	more := int64(bytes)
	for waited := time.Duration(0); ; waited += memoryPoll {
		held := a.held.Load()
		if Memory.tryTake(more, held+more) {
			a.held.Add(more)
			collectBefore(more)
			return nil
		}
		if held > 0 || waited >= memoryPatience || more > Memory.room(more) {
			Memory.refusals.Add(1)
			return query.Errorf(query.Overloaded, "qis has too little memory free for this request: try again, or ask for less (limits.total_memory)")
		}
		select {
		case <-time.After(memoryPoll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Held is how many bytes the account has.
func (a *Account) Held() int { return int(a.held.Load()) }

// Give returns bytes that were taken.
func (a *Account) Give(bytes int) {
	a.held.Add(-int64(bytes))
	Memory.used.Add(-int64(bytes))
}

// Close returns all that the account holds. It may be called again, and on nil.
func (a *Account) Close() {
	if a != nil && a.held.Load() != 0 {
		Memory.used.Add(-a.held.Swap(0))
	}
}

// Detach moves some of the bytes to an account of their own, for something that outlives the rest.
// If that account is forgotten, they go back once it has been collected.
func (a *Account) Detach(bytes int) *Loan {
	loan := &Loan{new(Account)}
	a.held.Add(-int64(bytes))
	loan.account.held.Add(int64(bytes))
	runtime.AddCleanup(loan, (*Account).Close, loan.account)
	return loan
}

// Loan is memory that has been detached from an account.
type Loan struct{ account *Account }

// Close returns it. It may be called again, and on nil.
func (l *Loan) Close() {
	if l != nil {
		l.account.Close()
	}
}
