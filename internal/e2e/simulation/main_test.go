//go:build linux

package simulation

import (
	"os"
	"testing"

	"qis/internal/cli"
	"qis/internal/testkit/pgtest"
)

// TestMain lets the test binary stand in for qis, so that a cached result never outlives a change to qis.
func TestMain(m *testing.M) {
	if os.Getenv(asBinary) != "" {
		os.Exit(cli.Main())
	}
	pgtest.Main(m)
}
