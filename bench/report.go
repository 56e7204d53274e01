package main

import (
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"
)

func newTable() *tabwriter.Writer { return tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0) }

func printResults(w work, results []result) {
	fmt.Printf("\n%s: %s\n", w.name, w.title)
	table := newTable()
	defer table.Flush()
	fmt.Fprintln(table, "\trequests/s\trange\tp99 ms\tserver CPU µs\tdatabase CPU µs\tmemory MB")
	for _, r := range results {
		rates := r.rates()
		p99 := median(each(r.turns, func(t turn) time.Duration { return t.p99 }))
		server := median(each(r.turns, func(t turn) time.Duration { return t.serverTime }))
		database := median(each(r.turns, func(t turn) time.Duration { return t.databaseTime }))
		fmt.Fprintf(table, "%s\t%.0f\t%.0f to %.0f\t%.1f\t%d\t%d\t%.0f\n", r.name, median(rates), slices.Min(rates), slices.Max(rates),
			p99.Seconds()*1000, server.Microseconds(), database.Microseconds(), r.megabytes)
	}
}

// scorecard collects what was measured of qis, beside the targets.
type scorecard struct {
	lines        []string
	met, targets int
}

// note records a figure that has no target.
func (s *scorecard) note(what, measured string) {
	s.lines = append(s.lines, what+"\t"+measured+"\t\t")
}

func (s *scorecard) judge(what, measured, target string, met bool) {
	verdict := "MISSED"
	if s.targets++; met {
		verdict = "met"
		s.met++
	}
	s.lines = append(s.lines, what+"\t"+measured+"\t"+target+"\t"+verdict)
}

func (s *scorecard) judgeTime(what string, took, limit time.Duration) {
	s.judge(what, rounded(took), "under "+limit.String(), took < limit)
}

func (s *scorecard) judgePeak(what string, qis *server, limit float64) error {
	peak, err := qis.peakMegabytes()
	if err == nil {
		s.judge(what, fmt.Sprintf("%.0f MB", peak), fmt.Sprintf("under %.0f MB", limit), peak < limit)
	}
	return err
}

func rounded(d time.Duration) string { return d.Round(time.Millisecond).String() }

func (s *scorecard) print() {
	if len(s.lines) == 0 {
		return
	}
	table := newTable()
	fmt.Fprintln(table, "\nqis\tMeasured\tTarget\t")
	for _, line := range s.lines {
		fmt.Fprintln(table, line)
	}
	_ = table.Flush()
	fmt.Printf("\n%d of %d targets met\n", s.met, s.targets)
}
