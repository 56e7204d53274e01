// Package sqlite is the connector for SQLite files.
package sqlite

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"sync/atomic"

	lib "modernc.org/sqlite/lib"

	"qis/sources"
)

// Connector reads one SQLite file. It changes rows only within Write.
type Connector struct {
	natives []sources.Native
	path    string
	// loaded marks a file that never changes.
	loaded bool
	utf16  atomic.Bool
	// outgrown counts the reads that met a cell which the last capture had left no room for.
	outgrown atomic.Int64

	// writing makes this process's writers queue, where SQLite would have them poll.
	writing sync.Mutex

	mu     sync.Mutex
	idle   []*session
	active int
	closed bool
	// file is what the path last named, and replaced how often it has named another file.
	file     fs.FileInfo
	replaced int
	wal      walState
}

var _ sources.Connector = (*Connector)(nil)

// New is the connector for a file that others may change or replace.
func New(path string) *Connector { return &Connector{path: path} }

// NewLoaded is the connector for a file that is complete and will not change. It needs no capture,
// takes no locks and never reports drift.
func NewLoaded(path string) *Connector { return &Connector{path: path, loaded: true} }

// Close lets running statements finish, and fails those that start later.
func (c *Connector) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.closeIdle()
	return nil
}

// session is a connection, with what it knows of the file that it has open.
type session struct {
	*database
	file     fs.FileInfo
	replaced int
	// state stands for the file's identity and its schema as of version.
	state   string
	version int64
	// log is nil unless the file is in WAL mode.
	log *walFile

	scratch scratch
}

// Fingerprint implements sources.Connector.
func (c *Connector) Fingerprint(ctx context.Context) (fingerprint string, err error) {
	err = c.read(ctx, func(s *session) error {
		fingerprint = fingerprintOf(s.state, c.outgrown.Load())
		return nil
	})
	return fingerprint, err
}

func fingerprintOf(state string, outgrown int64) string { return fmt.Sprintf("%s/%d", state, outgrown) }

func stateOf(fingerprint string) string {
	state, _, _ := strings.Cut(fingerprint, "/")
	return state
}

// read does work within one read transaction, for which the session's state holds.
func (c *Connector) read(ctx context.Context, work func(*session) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if held, inSnapshot := ctx.Value(c).(*snapshot); inSnapshot {
		return held.read(ctx, work)
	}
	s, err := withRetries(ctx, c.acquire)
	if err != nil {
		return err
	}
	stop := s.watch(ctx)
	defer func() { c.release(s, stop()) }()
	if c.loaded {
		return c.classify(ctx, work(s))
	}
	// The transaction lasts for as long as this statement stays on its row.
	return c.classify(ctx, s.each("PRAGMA schema_version", nil, func(r row) error {
		if err := c.refresh(s, r.cell(0).integer()); err != nil {
			return err
		}
		return work(s)
	}))
}

// refresh hashes the schema's text too, since a file that is overwritten in place may repeat a version.
func (c *Connector) refresh(s *session, version int64) error {
	if s.state != "" && s.version == version {
		return nil
	}
	if err := c.noticeLog(s); err != nil {
		return err
	}
	hash := sha256.New()
	err := s.each("SELECT rootpage || sql FROM sqlite_schema", nil, func(r row) error {
		_, err := hash.Write(r.cell(0).text())
		return err
	})
	if err == nil {
		s.state, s.version = fmt.Sprintf("%d-%d-%x", s.replaced, version, hash.Sum(nil)[:8]), version
	}
	return err
}

func (c *Connector) unavailable(err error) error {
	return sources.Unavailable.Errorf("cannot read the SQLite file %s: %w", c.path, err)
}

// classify leaves alone an error that is not SQLite's.
func (c *Connector) classify(ctx context.Context, err error) error {
	switch _, ours := errors.AsType[*engineError](err); {
	case !ours:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case refused(err):
		return sources.Invalid.Wrap(errors.New(err.Error()))
	}
	return c.unavailable(errors.New(err.Error()))
}

// refused reports whether SQLite finds fault with a statement, rather than with the file.
func refused(err error) bool {
	failure, ok := errors.AsType[*engineError](err)
	return ok && (failure.code == lib.SQLITE_ERROR || failure.code == lib.SQLITE_TOOBIG || failure.code == lib.SQLITE_MISMATCH)
}
