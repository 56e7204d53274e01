package sqlite

import (
	"context"

	"qis/sources"
)

// snapshot is a session in a read transaction.
type snapshot struct {
	connector *Connector
	session   *session
	// interrupted is set once a statement has been cut short, which may have ended the transaction.
	interrupted bool
}

var _ sources.Snapshotter = (*Connector)(nil)

// Snapshot implements sources.Snapshotter.
func (c *Connector) Snapshot(ctx context.Context, _ []sources.Statement) (sources.Snapshot, error) {
	session, err := withRetries(ctx, c.acquire)
	if err != nil {
		return nil, err
	}
	s := &snapshot{connector: c, session: session}
	if err := s.read(ctx, c.beginReading); err != nil {
		_ = s.Close(ctx)
		return nil, err
	}
	return s, nil
}

// beginReading starts a transaction, which takes its snapshot as it reads the schema's version.
func (c *Connector) beginReading(s *session) error {
	if err := s.each("BEGIN", nil, nil); err != nil {
		return err
	}
	return s.each("PRAGMA schema_version", nil, func(r row) error { return c.refresh(s, r.cell(0).integer()) })
}

// Bind implements sources.Snapshot. The connector is the key.
func (s *snapshot) Bind(ctx context.Context) context.Context {
	return context.WithValue(ctx, s.connector, s)
}

func (s *snapshot) read(ctx context.Context, work func(*session) error) error {
	if s.interrupted {
		return sources.ErrSnapshotLost
	}
	stop := s.session.watch(ctx)
	defer func() { s.interrupted = !stop() }()
	return s.connector.classify(ctx, work(s.session))
}

// Close implements sources.Snapshot.
func (s *snapshot) Close(context.Context) error {
	reusable := !s.interrupted && s.session.each("ROLLBACK", nil, nil) == nil
	s.connector.release(s.session, reusable)
	return nil
}
