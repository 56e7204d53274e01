package sources_test

import (
	"net"
	"path/filepath"
	"strings"
	"testing"

	"qis/sources"
	"qis/sources/mysql"
	"qis/sources/postgres"
	"qis/sources/sqlite"
)

func TestDiagnose(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	stopped := listener.Addr().String()
	_ = listener.Close()
	expect := func(want string) func(sources.Connector, error) {
		return func(connector sources.Connector, err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
			defer connector.Close()
			_, err = connector.Capture(t.Context(), nil)
			if got := sources.Diagnose(err); !strings.HasPrefix(got, want) {
				t.Errorf("%v is diagnosed as %q", err, got)
			}
		}
	}
	expect("Nothing listens")(postgres.New("postgres://reader@"+stopped+"/shop", nil))
	expect("Nothing listens")(mysql.New("mysql://reader@"+stopped+"/shop", nil))
	expect("Its file is not there")(sqlite.New(filepath.Join(t.TempDir(), "gone.db")), nil)
}
