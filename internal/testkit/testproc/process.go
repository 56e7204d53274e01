// Package testproc runs the throw-away servers of tests, so that none outlives the process that started it.
package testproc

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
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

	startTimeout = 5 * time.Minute
)

// Process is a shell that runs one of the scripts.
type Process struct {
	input  io.Closer
	exited chan struct{}
}

func startProcess(cmd *exec.Cmd) (*Process, error) {
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{input: input, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

// Stop ends the process, and waits for it.
func (p *Process) Stop() {
	_ = p.input.Close()
	<-p.exited
}

// Folder is a temporary folder, and the account that servers run as in it: they refuse to run as root.
type Folder struct {
	Path    string
	owner   *syscall.Credential
	remover *Process
}

// NewFolder makes a folder for a kind of server.
func NewFolder(kind string) (f *Folder, err error) {
	f = &Folder{}
	if f.Path, err = os.MkdirTemp("", "qis-"+kind+"-"); err != nil {
		return nil, err
	}
	if f.remover, err = startProcess(f.Command("sh", "-c", removeScript, "sh", f.Path)); err != nil {
		return nil, err
	}
	if os.Geteuid() != 0 {
		return f, nil
	}
	if err := f.giveAway(); err != nil {
		f.Remove()
		return nil, err
	}
	return f, nil
}

func (f *Folder) giveAway() error {
	account, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	f.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(f.Path, uid, gid)
}

// Remove deletes the folder now, rather than when this process ends.
func (f *Folder) Remove() { f.remover.Stop() }

// Command has a process group of its own, so that Ctrl-C does not end it before it has cleaned up.
func (f *Folder) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = f.Path
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: f.owner, Setpgid: true}
	return cmd
}

// Serve starts a server, and waits until ping succeeds.
func (f *Folder) Serve(ping func() error, stopSignal string, command ...string) (*Process, error) {
	log, err := os.CreateTemp(f.Path, "log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := f.Command("sh", append([]string{"-c", serveScript, "sh", stopSignal}, command...)...)
	cmd.Stdout, cmd.Stderr = log, log
	p, err := startProcess(cmd)
	if err != nil {
		return nil, err
	}
	for deadline := time.After(startTimeout); ; {
		if err = ping(); err == nil {
			return p, nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-p.exited:
		case <-deadline:
		}
		p.Stop()
		output, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("%s did not start: %w\n%s", command[0], err, bytes.TrimSpace(output))
	}
}

// Locate follows the links in the path of a server's programs, which may start in a home folder that its account cannot enter.
func Locate(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// FreePort is a loopback port that nothing listens on.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}
