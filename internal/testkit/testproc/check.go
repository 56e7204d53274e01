package testproc

import (
	"errors"
	"testing"

	"qis/internal/testkit/testenv"
)

// ErrNotInstalled is the error for a server whose binaries are not there.
var ErrNotInstalled = errors.New("not installed")

// Check fails a test on an error, or skips it if the error is ErrNotInstalled.
func Check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) {
		testenv.Skip(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
}
