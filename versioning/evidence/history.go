package evidence

import (
	"slices"
	"time"
)

// History is the samples of one table, oldest first: the latest, and the last before each of its recent changes.
type History []*Sample

const (
	maxSamples = 8
	retention  = 30 * 24 * time.Hour
)

// Latest is nil for a table that has never been sampled.
func (h History) Latest() *Sample {
	if len(h) == 0 {
		return nil
	}
	return h[len(h)-1]
}

// Before is the last sample from before a catalog version that has a column, or nil.
func (h History) Before(version int, column string) *Sample {
	for _, s := range slices.Backward(h) {
		if s.Version < version && s.Column(column) != nil {
			return s
		}
	}
	return nil
}

// TakenAt is the sample of a moment, or nil if that is no longer kept.
func (h History) TakenAt(moment time.Time) *Sample {
	for _, s := range h {
		if s.Taken.Equal(moment) {
			return s
		}
	}
	return nil
}

// Recent lists the samples that a change has ended within the last Day, and the latest.
func (h History) Recent(now time.Time) History {
	return slices.DeleteFunc(slices.Clone(h), func(s *Sample) bool { return !s.Until.IsZero() && now.Sub(s.Until) > Day })
}

// With is the history after rows have been read in a catalog version. changed says that the
// catalog has recorded a change of the table since the latest sample, which is then kept.
func (h History) With(rows *Rows, version int, changed bool) History {
	last := h.Latest()
	next := take(rows, version, last)
	if last == nil {
		return History{next}
	}
	comparison := Compare(last, rows, nil)
	altered := !sameDefinition(last, next)
	converted := false
	for i := range next.Columns {
		converted = comparison.noteMovement(&next.Columns[i], altered) || converted
	}
	kept := slices.Clone(h[:len(h)-1])
	// A rescaling UPDATE may also come before the retype that it belongs to.
	if changed || altered || converted {
		ended := *last
		ended.Until = next.Taken
		kept = append(kept, &ended)
	}
	kept = slices.DeleteFunc(kept, func(s *Sample) bool { return next.Taken.Sub(s.Until) > retention })
	kept = append(kept, next)
	return kept[max(0, len(kept)-maxSamples):]
}

// noteMovement records whether a column has held still since the sample, and reports whether a conversion explains that it has not.
func (c *Comparison) noteMovement(next *Column, altered bool) (converted bool) {
	p := c.pairs(next.Name, next.Name)
	if p == nil {
		return false
	}
	next.Watched = p.was.Watched
	next.Moved = p.was.Moved
	if len(p.rows) == 0 {
		return false
	}
	next.Watched = next.Watched || !altered
	counts := p.count()
	// An application updates a few rows of most columns. Only many at once are the mark of a counter.
	if 4*(counts.near+counts.other) < max(counts.comparable(), 1) {
		return false
	}
	if p.conversion(false) != nil {
		return true
	}
	if !altered || p.was.Type == next.Type {
		next.Moved = c.today.At.UTC()
	}
	return false
}

// WatchedUntil is when the last retype of a column stops being watched. It is zero if there has been none.
func (h History) WatchedUntil() (until time.Time) {
	latest := h.Latest()
	for _, s := range h {
		for _, was := range s.Columns {
			if now := latest.Column(was.Name); now != nil && (now.Type != was.Type || now.Native != was.Native) {
				until = s.Until.Add(Day)
			}
		}
	}
	return until
}
