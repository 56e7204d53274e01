package drift

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"qis/catalog"
	"qis/internal/declare"
	"qis/internal/e2e/harness"
	"qis/internal/gateway"
	"qis/internal/store"
	"qis/internal/testkit/pgtest"
	"qis/internal/testkit/testproc"
	"qis/sources"
	"qis/versioning"
)

// countedCaptures counts a connector's captures, and loses their results while failing is set.
type countedCaptures struct {
	sources.Connector
	count   atomic.Int64
	failing atomic.Bool
}

func countCaptures(source gateway.Source) (gateway.Source, *countedCaptures) {
	counted := &countedCaptures{Connector: source.Connector}
	source.Connector = counted
	return source, counted
}

func (c *countedCaptures) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	c.count.Add(1)
	schema, err := c.Connector.Capture(ctx, previous)
	if c.failing.Load() {
		schema.Tables = schema.Tables[:1]
		return schema, &sources.Error{Failure: sources.Unavailable, Err: errors.New("the connection broke")}
	}
	return schema, err
}

const (
	firstLocation = `{ s_gene(limit: 1) { location } }`
	locationKnown = `{"s_gene":[{"location":"1p"}]}`
	locationNull  = `{"s_gene":[{"location":null}]}`
)

func expectOneCapture(t *testing.T, db harness.Database, change, text, data, code string) harness.Client {
	source, captures := countCaptures(db.Connect("s"))
	c := harness.Serve(t, source)
	c.Ask(text)
	db.Exec(t, change)
	var crowd sync.WaitGroup
	for range 1000 {
		crowd.Go(func() {
			if response := c.Ask(text); !t.Failed() {
				c.Verify(response, text, data, code)
			}
		})
	}
	crowd.Wait()
	if count := captures.count.Load() - 1; count != 1 {
		t.Errorf("%d captures, want 1", count)
	}
	return c
}

func TestDriftMetByACrowdIsCapturedOnce(t *testing.T) {
	t.Parallel()
	harness.EachDatabase(t, harness.GenesAndProteins, func(t *testing.T, db harness.Database) {
		expectOneCapture(t, db, "ALTER TABLE gene DROP COLUMN location", firstLocation, locationNull, harness.DriftRemoved)
	})
	t.Run("overflow in SQLite", func(t *testing.T) {
		c := expectOneCapture(t, harness.NewSQLite(t, harness.GenesAndProteins), "UPDATE gene SET size = 3000000000 WHERE id = 2",
			`{ s_gene { size } }`, `{"s_gene":[{"size":10},{"size":null}]}`, harness.DriftUnconvertible)
		c.Expect(`{ s_gene_by_pk(id: 2) { size_v2 } }`, `{"s_gene_by_pk":{"size_v2":"3000000000"}}`)
	})
}

func TestDriftOfAColumnThatComesBack(t *testing.T) {
	t.Parallel()
	harness.EachDatabase(t, harness.GenesAndProteins, func(t *testing.T, db harness.Database) {
		c := harness.Serve(t, db.Connect("s"))
		before := must(c.SDL(harness.AsOwner(t), 0))
		db.Exec(t, "ALTER TABLE gene DROP COLUMN location")
		const filtered = `{ s_gene(where: {location: {_eq: "1p"}}, limit: 1) { location } }`
		c.Expect(filtered, `{"s_gene":null}`, harness.DriftObsolete)
		db.Exec(t, "ALTER TABLE gene ADD location text; UPDATE gene SET location = CASE id WHEN 1 THEN '1p' ELSE '2q' END")
		c.Expect(filtered, locationKnown)
		if must(c.SDL(harness.AsOwner(t), 0)) != before {
			t.Error("the schema is not as it was")
		}
	})
}

func TestDriftWithAFailedCapturePublishesNothing(t *testing.T) {
	t.Parallel()
	harness.EachDatabase(t, harness.GenesAndProteins, func(t *testing.T, db harness.Database) {
		source, captures := countCaptures(db.Connect("s"))
		c := harness.Serve(t, source)
		db.Exec(t, "ALTER TABLE gene DROP COLUMN location")
		captures.failing.Store(true)
		c.Expect(firstLocation, `{"s_gene":null}`, harness.DriftUnavailable)
		if harness.DeltasOf(c) != "" || c.Health()[0].Err == nil {
			t.Errorf("deltas %q, health %+v", harness.DeltasOf(c), c.Health())
		}
		captures.failing.Store(false)
		c.Expect(firstLocation, locationNull, harness.DriftRemoved)
	})
}

