package sheet

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"qis/catalog"
)

// table has columns id and v, and rows written as JSON lists.
func table(t *testing.T, rows string, key ...string) Sheet {
	t.Helper()
	s := Sheet{Layout: Layout{Name: "t", Key: key}}
	s.Add("id", catalog.Int.Type())
	s.Add("v", catalog.String.Type())
	if err := json.Unmarshal([]byte("["+rows+"]"), &s.Rows); err != nil {
		t.Fatal(err)
	}
	return s
}

func show(c Changes) string {
	return fmt.Sprintf("+%s ~%s<%s -%s", c.Added.Rows, c.Changed.Rows, c.Before.Rows, c.Removed.Rows)
}

func TestCompare(t *testing.T) {
	old, now := `[1,"a"],[2,"b"],[2,"b"],[3,"c"]`, `[4,"d"],[3,"C"],[2,"b"]`
	if got := show(Compare(table(t, old), table(t, now, "id"))); got != `+[[4 "d"]] ~[[3 "C"]]<[[3 "c"]] -[[1 "a"] [2 "b"]]` {
		t.Errorf("with a key: %s", got)
	}
	if got := show(Compare(table(t, old), table(t, now))); got != `+[[4 "d"] [3 "C"]] ~[]<[] -[[1 "a"] [2 "b"] [3 "c"]]` {
		t.Errorf("with none: %s", got)
	}
	wider := table(t, `[2,"b",true],[1,"a",false]`)
	wider.Add("gained", catalog.Boolean.Type())
	if Compare(table(t, `[1,"a"],[2,"b"]`), wider).Any() {
		t.Error("a new column, or an order that nobody asked for, is a change")
	}
	if wider.Ordered = true; !Compare(table(t, `[1,"a"],[2,"b"]`), wider).Reordered {
		t.Error("an order that was asked for is no change")
	}
}

func TestGapsAreNoChanges(t *testing.T) {
	old, partial := table(t, `[1,"a"],[2,"b"],[3,"c"]`), table(t, `[1,null],[3,null],[4,null]`)
	for rowsMissing, want := range map[bool]string{true: `+[[4 null]] ~[]<[] -[]`, false: `+[[4 null]] ~[]<[] -[[2 "b"]]`} {
		if got := show(Compare(old, Complete(old, partial, rowsMissing))); got != want {
			t.Errorf("rows missing %v: %s", rowsMissing, got)
		}
	}
}

func TestChangesLeadFromOldToNew(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(key ...string) Sheet {
		var rows []string
		for range random.IntN(8) {
			rows = append(rows, fmt.Sprintf(`[%d,%s]`, random.IntN(4), []string{`"a"`, `"b"`, "null"}[random.IntN(3)]))
		}
		return table(t, strings.Join(rows, ","), key...)
	}
	bag := func(parts ...[]Row) (keys []string) {
		for _, row := range slices.Concat(parts...) {
			keys = append(keys, row.key([]int{0, 1}))
		}
		slices.Sort(keys)
		return keys
	}
	for i := range 2000 {
		old, now := some(), some([]string{"id"}[:i%2]...)
		c := Compare(old, now)
		if !slices.Equal(bag(old.Rows, c.Added.Rows, c.Changed.Rows), bag(now.Rows, c.Removed.Rows, c.Before.Rows)) {
			t.Fatalf("%s to %s: %s", old.Rows, now.Rows, show(c))
		}
		if c = Compare(old, Complete(old, now, true)); len(c.Removed.Rows) > 0 {
			t.Fatalf("%s to the partial %s: %s", old.Rows, now.Rows, show(c))
		}
	}
}

func TestSelectKeepsValuesExact(t *testing.T) {
	layout := Layout{Name: "t", Path: []string{"t"}}
	for _, kind := range []catalog.Kind{catalog.BigInt, catalog.Decimal, catalog.Float, catalog.Boolean, catalog.String, catalog.DateTime, catalog.Bytes, catalog.JSON} {
		layout.Add(strings.ToLower(kind.String()), kind.Type(), "in", kind.String())
	}
	values := `{"BigInt":"9007199254740993","Decimal":"1.50","Float":1e+20,"Boolean":true,"String":"it's","DateTime":"2030-01-02T03:04:05.5Z","Bytes":"AP8=","JSON":{"a":[1]}}`
	sheets, err := Read(json.RawMessage(`{"t":[{"in":`+values+`},{"in":null}]}`), []Layout{layout})
	if err != nil {
		t.Fatal(err)
	}
	all, err := Select(t.Context(), "all", "SELECT * FROM T", sheets)
	if err != nil || string(all.Objects()) != string(sheets[0].Objects()) {
		t.Errorf("%v\n got %s\nwant %s", err, all.Objects(), sheets[0].Objects())
	}
	for sql, want := range map[string]string{
		`SELECT sum(a."bigint") + count(*) AS n FROM t a JOIN t b ON a.string = b.string`: `[{"n":"9007199254740994"}]`,
		`SELECT * FROM catalog.tables`:      "unknown table catalog.tables",
		`SELECT 1 FROM t WHERE string = :s`: "takes no parameters",
		`SELECT 1 / (count(*) - 2) FROM t`:  "division by zero",
	} {
		if got, err := Select(t.Context(), "s", sql, sheets); !strings.Contains(fmt.Sprint(string(got.Objects()), err), want) {
			t.Errorf("%s: %s, %v", sql, got.Objects(), err)
		}
	}
}
