package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"qis/internal/testkit/testproc"
)

const bouncerConfig = `[databases]
%s = host=%s port=%d user=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
max_client_conn = 200
`

// Bouncer puts pgbouncer, in transaction mode, before a database for the rest of the test, and returns its URL.
func Bouncer(t testing.TB, db *DB) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			testproc.Check(t, fmt.Errorf("pgbouncer is %w: install it (apt-get install pgbouncer)", testproc.ErrNotInstalled))
		}
	}
	target, err := pgconn.ParseConfig(db.URL)
	testproc.Check(t, err)
	port, err := testproc.FreePort()
	testproc.Check(t, err)
	folder, err := testproc.NewFolder("postgres")
	testproc.Check(t, err)
	t.Cleanup(folder.Remove)

	config := filepath.Join(folder.Path, "pgbouncer.ini")
	testproc.Check(t, os.WriteFile(config, fmt.Appendf(nil, bouncerConfig, target.Database, target.Host, target.Port, target.User, port), 0o644))
	url := urlOf(port, target.Database)
	process, err := folder.Serve(pinger(url), "KILL", program, config)
	testproc.Check(t, err)
	t.Cleanup(process.Stop)
	return url
}
