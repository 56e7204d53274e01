package queries

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"qis/internal/e2e/harness"
	"qis/internal/gateway"
)

// A cached request allocates for itself and its statements, and not for its rows or cells.
func TestAllocationsDoNotGrowWithRows(t *testing.T) {
	db := harness.NewPostgres(t, `
		CREATE TABLE album(id int PRIMARY KEY, title text);
		CREATE TABLE track(id int PRIMARY KEY, album_id int REFERENCES album, name text, price numeric(4,2), at timestamptz);
		INSERT INTO album SELECT n, 'album ' || n FROM generate_series(1, 200) n;
		INSERT INTO track SELECT n, 1 + n % 200, 'track "' || n || '"', 0.99, now() FROM generate_series(1, 2000) n`)
	c := harness.Serve(t, db.Connect("m"))
	for _, text := range []string{
		`query($n: Int) { m_track(limit: $n) { id name price at album { title } } }`,
		`query($n: Int) { m_album(limit: $n) { title tracks(order_by: {id: desc}) { name price } } }`,
	} {
		allocations := func(rows json.Number) float64 {
			request := gateway.Request{Query: text, Variables: map[string]any{"n": rows}}
			// The count is the whole process's, so the least of several is the request's own.
			least := math.Inf(1)
			for range 10 {
				least = min(least, testing.AllocsPerRun(20, func() {
					response := c.Execute(harness.AsOwner(t), request)
					if len(response.Errors) > 0 {
						t.Fatal(response.Errors)
					}
					response.Release()
				}))
			}
			return least
		}
		allocations("200") // fills the caches, which take their entries in the background
		const slack = 50   // the race detector makes pools drop some of what they hold
		if few, many := allocations("2"), allocations("200"); few > 100 || many > few+slack {
			t.Errorf("%s: %.0f allocations for 2 rows, and %.0f for 200", text, few, many)
		}
	}
}

func TestLargeInputsOfLikeSizeAreReadWhole(t *testing.T) {
	small := harness.NewPostgres(t, "CREATE TABLE s AS SELECT n FROM generate_series(1, 2500) n")
	large := harness.NewPostgres(t, "CREATE TABLE l AS SELECT n FROM generate_series(1, 50000) n")
	c := harness.Serve(t, small.Connect("a"), large.Connect("b"))
	for bound, rowsRead := range map[int]int{10_000: 10_000, 50_000: 2500} {
		text := fmt.Sprintf("SELECT count(*) AS pairs FROM b.l JOIN a.s ON s.n = l.n AND s.n + l.n > 10 WHERE l.n <= %d", bound)
		sent := harness.Statements(c.Verify(c.RunSQL(harness.AsOwner(t), text, nil, gateway.Options{Explain: true}), text, `{"rows": [{"pairs": 2495}]}`))
		if last := sent[len(sent)-1]; last.Source != "b" || last.Rows != rowsRead {
			t.Errorf("%s ended with %+v, want %d rows from b", text, last, rowsRead)
		}
	}
}
