package files_test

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

	"qis/sources/files"
	"qis/sources/files/testkit"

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
	c := testkit.Open(t, testkit.Write(t, folder, "t.csv", "a\n1\n2\n"), files.Options{CacheDir: cache})
	first := testkit.Capture(t, c, nil)
	old := testkit.Compile(t, c, first, testkit.ScanOf(t, first, "t"))

	var second *catalog.Schema
	var seen string
	err := old.Run(t.Context(), nil, testkit.RowSink(func(cells []string) {
		if seen += cells[0]; second == nil {
			testkit.Write(t, folder, "t.csv", "a\n3\n4\n")
			second = testkit.Capture(t, c, first)
		}
	}))
	testkit.Expect(t, err, nil)
	testkit.Expect(t, seen, "12")
	testkit.Expect(t, testkit.Show(t, c, second, "t"), "a:Int / 3 / 4")
	fingerprint, _ := c.Fingerprint(t.Context())
	testkit.Expect(t, fingerprint, second.Fingerprint)
	testkit.Expect(t, sources.FailureOf(old.Run(t.Context(), nil, nil)), sources.Drift)
	c.AwaitRetired()
	testkit.Expect(t, len(matches(t, cache, files.PrivatePrefix+"*", "*.db")), 1)

	testkit.Write(t, folder, "t.csv", "a,b\n1,2\n3")
	_, err = c.Capture(t.Context(), second)
	testkit.ExpectError(t, err, "line 3")
	testkit.Expect(t, testkit.Show(t, c, second, "t"), "a:Int / 3 / 4")
}

func TestAFileThatChangesWhileReadPublishesNothing(t *testing.T) {
	folder := t.TempDir()
	betweenReads := onLog("rows=3", func() { testkit.Write(t, folder, "t.csv", "a\n7\n8\n") })
	c := testkit.Open(t, testkit.Write(t, folder, "t.csv", "a\n1\n"), files.Options{Log: betweenReads})
	first := testkit.Capture(t, c, nil)
	testkit.Write(t, folder, "t.csv", "a\n1\n2\n3\n")
	_, err := c.Capture(t.Context(), first)
	testkit.Expect(t, errors.Is(err, files.ErrChanging), true)
	testkit.Expect(t, testkit.Show(t, c, first, "t"), "a:Int / 1")
	testkit.Expect(t, testkit.Show(t, c, testkit.Capture(t, c, first), "t"), "a:Int / 7 / 8")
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
		connector := testkit.Open(t, testkit.Write(t, folder, "t.csv", "a\n"+c[0]+"\n"), files.Options{})
		first := testkit.Capture(t, connector, nil)
		testkit.Write(t, folder, "t.csv", "a\n"+c[1]+"\n")
		testkit.Expect(t, testkit.Show(t, connector, testkit.Capture(t, connector, first), "t"), "a:"+c[2])
	}
}

func TestAFolderServesItsGoodFiles(t *testing.T) {
	folder, loads := t.TempDir(), 0
	testkit.Write(t, folder, "good.csv", "id\n1\n")
	testkit.Write(t, folder, "sqlite_x.tsv", "v\n2\n")
	testkit.Write(t, folder, "other.csv", "v\n3\n")
	testkit.Write(t, folder, "empty.csv", "")
	testkit.Write(t, folder, "notes.md", "not data")
	c := testkit.Open(t, folder, files.Options{Log: countLoads(&loads), Keys: map[string][]string{"good": {"id"}}})
	first := testkit.Capture(t, c, nil)
	testkit.Expect(t, fmt.Sprint(first.Problems), "[{empty empty.csv: line 1: the file is empty [] false}]")
	testkit.Expect(t, loads, 3)

	testkit.Write(t, folder, "good.csv", "id\n5\n5\n")
	testkit.Write(t, folder, "Good.tsv", "v\n4\n")
	testkit.Write(t, folder, "sqlite_x.csv", "v\n9\n")
	testkit.Expect(t, errors.Join(os.Remove(folder+"/other.csv"), os.Remove(folder+"/empty.csv")), nil)
	second := testkit.Capture(t, c, first)
	testkit.Expect(t, loads, 4)
	testkit.Expect(t, len(second.Tables), 3)
	testkit.Expect(t, testkit.Show(t, c, second, "good"), "id:Int / 1")
	testkit.Expect(t, testkit.Show(t, c, second, "Good"), "v:Int / 4")
	testkit.Expect(t, testkit.Show(t, c, second, "sqlite_x"), "v:Int / 2")
	testkit.ExpectError(t, errors.New(fmt.Sprint(second.Problems)), "{good good.csv: line 3", "already comes from sqlite_x.tsv")
}

func TestOptionsThatNameNothingAreReported(t *testing.T) {
	options := testkit.Typed("b", catalog.Int)
	options.Keys = map[string][]string{"u": {"a"}}
	schema := testkit.Capture(t, testkit.Open(t, testkit.Write(t, t.TempDir(), "t.csv", "a\n1\n"), options), nil)
	testkit.ExpectError(t, errors.New(fmt.Sprint(schema.Problems)), `no column "b"`, `keys: there is no table "u"`)
}

