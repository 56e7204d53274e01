package store

import (
	"context"
	"errors"
	"sync"
	"testing"
)

func TestRecordUpdatesOfManyProcessesAddUp(t *testing.T) {
	eachEngine(t, func(t *testing.T, location string) {
		var group sync.WaitGroup
		for range 3 {
			counters := RecordsOf[int](open(t, location), "counter")
			group.Go(func() {
				for range 10 {
					check(counters.Update(t.Context(), "n", func(old *int) (*int, error) {
						if old == nil {
							return new(1), nil
						}
						return new(*old + 1), nil
					}))
				}
			})
		}
		group.Wait()
		equal(t, must(RecordsOf[int](open(t, location), "counter").List(t.Context())), []Record[int]{{"n", 30, 30}})
	})
}

func TestRecordChangesAreNoticed(t *testing.T) {
	eachEngine(t, func(t *testing.T, location string) {
		ctx, stop := context.WithCancel(t.Context())
		here, there := RecordsOf[string](open(t, location), "note"), RecordsOf[string](open(t, location), "note")
		check(there.Set(ctx, map[string]*string{"a": new("one"), "b": new("two")}))
		refused := errors.New("refused")
		equal(t, there.Update(ctx, "b", func(*string) (*string, error) { return nil, refused }), refused)
		var seen [][]Record[string]
		here.Watch(ctx, func(ctx context.Context) error {
			if seen = append(seen, must(here.List(ctx))); len(seen) == 2 {
				stop()
				return nil
			}
			return there.Set(ctx, map[string]*string{"a": nil})
		})
		equal(t, seen, [][]Record[string]{{{"a", 1, "one"}, {"b", 1, "two"}}, {{"b", 1, "two"}}})
	})
}
