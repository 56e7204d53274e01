package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// csvSource is a generated file with a key, and a link from each row to another.
type csvSource struct {
	name, config string
	rows         int
}

func (l *lab) writeCSV(rows int) (csvSource, error) {
	name := fmt.Sprint("csv", rows)
	path := filepath.Join(l.scratch, name+".csv")
	file, err := os.Create(path)
	if err != nil {
		return csvSource{}, err
	}
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, "id,referrer,name,city,price,quantity,paid,day,at,note")
	for i := range rows {
		fmt.Fprintf(out, "%d,%d,Person %[1]d,City %[3]d,%d.%02d,%d,%t,2024-%02d-%02d,2024-03-10T%02d:%02d:00Z,\"one, two\"\n",
			i, i*7919%rows, i%500, i%1000, i%100, i%17, i%2 == 0, 1+i%12, 1+i%28, i%24, i%60)
	}
	config := fmt.Sprintf(`sources: {s: {url: %q, keys: {%s: [id]}, names: {%[2]s: person}}}
links: [{from: s.%[2]s.referrer, to: s.%[2]s.id, name: referredBy, reverse: referred}]
`, path, name)
	return csvSource{name, config, rows}, errors.Join(out.Flush(), file.Close())
}

// csvCost is that of one start: until the first answer, and then of a lookup by key and link.
type csvCost struct {
	start, lookup time.Duration
	peak          float64
}

func (l *lab) serveCSV(ctx context.Context, source csvSource) (c csvCost, err error) {
	qis, err := l.startQis(ctx, source.name, source.config, "--watch", "0")
	if err != nil {
		return c, err
	}
	defer qis.stop()
	const lookup, found = "{ result: person_by_pk(id: 7919) { name referred { id } } }", `{"name":"Person 7919","referred":[{"id":1}]}`
	if _, err = qis.expect(ctx, lookup, found); err != nil {
		return c, err
	}
	c.start = time.Since(qis.started)
	times := make([]time.Duration, 51)
	for i := range times {
		if times[i], err = qis.expect(ctx, lookup, found); err != nil {
			return c, err
		}
	}
	if _, err = qis.expect(ctx, "{ result: person_aggregate { aggregate { count } } }", fmt.Sprintf(`{"aggregate":{"count":%d}}`, source.rows)); err != nil {
		return c, err
	}
	c.lookup = median(times)
	c.peak, err = qis.peakMegabytes()
	return c, err
}

func measureCSV(ctx context.Context, l *lab, card *scorecard) (err error) {
	var source csvSource
	var costs [2]csvCost
	for i, rows := range []int{100_000, 1_000_000} {
		if source, err = l.writeCSV(rows); err != nil {
			return err
		}
		if costs[i], err = l.serveCSV(ctx, source); err != nil {
			return err
		}
	}
	restart, err := l.serveCSV(ctx, source)
	if err != nil {
		return err
	}
	tenth, whole := costs[0], costs[1]
	show := func(c csvCost) string { return fmt.Sprintf("%s, %.0f MB", rounded(c.start), c.peak) }
	growth := whole.start.Seconds() / tenth.start.Seconds()
	card.note("CSV of 100,000 rows: start to first answer", show(tenth))
	card.judge("CSV of 1,000,000 rows: start to first answer", show(whole), "10 s, 300 MB", whole.start < 10*time.Second && whole.peak < 300)
	card.judge("CSV: growth in time", fmt.Sprintf("%.1f times", growth), fmt.Sprintf("10 times, %d with noise", linearGrowth), growth <= linearGrowth)
	card.judge("CSV: restart", show(restart), "no load: a tenth of the first start at most", restart.start <= whole.start/10)
	card.judge("CSV: lookup by key and link", fmt.Sprintf("%s (%s in a tenth of the rows)", whole.lookup, tenth.lookup),
		"no scan: 3 times at most", whole.lookup <= 3*tenth.lookup)
	return nil
}
