package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"qis/internal/cli/demo/service"
)

// The targets, as multiples of the better of the other two gateways.
const timesForCPU, timesForLarge = 8, 3

// hiveName is the one contender that writes an object's members in the order in which their fetches end.
const hiveName = "hive"

var routerNames = []string{"apollo", hiveName}

// measureFederation puts four subgraphs behind qis, Apollo Gateway and Hive Gateway.
func measureFederation(ctx context.Context, l *lab, card *scorecard) error {
	subgraphs, err := startShop()
	if err != nil {
		return err
	}
	defer subgraphs.close()
	contenders, err := l.startRouters(ctx, subgraphs)
	for _, c := range contenders {
		defer c.stop()
	}
	if err != nil {
		return err
	}
	var entries []entry
	for _, c := range contenders {
		e, err := l.checkRouter(ctx, c, subgraphs)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		entries = append(entries, e)
	}
	const nodeWarmUp = 10 * time.Second
	for _, e := range entries[1:] {
		if _, err := l.load(ctx, e, nodeWarmUp, database{}); err != nil {
			return err
		}
	}
	results, err := l.race(ctx, entries, options{duration: 3 * time.Second, rounds: 3}, database{})
	if err != nil {
		return err
	}
	printResults(work{name: "Federation", title: "a nested query over four subgraphs"}, results)
	cpu := each(results, func(r result) time.Duration {
		return median(each(r.turns, func(t turn) time.Duration { return t.serverTime }))
	})
	times := float64(slices.Min(cpu[1:])) / float64(cpu[0])
	card.judge("Federation: requests for each second of CPU", fmt.Sprintf("%.1f times", times), fmt.Sprintf("at least %d times", timesForCPU), times >= timesForCPU)
	if err := card.judgePeak("Federation: peak memory under load", contenders[0].server, mostMegabytes); err != nil {
		return err
	}
	return measureLargeAnswer(ctx, contenders, subgraphs, card)
}

// startRouters gives qis first. It returns those that it started, even with an error.
func (l *lab) startRouters(ctx context.Context, subgraphs *shop) (started []contender, _ error) {
	config := "sources:\n"
	var named []string
	for name, server := range subgraphs.servers {
		config += fmt.Sprintf("  %s: {url: %q}\n", name, "graphql+"+server.URL)
		named = append(named, name+"="+server.URL)
	}
	qis, err := l.startQis(ctx, "federation", config)
	if err != nil {
		return nil, err
	}
	started = append(started, contender{qisName, qis})
	routers, err := l.installNodePackage(ctx, "routers", "@apollo/gateway", "@graphql-hive/gateway-runtime")
	if err != nil {
		return started, err
	}
	for _, name := range routerNames {
		router, err := routers.start(ctx, append([]string{name}, named...)...)
		if err != nil {
			return started, err
		}
		started = append(started, contender{name, router})
	}
	return started, nil
}

// exchange asks a gateway, and compares its data with that of the whole schema.
func (s *shop) exchange(ctx context.Context, c contender, request service.Request) (asked, answered []byte, _ error) {
	asked, _ = json.Marshal(request) // it holds only text and numbers
	answer, err := c.post(ctx, asked, false)
	if err != nil {
		return nil, nil, err
	}
	var got, want struct{ Data json.RawMessage }
	_ = json.Unmarshal(answer.body, &got) // post has read it once
	_ = json.Unmarshal(s.whole.Answer(request), &want)
	return asked, answer.body, sameJSON(got.Data, want.Data)
}

func (l *lab) checkRouter(ctx context.Context, c contender, subgraphs *shop) (entry, error) {
	var exchanges []byte
	for n := range shopSize - 5 {
		asked, answered, err := subgraphs.exchange(ctx, c, service.Request{Query: heavyQuery, Variables: service.Object{"n": n}})
		if err != nil {
			return entry{}, err
		}
		exchanges = fmt.Appendf(exchanges, "%d %d\n%s%s", len(asked), len(answered), asked, answered)
	}
	e := entry{c, filepath.Join(l.scratch, "federation-"+c.name)}
	return e, os.WriteFile(e.exchanges, exchanges, 0o600)
}

// measureLargeAnswer times one request at a time, from its sending to the last byte of its answer.
func measureLargeAnswer(ctx context.Context, contenders []contender, subgraphs *shop, card *scorecard) error {
	const rounds = 5
	var medians []time.Duration
	for _, c := range contenders {
		asked, checked, err := subgraphs.exchange(ctx, c, service.Request{Query: largeQuery})
		if err != nil {
			return fmt.Errorf("%s: %.300w", c.name, err)
		}
		var times []time.Duration
		for range rounds {
			took, err := c.time(ctx, asked, checked)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			times = append(times, took)
		}
		medians = append(medians, median(times))
		card.note(fmt.Sprintf("An answer of %.1f MB through %s", float64(len(checked))/1e6, c.name), rounded(median(times)))
	}
	times := float64(slices.Min(medians[1:])) / float64(medians[0])
	card.judge("Federation: the large answer", fmt.Sprintf("%.1f times", times), fmt.Sprintf("at least %d times", timesForLarge), times >= timesForLarge)
	return nil
}
