package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const connections = 16

// turn is what one run of wrk measured.
type turn struct {
	rate float64
	p99  time.Duration
	// serverTime and databaseTime are processor time for one request.
	serverTime, databaseTime time.Duration
}

func (l *lab) wrk(ctx context.Context, e entry, duration time.Duration) *exec.Cmd {
	return exec.CommandContext(ctx, "wrk", "-t1", fmt.Sprintf("-c%d", connections), fmt.Sprintf("-d%.0fs", duration.Seconds()),
		"--timeout", "30s", "-s", filepath.Join(l.module, "bench", "wrk.lua"), e.url, "--", e.exchanges, e.key, fmt.Sprint(e.name == hiveName))
}

// load gives an entry one turn under wrk.
func (l *lab) load(ctx context.Context, e entry, duration time.Duration, db database) (turn, error) {
	backendsBefore, err := db.backendTimes(ctx)
	if err != nil {
		return turn{}, err
	}
	serverBefore := readProcessorTimes(e.pid())
	printed, err := output(l.wrk(ctx, e, duration))
	if err != nil {
		return turn{}, err
	}
	server := readProcessorTimes(e.pid())
	backends, err := db.backendTimes(ctx)
	if err != nil {
		return turn{}, err
	}

	var requests, micros, p99, failed int64
	_, totals, _ := strings.Cut(printed, "Totals: ")
	_, err = fmt.Sscanf(totals, "%d requests, %d us, p99 %d us, %d failed", &requests, &micros, &p99, &failed)
	if err != nil || failed > 0 || requests == 0 {
		return turn{}, fmt.Errorf("%s failed under load:\n%s", e.name, printed)
	}
	return turn{
		rate:         float64(requests) / float64(micros) * 1e6,
		p99:          time.Duration(p99) * time.Microsecond,
		serverTime:   server.since(serverBefore) / time.Duration(requests),
		databaseTime: backends.since(backendsBefore) / time.Duration(requests),
	}, e.settle(ctx)
}

// settle waits for the server to finish the requests that wrk left behind, so that they take nothing from the next turn.
func (s *server) settle(ctx context.Context) error {
	const idle = 10 * time.Millisecond
	for range 50 {
		before := readProcessorTimes(s.pid())
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
		if readProcessorTimes(s.pid()).since(before) <= idle {
			break
		}
	}
	return nil
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
