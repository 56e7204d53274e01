//go:build unix

package sqlite

import (
	"encoding/binary"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// openElsewhere reports whether another process has a lock on the file, as every connection in WAL mode does. It disturbs none.
func (db *database) openElsewhere() bool {
	// The bytes that SQLite's file format sets aside for readers' locks.
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: 1<<30 + 2, Len: 510}
	descriptor := binary.NativeEndian.Uint32(libc.GoBytes(db.file()+unsafe.Offsetof(lib.TunixFile{}.Fh), 4))
	err := unix.FcntlFlock(uintptr(descriptor), unix.F_GETLK, &lock)
	return err != nil || lock.Type != unix.F_UNLCK
}

// changeTime is when a file was last written or renamed, or zero if that is not known.
func changeTime(path string) time.Time {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Ctim.Unix())
}
