package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

const (
	// warmUp fills pools and plan caches, and lets Node compile.
	warmUp        = 2 * time.Second
	mostMegabytes = 100
)

// runSpeed checks every contender on every work, and then measures them or holds them for profiling.
func runSpeed(ctx context.Context, l *lab, o options, card *scorecard) error {
	if _, err := exec.LookPath("wrk"); err != nil {
		return fmt.Errorf("install wrk (apt-get install wrk): %w", err)
	}
	data, err := l.loadChinook(ctx)
	if err != nil {
		return err
	}
	contenders, err := l.startContenders(ctx, o.contenders, data)
	for _, c := range contenders {
		defer c.stop()
	}
	if err != nil {
		return err
	}

	progress("Checking the answers")
	entries := make([][]entry, len(o.works))
	for i, w := range o.works {
		if entries[i], err = l.check(ctx, w, contenders, data.music); err != nil {
			return err
		}
	}
	if o.hold {
		l.hold(ctx, o, data, entries)
		return nil
	}

	fmt.Printf("Medians of %d rounds of %s, with %d connections. CPU is for one request. Memory is the peak so far.\n", o.rounds, o.duration, connections)
	for i, w := range o.works {
		results, err := l.race(ctx, entries[i], o, data.music)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		printResults(w, results)
		if o.against != "" {
			compareRequests(w, results)
		}
		judgeSpeed(w, results, card)
	}
	return judgeMemory(contenders, card)
}

// result is an entry's turns at one work.
type result struct {
	name      string
	turns     []turn
	megabytes float64
}

// race gives each entry a turn in each round, and starts each round with a different one.
func (l *lab) race(ctx context.Context, entries []entry, o options, db database) (results []result, err error) {
	for _, e := range entries {
		if _, err := l.load(ctx, e, min(warmUp, o.duration), db); err != nil {
			return nil, err
		}
		results = append(results, result{name: e.name})
	}
	for round := range o.rounds {
		for place := range entries {
			i := (round + place) % len(entries)
			measured, err := l.load(ctx, entries[i], o.duration, db)
			if err != nil {
				return nil, err
			}
			results[i].turns = append(results[i].turns, measured)
			if results[i].megabytes, err = entries[i].peakMegabytes(); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

func (r result) rates() []float64 { return each(r.turns, func(t turn) float64 { return t.rate }) }

func each[Turn, T any](turns []Turn, figure func(Turn) T) (figures []T) {
	for _, t := range turns {
		figures = append(figures, figure(t))
	}
	return figures
}

func median[T float64 | time.Duration](values []T) T {
	sorted := slices.SortedFunc(slices.Values(values), cmp.Compare)
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func judgeSpeed(w work, results []result, card *scorecard) {
	rates := map[string]float64{}
	for _, r := range results {
		rates[r.name] = median(r.rates())
	}
	ours, ran := rates[qisName]
	if !ran {
		return
	}
	if ruled, ran := rates[ruledName]; ran {
		cost := 1 - ruled/ours
		card.judge(w.name+": cost of a key and row rules", fmt.Sprintf("%.1f%%", 100*cost), "under 10%", cost < 0.1)
	}
	if theirs, ran := rates[handlerName]; ran {
		card.judge(w.name+" against the handler", fmt.Sprintf("%.1f%%", 100*ours/theirs),
			fmt.Sprintf("at least %.0f%%", 100*ofHandler), ours/theirs >= ofHandler)
	}
	if theirs, ran := rates[postGraphileName]; ran {
		card.judge(w.name+" against PostGraphile", fmt.Sprintf("%.2f times", ours/theirs),
			fmt.Sprintf("at least %.0f times", w.timesPostGraphile), ours/theirs >= w.timesPostGraphile)
	}
}

func judgeMemory(contenders []contender, card *scorecard) error {
	i := slices.IndexFunc(contenders, func(c contender) bool { return c.name == qisName })
	if i < 0 {
		return nil
	}
	return card.judgePeak("Peak memory under load", contenders[i].server, mostMegabytes)
}

// hold prints what a profiler needs, and waits for a signal.
func (l *lab) hold(ctx context.Context, o options, data chinook, entries [][]entry) {
	fmt.Printf("\nmusic: %s\nsales: %s\nPrograms and configuration: %s\n", data.music.url, data.sales.url, l.scratch)
	for i, w := range o.works {
		fmt.Printf("\n# %s: %s\n", w.name, w.title)
		for _, e := range entries[i] {
			fmt.Printf("%s  # %s, process %d\n", l.wrk(ctx, e, o.duration), e.name, e.pid())
		}
	}
	fmt.Printf("\nHolding until Ctrl-C, or: kill %d\n", os.Getpid())
	<-ctx.Done()
}
