package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	slowView    = "CREATE VIEW slow AS SELECT 1 AS id FROM pg_sleep(60)"
	slowRequest = "{ result: x_slow { id } }"
	sleeping    = "EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep')"
	// stopPatience is far less than the statement would run if left alone.
	stopPatience = 3 * time.Second
)

func measureCancellation(ctx context.Context, l *lab, card *scorecard) error {
	for _, ending := range []struct {
		name, what, timeout string
		hangUp              bool
	}{
		{"hang_up", "Statement after its client hangs up", "2m", true},
		{"time_out", "Statement after its request times out", "1s", false},
	} {
		db, err := l.create(ctx, ending.name, slowView)
		if err != nil {
			return err
		}
		qis, err := l.startQis(ctx, ending.name, fmt.Sprintf("sources: {x: {url: %q}}\ntimeout: %s", db.url, ending.timeout))
		if err != nil {
			return err
		}
		if err = endSlowRequest(ctx, qis, db, ending.hangUp); err == nil {
			err = judgeStop(ctx, ending.what, db, card)
		}
		qis.stop()
		if err != nil {
			return err
		}
	}
	return nil
}

// endSlowRequest sees the slow statement running, and returns once its request is over.
func endSlowRequest(ctx context.Context, qis *server, db database, hangUp bool) error {
	requestCtx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	answered := make(chan response, 1)
	go func() {
		answer, _ := qis.ask(requestCtx, slowRequest)
		answered <- answer
	}()
	if seen, err := db.await(ctx, sleeping, 5*time.Second); !seen {
		cancel()
		return errors.Join(fmt.Errorf("the slow statement was not seen to run; the answer was %q", (<-answered).body), err)
	}
	if hangUp {
		return nil
	}
	if answer := <-answered; len(answer.Errors) == 0 || answer.Errors[0].Extensions.Code != "TIMEOUT" {
		return fmt.Errorf("expected TIMEOUT, and the answer was %q", answer.body)
	}
	return nil
}

func judgeStop(ctx context.Context, what string, db database, card *scorecard) error {
	start := time.Now()
	stopped, err := db.await(ctx, "NOT "+sleeping, stopPatience)
	if err != nil {
		return err
	}
	state := "still runs"
	if stopped {
		state = "gone"
	}
	card.judge(what, state+" after "+rounded(time.Since(start)), "cancelled", stopped)
	return nil
}
