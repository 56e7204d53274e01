//go:build linux

package simulation

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"time"
)

const asBinary = "QIS_TEST_AS_BINARY"

var serving = regexp.MustCompile(`serving (http://[^/]+)/`)

// process is one run of qis serve.
type process struct {
	command *exec.Cmd
	url     string
	exited  chan struct{}
}

func logPath(folder string) string { return filepath.Join(folder, "qis.log") }

// serve starts qis on the folder's qis.yaml and catalog, and waits until it listens.
func serve(folder string) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.Create(logPath(folder))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command := exec.Command(cmp.Or(os.Getenv("QIS_BINARY"), self),
		"serve", "--listen=127.0.0.1:0", "--catalog=catalog.db", "--watch="+watch.String())
	command.Dir = folder
	command.Env = append(os.Environ(), asBinary+"=1")
	command.Stdout = log
	command.Stderr = log
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := command.Start(); err != nil {
		return nil, err
	}
	p := &process{command: command, exited: make(chan struct{})}
	go func() {
		_ = command.Wait()
		close(p.exited)
	}()
	return p, p.awaitAddress(folder)
}

func (p *process) awaitAddress(folder string) error {
	deadline := time.After(2 * time.Minute)
	for {
		said, _ := os.ReadFile(logPath(folder))
		if match := serving.FindSubmatch(said); match != nil {
			p.url = string(match[1])
			return nil
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-p.exited:
			return errors.New("qis ended at its start")
		case <-deadline:
			return errors.New("qis did not start")
		}
	}
}

func (p *process) stop(signal syscall.Signal) {
	_ = p.command.Process.Signal(signal)
	<-p.exited
}

type coded struct {
	Code    string
	Element string
}

// response is a GraphQL response.
type response struct {
	Data       map[string]any
	Errors     []struct{ Extensions coded }
	Extensions struct{ Notices []coded }
	body       string
}

func (r *response) failed() bool { return len(r.Errors) > 0 }

// summary leaves out the data, which is long.
func (r *response) summary() string {
	var parts map[string]json.RawMessage
	_ = json.Unmarshal([]byte(r.body), &parts)
	return fmt.Sprintf("data %.200s errors %.500s extensions %.700s", parts["data"], parts["errors"], parts["extensions"])
}

func (p *process) post(role, document string) (*response, error) {
	text, err := json.Marshal(map[string]string{"query": document})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequest(http.MethodPost, p.url+"/graphql", bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if role != "admin" {
		request.Header.Set("Qis-Role", role)
		request.Header.Set("Qis-Claims", `{"sub": "ann"}`)
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		return nil, err
	}
	r := &response{body: string(body)}
	return r, json.Unmarshal(body, r)
}
