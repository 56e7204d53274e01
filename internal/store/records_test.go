package store

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"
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

func TestWatchAndLeadGoOnAfterAPanic(t *testing.T) {
	s, err := Open(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	records := RecordsOf[int](s, "number")
	if err := records.Set(t.Context(), map[string]*int{"one": new(1)}); err != nil {
		t.Fatal(err)
	}
	for name, loop := range map[string]func(ctx context.Context, work func()){
		"Watch": func(ctx context.Context, work func()) {
			records.Watch(ctx, func(context.Context) error {
				work()
				return nil
			})
		},
		"Lead": func(ctx context.Context, work func()) { s.Lead(ctx, "work", func(context.Context) { work() }) },
	} {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		turns := 0
		loop(ctx, func() {
			turns++
			if turns == 1 {
				panic("the first turn")
			}
			stop()
		})
		if turns != 2 {
			t.Errorf("%s took %d turns, want 2", name, turns)
		}
	}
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
