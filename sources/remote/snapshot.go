package remote

import (
	"context"
	"encoding/json"
	"net/url"
	"time"

	"qis/internal/panics"
	"qis/query"
	"qis/sources"
	"qis/sources/wire"
)

// maxSnapshots keeps one gateway within the snapshots that a site with the default pool can hold. Others would wait there.
const maxSnapshots = 12

// snapshot is a moment that the site holds open. Its id is empty where there is none.
type snapshot struct {
	connector *Connector
	key, id   string
}

var _ sources.Snapshotter = (*Connector)(nil)

// Snapshots implements sources.SnapshotBound.
func (*Connector) Snapshots() int { return maxSnapshots }

// Snapshot implements sources.Snapshotter. What the site refuses, it refuses again to each statement in its turn.
func (c *Connector) Snapshot(ctx context.Context, statements []sources.Statement) (sources.Snapshot, error) {
	login, err := c.loginOf(ctx)
	if err != nil {
		return nil, err
	}
	s := &snapshot{connector: c, key: login.key}
	if time.Now().UnixNano() < c.momentsFrom.Load() {
		return s, nil
	}
	var asked wire.Trees
	var source, fingerprint string
	for _, part := range statements {
		if read, own := part.(*statement); own {
			asked.Trees = append(asked.Trees, read.tree)
			source, fingerprint = read.source, read.fingerprint
		}
	}
	request, _ := json.Marshal(asked) // it holds only JSON
	body, err := c.site.ask(ctx, login.key, wire.MomentRoute, url.Values{"source": {source}}, request, wire.MediaJSON)
	if codeOf(err) == query.BadUserInput { // an earlier release has no such route
		c.doWithoutMoments()
		return s, nil
	}
	var opened wire.Moment
	if err == nil {
		err = decode(body, &opened)
	}
	if err != nil {
		return nil, c.explain(ctx, err, fingerprint)
	}
	s.id = opened.ID
	return s, nil
}

// doWithoutMoments is for a site that cannot hold one, as where a balancer sends each request to another replica.
func (c *Connector) doWithoutMoments() { c.momentsFrom.Store(time.Now().Add(time.Minute).UnixNano()) }

// Bind implements sources.Snapshot. The connector is the key.
func (s *snapshot) Bind(ctx context.Context) context.Context {
	return context.WithValue(ctx, s.connector, s)
}

// Close implements sources.Snapshot. The caller need not wait, since a site also ends a moment that is left idle.
func (s *snapshot) Close(ctx context.Context) error {
	if s.id == "" {
		return nil
	}
	go panics.Run(nil, "the end of a snapshot", func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), connectTimeout)
		defer cancel()
		if body, err := s.connector.site.ask(ctx, s.key, wire.EndRoute, url.Values{"moment": {s.id}}, []byte("{}"), wire.MediaJSON); err == nil {
			_ = decode(body, &wire.Moment{})
		}
	})
	return nil
}
