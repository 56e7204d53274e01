package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"
)

// peakMegabytes is the most memory that the server has had resident since it started.
func (s *server) peakMegabytes() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid()))
	if err != nil {
		return 0, err
	}
	_, rest, _ := bytes.Cut(status, []byte("VmHWM:"))
	var kibibytes float64
	if _, err := fmt.Sscan(string(rest), &kibibytes); err != nil {
		return 0, fmt.Errorf("process %d reports no peak memory: %w", s.pid(), err)
	}
	return kibibytes * 1024 / 1e6, nil
}

// processorTimes holds the user and system time of processes, by id.
type processorTimes map[int]time.Duration

// readProcessorTimes leaves out any process that has ended.
func readProcessorTimes(pids ...int) processorTimes {
	times := processorTimes{}
	for _, pid := range pids {
		// Each thread's schedstat counts nanoseconds, where a process's stat counts hundredths of a second.
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
		for _, thread := range threads {
			stat, _ := os.ReadFile(thread)
			var running time.Duration
			_, _ = fmt.Sscan(string(stat), &running)
			times[pid] += running
		}
	}
	return times
}

func (now processorTimes) since(before processorTimes) (spent time.Duration) {
	for pid, total := range now {
		spent += total - before[pid]
	}
	return spent
}

// backendTimes is the processor time of every connection to the database's server.
func (db database) backendTimes(ctx context.Context) (processorTimes, error) {
	if db.Conn == nil { // the work reads no database
		return nil, nil
	}
	rows, _ := db.Query(ctx, "SELECT pid FROM pg_stat_activity WHERE backend_type = 'client backend'")
	pids, err := pgx.CollectRows(rows, pgx.RowTo[int])
	return readProcessorTimes(pids...), err
}
