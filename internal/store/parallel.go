package store

import (
	"cmp"
	"runtime"

	"qis/internal/panics"
)

// inParallel shares the work on some items among the processors. It is for the JSON of tables, which is most of a large catalog's start.
func inParallel[T any](items []T, work func(*T) error) error {
	errs := make([]error, min(runtime.GOMAXPROCS(0), len(items)))
	var workers panics.Group
	for worker := range errs {
		workers.Go(func() {
			for i := worker; i < len(items) && errs[worker] == nil; i += len(errs) {
				errs[worker] = work(&items[i])
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}
