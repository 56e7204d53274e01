// Package sqlite is the connector for SQLite files.
package sqlite

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	lib "modernc.org/sqlite/lib"

	"qis/sources"
)

const mostIdle = 16

// Connector reads one SQLite file. It opens the file for writing only within Write.
type Connector struct {
	path string
	// loaded marks a file that never changes.
	loaded bool
	utf16  atomic.Bool
	// outgrown counts the reads that met a cell which the last capture had left no room for.
	outgrown atomic.Int64

	// writing makes this process's writers queue, where SQLite would have them poll.
	writing sync.Mutex

	mu     sync.Mutex
	idle   []*session
	closed bool
	// file is what the path last named, and replaced how often it has named another file.
	file     fs.FileInfo
	replaced int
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

func (c *Connector) closeIdle() {
	for _, s := range c.idle {
		s.close()
	}
	c.idle = nil
}

// session is a connection, with what it knows of the file that it has open.
type session struct {
	*database
	file     fs.FileInfo
	replaced int
	// state stands for the file's identity and its schema as of version.
	state   string
	version int64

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
	s, err := c.acquire()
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
		if err := s.refresh(r.cell(0).integer()); err != nil {
			return err
		}
		return work(s)
	}))
}

// refresh hashes the schema's text too, since a file that is overwritten in place may repeat a version.
func (s *session) refresh(version int64) error {
	if s.state != "" && s.version == version {
		return nil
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

func (c *Connector) acquire() (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, c.unavailable(errors.New("the source is closed"))
	}
	if !c.loaded || c.file == nil {
		if err := c.lookAtFile(); err != nil {
			return nil, c.unavailable(err)
		}
	}
	if last := len(c.idle) - 1; last >= 0 {
		s := c.idle[last]
		c.idle = c.idle[:last]
		return s, nil
	}
	db, err := openDatabase(c.uri(), lib.SQLITE_OPEN_READONLY)
	if err != nil {
		return nil, c.unavailable(err)
	}
	return &session{database: db, file: c.file, replaced: c.replaced}, nil
}

// lookAtFile retires the sessions once the file has been written to: SQLite itself does not notice
// a file being replaced, nor always one being overwritten.
func (c *Connector) lookAtFile() error {
	file, err := os.Stat(c.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("there is no such file")
	case err != nil:
		return errors.Unwrap(err)
	case file.IsDir():
		return errors.New("it is a folder")
	case c.file == nil:
	case !os.SameFile(file, c.file):
		c.replaced++
	case file.Size() == c.file.Size() && file.ModTime().Equal(c.file.ModTime()):
		return nil
	}
	c.file = file
	c.closeIdle()
	return nil
}

func (c *Connector) uri() string {
	uri := "file:" + url.PathEscape(filepath.ToSlash(c.path))
	if c.loaded {
		uri += "?immutable=1"
	}
	return uri
}

func (c *Connector) release(s *session, usable bool) {
	if len(s.statements) > mostStatements {
		s.forgetStatements()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if usable && !c.closed && s.file == c.file && len(c.idle) < mostIdle {
		c.idle = append(c.idle, s)
	} else {
		s.close()
	}
}

func (c *Connector) unavailable(err error) error {
	return &sources.Error{Failure: sources.Unavailable, Err: fmt.Errorf("cannot read the SQLite file %s: %w", c.path, err)}
}

// classify leaves alone an error that is not SQLite's.
func (c *Connector) classify(ctx context.Context, err error) error {
	switch _, ours := errors.AsType[*engineError](err); {
	case !ours:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case refused(err):
		return &sources.Error{Failure: sources.Invalid, Err: errors.New(err.Error())}
	}
	return c.unavailable(errors.New(err.Error()))
}

// refused reports whether SQLite finds fault with a statement, rather than with the file.
func refused(err error) bool {
	failure, ok := errors.AsType[*engineError](err)
	return ok && (failure.code == lib.SQLITE_ERROR || failure.code == lib.SQLITE_TOOBIG || failure.code == lib.SQLITE_MISMATCH)
}
