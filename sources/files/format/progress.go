package format

import (
	"fmt"
	"sync/atomic"
	"time"

	"qis/internal/panics"
)

// Progress is how far the load of one file has come: a stage, and a share of that stage.
type Progress struct {
	stage       atomic.Pointer[string]
	done, total atomic.Int64
}

// Enter starts a stage.
func (p *Progress) Enter(stage string) {
	p.stage.Store(&stage)
	p.begin(0)
}

func (p *Progress) begin(total int64) {
	p.done.Store(0)
	p.total.Store(total)
}

func (p *Progress) reach(done int64) { p.done.Store(done) }

func (p *Progress) String() string {
	if total := p.total.Load(); total > 0 {
		return fmt.Sprintf("%s, %d%%", *p.stage.Load(), min(100, 100*p.done.Load()/total))
	}
	return *p.stage.Load()
}

// reportEvery is also how long a load stays silent.
const reportEvery = 500 * time.Millisecond

// Report calls show until stop, which clears what was shown.
func (p *Progress) Report(file string, show func(status string)) (stop func()) {
	p.Enter("reading")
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
