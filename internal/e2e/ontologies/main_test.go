// Package ontologies checks concepts, mappings and the source map.
package ontologies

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
