package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// Each customer has ten purchases, spread through their table. Ten rows of either table share a batch.
const (
	customerRows = `SELECT id, 'customer ' || id AS name, id %% 20 AS region, id / 10 AS batch FROM generate_series(0, %[1]d - 1) id`
	purchaseRows = `SELECT id, (id::bigint * 7919 %% %[1]d)::int AS customer_id, id %% 97 AS amount, id / 10 AS batch
		FROM generate_series(0, 10 * %[1]d - 1) id`

	customerFirst = "crm.customer c JOIN shop.purchase p ON p.customer_id = c.id"
	purchaseFirst = "shop.purchase p JOIN crm.customer c ON p.customer_id = c.id"

	// wholeJoin sums a product of both sides, so that every pair of rows has to meet.
	wholeJoin = "SELECT c.region, count(*)::int AS pairs, sum((p.amount * c.batch) % 101)::int AS total FROM " +
		customerFirst + " GROUP BY c.region ORDER BY c.region"

	// linearGrowth is ten times, and a tenth more for noise and the processor's caches.
	linearGrowth = 11
)

// filteredJoin is a join with one side cut down to ten rows.
type filteredJoin struct {
	name, title string
	from, alias string
	// other is the source that is not filtered, and matches is how many of its rows join.
	other   string
	matches int
}

var filteredJoins = []filteredJoin{
	{"customersFirst", "10 customers, written first", customerFirst, "c", "shop", 100},
	{"customersSecond", "10 customers, written second", purchaseFirst, "c", "shop", 100},
	{"purchasesFirst", "10 purchases, written first", purchaseFirst, "p", "crm", 10},
	{"purchasesSecond", "10 purchases, written second", customerFirst, "p", "crm", 10},
}

func (j filteredJoin) sql() string {
	return "SELECT p.id, c.name, p.amount FROM " + j.from + " WHERE " + j.alias + ".batch = 42 ORDER BY p.id"
}

// joinedSources is qis over two databases, and a third with the same rows as views, which gives the right answers.
type joinedSources struct {
	qis   *server
	truth database
}

func (l *lab) startJoin(ctx context.Context, customers int) (s joinedSources, err error) {
	customer, purchase := fmt.Sprintf(customerRows, customers), fmt.Sprintf(purchaseRows, customers)
	name := fmt.Sprint("join", customers)
	crm, err := l.create(ctx, name+"crm", "CREATE TABLE customer AS "+customer,
		"ALTER TABLE customer ADD PRIMARY KEY (id); CREATE INDEX ON customer (batch)", "VACUUM ANALYZE customer")
	if err != nil {
		return s, err
	}
	shop, err := l.create(ctx, name+"shop", "CREATE TABLE purchase AS "+purchase,
		"ALTER TABLE purchase ADD PRIMARY KEY (id); CREATE INDEX ON purchase (batch); CREATE INDEX ON purchase (customer_id)",
		"VACUUM ANALYZE purchase")
	if err != nil {
		return s, err
	}
	s.truth, err = l.create(ctx, name, "CREATE SCHEMA crm CREATE VIEW customer AS "+customer, "CREATE SCHEMA shop CREATE VIEW purchase AS "+purchase)
	if err != nil {
		return s, err
	}

	var config strings.Builder
	fmt.Fprintf(&config, "timeout: 2m\nsources: {crm: {url: %q}, shop: {url: %q}}\nqueries:\n  whole: {sql: %q}\n", crm.url, shop.url, wholeJoin)
	for _, j := range filteredJoins {
		fmt.Fprintf(&config, "  %s: {sql: %q}\n", j.name, j.sql())
	}
	s.qis, err = l.startQis(ctx, name, config.String(), "--watch", "0")
	return s, err
}

func (s joinedSources) rightAnswer(ctx context.Context, sql string) (answer string, err error) {
	err = s.truth.QueryRow(ctx, "SELECT json_agg(r)::text FROM ("+sql+") r").Scan(&answer)
	return answer, err
}

func measureJoin(ctx context.Context, l *lab, card *scorecard) error {
	small, err := l.startJoin(ctx, 10_000)
	if err != nil {
		return err
	}
	defer small.qis.stop()
	large, err := l.startJoin(ctx, 100_000)
	if err != nil {
		return err
	}
	defer large.qis.stop()

	costs, err := measureWhole(ctx, small, large)
	if err != nil {
		return err
	}
	tenth, whole := costs[0], costs[1]
	card.note("Join of 10,000 with 100,000", tenth.String())
	card.note("Join of 100,000 with 1,000,000", whole.String())
	judgeGrowth := func(what string, growth float64) {
		card.judge(what, fmt.Sprintf("%.1f times", growth), fmt.Sprintf("10 times, %d with noise", linearGrowth), growth <= linearGrowth)
	}
	judgeGrowth("Join: growth in time", median(whole.times).Seconds()/median(tenth.times).Seconds())
	judgeGrowth("Join: growth in peak memory", whole.peak/tenth.peak)

	for _, j := range filteredJoins {
		if err := large.measureFiltered(ctx, j, card); err != nil {
			return fmt.Errorf("%s: %w", j.title, err)
		}
	}
	return nil
}

type cost struct {
	times []time.Duration
	// idle and peak are megabytes, before the first run and by the last.
	idle, peak float64
}

func (c cost) String() string {
	return fmt.Sprintf("%s, %.0f MB (%.0f idle)", rounded(median(c.times)), c.peak, c.idle)
}

// measureWhole runs the sizes in turn, five times, so that a busy machine slows them alike.
func measureWhole(ctx context.Context, sizes ...joinedSources) (costs []cost, err error) {
	costs = make([]cost, len(sizes))
	wants := make([]string, len(sizes))
	for i, s := range sizes {
		if wants[i], err = s.rightAnswer(ctx, wholeJoin); err != nil {
			return nil, err
		}
		if costs[i].idle, err = s.qis.peakMegabytes(); err != nil {
			return nil, err
		}
	}
	for range 5 {
		for i, s := range sizes {
			took, err := s.qis.expect(ctx, "{ result: whole { region pairs total } }", wants[i])
			if err != nil {
				return nil, err
			}
			costs[i].times = append(costs[i].times, took)
			if costs[i].peak, err = s.qis.peakMegabytes(); err != nil {
				return nil, err
			}
		}
	}
	return costs, nil
}

func (s joinedSources) measureFiltered(ctx context.Context, j filteredJoin, card *scorecard) error {
	want, err := s.rightAnswer(ctx, j.sql())
	if err != nil {
		return err
	}
	answer, err := s.qis.post(ctx, requestOf("{ result: "+j.name+" { id name amount } }"), true)
	if err != nil {
		return err
	}
	if err := sameJSON(answer.Data.Result, []byte(want)); err != nil {
		return err
	}
	rows, counts := 0, 0
	for _, step := range answer.Extensions.Explain {
		switch {
		case step.Source != j.other:
		case step.Rows == 1 && strings.HasPrefix(strings.ToLower(step.Text), "select count("):
			counts++ // The planner asked for a size, and no row of the table left.
		default:
			rows += step.Rows
		}
	}
	card.judge("Join of "+j.title, fmt.Sprintf("%d rows from %s (counts: %d)", rows, j.other, counts),
		fmt.Sprintf("its %d matches", j.matches), rows == j.matches)
	return nil
}
