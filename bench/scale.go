package main

import (
	"context"
	"fmt"
	"time"
)

// trial is one measurement at scale, on databases and servers of its own.
type trial struct {
	name, title string
	run         func(context.Context, *lab, *scorecard) error
}

// The trial of tables is last, since it restarts PostgreSQL with statements counted, which slows it.
var trials = []trial{
	{"distance", "Q3 with the database 5 ms away", measureDistance},
	{"federation", "four subgraphs", measureFederation},
	{"join", "a join across sources", measureJoin},
	{"csv", "a large CSV file", measureCSV},
	{"rest", "a REST service's pages", measureREST},
	{"cancel", "cancellation", measureCancellation},
	{"tables", "5,000 tables", measureTables},
}

// expect asks for a document, checks its result, and returns how long the answer took.
func (s *server) expect(ctx context.Context, document, want string) (time.Duration, error) {
	start := time.Now()
	answer, err := s.ask(ctx, document)
	took := time.Since(start)
	if err != nil {
		return 0, err
	}
	if err := sameJSON(answer.Data.Result, []byte(want)); err != nil {
		return 0, fmt.Errorf("%s: %w", document, err)
	}
	return took, nil
}

// await reports whether a condition in SQL became true within the patience given.
func (db database) await(ctx context.Context, condition string, patience time.Duration) (holds bool, err error) {
	for start := time.Now(); time.Since(start) < patience; time.Sleep(5 * time.Millisecond) {
		if err := db.QueryRow(ctx, "SELECT "+condition).Scan(&holds); err != nil || holds {
			return holds, err
		}
	}
	return false, nil
}
