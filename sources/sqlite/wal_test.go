//go:build unix

package sqlite

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	lib "modernc.org/sqlite/lib"

	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	st "qis/sources/sourcetest"
)

const (
	oldFile = "PRAGMA journal_mode = WAL; CREATE TABLE t(v TEXT); INSERT INTO t VALUES ('old')"
	newFile = "CREATE TABLE pad AS SELECT zeroblob(50000) AS b; CREATE TABLE t(v TEXT); INSERT INTO t VALUES ('new')"
	// soundRows is what an owner finds in a file.
	soundRows = "SELECT (SELECT group_concat(integrity_check) FROM pragma_integrity_check) || ' ' || group_concat(v) FROM t"
)

// TestMain doubles as a file's owner, since locks work otherwise within one process. It answers each line of SQL with a line.
func TestMain(m *testing.M) {
	path := os.Getenv("QIS_TEST_OWNER")
	if path == "" {
		os.Exit(m.Run())
	}
	db, _ := sql.Open("sqlite", path+"?_pragma=busy_timeout(2000)")
	db.SetMaxOpenConns(1)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var answer string
		if err := db.QueryRow(lines.Text()).Scan(&answer); err != nil {
			answer = strings.TrimPrefix(err.Error(), sql.ErrNoRows.Error())
		}
		fmt.Println(answer)
	}
	db.Close()
}

// startOwner opens a file in another process.
func startOwner(t *testing.T, path string) (ask func(string) string, stop func()) {
	t.Helper()
	owner := exec.Command(os.Args[0])
	owner.Env = append(os.Environ(), "QIS_TEST_OWNER="+path)
	in, _ := owner.StdinPipe()
	out, _ := owner.StdoutPipe()
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	answers := bufio.NewScanner(out)
	stop = func() {
		in.Close()
		_ = owner.Wait()
	}
	t.Cleanup(stop)
	return func(statement string) string {
		fmt.Fprintln(in, statement)
		answers.Scan()
		return answers.Text()
	}, stop
}

// expectOfOwner has another process open a file, run one statement and close it.
func expectOfOwner(t *testing.T, path, statement, want string) {
	t.Helper()
	ask, stop := startOwner(t, path)
	defer stop()
	if got := ask(statement); got != want {
		t.Errorf("%s: the owner got %q, want %q", statement, got, want)
	}
}

func replace(t *testing.T, path, mode string) {
	t.Helper()
	next := newPath(t)
	execute(t, next, "PRAGMA journal_mode = "+mode+"; "+newFile)
	if err := os.Rename(next, path); err != nil {
		t.Fatal(err)
	}
}

func besides(path string) []string {
	names, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*.db-*"))
	return names
}

