// Package comparisons checks that each column compares, sorts and joins as its source has it, whatever the plan.
package comparisons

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
