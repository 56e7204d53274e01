package files

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"qis/catalog"
	"qis/sources"
)

type writerFunc func(line string)

func (w writerFunc) Write(p []byte) (int, error) {
	w(string(p))
	return len(p), nil
}

// onLog calls do for each line logged that holds text.
func onLog(text string, do func()) *slog.Logger {
	return slog.New(slog.NewTextHandler(writerFunc(func(line string) {
		if strings.Contains(line, text) {
			do()
		}
	}), &slog.HandlerOptions{Level: slog.LevelDebug}))
}

func countLoads(count *int) *slog.Logger { return onLog("loaded a file", func() { *count++ }) }

func matches(t *testing.T, pattern ...string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(pattern...))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestAChangedFileIsSwappedWhole(t *testing.T) {
	folder, cache := t.TempDir(), t.TempDir()
	c := open(t, write(t, folder, "t.csv", "a\n1\n2\n"), Options{CacheDir: cache})
	first := capture(t, c, nil)
	old := compile(t, c, first, scanOf(t, first, "t"))

	var second *catalog.Schema
	var seen string
	err := old.Run(t.Context(), nil, rowSink(func(cells []string) {
		if seen += cells[0]; second == nil {
			write(t, folder, "t.csv", "a\n3\n4\n")
			second = capture(t, c, first)
		}
	}))
	expect(t, err, nil)
	expect(t, seen, "12")
	expect(t, show(t, c, second, "t"), "a:Int / 3 / 4")
	fingerprint, _ := c.Fingerprint(t.Context())
	expect(t, fingerprint, second.Fingerprint)
	expect(t, sources.FailureOf(old.Run(t.Context(), nil, nil)), sources.Drift)
	c.retiring.Wait()
	expect(t, len(matches(t, cache, privatePrefix+"*", "*.db")), 1)

	write(t, folder, "t.csv", "a,b\n1,2\n3")
	_, err = c.Capture(t.Context(), second)
	expectError(t, err, "line 3")
	expect(t, show(t, c, second, "t"), "a:Int / 3 / 4")
}

func TestAFileThatChangesWhileReadPublishesNothing(t *testing.T) {
	folder := t.TempDir()
	betweenReads := onLog("rows=3", func() { write(t, folder, "t.csv", "a\n7\n8\n") })
	c := open(t, write(t, folder, "t.csv", "a\n1\n"), Options{Log: betweenReads})
	first := capture(t, c, nil)
	write(t, folder, "t.csv", "a\n1\n2\n3\n")
	_, err := c.Capture(t.Context(), first)
	expect(t, errors.Is(err, errChanging), true)
	expect(t, show(t, c, first, "t"), "a:Int / 1")
	expect(t, show(t, c, capture(t, c, first), "t"), "a:Int / 7 / 8")
}

func TestTypesNeverNarrow(t *testing.T) {
	for _, c := range [][3]string{
		{"3000000000", "1", "BigInt / 1"},
		{"x", "1.50", "String / 1.50"},
		{"x", "01/02/2024", "String / 01/02/2024"},
		{"1.5", "2", "Float / 2"},
		{"1.5", "9007199254740993", "Decimal / 9007199254740993"},
		{"2024-01-01 10:00", "2024-01-02", "LocalDateTime / 2024-01-02 00:00:00"},
		{"true", "", "Boolean"},
	} {
		folder := t.TempDir()
		connector := open(t, write(t, folder, "t.csv", "a\n"+c[0]+"\n"), Options{})
		first := capture(t, connector, nil)
		write(t, folder, "t.csv", "a\n"+c[1]+"\n")
		expect(t, show(t, connector, capture(t, connector, first), "t"), "a:"+c[2])
	}
}

