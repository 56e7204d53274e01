package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"qis/catalog"
	"qis/internal/testkit/pgtest"
	"qis/versioning"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func open(t testing.TB, location string) *Store {
	s := must(Open(t.Context(), location))
	t.Cleanup(func() { s.Close() })
	return s
}

func TestMain(m *testing.M) { pgtest.Main(m) }

// engines make the location of a new catalog.
var engines = map[string]func(*testing.T) string{
	"sqlite":   func(t *testing.T) string { return filepath.Join(t.TempDir(), "new folder?#%", "catalog.db") },
	"postgres": func(t *testing.T) string { return pgtest.New(t).URL },
}

func eachEngine(t *testing.T, test func(t *testing.T, location string)) {
	for name, locate := range engines {
		t.Run(name, func(t *testing.T) { test(t, locate(t)) })
	}
}

// capture drafts a source of tables whose first has extra columns.
func capture(previous *catalog.Catalog, epoch string, tables, columns, extra int) *versioning.Draft {
	schema := &catalog.Schema{Epoch: epoch}
	for i := range tables {
		table := &catalog.CapturedTable{TableDef: catalog.TableDef{Name: catalog.TableName{Name: fmt.Sprint("t", i)}}}
		for j := range columns + extra {
			table.Columns = append(table.Columns,
				catalog.ColumnDef{Name: fmt.Sprint("column", j), Type: catalog.Int.Type(), Native: "integer", Origin: fmt.Sprint(j)})
		}
		schema.Tables, extra = append(schema.Tables, table), 0
	}
	draft := versioning.Next(previous, noon)
	check(draft.Capture("s", versioning.SourceOptions{}, schema))
	return draft
}

func publish(s *Store, previous *catalog.Catalog, draft *versioning.Draft) (*catalog.Catalog, error) {
	next, deltas := draft.Finish()
	return next, s.Publish(context.Background(), previous, next, deltas, AuditEntry{Actor: "ann", Action: "capture", Detail: "s"})
}

func TestHistorySurvivesARestart(t *testing.T) {
	eachEngine(t, func(t *testing.T, location string) {
		ctx := t.Context()
		s := open(t, location)
		c := must(s.Latest(ctx))
		equal(t, c, &catalog.Catalog{})
		c = must(publish(s, c, capture(c, "e", 3, 1, 0)))
		c = must(publish(s, c, capture(c, "e", 3, 1, 1)))
		c = must(publish(s, c, capture(c, "e", 3, 1, 1)))
		c = must(publish(s, c, capture(c, "restored", 3, 1, 1)))
		note := catalog.Annotation{Text: "Planned."}
		add := func(notes []catalog.Annotation) ([]catalog.Annotation, error) { return append(notes, note), nil }
		must(s.AnnotateDelta(ctx, 1, add))
		check(s.Close())

		s = open(t, location)
		equal(t, must(s.Latest(ctx)), c)
		equal(t, len(must(s.At(ctx, 1)).Sources[0].Tables[0].Columns), 1)
		equal(t, len(must(s.Versions(ctx))), 3)
		equal(t, must(s.Audit(ctx))[2], AuditEntry{3, noon, "ann", "capture", "s"})
		deltas := must(s.Deltas(ctx, "s", 1))
		equal(t, []any{len(deltas), deltas[0].Element, deltas[0].Annotations}, []any{1, "t0.column1", []catalog.Annotation{note}})
		equal(t, []int{len(must(s.Deltas(ctx, "", 0))), len(must(s.Deltas(ctx, "other", 0))), len(must(s.Deltas(ctx, "s", 2)))}, []int{1, 0, 0})

		var rows int
		check(s.db.QueryRowContext(ctx, `SELECT COUNT(*) FROM qis_tables`).Scan(&rows))
		equal(t, rows, 4)
		_, err := s.At(ctx, 9)
		equal(t, errors.Is(err, ErrNotFound), true)
		_, err = s.AnnotateDelta(ctx, 9, add)
		equal(t, errors.Is(err, ErrNotFound), true)
	})
}

func TestOneOfManyPublishersWins(t *testing.T) {
	eachEngine(t, func(t *testing.T, location string) {
		errs := make([]error, 4)
		var group sync.WaitGroup
		for i := range errs {
			group.Go(func() {
				empty := &catalog.Catalog{}
				_, errs[i] = publish(open(t, location), empty, capture(empty, "", 1, 1, i))
			})
		}
		group.Wait()
		counts := map[error]int{}
		for _, err := range errs {
			counts[err]++
		}
		equal(t, counts, map[error]int{nil: 1, ErrConflict: 3})
	})
}

func TestFailedPublishLeavesNothing(t *testing.T) {
	eachEngine(t, func(t *testing.T, location string) {
		s, empty := open(t, location), &catalog.Catalog{}
		next, _ := capture(empty, "", 1, 1, 0).Finish()
		next.Sources[0].Tables = append(next.Sources[0].Tables, next.Sources[0].Tables[0])
		if s.Publish(t.Context(), empty, next, nil, AuditEntry{}) == nil {
			t.Fatal("one table was stored twice")
		}
		equal(t, must(s.LatestVersion(t.Context())), 0)
	})
}

