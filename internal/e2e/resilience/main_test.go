// Package resilience checks failed calls to a source, panics, and that memory and goroutines stay flat.
package resilience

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
