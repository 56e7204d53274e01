package rest

import (
	"sync"
)

// doubt is what reads have shown of one list since it was captured.
type doubt struct {
	// misfits are the rows of pages that could not be read.
	misfits [][]byte
	// news are the rows of a page that could, and that show something new.
	news [][]byte
	// moved says that the list was not where it should be.
	moved bool
}

// doubts holds them by the origins of their lists, until a capture takes them.
type doubts struct {
	mutex  sync.Mutex
	byList map[string]doubt
}

// add keeps little, as whatever is left out will be met again.
func (d *doubts) add(origin string, more doubt) {
	const enoughRows = 1000
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.byList == nil {
		d.byList = map[string]doubt{}
	}
	kept := d.byList[origin]
	if len(kept.misfits) < enoughRows {
		kept.misfits = append(kept.misfits, more.misfits...)
	}
	if more.news != nil {
		kept.news = more.news
	}
	kept.moved = kept.moved || more.moved
	d.byList[origin] = kept
}

// pending reports whether there is any doubt, and whether one has failed a read.
func (d *doubts) pending() (some, urgent bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, kept := range d.byList {
		urgent = urgent || kept.moved || kept.misfits != nil
	}
	return len(d.byList) > 0, urgent
}

func (d *doubts) take() map[string]doubt {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	taken := d.byList
	d.byList = nil
	return taken
}
