package pgtest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"qis/internal/testkit/testproc"
)

// Server is a PostgreSQL cluster in a temporary folder. Neither outlives the process that made it.
// Its programs are the system's newest, or those in the folder that QIS_TEST_POSTGRES names.
type Server struct {
	binaries string
	folder   *testproc.Folder
	port     int
	process  *testproc.Process
}

// Start makes a cluster, and serves it on a free loopback port.
func Start() (*Server, error) {
	binaries, err := findBinaries()
	if err != nil {
		return nil, err
	}
	s := &Server{binaries: binaries}
	if s.folder, err = testproc.NewFolder("postgres"); err != nil {
		return nil, err
	}
	if err := s.initialize(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func findBinaries() (string, error) {
	if folder := os.Getenv("QIS_TEST_POSTGRES"); folder != "" {
		return testproc.Locate(folder)
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) > 0 {
		newest := slices.MaxFunc(found, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
		return filepath.Dir(newest), nil
	}
	initdb, err := exec.LookPath("initdb")
	if err != nil {
		return "", fmt.Errorf("PostgreSQL is %w: install it (apt-get install postgresql), or put initdb on the PATH", testproc.ErrNotInstalled)
	}
	return filepath.Dir(initdb), nil
}

func (s *Server) data() string { return filepath.Join(s.folder.Path, "data") }

func (s *Server) initialize() error {
	output, err := s.folder.Command(filepath.Join(s.binaries, "initdb"), "--pgdata", s.data(),
		"--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	if s.port, err = testproc.FreePort(); err != nil {
		return err
	}
	return s.Restart()
}

// Standby copies the server into one that follows it.
func (s *Server) Standby() (standby *Server, err error) {
	standby = &Server{binaries: s.binaries}
	if standby.port, err = testproc.FreePort(); err != nil {
		return nil, err
	}
	if standby.folder, err = testproc.NewFolder("postgres"); err != nil {
		return nil, err
	}
	output, err := standby.folder.Command(filepath.Join(s.binaries, "pg_basebackup"), "--pgdata", standby.data(),
		"--dbname", s.URL("postgres"), "--write-recovery-conf", "--checkpoint=fast", "--no-sync").CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("pg_basebackup: %w\n%s", err, output)
	}
	return standby, standby.Restart()
}

// Restart stops the server if it is running, and starts it again with the same data and port.
func (s *Server) Restart() (err error) {
	s.Stop()
	s.process, err = s.folder.Serve(pinger(s.URL("postgres")), "INT", filepath.Join(s.binaries, "postgres"),
		"-D", s.data(), "-p", strconv.Itoa(s.port), "-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=",
		"-c", "fsync=off", "-c", "synchronous_commit=off", "-c", "full_page_writes=off",
		"-c", "max_connections=200", "-c", "max_locks_per_transaction=256")
	return err
}

// Stop ends the server and its connections. Its data stays, for Restart.
func (s *Server) Stop() {
	if s.process != nil {
		s.process.Stop()
		s.process = nil
	}
}

// Close stops the server and removes its data now, rather than when this process ends.
func (s *Server) Close() {
	s.Stop()
	s.folder.Remove()
}

// Create makes an empty database, and returns the URL that connects to it as a superuser.
func (s *Server) Create(name string) (string, error) {
	return s.URL(name), execute(s.URL("postgres"), "CREATE DATABASE "+pgx.Identifier{name}.Sanitize())
}

// URL connects to one of the server's databases as a superuser.
func (s *Server) URL(database string) string { return urlOf(s.port, database) }

func urlOf(port int, database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", port, database)
}
