//go:build linux

package simulation

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

var (
	firstSeed  = flag.Int("first-seed", 0, "the seed of the first episode")
	migrations = flag.Int("migrations", 72, "how many migrations to apply in all")
	length     = flag.Int("length", 8, "how many migrations each episode has")
	only       = flag.String("only", "", "apply only the kinds of migration that match this regular expression")
	together   = flag.Int("together", 4, "how many episodes run at once")
	watch      = flag.Duration("watch", 200*time.Millisecond, "qis's --watch; raise it on a busy machine")
	keepGoing  = flag.Bool("keep-going", false, "go on with an episode after a fault, which later faults may then follow from")
	showRows   = flag.Bool("show-rows", false, "on a failure, also print the statements that changed rows")
)

func TestMigrationsGiveNoWrongAnswerAndNoLeak(t *testing.T) {
	counts := newTally()
	var episodes errgroup.Group
	episodes.SetLimit(*together)
	seed := *firstSeed
	for left := *migrations; left > 0; left -= *length {
		own := seed
		episodes.Go(func() error {
			t.Run(fmt.Sprintf("seed=%d", own), func(t *testing.T) {
				newEpisode(t, own, counts).play(min(left, *length))
			})
			return nil
		})
		seed++
	}
	_ = episodes.Wait()
	t.Log("\n" + counts.String())
}