func TestMemoryOutlivesACancelledCall(t *testing.T) {
	s, empty := open(t, ""), &catalog.Catalog{}
	must(publish(s, empty, capture(empty, "", 1, 1, 0)))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := s.db.ExecContext(ctx, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT MAX(i) FROM n`)
	equal(t, err != nil, true)
	equal(t, must(s.LatestVersion(t.Context())), 1)
	equal(t, must(open(t, "").LatestVersion(t.Context())), 0)
}

func TestRefusals(t *testing.T) {
	newer, text := filepath.Join(t.TempDir(), "newer.db"), filepath.Join(t.TempDir(), "notes.txt")
	s := open(t, newer)
	must(s.db.ExecContext(t.Context(), `INSERT INTO qis_migrations (version_id, is_applied) VALUES (999, 1)`))
	check(s.Close())
	check(os.WriteFile(text, bytes.Repeat([]byte("notes\n"), 100), 0o600))
	for location, message := range map[string]string{
		newer: "newer qis", text: "not a database", "mysql://ann:secret@localhost/qis": "mysql:// URL",
		"postgres://ann:secret@local host/qis": "not valid",
	} {
		before, _ := os.ReadFile(location)
		_, err := Open(t.Context(), location)
		if err == nil || !strings.Contains(err.Error(), message) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, message)
		}
		if after, _ := os.ReadFile(location); !bytes.Equal(before, after) {
			t.Errorf("%s was written to", location)
		}
	}
}

func TestNewerCatalogIsRefused(t *testing.T) {
	eachEngine(t, func(t *testing.T, location string) {
		must(open(t, location).db.ExecContext(t.Context(), `INSERT INTO qis_migrations (version_id, is_applied) VALUES (999, true)`))
		_, err := Open(t.Context(), location)
		equal(t, errors.Is(err, errNewer), true)
	})
}

func TestPostgresCatalogsKeepToTheirSchemas(t *testing.T) {
	address, empty := pgtest.New(t).URL, &catalog.Catalog{}
	other := must(url.Parse(address))
	other.RawQuery += "&search_path=Staging"
	s := open(t, address)
	must(publish(s, empty, capture(empty, "", 1, 1, 0)))
	equal(t, must(open(t, other.String()).LatestVersion(t.Context())), 0)
	schemas := must(list(t.Context(), s.db, func(name *string) []any { return []any{name} },
		`SELECT DISTINCT schemaname FROM pg_tables WHERE tablename LIKE 'qis%' ORDER BY 1`))
	equal(t, schemas, []string{"Staging", "qis_catalog"})
}

func TestQueryRevisions(t *testing.T) {
	eachEngine(t, func(t *testing.T, location string) {
		s, c := open(t, location), &catalog.Catalog{}
		for _, q := range []catalog.Query{{SQL: "one"}, {SQL: "one", Baseline: 1}, {SQL: "two"}, {}} {
			draft := versioning.Next(c, noon)
			q.Name = "q"
			if check(draft.PutQuery(q)); q.SQL == "" {
				draft.DeleteQuery("q")
			}
			c = must(publish(s, c, draft))
		}
		var got []string
		for _, r := range must(s.QueryRevisions(t.Context(), "q")) {
			got = append(got, fmt.Sprintln(r.Version, r.Revision, r.SQL))
		}
		equal(t, got, []string{"1 1 one\n", "3 2 two\n"})
		equal(t, len(must(s.Latest(t.Context())).Queries), 0)
		equal(t, must(s.At(t.Context(), 2)).Query("q").Baseline, 1)
	})
}

func TestUsageAddsUp(t *testing.T) {
	eachEngine(t, func(t *testing.T, location string) {
		s, later := open(t, location), noon.Add(time.Hour)
		check(s.RecordUsage(t.Context(), []Usage{{"t.a", "web", 2, later}, {"t.a", "app", 1, noon}}))
		check(s.RecordUsage(t.Context(), []Usage{{"t.a", "web", 3, noon}, {"t.a", "X\x00\xff", 1, noon}}))
		equal(t, must(s.Usage(t.Context())), []Usage{{"t.a", "X\uFFFD\uFFFD", 1, noon}, {"t.a", "app", 1, noon}, {"t.a", "web", 5, later}})
	})
}

func TestAlertsAndCursors(t *testing.T) {
	eachEngine(t, func(t *testing.T, location string) {
		s, ctx := open(t, location), t.Context()
		previous := &catalog.Catalog{}
		for _, alerts := range [][]Alert{{{Message: "one"}}, {{Message: "two"}, {Query: "q", Recipient: "ann"}, {}}} {
			next := &catalog.Catalog{Stamp: catalog.Stamp{Version: previous.Version + 1, At: noon}}
			check(s.Publish(ctx, previous, next, nil, AuditEntry{}, alerts...))
			previous = next
		}
		equal(t, must(s.LastAlert(ctx)), int64(4))
		equal(t, must(s.Alerts(ctx, 1, 2)), []Alert{{ID: 2, At: noon, Version: 2, Message: "two"}, {ID: 3, At: noon, Version: 2, Query: "q", Recipient: "ann"}})
		equal(t, fmt.Sprint(s.Delivered(ctx, "hook")), "0 false <nil>")
		for _, id := range []int64{1, 3, 2} {
			check(s.MarkDelivered(ctx, "hook", id))
		}
		equal(t, fmt.Sprint(s.Delivered(ctx, "hook")), "3 true <nil>")
	})
}

func BenchmarkPublish(b *testing.B) {
	empty := &catalog.Catalog{}
	draft := capture(empty, "e", 5000, 20, 0)
	for b.Loop() {
		must(publish(open(b, filepath.Join(b.TempDir(), "catalog.db")), empty, draft))
	}
}

func BenchmarkLoad(b *testing.B) {
	s, empty := open(b, filepath.Join(b.TempDir(), "catalog.db")), &catalog.Catalog{}
	must(publish(s, empty, capture(empty, "e", 5000, 20, 0)))
	for b.Loop() {
		must(s.Latest(b.Context()))
	}
}
