package e2e

import (
	"path/filepath"
	"testing"

	"qis/internal/gateway"
	"qis/sources/sqlite"
)

func TestSQLBlamesASourceThatWasNeverRead(t *testing.T) {
	c := serve(t, gateway.Source{Name: "down", Connector: sqlite.New(filepath.Join(t.TempDir(), "absent.db"))})
	for text, code := range map[string]string{"SELECT * FROM down.t": "SOURCE_UNAVAILABLE", "SELECT * FROM other.t": "BAD_USER_INPUT"} {
		c.check(c.RunSQL(t.Context(), text, nil, gateway.Options{}), text, "", code)
	}
}