func TestDriftIgnoresHalfWrittenFiles(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	gene := harness.WriteFile(t, filepath.Join(folder, "gene.csv"), "id,location\n1,1p\n")
	harness.WriteFile(t, filepath.Join(folder, "bad.csv"), "a,b\n1,2\n3,\"4\n")
	c := harness.Serve(t, harness.FileSource("s", folder))
	if problems := strings.Join(c.Health()[0].Problems, "\n"); !strings.Contains(problems, "bad.csv") || !strings.Contains(problems, "3") {
		t.Errorf("the bad file is not reported by name and line: %q", problems)
	}
	for _, half := range []string{"", "id,locus\n1,\"1"} {
		harness.WriteFile(t, gene, half)
		must(c.Capture(t.Context(), "s"))
		c.Expect(firstLocation, locationKnown, harness.SourceStale)
		if problems := strings.Join(c.Health()[0].Problems, "\n"); harness.DeltasOf(c) != "" || !strings.Contains(problems, "gene.csv") {
			t.Errorf("%q gave the deltas %q and the problems %q", half, harness.DeltasOf(c), problems)
		}
	}
}

func TestDriftProposalsUseTheLatestValues(t *testing.T) {
	t.Parallel()
	path := harness.WriteFile(t, filepath.Join(t.TempDir(), "gene.csv"), "id,location\n1,old\n")
	c := harness.Serve(t, harness.FileSource("s", path))
	var source *catalog.Source
	for _, text := range []string{"id,location\n1,1p\n2,2q\n", "id,locus\n1,1p\n2,2q\n"} {
		harness.WriteFile(t, path, text)
		source = must(c.Capture(t.Context(), "s"))
	}
	if proposals := versioning.Proposals(source); len(proposals) != 1 || *proposals[0].Evidence.ValueOverlap != 1 {
		t.Errorf("got %+v", proposals)
	}
}

func TestDriftOfPrivileges(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, harness.GenesAndProteins+"CREATE ROLE drift_reader LOGIN; GRANT SELECT ON gene, protein TO drift_reader")
	defer db.Exec(t, "DROP OWNED BY drift_reader; DROP ROLE drift_reader")
	c := harness.Serve(t, harness.PostgresAt(db.URL+"&user=drift_reader", "s"))
	before := must(c.SDL(harness.AsOwner(t), 0))
	for _, revoke := range []string{
		"REVOKE SELECT ON gene FROM drift_reader",
		"GRANT SELECT (symbol) ON gene TO drift_reader",
		"REVOKE USAGE ON SCHEMA public FROM PUBLIC",
	} {
		db.Exec(t, revoke)
		for range 2 { // before the capture, and after
			response := c.Expect(firstLocation, `{"s_gene":null}`, harness.DriftUnavailable)
			if !strings.Contains(string(response.JSON()), "lost the privilege") {
				t.Errorf("%s: got %s", revoke, response.JSON())
			}
		}
		if health := c.Health()[0]; must(c.SDL(harness.AsOwner(t), 0)) != before || health.Err == nil && len(health.Problems) < 2 {
			t.Errorf("%s: deltas %q, health %+v", revoke, harness.DeltasOf(c), health)
		}
		if strings.HasPrefix(revoke, "GRANT") {
			c.Expect(`{ s_gene { symbol } }`, `{"s_gene":[{"symbol":"A"},{"symbol":"B"}]}`)
		}
	}
	db.Exec(t, "GRANT USAGE ON SCHEMA public TO PUBLIC; GRANT SELECT ON gene TO drift_reader")
	c.Expect(firstLocation, locationKnown)
}

// A cast or a filter keeps the type of a result as it was, so that the server sees no reason to refuse.
func TestDriftOfHiddenTypes(t *testing.T) {
	t.Parallel()
	for _, change := range []struct{ from, value, to, text, data, code string }{
		{"float8", "0.1", "real", `{ s_t(where: {v: {_eq: 0.1}}) { id } }`, `[{"id":1}]`, ""},
		{"int", "2", "numeric USING 1.5", `{ s_t(where: {v: {_gt: 1}}) { id } }`, `[]`, harness.DriftUnconvertible},
		{"text", "'a'", "char(3)", `{ s_t(where: {v: {_like: "a"}}) { id } }`, `[{"id":1}]`, ""},
		{"real", "1", "numeric USING 0.12345678901234567890123", `{ s_t { v } }`, "", ""},
		{"char(3)", "'a'", "bytea USING 'a'", `{ s_t { v } }`, "", ""},
		{"mood", "'ok'", "timestamp USING '2020-01-02 03:04'", `{ s_t { v } }`, "", ""},
		{"inet", "'127.0.0.1'", "int USING 7", `{ s_t { v } }`, `[{"v":null}]`, "MEANING_CHANGED"},
	} {
		db := pgtest.New(t)
		db.Exec(t, "CREATE TYPE mood AS ENUM ('ok'); CREATE TABLE t(id int, v "+change.from+"); INSERT INTO t VALUES (1, "+change.value+")")
		c := harness.Serve(t, harness.PostgresAt(db.URL, "s"))
		c.Ask(change.text)
		db.Exec(t, "ALTER TABLE t ALTER v TYPE "+change.to)
		met := c.Ask(change.text)
		if harness.DeltasOf(c) == "" {
			t.Errorf("%s to %s went unseen", change.from, change.to)
		}
		must(c.Capture(t.Context(), "s"))
		c.Expect(change.text, string(met.Data), harness.Codes(met)...)
		if change.data != "" {
			c.Verify(met, change.text, `{"s_t":`+change.data+`}`, strings.Fields(change.code)...)
		}
	}
}

