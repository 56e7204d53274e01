package live

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// counter is a source whose value rises every third poll.
type counter struct{ polls atomic.Int64 }

func (c *counter) poll(_ context.Context, before *int64) (*int64, bool) {
	value := (c.polls.Add(1) - 1) / 3
	if before != nil && *before == value {
		return before, false
	}
	return &value, false
}

func TestFollowersShareOnePollAndHearOnlyOfChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hub Hub[string, int64]
		var source counter
		var followers sync.WaitGroup
		ctx, cancel := context.WithTimeout(t.Context(), 8500*time.Millisecond)
		defer cancel()
		for range 1000 {
			followers.Go(func() {
				var heard []int64
				for value := range hub.Follow(ctx, "k", time.Second, source.poll) {
					heard = append(heard, *value)
				}
				if !slices.Equal(heard, []int64{0, 1, 2}) {
					t.Errorf("heard %v", heard)
				}
			})
		}
		followers.Wait()
		time.Sleep(time.Minute)
		if polls := source.polls.Load(); polls != 9 || len(hub.topics) > 0 {
			t.Errorf("%d polls, and %d topics are left", polls, len(hub.topics))
		}
	})
}

func TestSlowFollowerSkipsAndFirstFollowerMayLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hub Hub[string, int64]
		var source counter
		first, leave := context.WithTimeout(t.Context(), time.Second)
		defer leave()
		go func() { _ = slices.Collect(hub.Follow(first, "k", time.Second, source.poll)) }()
		synctest.Wait()
		var heard []int64
		for value := range hub.Follow(t.Context(), "k", time.Second, source.poll) {
			if heard = append(heard, *value); len(heard) == 2 {
				break
			}
			time.Sleep(30500 * time.Millisecond)
		}
		if !slices.Equal(heard, []int64{0, 10}) {
			t.Errorf("heard %v", heard)
		}
	})
}

func TestLastValueEndsThePoll(t *testing.T) {
	var hub Hub[string, int]
	for want := range 2 {
		heard := slices.Collect(hub.Follow(t.Context(), "k", time.Hour, func(context.Context, *int) (*int, bool) { return &want, true }))
		if len(heard) != 1 || *heard[0] != want {
			t.Errorf("poll %d gave %v", want, heard)
		}
	}
}

func TestAPollThatPanicsGoesOnAtItsNextTurn(t *testing.T) {
	var hub Hub[string, int]
	polls := 0
	poll := func(context.Context, *int) (*int, bool) {
		polls++
		if polls == 1 {
			panic("the first poll")
		}
		return new(polls), true
	}
	var heard []int
	for value := range hub.Follow(t.Context(), "key", time.Millisecond, poll) {
		heard = append(heard, *value)
	}
	if !slices.Equal(heard, []int{2}) {
		t.Errorf("the follower heard %v, want the second poll's value", heard)
	}
}
