package pgtest

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
	"time"
)

// Each server and folder is looked after by a shell that waits for its standard input to end. That
// happens when this process closes the pipe or dies, however it dies.
const (
	// serveScript takes the signal that stops a server, and then the server's command.
	serveScript = `exec 3<&0; signal=$1; shift; "$@" & server=$!
		(read -r _ <&3; kill -s "$signal" "$server") >/dev/null 2>&1 & watcher=$!
		wait "$server"; kill "$watcher" 2>/dev/null`
	// removeScript tries again, since a server may still be writing its last files.
	removeScript = `read -r _; rm -rf "$1" || { sleep 5; rm -rf "$1"; }`

	startTimeout = time.Minute
)

// process is a shell that runs one of the scripts.
type process struct {
	input  io.Closer
	exited chan struct{}
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{input: input, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) stop() {
	_ = p.input.Close()
	<-p.exited
}

// folder is a temporary folder, and the account that servers run as in it: they refuse to run as root.
type folder struct {
	path    string
	owner   *syscall.Credential
	remover *process
}

func newFolder() (f *folder, err error) {
	f = &folder{}
	if f.path, err = os.MkdirTemp("", "qis-postgres-"); err != nil {
		return nil, err
	}
	if f.remover, err = startProcess(f.command("sh", "-c", removeScript, "sh", f.path)); err != nil {
		return nil, err
	}
	if os.Geteuid() != 0 {
		return f, nil
	}
	if err := f.giveAway(); err != nil {
		f.remove()
		return nil, err
	}
	return f, nil
}

func (f *folder) giveAway() error {
	account, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	f.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(f.path, uid, gid)
}

func (f *folder) remove() { f.remover.stop() }

// command has a process group of its own, so that Ctrl-C does not end it before it has cleaned up.
func (f *folder) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = f.path
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: f.owner, Setpgid: true}
	return cmd
}

// serve starts a server, and waits until it answers at url.
func (f *folder) serve(url, stopSignal string, command ...string) (*process, error) {
	log, err := os.CreateTemp(f.path, "log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := f.command("sh", append([]string{"-c", serveScript, "sh", stopSignal}, command...)...)
	cmd.Stdout, cmd.Stderr = log, log
	p, err := startProcess(cmd)
	if err != nil {
		return nil, err
	}
	for deadline := time.After(startTimeout); ; {
		if err = execute(url, "SELECT 1"); err == nil {
			return p, nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-p.exited:
		case <-deadline:
		}
		p.stop()
		output, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("%s did not start: %w\n%s", command[0], err, bytes.TrimSpace(output))
	}
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
