// Package testenv finds what tests need from outside the repository.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Skip skips a test that lacks something. In CI, where everything must be there, it fails it.
func Skip(t testing.TB, howToGetIt string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(howToGetIt)
	}
	t.Skip(howToGetIt)
}

// Data is the path of a file in the folder of public data sets that QIS_TEST_DATA names.
func Data(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("QIS_TEST_DATA")
	if folder == "" {
		t.Skipf("needs %s: set QIS_TEST_DATA to the folder of public data sets", name)
	}
	return filepath.Join(folder, filepath.FromSlash(name))
}