func TestDriftBehindAPooler(t *testing.T) {
	t.Parallel()
	db := pgtest.New(t)
	db.Exec(t, harness.GenesAndProteins)
	c := harness.Serve(t, harness.PostgresAt(pgtest.Bouncer(t, db), "s"))
	for _, change := range []string{"SELECT 1", "ALTER TABLE gene ALTER size TYPE bigint", "ALTER TABLE gene RENAME location TO locus"} {
		db.Exec(t, change)
		c.Expect(`{ s_gene(where: {size: {_eq: 10}}) { location } }`, locationKnown)
	}
	if got := harness.DeltasOf(c); got != "RENAMED gene.location, RETYPED gene.size" {
		t.Error(got)
	}
}

// A restore numbers the columns anew, so that kind has the id which location had.
func TestDriftAfterADumpAndRestore(t *testing.T) {
	t.Parallel()
	catalogs := must(store.Open(t.Context(), ""))
	defer catalogs.Close()
	original := harness.NewPostgres(t, "CREATE TABLE gene(gone int, symbol text, location text); ALTER TABLE gene DROP gone")
	harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{original.Connect("s")}}).Close()
	restored := harness.NewPostgres(t, "CREATE TABLE gene(symbol text, size text, kind text); INSERT INTO gene VALUES ('A', 'big', 'k')")
	c := harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{restored.Connect("s")}})
	c.Expect(`{ s_gene { symbol location } }`, `{"s_gene":[{"symbol":"A","location":null}]}`, harness.DriftRemoved)
	restored.Exec(t, "ALTER TABLE gene RENAME symbol TO code")
	c.Expect(`{ s_gene { symbol } }`, `{"s_gene":[{"symbol":"A"}]}`)
}

func TestDriftIsNoOutage(t *testing.T) {
	t.Parallel()
	server, err := pgtest.Start()
	testproc.Check(t, err)
	defer must(server, err).Close()
	db := &pgtest.DB{URL: must(server.Create("genes"))}
	db.Exec(t, harness.GenesAndProteins)
	note := harness.WriteFile(t, filepath.Join(t.TempDir(), "note.csv"), "symbol\nZ\n")
	catalogs := must(store.Open(t.Context(), ""))
	defer catalogs.Close()
	start := func(catalogs *store.Store) harness.Client {
		return harness.Open(t, gateway.Config{Store: catalogs, Sources: []gateway.Source{harness.PostgresAt(db.URL, "s"), harness.FileSource("o", note)}, Queries: []declare.Query{
			harness.StoredQuery("either", "SELECT symbol FROM s.gene UNION SELECT symbol FROM o.note"),
			harness.StoredQuery("both", "SELECT symbol FROM o.note INTERSECT SELECT symbol FROM s.gene"),
			harness.StoredQuery("only", "SELECT symbol FROM o.note EXCEPT SELECT symbol FROM s.gene"),
		}})
	}
	running := start(catalogs)
	running.Expect(firstLocation, locationKnown)
	server.Stop()
	restarted, fresh := start(catalogs), start(nil)
	for _, c := range []harness.Client{running, restarted} {
		c.Expect(`{ s_gene { id } o_note { symbol } }`, `{"s_gene":null,"o_note":[{"symbol":"Z"}]}`, harness.DriftUnavailable)
		c.Expect(`{ either { symbol } }`, `{"either":[{"symbol":"Z"}]}`, harness.DriftSkipped)
		c.Expect(`{ both { symbol } only { symbol } }`, `{"both":null,"only":null}`, harness.DriftUnavailable)
	}
	fresh.Expect(`{ o_note { symbol } }`, `{"o_note":[{"symbol":"Z"}]}`)
	must(0, server.Restart())
	for _, c := range []harness.Client{running, restarted} {
		if c.Expect(firstLocation, locationKnown); harness.DeltasOf(c) != "" {
			t.Error("an outage gave deltas:", harness.DeltasOf(c))
		}
	}
	fresh.Verify(fresh.RunOperation(harness.AsOwner(t), "only", nil, gateway.Options{}), "only", `{"only":[{"symbol":"Z"}]}`)
}

func TestDriftOfAMissingFile(t *testing.T) {
	t.Parallel()
	path := harness.WriteFile(t, filepath.Join(t.TempDir(), "gene.csv"), "id,location\n1,1p\n")
	c := harness.Serve(t, harness.FileSource("s", path))
	must(0, os.Remove(path))
	if _, err := c.Capture(t.Context(), "s"); err == nil || harness.DeltasOf(c) != "" {
		t.Errorf("got the error %v and the deltas %q", err, harness.DeltasOf(c))
	}
}
