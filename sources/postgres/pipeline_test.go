package postgres

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"qis/catalog"
	"qis/internal/testkit/pgtest"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	st "qis/sources/sourcetest"
)

type texts struct{ rows []string }

func (c *texts) Row(values []scalar.Value) error {
	c.rows = append(c.rows, fmt.Sprintf("%q %v", values, values[len(values)-1] == nil))
	return nil
}

func (*texts) Unreadable(int) {}

// Runs that share a batch must each get what they would alone, whatever their neighbours meet.
func TestBatchedRunsEqualLoneRuns(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, `CREATE VIEW t AS SELECT k, 100 / (k - 13) AS ratio, CASE WHEN k = 7 THEN repeat('x', 300000)
		WHEN k % 3 = 1 THEN '' WHEN k % 3 = 2 THEN 'v' || k END AS note FROM generate_series(0, 19) k, generate_series(1, k % 4)`)
	c := st.Capture(t, connect(t, db.URL))
	scan, _ := c.Scan("t")
	columns := query.Outputs(scan)
	tree := query.Where(scan, query.Test(query.OpEq, columns[0], query.Param{Of: catalog.Int.Type()}))
	compiled, err := c.Compile(tree, columns...)
	if err != nil {
		t.Fatal(err)
	}
	s := compiled.(*statement)
	run := func(k int64) ([]string, sources.Failure) {
		var got texts
		err := s.Run(t.Context(), []query.Arg{{Value: scalar.Integer(k)}}, &got)
		return got.rows, sources.FailureOf(err)
	}
	var alone [20][]string
	for k := range alone {
		alone[k], _ = run(int64(k))
	}
	if len(alone[7]) != 3 || len(alone[4]) != 0 {
		t.Fatalf("the fixture gives %d and %d rows", len(alone[7]), len(alone[4]))
	}

	s.connector.pipeline.running.Add(1) // every run now overlaps another
	var runs sync.WaitGroup
	for i := range 400 {
		runs.Go(func() {
			k := i % len(alone)
			s.pace.quick.Store(true)
			rows, failure := run(int64(k))
			if !slices.Equal(rows, alone[k]) || (failure == sources.Invalid) != (k == 13) {
				t.Errorf("k = %d gave %.200v and failure %d, want %.200v", k, rows, failure, alone[k])
			}
		})
	}
	runs.Wait()
}

func TestQuickRunsShareABatch(t *testing.T) {
	db := pgtest.New(t)
	db.Exec(t, "CREATE VIEW t AS SELECT pg_backend_pid() || ' ' || transaction_timestamp() AS trip")
	c := st.Capture(t, connect(t, db.URL))
	scan, _ := c.Scan("t")
	compiled, err := c.Compile(scan, query.Outputs(scan)...)
	if err != nil {
		t.Fatal(err)
	}
	batch := []*ticket{tickets.Get().(*ticket), tickets.Get().(*ticket)}
	for _, ticket := range batch {
		ticket.statement, ticket.params = compiled.(*statement), nil
	}
	// A batch gives up after a time, which a busy machine can take.
	for tries := 0; compiled.(*statement).connector.send(batch) < len(batch); tries++ {
		if tries == 100 {
			t.Fatal("no batch was served")
		}
	}
	if first, second := string(batch[0].data), string(batch[1].data); first == "" || first != second {
		t.Errorf("the runs were in transactions %q and %q", first, second)
	}
}
