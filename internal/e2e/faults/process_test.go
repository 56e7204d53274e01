//go:build linux

package faults

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"qis/internal/cli"
	"qis/internal/testkit/pgtest"
)

const (
	asBinary = "QIS_TEST_AS_BINARY"
	// dataCap, as an argument NAME=KiB, has the kernel refuse qis more memory than that.
	dataCap = "QIS_TEST_DATA_CAP"
)

// TestMain lets the test binary stand in for qis, so that the race detector covers the processes too.
func TestMain(m *testing.M) {
	if os.Getenv(asBinary) != "" {
		os.Exit(cli.Main())
	}
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = 16 // or long runs use up the ports
	pgtest.Main(m)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// eventually waits for a condition. Its deadline only ends a test that has failed.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// folder is where a qis runs.
type folder string

func newFolder(t *testing.T, settings string) folder {
	f := folder(t.TempDir())
	f.write("qis.yaml", settings)
	return f
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) write(name, text string) {
	must(0, os.MkdirAll(filepath.Dir(f.path(name)), 0o750))
	must(0, os.WriteFile(f.path(name), []byte(text), 0o600))
}

func (f folder) sqlite(name, statements string) {
	db := must(sql.Open("sqlite", "file:"+f.path(name)+"?_pragma=busy_timeout(30000)&_pragma=synchronous(off)"))
	defer db.Close()
	must(db.Exec(statements))
}

type output struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.String()
}

type process struct {
	*exec.Cmd
	t   *testing.T
	url string
	// key, if it is set, logs each request in.
	key    string
	output output
	exited chan struct{}
}

// launch starts qis serve. An argument of the form NAME=value goes to its environment, and a plain word is another command.
func (f folder) launch(t *testing.T, args ...string) *process {
	p := &process{Cmd: exec.Command(must(os.Executable()), "serve", "--listen", "127.0.0.1:0"), t: t, exited: make(chan struct{})}
	p.Dir, p.Env, p.Stdout, p.Stderr = string(f), append(os.Environ(), asBinary+"=1"), &p.output, &p.output
	p.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	for _, arg := range args {
		switch {
		case strings.HasPrefix(arg, "--"):
			p.Args = append(p.Args, arg)
		case !strings.Contains(arg, "="):
			p.Args[1] = arg
		default:
			p.Env = append(p.Env, arg)
		}
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, dataCap) }) {
		p.Path, p.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -d "$` + dataCap + `" && exec "$@"`, "sh"}, p.Args...)
	}
	must(0, p.Start())
	go func() {
		_ = p.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.kill()
		if log := p.output.String(); strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") {
			t.Errorf("qis has a fault:\n%s", log)
		} else if t.Failed() {
			t.Logf("qis said:\n%.4000s", log)
		}
	})
	return p
}

var serving = regexp.MustCompile(`serving (http://[^/]+)/`)

func (f folder) serve(t *testing.T, args ...string) *process {
	t.Helper()
	p := f.launch(t, args...)
	eventually(t, "qis serves", func() bool { return p.ended() || serving.MatchString(p.output.String()) })
	if p.ended() {
		t.Fatal("qis did not start")
	}
	p.url = serving.FindStringSubmatch(p.output.String())[1]
	return p
}

func (p *process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) kill() {
	_ = p.Process.Kill()
	<-p.exited
}

// reload sends SIGHUP, and reports whether the configuration was taken.
func (p *process) reload() bool {
	p.t.Helper()
	const taken, refused = "configuration was reloaded", "configuration was not reloaded"
	before := len(p.output.String())
	must(0, p.Process.Signal(syscall.SIGHUP))
	said := func(words string) bool { return strings.Contains(p.output.String()[before:], words) }
	eventually(p.t, "qis has read its configuration", func() bool { return said(taken) || said(refused) })
	return said(taken)
}

// answer is a GraphQL response. Where none came, its one code is noAnswer.
type answer struct {
	data, whole string
	codes       []string
}

const noAnswer = "NO_ANSWER"

func (a answer) ok() bool { return len(a.codes) == 0 }

func (p *process) ask(format string, args ...any) answer {
	text := must(json.Marshal(map[string]string{"query": fmt.Sprintf(format, args...)}))
	request := must(http.NewRequest(http.MethodPost, p.url+"/graphql", bytes.NewReader(text)))
	request.Header.Set("Content-Type", "application/json")
	if p.key != "" {
		request.Header.Set("Authorization", "Bearer "+p.key)
	}
	response, err := http.DefaultClient.Do(request)
	var body []byte
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
	}
	if err != nil {
		return answer{whole: err.Error(), codes: []string{noAnswer}}
	}
	type coded struct{ Code string }
	var decoded struct {
		Data       json.RawMessage
		Errors     []struct{ Extensions coded }
		Extensions struct{ Notices []coded }
	}
	must(0, json.Unmarshal(body, &decoded))
	a := answer{data: string(decoded.Data), whole: string(body)}
	for _, failure := range decoded.Errors {
		a.codes = append(a.codes, failure.Extensions.Code)
	}
	for _, notice := range decoded.Extensions.Notices {
		a.codes = append(a.codes, notice.Code)
	}
	return a
}

// expect checks that the whole response to a request holds some text.
func (p *process) expect(request string, wanted ...string) answer {
	p.t.Helper()
	a := p.ask("%s", request)
	for _, text := range wanted {
		if !strings.Contains(a.whole, text) {
			p.t.Errorf("%s\n got: %.2000s\nwant: %s", request, a.whole, text)
		}
	}
	return a
}

func (p *process) await(request, wanted string) {
	p.t.Helper()
	eventually(p.t, request+" gives "+wanted, func() bool { return strings.Contains(p.ask("%s", request).whole, wanted) })
}

func (p *process) version() (version int) {
	must(fmt.Sscanf(p.ask("{ qis { version } }").data, `{"qis":{"version":%d}}`, &version))
	return version
}

func (p *process) status(path string) int {
	response, err := http.Get(p.url + path)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// load asks again and again from a few clients, until the function that it returns is called.
func (p *process) load(request string, each func(answer)) (stop func()) {
	done := make(chan struct{})
	var clients sync.WaitGroup
	for range 3 {
		clients.Go(func() {
			for {
				select {
				case <-done:
					return
				case <-time.After(2 * time.Millisecond):
					each(p.ask("%s", request))
				}
			}
		})
	}
	stop = sync.OnceFunc(func() {
		close(done)
		clients.Wait()
	})
	p.t.Cleanup(stop)
	return stop
}
