// Package rights checks roles, row rules, exports and limits.
package rights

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
