package sqlite

import "time"

// A connection to a file in WAL mode holds a lock for as long as it is open. While it does, the owner cannot leave
// that mode, and the owner's last connection leaves its commits in the -wal, which would corrupt a file that is
// then renamed into place. So sessions on such a file are closed as soon as none is in use, unless reads come so fast that this would slow them.
const (
	// Sessions are kept after busyReads reads in a row with no pause of linger, and until there is one.
	busyReads = 16
	linger    = 10 * time.Millisecond
	// drainWait is how long new reads wait for the running ones, so that the -wal can be cleared away.
	// After a drain that did not clear it, there is no other for drainPause.
	drainWait  = 20 * time.Millisecond
	drainPause = time.Second
)

// walState is what a connector knows of WAL mode. The connector's mutex guards it.
type walState struct {
	// expected says that the file was in WAL mode when it was last opened.
	expected bool
	// log is the -wal that sessions last had open, or nil.
	log *walFile

	// reads counts the reads since the last pause, and rested is when a session was last released.
	reads  int
	rested time.Time
	timer  *time.Timer

	// drained is set during a drain, and closed at its end.
	drained   chan struct{}
	nextDrain time.Time
}

// noteStart is called when a read starts and no other is running.
func (w *walState) noteStart() {
	if time.Since(w.rested) >= linger {
		w.reads = 0
	}
}

// rest follows each release. It closes the idle sessions now, or sees to it that a pause will.
func (c *Connector) rest() {
	w := &c.wal
	w.reads++
	if c.active == 0 && (w.reads < busyReads || w.drained != nil) {
		c.closeIdle()
		c.endDrain(w.log.hasFrames())
	}
	w.rested = time.Now()
	switch {
	case len(c.idle) == 0:
	case w.timer == nil:
		w.timer = time.AfterFunc(linger, c.closeAfterPause)
	default:
		w.timer.Reset(linger)
	}
}

func (c *Connector) closeAfterPause() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.wal.rested) >= linger {
		c.closeIdle()
	}
}

// startDrain holds new reads back until all sessions have closed. Under steady load they otherwise never would.
func (c *Connector) startDrain() {
	if c.wal.drained == nil && time.Now().After(c.wal.nextDrain) {
		c.wal.drained = make(chan struct{})
	}
}

func (c *Connector) endDrain(failed bool) {
	if c.wal.drained == nil {
		return
	}
	close(c.wal.drained)
	c.wal.drained = nil
	if failed {
		c.wal.nextDrain = time.Now().Add(drainPause)
	}
}

// awaitDrain is called with the mutex held, and gives it up while it waits.
func (c *Connector) awaitDrain() {
	drained := c.wal.drained
	if drained == nil {
		return
	}
	c.mu.Unlock()
	select {
	case <-drained:
	case <-time.After(drainWait):
	}
	c.mu.Lock()
	if c.wal.drained == drained {
		c.endDrain(true)
	}
}
