// Package drift checks that a change in a source gives a repaired answer or a declared loss, and never a wrong answer.
package drift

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
