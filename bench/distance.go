package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"qis/internal/testkit/relay"
)

const (
	distance = 5 * time.Millisecond
	// mostLatency is the target, as a multiple of the handler's.
	mostLatency = 1.2
)

// measureDistance times Q3, one request at a time, with the databases a round trip of 5 ms away.
func measureDistance(ctx context.Context, l *lab, card *scorecard) error {
	data, err := l.loadChinook(ctx)
	if err != nil {
		return err
	}
	for _, db := range []*database{&data.music, &data.sales} {
		wire, err := relay.Start(db.url, distance)
		if err != nil {
			return err
		}
		defer wire.Close()
		db.url = wire.URL
	}
	contenders, err := l.startContenders(ctx, []string{qisName, handlerName}, data)
	for _, c := range contenders {
		defer c.stop()
	}
	if err != nil {
		return err
	}
	q3 := works[slices.IndexFunc(works, func(w work) bool { return w.name == "Q3" })]
	if _, err := l.check(ctx, q3, contenders, data.music); err != nil {
		return err
	}

	times := map[string][]time.Duration{}
	for _, n := range q3.values {
		for _, c := range contenders {
			start := time.Now()
			if _, err := c.post(ctx, q3.request(q3.qis, n), false); err != nil {
				return err
			}
			times[c.name] = append(times[c.name], time.Since(start))
		}
	}
	ours, theirs := median(times[qisName]).Seconds(), median(times[handlerName]).Seconds()
	measured := fmt.Sprintf("%.2f times (%.1f ms against %.1f)", ours/theirs, 1000*ours, 1000*theirs)
	card.judge("Q3's latency at a distance, against the handler", measured, fmt.Sprintf("at most %.1f times", mostLatency), ours/theirs <= mostLatency)
	return nil
}
