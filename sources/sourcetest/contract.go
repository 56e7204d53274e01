package sourcetest

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

var (
	intType    = catalog.Int.Type()
	stringType = catalog.String.Type()
)

func integer(n int) *query.Const { return query.Literal(intType, strconv.Itoa(n)) }

// numbers has a row for each n below count.
func numbers(count int) Table {
	table := Table{Name: "numbers", Columns: []Column{{"n", catalog.Int}, {"word", catalog.String}}}
	for n := range count {
		table.Rows = append(table.Rows, []string{strconv.Itoa(n), "w" + strconv.Itoa(n)})
	}
	return table
}

func testDeclined(t *testing.T, source Source) {
	c := source.capture(t, numbers(1))
	scan, column := c.Scan("numbers")
	converted, _ := c.Compute(scan, query.Convert(column("word"), intType, "numbers.word"))
	now, _ := c.Compute(scan, query.Apply(query.OpNow, catalog.DateTime.Type()))
	for name, tree := range map[string]query.Node{
		"convert": converted, "now": now, "foreign slot": query.Where(scan, Compare(c.New(intType), query.OpEq, "1")),
	} {
		if _, err := c.Compile(tree, query.Outputs(tree)...); !errors.Is(err, sources.ErrDeclined) {
			t.Errorf("%s: got %v, want it declined", name, err)
		}
	}
}

// sinkFunc is a Sink that looks only at rows.
type sinkFunc func([]scalar.Value) error

func (f sinkFunc) Row(values []scalar.Value) error { return f(values) }

func (sinkFunc) Unreadable(int) {}

// endless is the fourth power of the numbers, or nil if the source declines it.
func (c *Captured) endless() query.Node {
	var tree query.Node
	tree, _ = c.Scan("numbers")
	for range 3 {
		scan, _ := c.Scan("numbers")
		tree = &query.Join{Left: tree, Right: scan, On: query.Bool(true)}
	}
	if _, err := c.Compile(tree); err != nil {
		return nil
	}
	return tree
}

func (c *Captured) mustCompile(tree query.Node, columns ...query.Ref) sources.Statement {
	c.t.Helper()
	statement, err := c.Compile(tree, columns...)
	if err != nil {
		c.t.Fatal(err)
	}
	return statement
}

func testSinkError(t *testing.T, source Source) {
	c := source.capture(t, numbers(150)) // few enough for a server that hashes three of them before its first row
	scan, column := c.Scan("numbers")
	for _, tree := range []query.Node{scan, c.endless()} {
		if tree == nil {
			continue
		}
		full, calls := errors.New("full"), 0
		// With no column, Trino would hold rows back until they filled a page, which they never do.
		columns := query.Outputs(tree)[:1]
		if source.HoldsRows && tree != scan {
			columns = nil
		}
		err := c.mustCompile(tree, columns...).Run(t.Context(), nil, sinkFunc(func([]scalar.Value) error {
			calls++
			return full
		}))
		if err != full || calls != 1 { //nolint:errorlint // The error must come back unchanged.
			t.Errorf("got %v after %d rows, want the sink's error after 1", err, calls)
		}
		c.Expect(query.Where(scan, Compare(column("n"), query.OpEq, "7")), Refs(column("word")), "w7")
	}
}

func testCancellation(t *testing.T, source Source) {
	c := source.capture(t, numbers(1000))
	scan, column := c.Scan("numbers")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := c.mustCompile(scan).Run(ended, nil, &Collector{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a run under an ended context gave %v", err)
	}
	if tree := c.endless(); tree != nil {
		count := c.Call(query.Count, nil)
		for _, tree := range []query.Node{tree, &query.Aggregate{Input: tree, Calls: []query.AggregateCall{count}}} {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			err := c.mustCompile(tree).Run(ctx, nil, sinkFunc(func([]scalar.Value) error { return nil }))
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) || sources.FailureOf(err) != 0 {
				t.Errorf("a run past its deadline gave %v", err)
			}
		}
	}
	c.Expect(query.Where(scan, Compare(column("n"), query.OpEq, "7")), Refs(column("word")), "w7")
}

func testConcurrency(t *testing.T, source Source) {
	c := source.capture(t, numbers(40))
	scan, column := c.Scan("numbers")
	statement, err := c.Compile(query.Where(scan, query.Test(query.OpEq, column("n"), query.Param{Of: intType})), column("word"))
	if err != nil {
		t.Skipf("needs a filter: %v", err)
	}
	var runs sync.WaitGroup
	for n := range int64(40) {
		runs.Go(func() {
			for range 5 {
				var got Collector
				err := statement.Run(t.Context(), []query.Arg{{Value: scalar.Integer(n)}}, &got)
				if want := "w" + strconv.FormatInt(n, 10); err != nil || !slices.Equal(got.Rows, []string{want}) {
					t.Errorf("got %q, %v; want %s", got.Rows, err, want)
				}
			}
		})
	}
	runs.Wait()
}

func testFingerprint(t *testing.T, source Source) {
	c := source.capture(t, numbers(3))
	current := func() string {
		fingerprint, err := source.Connector.Fingerprint(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return fingerprint
	}
	first := c.Schema
	if c.Recapture(); current() != first.Fingerprint || !reflect.DeepEqual(c.Schema, first) {
		t.Errorf("an unchanged source gave %q and %+v, then %q and %+v", first.Fingerprint, first, current(), c.Schema)
	}
	for _, change := range []func(){
		func() { source.Write(Table{Name: "more", Columns: []Column{{"a", catalog.String}}, Rows: rows("x")}) },
		func() { source.Write(Table{Name: "more", Columns: []Column{{"b", catalog.String}}, Rows: rows("x")}) },
		func() { source.Drop("more") },
	} {
		if change(); current() == c.Schema.Fingerprint {
			t.Error("a change left the fingerprint as it was")
		}
		if c.Recapture(); current() != c.Schema.Fingerprint {
			t.Error("the capture's fingerprint is not the current one")
		}
	}
}

// testDrift runs a statement before each change, so that whatever a connector keeps of it is stale.
func testDrift(t *testing.T, source Source) {
	table := func(row string, columns ...Column) Table { return Table{Name: "t", Columns: columns, Rows: rows(row)} }
	c := source.capture(t, table("1|x", Column{"a", catalog.Int}, Column{"b", catalog.String}))
	scan, _ := c.Scan("t")
	c.Expect(scan, query.Outputs(scan), "1|x")
	for _, next := range []Table{
		table("5000000000|x", Column{"a", catalog.BigInt}, Column{"b", catalog.String}),
		table("5000000000", Column{"a", catalog.BigInt}),
		table("one", Column{"a", catalog.String}),
		table("one", Column{"renamed", catalog.String}),
	} {
		source.Write(next)
		c.ExpectFailure(scan, sources.Drift)
		c.ExpectFailure(scan, sources.Drift)
		c.Recapture()
		scan, _ = c.Scan("t")
		got, err := c.Rows(scan, query.Outputs(scan))
		if err != nil || !reflect.DeepEqual(rows(got...), next.Rows) {
			t.Errorf("after a capture got %q, %v; want %q", got, err, next.Rows)
		}
	}
	source.Drop("t")
	c.ExpectFailure(scan, sources.Drift)
}
