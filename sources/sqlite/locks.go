package sqlite

import (
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// These go through SQLite's own handle on the file. Closing any other handle on it would drop all the locks of the process.

// file is the connection's sqlite3_file.
func (db *database) file() uintptr {
	return db.result(func(out uintptr) { lib.Xsqlite3_file_control(db.tls, db.handle, 0, lib.SQLITE_FCNTL_FILE_POINTER, out) })
}

// fileMethod is the function at an offset in a file's sqlite3_io_methods.
func fileMethod[T any](file, offset uintptr) T {
	address := pointerAt(pointerAt(file) + offset)
	return *(*T)(unsafe.Pointer(&address))
}

// headerSaysWAL takes no lock, and opens no -wal.
func (db *database) headerSaysWAL() bool {
	const readVersionAt, walVersion = 19, 2
	file := db.file()
	read := fileMethod[func(*libc.TLS, uintptr, uintptr, int32, int64) int32](file, unsafe.Offsetof(lib.Tsqlite3_io_methods{}.FxRead))
	version := db.tls.Alloc(1)
	defer db.tls.Free(1)
	return read(db.tls, file, version, 1, readVersionAt) == lib.SQLITE_OK && libc.GoBytes(version, 1)[0] == walVersion
}

// lockExclusively does not wait. It is for a connection that reads nothing, and the lock lasts until that closes.
func (db *database) lockExclusively() bool {
	file := db.file()
	lock := fileMethod[func(*libc.TLS, uintptr, int32) int32](file, unsafe.Offsetof(lib.Tsqlite3_io_methods{}.FxLock))
	return lock(db.tls, file, lib.SQLITE_LOCK_SHARED) == lib.SQLITE_OK && lock(db.tls, file, lib.SQLITE_LOCK_EXCLUSIVE) == lib.SQLITE_OK
}

// withoutWaiting makes work fail at once where it would wait for a lock.
func (db *database) withoutWaiting(work func() error) error {
	lib.Xsqlite3_busy_handler(db.tls, db.handle, 0, 0)
	defer lib.Xsqlite3_busy_handler(db.tls, db.handle, cFunction(waitForLock), db.cancelled)
	return work()
}

func (db *database) isReadOnly() bool { return lib.Xsqlite3_db_readonly(db.tls, db.handle, 0) == 1 }

// filename is the file's absolute path, with links resolved.
func (db *database) filename() string {
	return libc.GoString(lib.Xsqlite3_db_filename(db.tls, db.handle, 0))
}

// checkpoint copies into the file as much of the -wal as no reader still needs. It waits for nobody.
func (db *database) checkpoint() {
	lib.Xsqlite3_wal_checkpoint_v2(db.tls, db.handle, 0, lib.SQLITE_CHECKPOINT_PASSIVE, 0, 0)
}
