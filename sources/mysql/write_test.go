package mysql

import (
	"testing"

	"qis/sources/sourcetest"
)

func TestWrites(t *testing.T) {
	sourcetest.RunWrites(t, func(t *testing.T) sourcetest.Source { return conforming(t, "") })
}
