//go:build linux && !race

package faults

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"qis/internal/testkit/pgtest"
)

const bulk = `
	CREATE TABLE small AS SELECT 1 AS id;
	CREATE TABLE node (id int PRIMARY KEY, up int REFERENCES node);
	CREATE VIEW wide AS SELECT id, repeat('x', 2000) || id AS pad FROM generate_series(1, 90000) id`

const bulkSettings = `
sources: {a: %s, b: %[1]s}
queries:
  pairs: {sql: "SELECT count(*) AS n, max(length(x.pad || y.pad)) AS longest FROM a.wide x JOIN b.wide y ON x.pad = y.pad"}`

// hugeResult is 180 MB.
const hugeResult = `{ a_wide { pad } }`

// nestedFragments is a short document with a large plan, which differs for each n.
func nestedFragments(n int64) string {
	text := fmt.Sprintf("{ n%d: a_node { ...f0 } } fragment f6 on a_node { id }", n)
	for i := range 6 {
		text += fmt.Sprintf(" fragment f%d on a_node { l: nodes { ...f%d } r: nodes { ...f%[2]d } }", i, i+1)
	}
	return text
}

// outcomeOf posts a body, and gives "answered" or the code of the refusal. It keeps no more of the response than its start.
func (p *process) outcomeOf(body []byte) string {
	response, err := http.Post(p.url+"/graphql", "application/json", bytes.NewReader(body))
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	start := must(io.ReadAll(io.LimitReader(response.Body, 2000)))
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err.Error()
	}
	if response.StatusCode == http.StatusServiceUnavailable && response.Header.Get("Retry-After") == "" {
		return "503 without Retry-After"
	}
	if _, code, refused := strings.Cut(string(start), `"code":"`); refused {
		return code[:strings.IndexByte(code, '"')]
	}
	if response.StatusCode != http.StatusOK {
		return response.Status
	}
	return "answered"
}

func bodyOf(query string, variables map[string]any) []byte {
	return must(json.Marshal(map[string]any{"query": query, "variables": variables}))
}

// askAndNeverRead leaves the response in the socket.
func (p *process) askAndNeverRead(query string) net.Conn {
	conn := must(net.Dial("tcp", strings.TrimPrefix(p.url, "http://")))
	request := must(http.NewRequest(http.MethodPost, p.url+"/graphql", bytes.NewReader(bodyOf(query, nil))))
	request.Header.Set("Content-Type", "application/json")
	must(0, request.Write(conn))
	return conn
}

// QIS_TEST_SIEGE sets how long the mix lasts.
func TestTheProcessOutlastsAMixOfHeavyRequests(t *testing.T) {
	const capKiB = 1 << 20
	db := pgtest.New(t)
	db.Exec(t, bulk)
	qis := newFolder(t, fmt.Sprintf(bulkSettings, at(db.URL))).serve(t, fmt.Sprint(dataCap, "=", capKiB))
	ctx, cancel := context.WithTimeout(t.Context(), must(time.ParseDuration(cmp.Or(os.Getenv("QIS_TEST_SIEGE"), "10s"))))
	defer cancel()

	var mutex sync.Mutex
	outcomes := map[string]int{}
	var clients sync.WaitGroup
	repeat := func(kind string, count int, body func() []byte) {
		for range count {
			clients.Go(func() {
				for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
					outcome := qis.outcomeOf(body())
					mutex.Lock()
					outcomes[kind+": "+outcome]++
					mutex.Unlock()
				}
			})
		}
	}
	always := func(body []byte) func() []byte { return func() []byte { return body } }
	keys := make([]string, 300_000)
	for i := range keys {
		keys[i] = fmt.Sprintf("key %016d", i)
	}
	var documents atomic.Int64
	repeat("small", 2, always(bodyOf(`{ a_small { id } }`, nil)))
	repeat("huge", 3, always(bodyOf(hugeResult, nil)))
	repeat("join", 2, always(bodyOf(`{ pairs { n longest } }`, nil)))
	repeat("upload", 6, always(bodyOf(`query($k: [String!]) { a_wide(where: {pad: {_in: $k}, id: {_lt: 2}}) { id } }`, map[string]any{"k": keys})))
	repeat("distinct", 2, func() []byte { return bodyOf(nestedFragments(documents.Add(1)), nil) })
	for ; ctx.Err() == nil && !qis.ended(); time.Sleep(2 * time.Second) {
		defer qis.askAndNeverRead(`{ a_wide(limit: 20000) { pad } }`).Close()
	}
	clients.Wait()

	t.Logf("peak %d MiB, outcomes %v", qis.peak()>>10, outcomes)
	for outcome, count := range outcomes {
		kind, result, _ := strings.Cut(outcome, ": ")
		if result != "answered" && (kind == "small" || result != "OVERLOADED" && result != "TIMEOUT") {
			t.Errorf("%d times %s", count, outcome)
		}
	}
	if outcomes["small: answered"] == 0 || outcomes["huge: OVERLOADED"] == 0 || qis.peak() > capKiB {
		t.Error("the mix should fill the pool, and neither pass the cap nor keep small requests out")
	}
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, bulk)
	qis := newFolder(t, fmt.Sprintf(bulkSettings, at(db.URL))+"\nlimits: {total_memory: 256MiB}").serve(t)
	const half = `{ a_wide(limit: 30000) { pad } }`
	conn := qis.askAndNeverRead(half)
	defer conn.Close()
	must(conn.Read(make([]byte, 1)))
	isFree := func() bool { return strings.Contains(qis.get("/metrics"), "\nqis_memory_used_bytes 0\n") }
	if isFree() {
		t.Error("the unread response should count")
	}
	if got := qis.outcomeOf(bodyOf(hugeResult, nil)); got != "OVERLOADED" {
		t.Errorf("a result that the pool has no room for: %s", got)
	}
	eventually(t, "the response is let go", func() bool { time.Sleep(time.Second); return isFree() })
	if rest, _ := io.Copy(io.Discard, conn); rest > 50<<20 {
		t.Errorf("the client still got %d bytes", rest)
	}
	if got := qis.outcomeOf(bodyOf(half, nil)); got != "answered" {
		t.Errorf("once the memory is free: %s", got)
	}
}

func TestThePlanCacheIsChargedByRealSize(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, bulk)
	qis := newFolder(t, fmt.Sprintf(bulkSettings, at(db.URL))+"\nlimits: {total_memory: 128MiB}").serve(t, "GOMEMLIMIT=off")
	before := qis.peak()
	for n := range int64(100) {
		qis.expect(nestedFragments(n), `:[]}`)
	}
	// The cache may have 12 MiB, and the collector lets the heap double.
	if grown := (qis.peak() - before) >> 10; grown > 80 {
		t.Errorf("the process grew by %d MiB", grown)
	} else {
		t.Logf("the process grew by %d MiB", grown)
	}
}
