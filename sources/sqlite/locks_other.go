//go:build !unix

package sqlite

import "time"

// On Windows a file cannot be replaced while it is open, so no -wal becomes stale under qis.

func (db *database) openElsewhere() bool { return true }

func changeTime(string) time.Time { return time.Time{} }