func TestARestartLoadsOnlyWhatDiffers(t *testing.T) {
	cache, loads := filepath.Join(t.TempDir(), "a ?#% cache"), 0
	path := testkit.Write(t, t.TempDir(), "t.csv", "a\n1\n")
	restart := func(options files.Options, previous *catalog.Schema, want string, wantLoads int) *catalog.Schema {
		t.Helper()
		options.CacheDir, options.Log = cache, countLoads(&loads)
		c := testkit.Open(t, path, options)
		schema := testkit.Capture(t, c, previous)
		testkit.Expect(t, testkit.Show(t, c, schema, "t"), want)
		testkit.Expect(t, loads, wantLoads)
		testkit.Expect(t, c.Close(), nil)
		return schema
	}
	first := restart(files.Options{}, nil, "a:Int / 1", 1)
	again := restart(files.Options{}, first, "a:Int / 1", 1)
	testkit.Expect(t, again.Tables[0].Columns[0], first.Tables[0].Columns[0])
	testkit.Expect(t, again.Tables[0].Columns[0].Sample, catalog.NewSample([]string{"1"}))
	asText := restart(files.Options{AllText: true}, nil, "a:String / 1", 2)
	restart(files.Options{}, asText, "a:String / 1", 3)
	kept, _ := os.ReadDir(cache)
	testkit.Expect(t, len(kept), 2)
	for _, entry := range kept {
		testkit.Expect(t, os.Truncate(filepath.Join(cache, entry.Name()), 9000), nil)
	}
	restart(files.Options{}, asText, "a:String / 1", 4)
}

func TestConnectorsShareACache(t *testing.T) {
	folder, cache := t.TempDir(), t.TempDir()
	path := testkit.Write(t, folder, "t.csv", "a\n1\n")
	connectors, schemas := make([]*files.Connector, 4), make([]*catalog.Schema, 4)
	var group sync.WaitGroup
	for i := range connectors {
		connectors[i] = testkit.Open(t, path, files.Options{CacheDir: cache})
		group.Go(func() { schemas[i], _ = connectors[i].Capture(t.Context(), nil) })
	}
	group.Wait()
	abandoned, _ := os.MkdirTemp(cache, files.PrivatePrefix)
	for _, private := range matches(t, cache, files.PrivatePrefix+"*") {
		testkit.Expect(t, os.Chtimes(private, time.Time{}, time.Now().Add(-time.Hour)), nil)
	}
	testkit.Write(t, folder, "t.csv", "a\n2\n")
	testkit.Capture(t, testkit.Open(t, path, files.Options{CacheDir: cache}), nil)
	testkit.Expect(t, len(matches(t, abandoned)), 0)
	for i, c := range connectors {
		testkit.Expect(t, testkit.Show(t, c, schemas[i], "t"), "a:Int / 1")
	}
}

func TestCloseAndCancelLeaveNothing(t *testing.T) {
	path, temp := testkit.Write(t, t.TempDir(), "t.csv", "a\n1\n"), t.TempDir()
	t.Setenv("TMPDIR", temp)
	c := testkit.Open(t, path, files.Options{})
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := c.Capture(canceled, nil)
	testkit.Expect(t, err, context.Canceled)
	schema := testkit.Capture(t, c, nil)
	statement := testkit.Compile(t, c, schema, testkit.ScanOf(t, schema, "t"))
	testkit.Expect(t, c.Close(), nil)
	testkit.Expect(t, sources.FailureOf(statement.Run(t.Context(), nil, nil)), sources.Unavailable)
	testkit.Expect(t, len(matches(t, temp, "*")), 0)
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]files.Options{
		"separator":  {Separator: "ab"},
		"encoding":   {Encoding: "klingon"},
		"decimal":    {DecimalMark: ";"},
		"date_order": {DateOrder: "ydm"},
		"header_row": {HeaderRow: new(-1)},
		"keys":       {Keys: map[string][]string{"t": {"a", "a"}}},
		"types":      {Types: map[string]catalog.Type{"a": catalog.Int.Type()}},
	} {
		_, err := files.New("t.csv", options)
		testkit.ExpectError(t, err, want+":")
	}
}

func TestProgressIsShownAndThenCleared(t *testing.T) {
	var shown []string
	var once sync.Once
	told := make(chan struct{})
	options := files.Options{Log: onLog("found the types", func() { <-told }), Progress: func(status string) {
		if shown = append(shown, status); status == "t.csv: finding the types of t, 100%" {
			once.Do(func() { close(told) })
		}
	}}
	testkit.Expect(t, testkit.Loaded(t, "t.csv", "a\n1\n", options), "a:Int / 1")
	testkit.Expect(t, shown[len(shown)-1], "")
}