func TestAFolderServesItsGoodFiles(t *testing.T) {
	folder, loads := t.TempDir(), 0
	write(t, folder, "good.csv", "id\n1\n")
	write(t, folder, "sqlite_x.tsv", "v\n2\n")
	write(t, folder, "other.csv", "v\n3\n")
	write(t, folder, "empty.csv", "")
	write(t, folder, "notes.md", "not data")
	c := open(t, folder, Options{Log: countLoads(&loads), Keys: map[string][]string{"good": {"id"}}})
	first := capture(t, c, nil)
	expect(t, fmt.Sprint(first.Problems), "[{empty empty.csv: line 1: the file is empty [] false}]")
	expect(t, loads, 3)

	write(t, folder, "good.csv", "id\n5\n5\n")
	write(t, folder, "Good.tsv", "v\n4\n")
	write(t, folder, "sqlite_x.csv", "v\n9\n")
	expect(t, errors.Join(os.Remove(folder+"/other.csv"), os.Remove(folder+"/empty.csv")), nil)
	second := capture(t, c, first)
	expect(t, loads, 4)
	expect(t, len(second.Tables), 3)
	expect(t, show(t, c, second, "good"), "id:Int / 1")
	expect(t, show(t, c, second, "Good"), "v:Int / 4")
	expect(t, show(t, c, second, "sqlite_x"), "v:Int / 2")
	expectError(t, errors.New(fmt.Sprint(second.Problems)), "{good good.csv: line 3", "already comes from sqlite_x.tsv")
}

func TestOptionsThatNameNothingAreReported(t *testing.T) {
	options := typed("b", catalog.Int)
	options.Keys = map[string][]string{"u": {"a"}}
	schema := capture(t, open(t, write(t, t.TempDir(), "t.csv", "a\n1\n"), options), nil)
	expectError(t, errors.New(fmt.Sprint(schema.Problems)), `no column "b"`, `keys: there is no table "u"`)
}

func TestARestartLoadsOnlyWhatDiffers(t *testing.T) {
	cache, loads := filepath.Join(t.TempDir(), "a ?#% cache"), 0
	path := write(t, t.TempDir(), "t.csv", "a\n1\n")
	restart := func(options Options, previous *catalog.Schema, want string, wantLoads int) *catalog.Schema {
		t.Helper()
		options.CacheDir, options.Log = cache, countLoads(&loads)
		c := open(t, path, options)
		schema := capture(t, c, previous)
		expect(t, show(t, c, schema, "t"), want)
		expect(t, loads, wantLoads)
		expect(t, c.Close(), nil)
		return schema
	}
	first := restart(Options{}, nil, "a:Int / 1", 1)
	again := restart(Options{}, first, "a:Int / 1", 1)
	expect(t, again.Tables[0].Columns[0], first.Tables[0].Columns[0])
	expect(t, again.Tables[0].Columns[0].Sample, catalog.NewSample([]string{"1"}))
	asText := restart(Options{AllText: true}, nil, "a:String / 1", 2)
	restart(Options{}, asText, "a:String / 1", 3)
	kept, _ := os.ReadDir(cache)
	expect(t, len(kept), 2)
	for _, entry := range kept {
		expect(t, os.Truncate(filepath.Join(cache, entry.Name()), 9000), nil)
	}
	restart(Options{}, asText, "a:String / 1", 4)
}

func TestConnectorsShareACache(t *testing.T) {
	folder, cache := t.TempDir(), t.TempDir()
	path := write(t, folder, "t.csv", "a\n1\n")
	connectors, schemas := make([]*Connector, 4), make([]*catalog.Schema, 4)
	var group sync.WaitGroup
	for i := range connectors {
		connectors[i] = open(t, path, Options{CacheDir: cache})
		group.Go(func() { schemas[i], _ = connectors[i].Capture(t.Context(), nil) })
	}
	group.Wait()
	abandoned, _ := os.MkdirTemp(cache, privatePrefix)
	for _, private := range matches(t, cache, privatePrefix+"*") {
		expect(t, os.Chtimes(private, time.Time{}, time.Now().Add(-time.Hour)), nil)
	}
	write(t, folder, "t.csv", "a\n2\n")
	capture(t, open(t, path, Options{CacheDir: cache}), nil)
	expect(t, len(matches(t, abandoned)), 0)
	for i, c := range connectors {
		expect(t, show(t, c, schemas[i], "t"), "a:Int / 1")
	}
}

func TestCloseAndCancelLeaveNothing(t *testing.T) {
	path, temp := write(t, t.TempDir(), "t.csv", "a\n1\n"), t.TempDir()
	t.Setenv("TMPDIR", temp)
	c := open(t, path, Options{})
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := c.Capture(canceled, nil)
	expect(t, err, context.Canceled)
	schema := capture(t, c, nil)
	statement := compile(t, c, schema, scanOf(t, schema, "t"))
	expect(t, c.Close(), nil)
	expect(t, sources.FailureOf(statement.Run(t.Context(), nil, nil)), sources.Unavailable)
	expect(t, len(matches(t, temp, "*")), 0)
}
