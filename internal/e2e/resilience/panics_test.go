package resilience

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/query"
	"qis/resolvers"
	"qis/sources"
)

// sharedLog may be read while background work writes to it.
type sharedLog struct {
	mutex sync.Mutex
	lines bytes.Buffer
}

func (l *sharedLog) Write(line []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.lines.Write(line)
}

func (l *sharedLog) has(text string) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return strings.Contains(l.lines.String(), text)
}

// panicky is a connector that panics, while it is armed, in all but Capture.
type panicky struct {
	sources.Connector
	armed atomic.Bool
}

func (p *panicky) explode() {
	if p.armed.Load() {
		panic("hush")
	}
}

func (p *panicky) Fingerprint(ctx context.Context) (string, error) {
	p.explode()
	return p.Connector.Fingerprint(ctx)
}

func (p *panicky) Close() error {
	defer p.explode()
	return p.Connector.Close()
}

func (p *panicky) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	statement, err := p.Connector.Compile(tree, columns, fingerprint)
	return panickyStatement{statement, p}, err
}

type panickyStatement struct {
	sources.Statement
	connector *panicky
}

func (s panickyStatement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	s.connector.explode()
	return s.Statement.Run(ctx, args, sink)
}

// waitUntil has a deadline only to end a test that has failed.
func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestAPanicFailsOnlyItsOwnWork(t *testing.T) {
	db, other := harness.NewSQLite(t, harness.OwnedDocs), harness.NewSQLite(t, `CREATE TABLE t (id int); INSERT INTO t VALUES (7)`)
	source, log := db.Connect("s"), &sharedLog{}
	connector := &panicky{Connector: source.Connector}
	source.Connector = connector
	c := harness.Open(t, gateway.Config{
		Sources: []gateway.Source{other.Connect("o"), source}, Watch: 10 * time.Millisecond, Log: slog.New(slog.NewTextHandler(log, nil)),
	})

	// The second root field runs on a worker, whose stack the log must have.
	connector.armed.Store(true)
	response := c.Expect(`{ o_t { id } s_vault { id } }`, "", "INTERNAL")
	if strings.Contains(string(response.JSON()), "hush") || !log.has("panickyStatement.Run") {
		t.Errorf("the client was told the reason, or the log lacks the worker's stack: %s", response.JSON())
	}
	waitUntil(t, "the watcher has met the panic", func() bool { return log.has("a capture panicked") })
	c.Expect(`{ o_t { id } }`, `{"o_t": [{"id": 7}]}`)

	connector.armed.Store(false)
	db.Exec(t, `CREATE TABLE fresh (id int)`)
	waitUntil(t, "the watcher has gone on", func() bool { return len(c.Ask(`{ s_fresh { id } }`).Errors) == 0 })

	connector.armed.Store(true)
	if err := c.Close(); err == nil {
		t.Error("a panic while closing gave no error")
	}
}

func TestAPanicWhilePublishingStoresNothing(t *testing.T) {
	db, catalogs := harness.NewSQLite(t, harness.OwnedDocs), harness.LastingStore(t)
	source := db.Connect("s")
	var spoiled atomic.Bool
	static := func(schema *ast.Schema) graphql.ExecutableSchema {
		if spoiled.Load() {
			panic("hush")
		}
		return new(resolvers.Services).Static(schema)
	}
	c := harness.Client{Gateway: must(gateway.Open(t.Context(), gateway.Config{Store: catalogs, Sources: []gateway.Source{source}, Static: static})), T: t}
	defer c.Close()

	spoiled.Store(true)
	reloaded := gateway.Config{Sources: []gateway.Source{source}, Queries: []declare.Query{harness.StoredQuery("q", "SELECT id FROM s.vault")}}
	if err := c.Reload(t.Context(), reloaded, store.AuditEntry{}); err == nil {
		t.Error("the reload succeeded")
	}
	if version := must(catalogs.LatestVersion(harness.AsOwner(t))); version != 1 {
		t.Errorf("version %d was stored, which cannot be served", version)
	}
	c.Expect(`{ s_vault { id } }`, `{"s_vault": [{"id": 1}]}`)

	spoiled.Store(false)
	must(0, c.Reload(t.Context(), reloaded, store.AuditEntry{}))
	c.Expect(`{ q { id } }`, `{"q": [{"id": 1}]}`)
}
