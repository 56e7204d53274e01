package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qis/catalog"
)

func TestBackupMovesEverythingBetweenEngines(t *testing.T) {
	ctx := t.Context()
	content := func(s *Store) []any {
		return []any{must(s.Latest(ctx)), must(s.At(ctx, 1)), must(s.Audit(ctx)), must(s.Deltas(ctx, "", 0)),
			must(s.Usage(ctx)), must(RecordsOf[string](s, "note").List(ctx))}
	}
	s, c := open(t, engines["sqlite"](t)), &catalog.Catalog{}
	c = must(publish(s, c, capture(c, "e", 3, 1, 0)))
	must(publish(s, c, capture(c, "e", 3, 1, 1)))
	check(s.RecordUsage(ctx, []Usage{{"t.a", "web", 1 << 60, noon}}))
	check(RecordsOf[string](s, "note").Set(ctx, map[string]*string{"价格": new("a\x00b")}))
	want := content(s)

	for _, engine := range []string{"postgres", "sqlite"} {
		folder := t.TempDir()
		backup := filepath.Join(folder, "backup.db")
		check(s.Export(ctx, backup))
		equal(t, len(must(os.ReadDir(folder))), 1)
		written := must(os.ReadFile(backup))
		equal(t, s.Export(ctx, backup).Error(), backup+" exists: export makes a new file")

		s = open(t, engines[engine](t))
		check(s.Import(ctx, backup))
		equal(t, errors.Is(s.Import(ctx, backup), errNotEmpty), true)
		equal(t, content(s), want)
		equal(t, must(os.ReadFile(backup)), written)
	}
}

func TestDamagedBackupImportsNothing(t *testing.T) {
	s, empty, backup := open(t, ""), &catalog.Catalog{}, filepath.Join(t.TempDir(), "backup.db")
	must(publish(s, empty, capture(empty, "e", 200, 10, 0)))
	check(s.Export(t.Context(), backup))
	whole := must(os.ReadFile(backup))
	for message, content := range map[string][]byte{"not a catalog": nil, "malformed": whole[:len(whole)/2]} {
		check(os.WriteFile(backup, content, 0o600))
		target := open(t, "")
		if err := target.Import(t.Context(), backup); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
		equal(t, must(target.LatestVersion(t.Context())), 0)
	}
}
