package sourcetest

import (
	"testing"

	"qis/catalog"
	"qis/query"
	"qis/sources"
)

// RunCopied is Run for a source that answers from a copy made at capture, and declares no foreign keys.
func RunCopied(t *testing.T, open Open) {
	RunReads(t, open)
	runAll(t, open, []test{{"fingerprint", testFingerprint}, {"drift", testDriftOfACopy}})
}

// testDriftOfACopy expects one version whole until a capture, and then no answer from a statement of the old one.
func testDriftOfACopy(t *testing.T, source Source) {
	table := func(row string, columns ...Column) Table { return Table{Name: "t", Columns: columns, Rows: rows(row)} }
	served := "1|x"
	c := source.capture(t, numbers(1), table(served, Column{"a", catalog.Int}, Column{"b", catalog.String}))
	if !c.Schema.Copied {
		t.Error("the schema does not say that it is of a copy")
	}
	meet := func(change func()) {
		scan, _ := c.Scan("t")
		old := c.mustCompile(scan, query.Outputs(scan)...)
		change()
		c.Expect(scan, query.Outputs(scan), served)
		c.Recapture()
		if err := old.Run(t.Context(), nil, &Collector{}); sources.FailureOf(err) != sources.Drift {
			t.Errorf("a statement of the version before gave %v, want drift", err)
		}
	}
	for row, columns := range map[string][]Column{
		"2|y":          {{"a", catalog.Int}, {"b", catalog.String}},
		"5000000000|x": {{"a", catalog.BigInt}, {"b", catalog.String}},
		"one":          {{"a", catalog.String}},
		"two":          {{"renamed", catalog.String}},
	} {
		meet(func() { source.Write(table(row, columns...)) })
		served = row
	}
	meet(func() { source.Drop("t") })
	if len(c.Schema.Tables) != 1 {
		t.Errorf("after a drop there are %d tables, want 1", len(c.Schema.Tables))
	}
}
