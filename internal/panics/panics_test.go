package panics

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
)

func explode() { panic("a secret value") }

func newLog() (*slog.Logger, *bytes.Buffer) {
	var lines bytes.Buffer
	return slog.New(slog.NewTextHandler(&lines, nil)), &lines
}

func TestCatchLogsThePanicAndKeepsItsValueFromTheCaller(t *testing.T) {
	log, lines := newLog()
	err := Catch(log, "a capture", func() error {
		explode()
		return nil
	})
	if _, ok := errors.AsType[*Error](err); !ok || strings.Contains(err.Error(), "secret") {
		t.Errorf("the error is %v", err)
	}
	for _, want := range []string{"a capture panicked", "a secret value", "panics.explode"} {
		if !strings.Contains(lines.String(), want) {
			t.Errorf("the log lacks %q: %s", want, lines)
		}
	}
	if err := Catch(log, "a capture", func() error { return io.EOF }); !errors.Is(err, io.EOF) {
		t.Errorf("an ordinary error became %v", err)
	}
}

func TestGroupPassesOnTheStackOfItsWorker(t *testing.T) {
	log, lines := newLog()
	otherFinished := false
	finished := Run(log, "a request", func() {
		var outer Group
		outer.Go(func() {
			var inner Group
			inner.Go(explode)
			inner.Wait()
		})
		outer.Go(func() { otherFinished = true })
		outer.Wait()
	})
	if finished || !otherFinished || !strings.Contains(lines.String(), "panics.explode") {
		t.Errorf("finished: %v, the other worker finished: %v, log: %s", finished, otherFinished, lines)
	}
}

func TestRestartRunsALoopAgainUntilItReturnsOrIsCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, _ := newLog()
		starts := 0
		Restart(t.Context(), log, "a watcher", func() {
			starts++
			if starts < 3 {
				explode()
			}
		})
		if starts != 3 {
			t.Errorf("the loop started %d times, want 3", starts)
		}

		ctx, cancel := context.WithCancel(t.Context())
		Restart(ctx, log, "a watcher", func() {
			starts++
			cancel()
			explode()
		})
		if starts != 4 {
			t.Errorf("a cancelled loop started %d times, want once", starts-3)
		}
	})
}
