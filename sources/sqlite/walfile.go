package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	lib "modernc.org/sqlite/lib"
)

// walFile is the -wal of one database file. SQLite finds it by name alone, and would apply it to any file that
// takes the database's name. The connector's mutex guards the fields that change.
type walFile struct {
	// database is the database's path with links resolved, and owner the file that was there.
	database string
	owner    fs.FileInfo
	// identity is the -wal itself. It is nil once qis no longer answers for that.
	identity fs.FileInfo
	sessions int
	// removed says that qis has taken it away from under its name.
	removed bool
}

func (l *walFile) path() string { return l.database + "-wal" }

// openLog has a new session open its -wal. It runs under the mutex, so that no session on a later file can come first.
func (c *Connector) openLog(s *session) error {
	err := s.withoutWaiting(func() error { return s.each("PRAGMA schema_version", nil, func(row) error { return nil }) })
	failure, failed := errors.AsType[*engineError](err)
	switch {
	case !failed:
		return c.attachLog(s)
	case failure.code == lib.SQLITE_BUSY:
		return errLocked
	case failure.extended == lib.SQLITE_READONLY_DIRECTORY:
		return errors.New("it is in WAL mode, and qis may not create its -wal and -shm in the folder")
	}
	return errors.New(failure.message)
}

// noticeLog finds a -wal that the file's header did not announce when the session was opened. It is called within a transaction.
func (c *Connector) noticeLog(s *session) error {
	if s.log != nil {
		return nil
	}
	return s.each("PRAGMA journal_mode", nil, func(r row) error {
		if r.string(0) != "wal" {
			return nil
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.attachLog(s) != nil {
			return errChanged
		}
		return nil
	})
}

func (c *Connector) attachLog(s *session) error {
	log := &walFile{database: s.filename(), owner: s.file}
	var err error
	log.identity, err = os.Stat(log.path())
	if err != nil {
		return errMoved
	}
	if !isFile(log.database, log.owner) {
		// The -wal that it has opened may be the next file's. An empty one may be its own making, which nobody else would remove.
		if log.identity.Size() == 0 {
			_ = log.removeIfStale()
		}
		return errMoved
	}
	known := c.wal.log
	if known != nil && known.sessions > 0 && os.SameFile(known.owner, log.owner) && os.SameFile(known.identity, log.identity) {
		log = known
	}
	log.sessions++
	s.log = log
	c.wal.log = log
	return nil
}

func (l *walFile) hasFrames() bool {
	if l == nil {
		return false
	}
	now, err := os.Stat(l.path())
	return err == nil && now.Size() > 0
}

// hasOrphanedLog reports whether the -wal holds commits that their writer has left for qis to fold into the file.
func (s *session) hasOrphanedLog() bool {
	return s.log.hasFrames() && !s.isReadOnly() && !s.openElsewhere()
}

// current is the -wal as it is now, or nil if its name stands for another. Once no session
// holds it open, a new file may have its number, so it must be unchanged too.
func (l *walFile) current() fs.FileInfo {
	if l == nil || l.identity == nil || l.removed {
		return nil
	}
	now, err := os.Stat(l.path())
	if err != nil || !os.SameFile(now, l.identity) || l.sessions == 0 && !now.ModTime().Equal(l.identity.ModTime()) {
		return nil
	}
	return now
}

// removeIfStale removes the -wal if another file has taken its database's name, and nobody has used it for that file.
// It fails if commits remain that a read would apply to the new file.
func (l *walFile) removeIfStale() error {
	if l.current() == nil || isFile(l.database, l.owner) {
		return nil
	}
	successor, err := openDatabase(uriOf(l.database), lib.SQLITE_OPEN_READWRITE)
	if err != nil {
		return nil //nolint:nilerr // what cannot be opened is not read either
	}
	defer successor.close()
	unused := successor.lockExclusively() || successor.isReadOnly() && !successor.openElsewhere()
	log := l.current()
	if !unused || log == nil {
		return nil
	}
	if log.Size() > 0 && log.ModTime().After(changeTime(l.database)) {
		return nil // these may be the new file's commits
	}
	if err := l.remove(); err != nil && log.Size() > 0 {
		return fmt.Errorf("%s belongs to the file that it replaced, and must be removed: %w", l.path(), errors.Unwrap(err))
	}
	return nil
}

// isContested reports whether reads of a replaced file still run on a -wal that the new file's owner has taken over.
// No session may join the owner until they end, since closing theirs drops all of this process's locks on the -shm.
func (l *walFile) isContested() bool {
	return l.current() != nil && l.sessions > 0 && !isFile(l.database, l.owner)
}

func (l *walFile) remove() error {
	if err := os.Remove(l.path()); err != nil {
		return err
	}
	l.removed = true
	_ = os.Remove(l.database + "-shm") // SQLite starts one afresh when it is alone with it
	return nil
}

// closeSession does what SQLite leaves undone for a file that has lost its name. For one that
// has not, the last connection to close folds the -wal into the file and removes it.
func (l *walFile) closeSession(s *session) {
	alone := !s.openElsewhere()
	_, err := os.Stat(l.database)
	if !errors.Is(err, fs.ErrNotExist) {
		_ = l.removeIfStale() // the next read reports a failure
	} else if alone && !s.isReadOnly() && l.current() != nil {
		_ = l.remove()
	}
	if l.removed {
		s.checkpoint() // the old file may live on under another name
	}
	s.close()
	left := l.current()
	l.sessions--
	switch {
	case l.sessions > 0:
	case alone:
		l.identity = left // a session without write access leaves it behind
	default:
		l.identity = nil
	}
}
