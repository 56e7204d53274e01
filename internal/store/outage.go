package store

import (
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// IsOutage reports whether an error of a Store says that its database is down, full or locked, and so may pass.
func IsOutage(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		const primary = 0xff
		return slices.Contains([]int{codes.SQLITE_BUSY, codes.SQLITE_READONLY, codes.SQLITE_IOERR, codes.SQLITE_FULL, codes.SQLITE_CANTOPEN}, failure.Code()&primary)
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The classes of connections, read-only transactions, resources, locks, shutdowns and I/O.
		return slices.Contains([]string{"08", "25", "53", "55", "57", "58"}, failure.Code[:min(2, len(failure.Code))])
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF)
}
