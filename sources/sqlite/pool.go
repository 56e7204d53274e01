package sqlite

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	lib "modernc.org/sqlite/lib"
)

const maxIdle = 16

// The reasons to try again for a session.
var (
	errMoved  = errors.New("it was replaced while it was open")
	errLocked = errors.New("database is locked")
)

// withRetries waits for a session for as long as a statement would for a lock.
func withRetries(ctx context.Context, acquire func() (*session, error)) (*session, error) {
	for waited := time.Duration(0); ; waited += busyPause {
		s, err := acquire()
		passing := errors.Is(err, errMoved) || errors.Is(err, errLocked)
		if !passing || waited >= busyTimeout {
			return s, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(busyPause):
		}
	}
}

// acquire lends a session that cannot change the file's rows.
func (c *Connector) acquire() (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.awaitDrain()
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
		c.lend()
		return s, nil
	}
	db, err := c.openForReading()
	if err != nil {
		return nil, c.unavailable(err)
	}
	return c.newSession(db)
}

// newSession makes sure that a connection, which has read nothing yet, has the file that was last looked at.
// One on a newer file would take that file's -wal for its own, though it may be the older file's.
func (c *Connector) newSession(db *database) (*session, error) {
	if !c.loaded && !isFile(c.path, c.file) {
		db.close()
		return nil, c.unavailable(errMoved)
	}
	s := &session{database: db, file: c.file, replaced: c.replaced}
	if !c.loaded && db.headerSaysWAL() {
		if err := c.openLog(s); err != nil {
			db.close()
			return nil, c.unavailable(err)
		}
	}
	c.lend()
	return s, nil
}

func isFile(path string, file fs.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(now, file)
}

func (c *Connector) lend() {
	if c.active == 0 && c.wal.expected {
		c.wal.noteStart()
	}
	c.active++
}

// openForReading asks for write access to a file in WAL mode, since only such a connection clears the -wal away as it closes.
// SQLite falls back to reading where that is not permitted.
func (c *Connector) openForReading() (*database, error) {
	db, err := c.openAsExpected()
	if err != nil || c.loaded || db.headerSaysWAL() == c.wal.expected {
		return db, err
	}
	db.close()
	c.wal.expected = !c.wal.expected
	return c.openAsExpected()
}

func (c *Connector) openAsExpected() (*database, error) {
	if !c.wal.expected {
		return openDatabase(c.uri(), lib.SQLITE_OPEN_READONLY)
	}
	db, err := openDatabase(c.uri(), lib.SQLITE_OPEN_READWRITE)
	if err != nil {
		return nil, err
	}
	if err := db.each("PRAGMA query_only = ON", nil, nil); err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

// lookAtFile retires the sessions once the file has been written to: SQLite itself does not notice
// a file being replaced, nor always one being overwritten.
func (c *Connector) lookAtFile() error {
	file, err := os.Stat(c.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c.closeIdle()
		return errors.New("there is no such file")
	case err != nil:
		return errors.Unwrap(err)
	case file.IsDir():
		return errors.New("it is a folder")
	case c.file == nil:
	case !os.SameFile(file, c.file):
		if err := c.wal.log.removeIfStale(); err != nil {
			return err
		}
		c.closeIdle()
		if c.wal.log.isContested() {
			return errMoved
		}
		c.replaced++
	case file.Size() == c.file.Size() && file.ModTime().Equal(c.file.ModTime()):
		return nil
	}
	c.file = file
	c.closeIdle()
	return nil
}

func (c *Connector) uri() string {
	if c.loaded {
		return uriOf(c.path) + "?immutable=1"
	}
	return uriOf(c.path)
}

func uriOf(path string) string { return "file:" + url.PathEscape(filepath.ToSlash(path)) }

// release takes a session back, and keeps it if it is reusable.
func (c *Connector) release(s *session, reusable bool) {
	if len(s.statements) > maxStatements {
		s.forgetStatements()
	}
	orphaned := s.hasOrphanedLog()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.active--
	if orphaned {
		c.startDrain()
	}
	if reusable && !c.closed && s.file == c.file && len(c.idle) < maxIdle {
		c.idle = append(c.idle, s)
	} else {
		c.closeSession(s)
	}
	if s.log != nil || c.wal.drained != nil {
		c.rest()
	}
}

// closeIdle, like every closing, runs under the mutex: two connections that close at once would each leave the -wal to the other.
func (c *Connector) closeIdle() {
	for _, s := range c.idle {
		c.closeSession(s)
	}
	c.idle = nil
}

func (c *Connector) closeSession(s *session) {
	if s.log == nil {
		s.close()
		return
	}
	s.log.closeSession(s)
}
