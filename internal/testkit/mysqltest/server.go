package mysqltest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"qis/internal/testkit/testproc"
)

// Server is a MariaDB in a temporary folder, or a MySQL if QIS_TEST_MYSQLD is the path of its mysqld.
// Neither the server nor the folder outlives the process that made it.
type Server struct {
	command []string
	folder  *testproc.Folder
	port    int
	process *testproc.Process
}

// Start makes a server, and serves it on a free loopback port.
func Start() (s *Server, err error) {
	s = &Server{}
	if s.folder, err = testproc.NewFolder("mysql"); err != nil {
		return nil, err
	}
	if err := s.initialize(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Server) initialize() (err error) {
	if s.port, err = testproc.FreePort(); err != nil {
		return err
	}
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(s.folder.Path, "data"), "--tmpdir=" + s.folder.Path}
	var install *exec.Cmd
	if mysqld := os.Getenv("QIS_TEST_MYSQLD"); mysqld != "" {
		mysqld, err = testproc.Locate(mysqld)
		if err != nil {
			return err
		}
		install = s.folder.Command(mysqld, append(common, "--initialize-insecure")...)
		s.command = append(append([]string{mysqld}, common...), "--mysqlx=off", "--skip-log-bin")
	} else {
		const mariadbd = "/usr/sbin/mariadbd"
		if _, err := os.Stat(mariadbd); err != nil {
			return fmt.Errorf("MariaDB is %w: install it (apt-get install mariadb-server)", testproc.ErrNotInstalled)
		}
		common = append(common, "--innodb-log-file-size=8M", "--innodb-flush-method=nosync", "--debug-no-sync")
		install = s.folder.Command("mariadb-install-db", append(common, "--auth-root-authentication-method=normal", "--skip-test-db")...)
		s.command = append([]string{mariadbd}, common...)
	}
	if output, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", install.Path, err, output)
	}
	s.command = append(s.command, "--bind-address=127.0.0.1", "--port="+strconv.Itoa(s.port), "--socket="+filepath.Join(s.folder.Path, "socket"),
		"--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=2", "--innodb-doublewrite=0", "--innodb-file-per-table=0", "--max-connections=300")
	return s.Restart()
}

// Restart stops the server if it is running, and starts it again with the same data and port.
func (s *Server) Restart() (err error) {
	s.Stop()
	s.process, err = s.folder.Serve(func() error { return s.execute("", "SELECT 1") }, "KILL", s.command...)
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

func (s *Server) address() string { return "127.0.0.1:" + strconv.Itoa(s.port) }
