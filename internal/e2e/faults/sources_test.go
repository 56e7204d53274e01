//go:build linux

package faults

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/testproc"
)

const (
	manyRows = `CREATE TABLE item (id int PRIMARY KEY, name text NOT NULL);
		INSERT INTO item SELECT n, md5(n::text) FROM generate_series(1, 3000) n`
	readMany = `{ lab_item { id name } }`
)

// tally accepts only the right answer or an outage, and counts both.
type tally struct {
	t             *testing.T
	right         string
	whole, failed atomic.Int64
}

func (c *tally) judge(a answer) {
	switch {
	case a.ok() && a.data == c.right:
		c.whole.Add(1)
	case slices.Equal(a.codes, []string{"SOURCE_UNAVAILABLE"}) && a.data == `{"lab_item":null}`:
		c.failed.Add(1)
	default:
		c.t.Errorf("neither the answer nor an outage: %.300s … %v", a.whole, a.codes)
	}
}

func (c *tally) awaitMore(what string, count *atomic.Int64) {
	before := count.Load()
	eventually(c.t, what, func() bool { return count.Load() > before+5 })
}

func TestASourceDiesUnderLoadAndComesBack(t *testing.T) {
	t.Parallel()
	server, err := pgtest.Start()
	testproc.Check(t, err)
	defer server.Close()
	source := &pgtest.DB{URL: must(server.Create("lab"))}
	source.Exec(t, manyRows+"; CHECKPOINT")
	qis := newFolder(t, fmt.Sprintf("sources: {lab: {url: %q}}", source.URL)).serve(t, "--watch=50ms")
	count := &tally{t: t, right: qis.ask(readMany).data}
	defer qis.load(readMany, count.judge)()

	count.awaitMore("requests succeed", &count.whole)
	server.Stop()
	count.awaitMore("requests fail", &count.failed)
	must(0, server.Restart())
	count.awaitMore("requests succeed after a restart", &count.whole)

	// When a backend is killed, PostgreSQL drops every connection without a word, and recovers as from a crash.
	// It can be back before any request has noticed, so it is crashed until one has.
	failed := count.failed.Load()
	eventually(t, "a request meets the crash", func() bool {
		if count.failed.Load() > failed {
			return true
		}
		if victim, err := pgx.Connect(t.Context(), source.URL); err == nil {
			_ = syscall.Kill(int(victim.PgConn().PID()), syscall.SIGKILL) // the last crash may have ended it
		}
		return false
	})
	count.awaitMore("requests succeed after a crash", &count.whole)
	qis.expect(`{ qis { version } }`, `"version":1`)
}

// cutter relays connections to a server, and cuts the one that carries a chosen byte of its answers.
type cutter struct{ left atomic.Int64 }

func (c *cutter) relay(listener net.Listener, server string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		upstream := must(net.Dial("tcp", server))
		go func() {
			_, _ = io.Copy(upstream, client)
			upstream.Close()
		}()
		go func() {
			defer client.Close()
			for buffer := make([]byte, 4096); ; {
				n, err := upstream.Read(buffer)
				if left := c.left.Add(-int64(n)); left < 0 && left+int64(n) >= 0 {
					n, err = n+int(left), io.EOF
				}
				if _, failed := client.Write(buffer[:n]); err != nil || failed != nil {
					return
				}
			}
		}()
	}
}

func TestAConnectionCutInAResultGivesNoShortAnswer(t *testing.T) {
	t.Parallel()
	source := pgtest.New(t)
	source.Exec(t, manyRows)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	server, cut := must(url.Parse(source.URL)).Host, &cutter{}
	cut.left.Store(-1)
	go cut.relay(listener, server)
	qis := newFolder(t, fmt.Sprintf("sources: {lab: {url: %q}}", strings.Replace(source.URL, server, listener.Addr().String(), 1))).serve(t, "--watch=0")

	count, random := &tally{t: t, right: qis.ask(readMany).data}, rand.New(rand.NewPCG(1, 2))
	for range 60 {
		cut.left.Store(random.Int64N(int64(len(count.right))))
		count.judge(qis.ask(readMany))
	}
	cut.left.Store(-1)
	if after := qis.ask(readMany); count.failed.Load() == 0 || after.data != count.right {
		t.Errorf("%d requests failed, and then came %.200s", count.failed.Load(), after.whole)
	}
}
