package cli_test

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"qis/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"qis": func() { os.Exit(cli.Main()) }})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "await": await, "get": get, "uncomment": uncomment, "sqlite": sqlite},
	})
}

// exits CODE ARG... runs qis, and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("qis", args[1:]...)
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = failed.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// sqlite FILE SQL runs statements on a database, which it makes if need be.
func sqlite(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("sqlite", "file:"+ts.MkAbs(args[0])+"?_pragma=busy_timeout(30000)")
	ts.Check(err)
	defer db.Close()
	_, err = db.Exec(args[1])
	ts.Check(err)
}

var serving = regexp.MustCompile(`serving (http://[^/]+)`)

// await FILE waits until a server has written its address to FILE, and keeps that in $URL.
func await(ts *testscript.TestScript, _ bool, args []string) {
	var output []byte
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		output, _ = os.ReadFile(ts.MkAbs(args[0]))
		if address := serving.FindSubmatch(output); address != nil {
			ts.Setenv("URL", string(address[1]))
			return
		}
	}
	ts.Fatalf("the server did not start: %s", output)
}

// get PATH prints the status and the body of a request to $URL.
func get(ts *testscript.TestScript, _ bool, args []string) {
	response, err := http.Get(ts.Getenv("URL") + args[0])
	ts.Check(err)
	defer response.Body.Close()
	fmt.Fprintln(ts.Stdout(), response.Status)
	_, err = io.Copy(ts.Stdout(), response.Body)
	ts.Check(err)
}

var example = regexp.MustCompile(`(?m)^#(  |\w)`)

// uncomment FILE [BLANK VALUE]... takes the # from each line of a file's examples, and fills in their blanks.
func uncomment(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.NewReplacer(args[1:]...).Replace(example.ReplaceAllString(ts.ReadFile(args[0]), "$1"))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}
