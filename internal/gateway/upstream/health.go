package upstream

import (
	"errors"
	"slices"

	"qis/catalog"
	"qis/sources"
)

// Health is how the last check of a source went, or a statement since.
type Health struct {
	Name string
	// Kind is that of its Config.
	Kind string
	// Captured says that the catalog has a schema for the source, from this run or an earlier one.
	Captured bool
	Err      error
	// Problems are the parts of the source that cannot be served.
	Problems   []string
	Questions  []catalog.OpenQuestion
	PassedOver []catalog.PassedFile
	// Refusals holds, by table, why one that has never been read cannot be.
	Refusals map[catalog.TableName]string
	// copied says that the source answers from a copy, of which staleTables could not be brought up to date.
	copied      bool
	staleTables []catalog.TableName
	// ofStatement says that Err is a statement's.
	ofStatement bool
	// timedOut says that the last check got no answer in time.
	timedOut bool
}

// Health is immutable. It leaves Captured for whoever has the catalog to say.
func (s *Source) Health() *Health { return s.health.Load() }

// unresponsive is the error of a source that the watcher has found not to answer in time, or nil.
// A request is not sent to it, since it would only wait.
func (s *Source) unresponsive() error {
	if health := s.Health(); health.timedOut && s.polled {
		return sources.Unavailable.Wrap(health.Err)
	}
	return nil
}

// Stale reports whether a table is answered from a copy that the last check could not bring up to date.
func (h *Health) Stale(table catalog.TableName) bool {
	return h.copied && (h.Err != nil || slices.Contains(h.staleTables, table))
}

// Question finds the first open question of a table or column, whatever its topic.
func (h *Health) Question(of catalog.Subject) (catalog.OpenQuestion, bool) {
	for _, open := range h.Questions {
		if open.Table == of.Table && open.Column == of.Column {
			return open, true
		}
	}
	return catalog.OpenQuestion{}, false
}

// NoteCheck records the outcome of a check, and logs what is new in it. schema is nil if there was no capture.
func (s *Source) NoteCheck(schema *catalog.Schema, err error) {
	now := s.Health().with(err)
	now.timedOut = errors.Is(err, errNoAnswer)
	if schema != nil {
		s.LastCapture = schema
		now = s.healthAfter(schema)
	}
	s.logHealth(s.health.Swap(now), now)
}

func (h Health) with(err error) *Health {
	h.Err = err
	h.ofStatement = false
	h.timedOut = false
	return &h
}

// healthAfter is the health of a source that has just been captured. It logs what is new.
func (s *Source) healthAfter(schema *catalog.Schema) *Health {
	old := s.Health()
	now := &Health{Name: s.Name, Questions: schema.Questions, PassedOver: schema.PassedOver, Refusals: map[catalog.TableName]string{}, copied: schema.Copied}
	for _, problem := range schema.Problems {
		if problem.Stale {
			now.staleTables = append(now.staleTables, problem.Table)
		} else {
			now.Refusals[problem.Table] = problem.Message
		}
		if slices.Contains(now.Problems, problem.Message) {
			continue
		}
		now.Problems = append(now.Problems, problem.Message)
		if !slices.Contains(old.Problems, problem.Message) {
			s.log.Warn("part of a source cannot be served", "problem", problem.Message)
		}
	}
	for _, open := range now.Questions {
		if before, _ := old.Question(open.Subject); before.Topic != open.Topic {
			s.log.Warn("a file can be read in two ways", "element", open.Element(), "question", open.Message, "evidence", open.Evidence)
		}
	}
	for _, passed := range now.PassedOver {
		if !slices.Contains(old.PassedOver, passed) {
			s.log.Info("a file is passed over", "file", passed.Name, "reason", passed.Reason)
		}
	}
	return now
}

// noteStatement keeps a source's health true between checks, of which there may be none. err is the statement's.
func (s *Source) noteStatement(err error) {
	old := s.health.Load()
	switch {
	case old.copied: // a copy answers whatever has become of its source
		return
	case err == nil && old.Err != nil && (old.ofStatement || !s.polled && sources.FailureOf(old.Err) == sources.Unavailable):
	case err != nil && old.Err == nil && sources.FailureOf(err) == sources.Unavailable:
	default:
		return
	}
	now := old.with(err)
	now.ofStatement = err != nil
	if s.health.CompareAndSwap(old, now) {
		s.logHealth(old, now)
	}
}

func (s *Source) logHealth(old, now *Health) {
	switch wasUp := old.Err == nil; {
	case wasUp && now.Err != nil:
		s.log.Warn("a source cannot be read", "error", now.Err)
	case !wasUp && now.Err == nil:
		s.log.Info("a source is back")
	}
}
