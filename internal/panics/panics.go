// Package panics keeps a fault in one piece of work from ending the process.
//
// Every goroutine that qis starts runs under Catch, Run or Restart, or belongs to a Group.
// The work must release its locks and turns with defer, as it must for an early return.
package panics

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// restartPause keeps a loop that panics at once from spinning and flooding the log.
const restartPause = time.Second

// Error is a panic that was stopped. Its message is fit for clients: Value, which may hold data, is only logged.
type Error struct {
	Value any
	// Stack is that of the goroutine where the panic began.
	Stack []byte
}

func (*Error) Error() string { return "qis has a fault, which it has logged" }

// Log records what recover returned. Call it from the deferred function, while the stack still shows the panic.
// what names the work, as in "a capture". A nil log stands for the default one.
func Log(ctx context.Context, log *slog.Logger, what string, recovered any) *Error {
	fault := errorOf(recovered)
	cmp.Or(log, slog.Default()).ErrorContext(ctx, what+" panicked", "reason", fault.Value, "stack", string(fault.Stack))
	return fault
}

// errorOf keeps the first stack of a panic that a Group has passed on.
func errorOf(recovered any) *Error {
	if fault, ok := recovered.(*Error); ok {
		return fault
	}
	return &Error{Value: recovered, Stack: debug.Stack()}
}

// Catch returns the error of work. If work panics, Catch logs that and returns an *Error.
func Catch(log *slog.Logger, what string, work func() error) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = Log(context.Background(), log, what, recovered)
		}
	}()
	return work()
}

// Run is Catch for work that has no error to give. It reports whether work came to its end.
func Run(log *slog.Logger, what string, work func()) (finished bool) {
	_ = Catch(log, what, func() error {
		work()
		finished = true
		return nil
	})
	return finished
}

// Restart runs a background loop, and starts it again after each panic, until it returns or ctx ends.
func Restart(ctx context.Context, log *slog.Logger, what string, loop func()) {
	for !Run(log, what, loop) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(restartPause):
		}
	}
}

// Group is a sync.WaitGroup for the workers of one task. A worker's panic becomes that of the goroutine
// that waits, and so fails the task as if it had no workers. The zero Group is ready.
type Group struct {
	workers sync.WaitGroup
	fault   atomic.Pointer[Error]
}

// Go runs work on a new goroutine.
func (g *Group) Go(work func()) {
	g.workers.Go(func() {
		defer func() {
			if recovered := recover(); recovered != nil {
				g.fault.CompareAndSwap(nil, errorOf(recovered))
			}
		}()
		work()
	})
}

// Wait waits for all the workers, and then panics with the *Error of the first that panicked.
func (g *Group) Wait() {
	g.workers.Wait()
	if fault := g.fault.Load(); fault != nil {
		panic(fault)
	}
}
