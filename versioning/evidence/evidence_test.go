package evidence_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"qis/catalog"
	"qis/query/scalar"
	"qis/versioning/evidence"
)

var noon = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// table is the rows of (id, name, x), where x has a kind, as read some seconds after noon. An empty x is null.
func table(kind catalog.Kind, xs []string, keyed bool, seconds int) *evidence.Rows {
	captured := &catalog.CapturedTable{Columns: []catalog.ColumnDef{
		{Name: "id", Type: catalog.Int.Type()}, {Name: "name", Type: catalog.String.Type()}, {Name: "x", Type: kind.Type()},
	}}
	if keyed {
		captured.Key = []string{"id"}
	}
	rows := &evidence.Rows{Table: captured, Kept: len(xs), Whole: true, At: noon.Add(time.Duration(seconds) * time.Second)}
	for i, x := range xs {
		row := []scalar.Value{scalar.Integer(int64(i + 1)), scalar.Text(fmt.Sprint("row ", i)), nil}
		if x != "" {
			row[2] = scalar.Text(x)
		}
		rows.Values = append(rows.Values, row)
	}
	return rows
}

func historyOf(looks ...*evidence.Rows) (history evidence.History) {
	for _, rows := range looks {
		history = history.With(rows, 1, false)
	}
	return history
}

func judge(history evidence.History, rows *evidence.Rows) evidence.Finding {
	return evidence.Compare(history.Latest(), rows, nil).Judge(evidence.Question{Was: "x", Now: "x", Altered: true, Suspect: true, Reshaped: true})
}

func TestVerdicts(t *testing.T) {
	const unknown, same, changed = evidence.Unknown, evidence.Same, evidence.Changed
	for _, c := range []struct {
		name      string
		was, now  catalog.Kind
		then, xs  []string
		verdict   evidence.Verdict
		restoring string
	}{
		{"one row of cents", catalog.Int, catalog.Decimal, []string{"500"}, []string{"5.00"}, changed, "x * 100"},
		{"dollars to cents", catalog.Decimal, catalog.Int, []string{"5.99", "0.07"}, []string{"599", "7"}, changed, "x / 100.0"},
		{"inches, rounded", catalog.Float, catalog.Float, []string{"61.5", "70.1"}, []string{"156.2", "178.1"}, changed, "x / 2.54"},
		{"real to double", catalog.Float, catalog.Float, []string{"0.1", "2.7"}, []string{"0.10000000149011612", "2.700000047683716"}, same, ""},
		{"number to text", catalog.Decimal, catalog.String, []string{"1.50", "2"}, []string{"1.500", "2.0"}, same, ""},
		{"flag to Boolean", catalog.Int, catalog.Boolean, []string{"1", "0"}, []string{"t", "f"}, same, ""},
		{"text to a date", catalog.String, catalog.Date, []string{"2020-01-02"}, []string{"2020-01-02"}, same, ""},
		{"UTC all along", catalog.LocalDateTime, catalog.DateTime, []string{"2020-01-02 09:00:00"}, []string{"2020-01-02 09:00:00+00"}, same, ""},
		{
			"Berlin's summer and winter", catalog.LocalDateTime, catalog.DateTime, []string{"2020-01-02 09:00:00", "2020-07-02 09:00:00"},
			[]string{"2020-01-02 08:00:00+00", "2020-07-02 07:00:00+00"}, changed, "x AT TIME ZONE 'Europe/Berlin'",
		},
		{"nulls and zeros", catalog.Int, catalog.Decimal, []string{"", "0"}, []string{"", "0.00"}, unknown, ""},
		{"codes to words", catalog.Int, catalog.String, []string{"0", "1"}, []string{"new", "paid"}, unknown, ""},
		{"touched just now", catalog.Date, catalog.LocalDateTime, []string{"2020-01-02", "2021-03-04"}, []string{"2026-06-01 12:00:01", "2026-06-01 12:00:02"}, unknown, ""},
		{"a large counter", catalog.Int, catalog.BigInt, []string{"1000000", "2000000", "3000000"}, []string{"1000001", "2000002", "3000003"}, unknown, ""},
		{"other words", catalog.String, catalog.String, []string{"a", "b"}, []string{"c", "d"}, changed, ""},
	} {
		finding := judge(historyOf(table(c.was, c.then, true, 0)), table(c.now, c.xs, true, 5))
		restoring := ""
		if finding.Restore != nil {
			restoring = finding.Restore(func(name string) string { return name })
		}
		if finding.Verdict != c.verdict || restoring != c.restoring {
			t.Errorf("%s: got verdict %d and %q, want %d and %q", c.name, finding.Verdict, restoring, c.verdict, c.restoring)
		}
	}
}

// The test knows whether it rescaled a column. An application meanwhile changes a third of the rows, and a rebuild shuffles them.
func TestARescaleIsToldFromTraffic(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		rescaled, keyed := seed%2 == 0, seed%4 < 2
		var before, after []string
		for i := range 30 + random.IntN(90) {
			cents := 1 + random.IntN(100_000)
			before = append(before, fmt.Sprint(cents))
			if i%3 == 0 {
				cents = 1 + random.IntN(100_000)
			}
			if rescaled {
				after = append(after, fmt.Sprintf("%d.%02d", cents/100, cents%100))
			} else {
				after = append(after, fmt.Sprintf("%d.00", cents))
			}
		}
		rows := table(catalog.Decimal, after, keyed, 5)
		random.Shuffle(len(rows.Values), func(i, j int) { rows.Values[i], rows.Values[j] = rows.Values[j], rows.Values[i] })
		want := map[bool]evidence.Verdict{true: evidence.Changed, false: evidence.Same}[rescaled]
		if got := judge(historyOf(table(catalog.Int, before, keyed, 0)), rows); got.Verdict != want || got.Converted != rescaled {
			t.Errorf("seed %d: got %+v, want verdict %d", seed, got, want)
		}
	}
}

func TestACounterOrAnOldSampleProvesOnlyAFactor(t *testing.T) {
	counts := func(seconds int, xs ...string) *evidence.Rows { return table(catalog.Int, xs, true, seconds) }
	const twoDays = 2 * 24 * 3600
	still := historyOf(counts(0, "700", "150", "930"), counts(1, "700", "150", "930"))
	moving := historyOf(counts(0, "20", "33", "41"), counts(1, "700", "150", "930"))
	got := []evidence.Verdict{
		judge(still, counts(2, "1811", "2790", "5003")).Verdict,
		judge(still, counts(twoDays, "1811", "2790", "5003")).Verdict,
		judge(moving, counts(2, "1811", "2790", "5003")).Verdict,
		judge(moving, counts(twoDays, "70000", "15000", "93000")).Verdict,
	}
	if want := []evidence.Verdict{evidence.Changed, evidence.Unknown, evidence.Unknown, evidence.Changed}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARescalingKeepsTheSampleFromBefore(t *testing.T) {
	history := historyOf(table(catalog.Int, []string{"500", "1299", "70"}, true, 0), table(catalog.Int, []string{"5000", "12990", "700"}, true, 1))
	if len(history.Recent(noon)) != 2 || len(history.Recent(noon.Add(2*evidence.Day))) != 1 {
		t.Errorf("the history has %d samples", len(history))
	}
}
