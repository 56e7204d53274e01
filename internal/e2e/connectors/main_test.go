// Package connectors checks what each kind of source adds: accounts, values, catalogs, pivots, and sources that are stale or unread.
package connectors

import (
	"testing"

	"qis/internal/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
