package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"qis/internal/panics"
)

const (
	// leaseTerm is how long after a process dies another takes over its work.
	leaseTerm     = 6 * time.Second
	leaseInterval = leaseTerm / 3
)

var errLeased = errors.New("another process holds the lease")

type lease struct {
	Holder string    `json:"holder"`
	Until  time.Time `json:"until"`
}

// Lead runs work, until ctx ends, whenever this caller holds the lease of a name. The context of work
// ends with the lease. Two may overlap by as much as their clocks differ, so work must bear repeating.
func (s *Store) Lead(ctx context.Context, name string, work func(context.Context)) {
	held := holder{RecordsOf[lease](s, "lease"), name, rand.Text()}
	for ctx.Err() == nil {
		if held.take(ctx) == nil {
			panics.Run(nil, "the work under a lease", func() { held.lead(ctx, work) })
		}
		select {
		case <-ctx.Done():
		case <-time.After(pollInterval):
		}
	}
}

type holder struct {
	leases   Records[lease]
	name, id string
}

// take gets or renews the lease.
func (h holder) take(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, leaseInterval)
	defer cancel()
	taken := func(l *lease) bool { return l != nil && l.Holder != h.id && time.Now().Before(l.Until) }
	// Looking first spares those who wait a write.
	if record, err := h.leases.Get(ctx, h.name); err != nil || taken(&record.Value) {
		return errors.Join(err, errLeased)
	}
	return h.leases.Update(ctx, h.name, func(old *lease) (*lease, error) {
		if taken(old) {
			return nil, errLeased
		}
		return &lease{h.id, time.Now().Add(leaseTerm)}, nil
	})
}

func (h holder) lead(ctx context.Context, work func(context.Context)) {
	ctx, lost := context.WithCancel(ctx)
	var renewer panics.Group
	defer h.release(context.WithoutCancel(ctx))
	defer renewer.Wait()
	defer lost()
	renewer.Go(func() {
		defer lost()
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(leaseInterval):
			}
			if h.take(ctx) != nil {
				return
			}
		}
	})
	work(ctx)
}

// release lets another take over at once. If it fails, the lease runs out.
func (h holder) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, leaseInterval)
	defer cancel()
	_ = h.leases.Update(ctx, h.name, func(old *lease) (*lease, error) {
		if old == nil || old.Holder != h.id {
			return nil, errLeased
		}
		return nil, nil //nolint:nilnil // nil deletes the record
	})
}
