package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// expense is what a request or a start took: time on the clock, and processor time in the server and in the database.
type expense struct{ clock, server, database time.Duration }

// expenses holds one expense for each round, by contender.
type expenses map[string][]expense

// print sets qis beside the other binary. A ratio is taken within each round, where both met much the same load.
func (c expenses) print(title string, unit time.Duration) {
	table := newTable()
	defer table.Flush()
	fmt.Fprintf(table, "\n%s\t%s\t%s\tratio\trange\n", title, qisName, againstName)
	line := func(name string, figure func(expense) time.Duration) {
		ours, theirs := each(c[qisName], figure), each(c[againstName], figure)
		var ratios []float64
		for round := range ours {
			ratios = append(ratios, float64(ours[round])/float64(theirs[round]))
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\t%.3f\t%.2f to %.2f\n", name, median(ours).Round(unit), median(theirs).Round(unit),
			median(ratios), slices.Min(ratios), slices.Max(ratios))
	}
	line("clock", func(c expense) time.Duration { return c.clock })
	line("server CPU", func(c expense) time.Duration { return c.server })
	line("database CPU", func(c expense) time.Duration { return c.database })
}

func compareRequests(w work, results []result) {
	requests := expenses{}
	for _, r := range results {
		requests[r.name] = each(r.turns, func(t turn) expense {
			return expense{time.Duration(float64(time.Second) / t.rate), t.serverTime, t.databaseTime}
		})
	}
	requests.print(w.name+", for one request", time.Microsecond/10)
}

// startRace measures two binaries on the same 5,000 tables.
type startRace struct {
	*lab
	db                               database
	first, newColumn, restart, roles expenses
}

func compareStarts(ctx context.Context, l *lab, rounds int) error {
	db, err := l.createWide(ctx)
	if err != nil {
		return err
	}
	r := startRace{l, db, expenses{}, expenses{}, expenses{}, expenses{}}
	names := []string{qisName, againstName}
	for round := range rounds {
		progress("Round %d of %d", round+1, rounds)
		for _, name := range names {
			if err := r.turn(ctx, name, round); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		slices.Reverse(names)
	}
	r.first.print("5,000 tables: first start", time.Millisecond)
	r.newColumn.print("5,000 tables: a new column", time.Millisecond)
	r.restart.print("5,000 tables: restart", time.Millisecond)
	r.roles.print("5,000 tables: start with 20 roles", time.Millisecond)
	return nil
}

// turn takes one binary through every step, on catalogs of its own, and leaves the database as it was.
func (r startRace) turn(ctx context.Context, name string, round int) error {
	catalog := fmt.Sprint(name, "-", round)
	config := wideConfig(r.db)
	qis, err := r.start(ctx, name, catalog, config, answerOnce, r.first)
	if err != nil {
		return err
	}
	err = r.change(ctx, name, qis)
	qis.stop()
	if err != nil {
		return err
	}
	if qis, err = r.start(ctx, name, catalog, config, answerOnce, r.restart); err != nil {
		return err
	}
	qis.stop()
	if qis, err = r.start(ctx, name, catalog+"-roles", config+wideRoles(), answerEachRole, r.roles); err != nil {
		return err
	}
	qis.stop()
	_, err = r.db.Exec(ctx, "ALTER TABLE t5000 DROP COLUMN added")
	return err
}

// start records the expense from a server's start to its answers.
func (r startRace) start(ctx context.Context, name, catalog, config string, ask func(context.Context, *server) error, into expenses) (*server, error) {
	backends, err := r.db.backendTimes(ctx)
	if err != nil {
		return nil, err
	}
	qis, err := r.startBinary(ctx, name, catalog, config, "--watch", "0")
	if err != nil {
		return nil, err
	}
	if err = ask(ctx, qis); err == nil {
		err = r.record(ctx, name, qis, reading{at: qis.started, backends: backends}, into)
	}
	if err != nil {
		qis.stop()
		return nil, err
	}
	return qis, nil
}

func (r startRace) change(ctx context.Context, name string, qis *server) error {
	if err := qis.settle(ctx); err != nil {
		return err
	}
	if _, err := r.db.Exec(ctx, addColumn); err != nil {
		return err
	}
	before, err := r.read(ctx, qis)
	if err != nil {
		return err
	}
	if err := captureNewColumn(ctx, qis); err != nil {
		return err
	}
	return r.record(ctx, name, qis, before, r.newColumn)
}

// reading is the clock, and the processor times so far.
type reading struct {
	at               time.Time
	server, backends processorTimes
}

func (r startRace) read(ctx context.Context, qis *server) (now reading, err error) {
	now.at = time.Now()
	now.server = readProcessorTimes(qis.pid())
	now.backends, err = r.db.backendTimes(ctx)
	return now, err
}

func (r startRace) record(ctx context.Context, name string, qis *server, before reading, into expenses) error {
	now, err := r.read(ctx, qis)
	into[name] = append(into[name], expense{now.at.Sub(before.at), now.server.since(before.server), now.backends.since(before.backends)})
	return err
}

func answerOnce(ctx context.Context, qis *server) error {
	_, err := timeToFirstAnswer(ctx, qis)
	return err
}

func answerEachRole(ctx context.Context, qis *server) error {
	for role := range roleCount {
		qis.key = keyOf(fmt.Sprint("r", role))
		if err := answerOnce(ctx, qis); err != nil {
			return err
		}
	}
	return nil
}
