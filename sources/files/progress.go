package files

import (
	"fmt"
	"sync/atomic"
	"time"

	"qis/internal/panics"
)

// progress is how far the load of one file has come: a stage, and a share of that stage.
type progress struct {
	stage       atomic.Pointer[string]
	done, total atomic.Int64
}

func (p *progress) enter(stage string) {
	p.stage.Store(&stage)
	p.begin(0)
}

func (p *progress) begin(total int64) {
	p.done.Store(0)
	p.total.Store(total)
}

func (p *progress) reach(done int64) { p.done.Store(done) }

func (p *progress) String() string {
	if total := p.total.Load(); total > 0 {
		return fmt.Sprintf("%s, %d%%", *p.stage.Load(), min(100, 100*p.done.Load()/total))
	}
	return *p.stage.Load()
}

// reportEvery is also how long a load stays silent.
var reportEvery = 500 * time.Millisecond

// report calls show until stop, which clears what was shown.
func (p *progress) report(file string, show func(status string)) (stop func()) {
	p.enter("reading")
	if show == nil {
		return func() {}
	}
	ticker, stopped := time.NewTicker(reportEvery), make(chan struct{})
	var reporting panics.Group
	reporting.Go(func() {
		for {
			select {
			case <-ticker.C:
				show(fmt.Sprintf("%s: %s", file, p))
			case <-stopped:
				show("")
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(stopped)
		reporting.Wait()
	}
}
