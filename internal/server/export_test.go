package server

import (
	"testing"
	"time"
)

// SetWriteTimeout holds for the servers that a test starts after it.
func SetWriteTimeout(t *testing.T, timeout time.Duration) {
	usual := writeTimeout
	writeTimeout = timeout
	t.Cleanup(func() { writeTimeout = usual })
}
