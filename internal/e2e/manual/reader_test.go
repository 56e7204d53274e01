package manual

import (
	"bufio"
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	_ "modernc.org/sqlite"

	"qis/internal/cli/demo"
	"qis/internal/testkit/testproc"
)

// reader follows one page, in a folder and with a shell that stays open between examples.
type reader struct {
	*testing.T
	folder, scratch string
	commands        io.Writer
	statuses        *bufio.Reader
	// stale says that no server has the present qis.yaml.
	stale bool
}

func newReader(t *testing.T, p page) *reader {
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			testproc.Check(t, fmt.Errorf("%s is %w", program, testproc.ErrNotInstalled))
		}
	}
	r := &reader{T: t, folder: t.TempDir(), scratch: t.TempDir(), stale: true}
	r.check(demo.Write(t.Context(), r.folder))
	for _, file := range must(txtar.ParseFile("testdata/fixture.txtar")).Files {
		if name, isDatabase := strings.CutSuffix(file.Name, ".sql"); isDatabase {
			db := must(sql.Open("sqlite", filepath.Join(r.folder, name+".db")))
			must(db.Exec("BEGIN;" + string(file.Data) + "COMMIT"))
			r.check(db.Close())
		} else if file.Name == "given/"+strings.TrimSuffix(filepath.Base(p.path), ".md")+".yaml" {
			r.write("qis.yaml", string(file.Data))
		} else {
			r.write(file.Name, string(file.Data))
		}
	}
	r.writeCertificate("site.pem", "site.key")

	shell := exec.Command("bash", must(filepath.Abs("testdata/terminal.sh")), r.scratch)
	shell.Dir, shell.Stderr = r.folder, os.Stderr
	commands := must(shell.StdinPipe())
	r.commands, r.statuses = commands, bufio.NewReader(must(shell.StdoutPipe()))
	r.check(shell.Start())
	t.Cleanup(func() {
		r.check(commands.Close())
		r.check(shell.Wait())
	})
	return r
}

func (r *reader) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *reader) write(name, text string) {
	path := filepath.Join(r.folder, name)
	r.check(os.MkdirAll(filepath.Dir(path), 0o700))
	r.check(os.WriteFile(path, []byte(text), 0o600))
}

// writeCertificate borrows the one that Go's test servers use.
func (r *reader) writeCertificate(chain, key string) {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	pair := lender.TLS.Certificates[0]
	r.write(chain, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})))
	r.write(key, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))})))
}

func (r *reader) scratchFile(name string) string {
	return string(must(os.ReadFile(filepath.Join(r.scratch, name))))
}

type outcome struct{ status, stdout, stderr string }

func (o outcome) String() string { return fmt.Sprintf("exit %s\n%s%s", o.status, o.stdout, o.stderr) }

func (r *reader) run(script string) outcome {
	r.check(os.WriteFile(filepath.Join(r.scratch, "script"), []byte(script), 0o600))
	must(fmt.Fprintln(r.commands))
	status := strings.TrimSpace(must(r.statuses.ReadString('\n')))
	return outcome{status, r.scratchFile("stdout"), r.scratchFile("stderr")}
}

func (r *reader) qis(args ...string) outcome {
	script := "qis"
	for _, arg := range args {
		script += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	return r.run(script)
}

// server is the address of the page's server, which it starts if need be.
func (r *reader) server() string {
	if r.stale {
		if started := r.qis("serve"); started.status != "0" {
			r.Fatalf("qis serve: %s", started)
		}
		r.stale = false
	}
	return "http://" + r.scratchFile("address")
}
