// Package queries checks what a client can ask: requests, names and values, paging, caches, persisted operations and subgraphs.
package queries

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
