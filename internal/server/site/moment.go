package site

import (
	"context"
	"crypto/rand"
	"net/http"
	"sync"
	"time"

	"qis/internal/gateway"
	"qis/internal/gateway/upstream"
	"qis/sources/wire"
)

// maxIdleMoment is how long a moment, and the locks that it holds, outlasts a gateway that has gone quiet.
const maxIdleMoment = 30 * time.Second

// moment is the snapshots that one request of a gateway reads, over several of its own requests.
type moment struct {
	*upstream.Moment
	// rights are those of its opener. Only a caller with the same may use it.
	rights         string
	catalogVersion int
	expiry         *time.Timer
}

// rest starts the time after which an unused moment ends.
func (m *moment) rest() { m.expiry.Reset(maxIdleMoment) }

// moments holds those that are open, by their ids.
type moments struct{ open sync.Map }

func (all *moments) add(m *moment) (id string) {
	id = rand.Text()
	m.expiry = time.AfterFunc(maxIdleMoment, func() { all.end(id) })
	all.open.Store(id, m)
	return id
}

// use finds a moment, and keeps it from expiring until it rests. It is nil if the caller has none of that id.
func (all *moments) use(id, rights string) *moment {
	found, _ := all.open.Load(id)
	m, ok := found.(*moment)
	if !ok || m.rights != rights {
		return nil
	}
	m.expiry.Stop()
	return m
}

func (all *moments) end(id string) {
	if found, ok := all.open.LoadAndDelete(id); ok {
		found.(*moment).Close(context.Background())
	}
}

func (s *Site) serveMoment(w http.ResponseWriter, r *http.Request, source string) error {
	var sent wire.Trees
	if err := readBody(w, r, &sent); err != nil {
		return err
	}
	ctx := r.Context()
	view, denied := s.Gateway.ViewFor(ctx)
	if denied != nil {
		return denied
	}
	if view.Persisted.Only {
		return errPersistedOnlyKey
	}
	var plans []*gateway.Plan
	for _, text := range sent.Trees {
		if tree, err := s.prepared(view, source, text); err == nil { // any other is refused when it is run
			plans = append(plans, tree.plan)
		}
	}
	var answer wire.Moment
	if opened := gateway.OpenMoment(ctx, plans...); opened != nil {
		answer.ID = s.moments.add(&moment{Moment: opened, rights: s.Gateway.Rights(ctx), catalogVersion: view.Catalog.Version})
	}
	if ctx.Err() != nil { // nobody will learn its id
		s.moments.end(answer.ID)
	}
	reply(w, http.StatusOK, answer)
	return nil
}

func (s *Site) serveEnd(w http.ResponseWriter, r *http.Request) {
	if id := r.URL.Query().Get("moment"); s.moments.use(id, s.Gateway.Rights(r.Context())) != nil {
		s.moments.end(id)
	}
	reply(w, http.StatusOK, wire.Moment{})
}