func expectTidy(t *testing.T, path string) {
	t.Helper()
	if left := besides(path); left != nil {
		t.Errorf("left behind: %q", left)
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// during does something in the middle of a read.
func during(t *testing.T, connector *Connector, meanwhile func()) {
	t.Helper()
	err := connector.read(t.Context(), func(*session) error {
		meanwhile()
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func expectRows(c *st.Captured, want ...string) {
	c.Recapture()
	scan, _ := c.Scan("t")
	c.Expect(scan, query.Outputs(scan), want...)
}

func TestReplacingAnIdleWALFile(t *testing.T) {
	for _, mode := range []string{"wal", "delete"} {
		connector, c := prepare(t, oldFile)
		expectRows(c, "old")
		expectTidy(t, connector.path)
		expectOfOwner(t, connector.path, "INSERT INTO t VALUES ('more')", "")
		replace(t, connector.path, mode)
		expectOfOwner(t, connector.path, soundRows, "ok new")
		expectRows(c, "new")
		expectOfOwner(t, connector.path, "PRAGMA journal_mode = delete", "delete")
		expectRows(c, "new")
		expectTidy(t, connector.path)
	}
}

func TestCommitsMadeDuringAReadAreFoldedIn(t *testing.T) {
	connector, _ := prepare(t, oldFile)
	during(t, connector, func() {
		expectOfOwner(t, connector.path, "INSERT INTO t VALUES ('more')", "")
		connector.Close()
	})
	expectTidy(t, connector.path)
	expectOfOwner(t, connector.path, soundRows, "ok old,more")
}

func TestReplacingAWALFileDuringARead(t *testing.T) {
	for _, mode := range []string{"wal", "delete"} {
		for _, readMeanwhile := range []bool{false, true} {
			connector, c := prepare(t, oldFile)
			backup := filepath.Join(t.TempDir(), "backup.db")
			during(t, connector, func() {
				expectOfOwner(t, connector.path, "INSERT INTO t VALUES ('more')", "")
				_ = os.Rename(connector.path, backup)
				replace(t, connector.path, mode)
				if readMeanwhile {
					expectRows(c, "new")
				}
			})
			expectTidy(t, connector.path)
			expectOfOwner(t, connector.path, soundRows, "ok new")
			expectOfOwner(t, backup, soundRows, "ok old,more")
		}
	}
}

func TestMovingAWALFileAwayDuringARead(t *testing.T) {
	connector, _ := prepare(t, oldFile)
	backup := filepath.Join(t.TempDir(), "backup.db")
	during(t, connector, func() {
		expectOfOwner(t, connector.path, "INSERT INTO t VALUES ('more')", "")
		_ = os.Rename(connector.path, backup)
	})
	expectTidy(t, connector.path)
	expectOfOwner(t, backup, soundRows, "ok old,more")
}

func TestTheNewFilesLogIsLeftAlone(t *testing.T) {
	connector, c := prepare(t, oldFile)
	var stop func()
	during(t, connector, func() {
		replace(t, connector.path, "wal")
		var ask func(string) string
		ask, stop = startOwner(t, connector.path)
		ask("INSERT INTO t VALUES ('more')")
	})
	expectRows(c, "new", "more")
	expectOfOwner(t, connector.path, soundRows, "ok new,more")
	stop()
	expectTidy(t, connector.path)
}

func TestALinkThatMovesLeavesItsOldTargetWhole(t *testing.T) {
	first, second, link := newPath(t), newPath(t), newPath(t)
	execute(t, first, oldFile)
	execute(t, second, newFile)
	_ = os.Symlink(first, link)
	connector := New(link)
	defer connector.Close()
	c := st.Capture(t, connector)
	during(t, connector, func() {
		expectOfOwner(t, first, "INSERT INTO t VALUES ('more')", "")
		_ = os.Remove(link)
		_ = os.Symlink(second, link)
		expectRows(c, "new")
	})
	expectTidy(t, first)
	expectOfOwner(t, first, soundRows, "ok old,more")
}

func TestWALFileUnderLoad(t *testing.T) {
	connector, c := prepare(t, oldFile)
	ctx, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for ctx.Err() == nil {
				if _, err := connector.Fingerprint(t.Context()); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	defer readers.Wait()
	defer stop()
	for _, mode := range []string{"wal", "wal", "delete"} {
		expectOfOwner(t, connector.path, "INSERT INTO t VALUES ('more')", "")
		await(t, "the -wal to be folded in", func() bool { return !(&walFile{database: connector.path}).hasFrames() })
		replace(t, connector.path, mode)
		expectRows(c, "new")
		expectOfOwner(t, connector.path, soundRows, "ok new")
	}
	stop()
	readers.Wait()
	await(t, "the -wal to go", func() bool { return besides(connector.path) == nil })
}

func TestBusyReadsShareASessionUntilAPause(t *testing.T) {
	connector, _ := prepare(t, oldFile)
	var last *session
	await(t, "a session to be used twice", func() (reused bool) {
		for range 2 * busyReads {
			_ = connector.read(t.Context(), func(s *session) error {
				reused = s == last
				last = s
				return nil
			})
		}
		return reused
	})
	await(t, "the -wal to go", func() bool { return besides(connector.path) == nil })
	expectOfOwner(t, connector.path, "PRAGMA journal_mode = delete", "delete")
}

func TestALogThatWasLeftBehindIsNotApplied(t *testing.T) {
	connector, c := prepare(t, oldFile)
	// A session without write access, as for a file that qis may only read.
	db, err := openDatabase(connector.uri(), lib.SQLITE_OPEN_READONLY)
	if err != nil {
		t.Fatal(err)
	}
	s, err := connector.newSession(db)
	if err != nil {
		t.Fatal(err)
	}
	expectOfOwner(t, connector.path, "INSERT INTO t VALUES ('more')", "")
	connector.release(s, true)
	if besides(connector.path) == nil {
		t.Fatal("the fixture has left no -wal")
	}
	replace(t, connector.path, "wal")
	expectRows(c, "new")
	expectOfOwner(t, connector.path, soundRows, "ok new")
}

func BenchmarkRead(b *testing.B) {
	for _, variant := range []struct {
		name, mode string
		alone      bool
	}{{"rollback", "delete", false}, {"wal", "wal", false}, {"wal after a pause", "wal", true}} {
		b.Run(variant.name, func(b *testing.B) {
			connector := New(filepath.Join(b.TempDir(), "b.db"))
			defer connector.Close()
			db, _ := sql.Open("sqlite", connector.path)
			_, _ = db.Exec("PRAGMA journal_mode = " + variant.mode + "; " + newFile)
			db.Close()
			for b.Loop() {
				if variant.alone {
					connector.wal.reads = 0
				}
				if _, err := connector.Fingerprint(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestWritesToAWALFile(t *testing.T) {
	connector, c := prepare(t, oldFile)
	err := connector.read(t.Context(), func(s *session) error { return s.each("DELETE FROM t", nil, nil) })
	if err == nil {
		t.Error("a session for reading could write")
	}
	scan, column := c.Scan("t")
	insert := []*query.Write{{Kind: query.Insert, Table: scan, Columns: st.Refs(column("v")), Rows: [][]query.Cell{{{Value: scalar.Text("more")}}}}}
	if _, err := connector.Write(t.Context(), insert, c.Schema.Fingerprint); err != nil {
		t.Fatal(err)
	}
	expectTidy(t, connector.path)
	expectOfOwner(t, connector.path, soundRows, "ok old,more")
	replace(t, connector.path, "wal")
	if _, err := connector.Write(t.Context(), insert, c.Schema.Fingerprint); sources.FailureOf(err) != sources.Drift {
		t.Errorf("got %v", err)
	}
	expectOfOwner(t, connector.path, soundRows, "ok new")
}

func TestAFileReplacedWhileASessionOpensGetsNoEmptyWAL(t *testing.T) {
	connector, _ := prepare(t, oldFile)
	expectTidy(t, connector.path)
	db, err := openDatabase(connector.uri(), lib.SQLITE_OPEN_READWRITE)
	if err != nil {
		t.Fatal(err)
	}
	replace(t, connector.path, "delete")
	if err := connector.openLog(&session{database: db, file: connector.file}); !errors.Is(err, errMoved) {
		t.Errorf("opening the -wal of a replaced file gave %v", err)
	}
	db.close()
	expectTidy(t, connector.path)
}
