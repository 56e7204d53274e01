package continual

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/dgraph-io/ristretto/v2"
	"golang.org/x/sync/singleflight"

	"qis/internal/impact"
	"qis/internal/service/sheet"
	"qis/internal/store"
	"qis/query"
)

// Outcome is how a run went.
type Outcome string

// The outcomes.
const (
	Whole     Outcome = "WHOLE"
	Partial   Outcome = "PARTIAL"
	Failed    Outcome = "FAILED"
	Cancelled Outcome = "CANCELLED"
)

// Run is one run of a query, less its rows.
type Run struct {
	Number   int       `json:"number"`
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"`
	Outcome  Outcome   `json:"outcome"`
	RowCount int64     `json:"rowCount,omitempty"`
	// Result is the number of the run whose stored Result this one has too, or 0 for none.
	Result  int            `json:"result,omitempty"`
	Notices []query.Notice `json:"notices,omitempty"`
	Errors  []Problem      `json:"errors,omitempty"`
	// Digest is equal for runs that found the same, and Repeat is set where the one before did.
	Digest string `json:"digest,omitempty"`
	Repeat bool   `json:"repeat,omitempty"`
}

// Problem is something that went wrong in a run.
type Problem struct {
	Code    query.Code `json:"code"`
	Message string     `json:"message"`
}

// Result is the rows of a run. It is immutable.
type Result struct {
	Data    json.RawMessage `json:"data"`
	Layouts []sheet.Layout  `json:"layouts"`
	Changes []RowChanges    `json:"changes,omitempty"`
	// Completed, for partial data, is its sheets with their gaps filled from earlier runs.
	Completed []sheet.Sheet `json:"completed,omitempty"`
}

// RowChanges is how the rows of one root field have changed, as lists of objects.
type RowChanges struct {
	Field   string          `json:"field"`
	Added   json.RawMessage `json:"added"`
	Changed json.RawMessage `json:"changed"`
	Before  json.RawMessage `json:"before"`
	Removed json.RawMessage `json:"removed"`
}

func (r *Result) sheets() ([]sheet.Sheet, error) { return sheet.Read(r.Data, r.Layouts) }

// known is the rows that a later result is compared with. No result has none.
func (r *Result) known() ([]sheet.Sheet, error) {
	switch {
	case r == nil:
		return nil, nil
	case r.Completed != nil:
		return r.Completed, nil
	}
	return r.sheets()
}

// results keeps those that were read lately in memory, since all of a query's subscribers ask for the same one.
type results struct {
	store.Records[Result]
	cache   *ristretto.Cache[string, *Result]
	loading singleflight.Group
}

func newResults(s *store.Store) (*results, error) {
	const cacheBytes, counters = 64 << 20, 10_000
	cache, err := ristretto.NewCache(&ristretto.Config[string, *Result]{NumCounters: counters, MaxCost: cacheBytes, BufferItems: 64})
	return &results{Records: store.RecordsOf[Result](s, "continual result"), cache: cache}, err
}

// ErrGone says that later runs have pushed a result out of the history.
var ErrGone = query.BadInput("that result is no longer kept: ask again for the query")

// Result gives the rows of one of a query's runs, or nil if it has none.
func (s *Service) Result(ctx context.Context, q *Query, run *Run) (*Result, error) {
	if run == nil || run.Result == 0 {
		return nil, nil
	}
	name := q.part(run.Result)
	if result, found := s.results.cache.Get(name); found {
		return result, nil
	}
	loaded, err, _ := s.results.loading.Do(name, func() (any, error) {
		record, err := s.results.Get(context.WithoutCancel(ctx), name) // others wait for it too
		if err == nil && record.Revision == 0 {
			err = ErrGone
		}
		if err != nil {
			return (*Result)(nil), err
		}
		s.results.cache.Set(name, &record.Value, 2*int64(len(record.Value.Data)))
		return &record.Value, nil
	})
	return loaded.(*Result), err
}

// LatestSheets gives the latest result as flat tables, or none before the first.
func (s *Service) LatestSheets(ctx context.Context, q *Query) ([]sheet.Sheet, error) {
	result, err := s.Result(ctx, q, q.Latest)
	if result == nil {
		return nil, err
	}
	return result.sheets()
}

// Trouble says why the runs are failing, if they are.
func (r *Record) Trouble() string {
	for _, run := range slices.Backward(r.Runs) {
		if r.Failures > 0 && run.Outcome != Cancelled {
			return run.trouble()
		}
	}
	return ""
}

// remember adds a run to the history, in which only the last of a row of repeats stays.
func (r *Record) remember(run Run, most int) {
	runs := slices.Clone(r.Runs)
	if last := len(runs) - 1; last >= 0 && run.Digest != "" && runs[last].Digest == run.Digest {
		if run.Repeat = true; runs[last].Repeat {
			runs = runs[:last]
		}
	}
	runs = append(runs, run)
	r.Runs, r.LastRun = runs[max(0, len(runs)-most):], run.Number
}

// kept lists the results that something still refers to.
func (r *Record) kept() (numbers []int) {
	for _, run := range r.Runs {
		numbers = append(numbers, run.Result)
	}
	for _, run := range []*Run{r.Latest, r.Told} {
		if run != nil {
			numbers = append(numbers, run.Result)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// tidily changes a query, and keeps its other records in step: it deletes those that the change leaves unwanted.
func (s *Service) tidily(q *Query, also *store.Writes, change func() error) error {
	before, wasStanding := q.kept(), q.dependent()
	if err := change(); err != nil {
		return err
	}
	after := q.kept()
	for _, number := range before {
		if number != 0 && !slices.Contains(after, number) {
			s.results.Put(also, q.part(number), nil)
		}
	}
	for box := &q.Outbox; box.Dropped < box.Last-q.History && box.Dropped < box.Last-q.Undelivered(); {
		box.Dropped++
		s.notifications.Put(also, q.part(box.Dropped), nil)
	}
	switch now := q.dependent(); {
	case now == nil && wasStanding == nil:
	case now == nil || wasStanding == nil || !now.Equal(wasStanding.Reading) || now.Owner != wasStanding.Owner:
		s.dependents.Put(also, q.RecordName(), now)
	}
	return nil
}

// dependents is nil for a query that no change can break any more.
func (q *Query) dependent() *impact.Continual {
	if q.Background() || q.Ended != "" {
		return nil
	}
	return &impact.Continual{Reading: q.Reading, Name: q.RecordName(), Owner: q.Owner.Name}
}
