package gateway

import (
	"slices"

	"qis/catalog"
	"qis/sources"
)

// SourceHealth is how the last check of a source went, or a statement since.
type SourceHealth struct {
	Name string
	// Captured says that the catalog has a schema for the source, from this run or an earlier one.
	Captured bool
	Err      error
	// Problems are the parts of the source that cannot be served.
	Problems []string
	// Warnings tell of what is served, but perhaps not as its owner meant it.
	Warnings []string
	// copied says that the source answers from a copy, of which staleTables could not be brought up to date.
	copied      bool
	staleTables []catalog.TableName
	// ofStatement says that Err is a statement's.
	ofStatement bool
}

// Health lists the sources in the order of the configuration.
func (g *Gateway) Health() []SourceHealth {
	gen := g.current.Load()
	health := make([]SourceHealth, len(gen.declared.watched))
	for i, source := range gen.declared.watched {
		health[i] = *source.health.Load()
		health[i].Captured = gen.catalog.Source(source.Name) != nil
	}
	return health
}

// noteHealth records the outcome of a check, and logs what is new in it. schema is nil if there was no capture.
func (g *Gateway) noteHealth(source *watched, schema *catalog.Schema, err error) {
	old := source.health.Load()
	if old == nil {
		old = &SourceHealth{}
	}
	now := old.with(err)
	if schema != nil {
		source.last, now = schema, g.healthAfter(schema, source.Name, old)
	}
	now.Name = source.Name
	g.logHealth(source.health.Swap(now), now)
}

func (h SourceHealth) with(err error) *SourceHealth {
	h.Err, h.ofStatement = err, false
	return &h
}

// healthAfter is the health of a source that has just been captured. It logs what old does not have.
func (g *Gateway) healthAfter(schema *catalog.Schema, source string, old *SourceHealth) *SourceHealth {
	now := &SourceHealth{Warnings: schema.Warnings, copied: schema.Copied}
	for _, problem := range schema.Problems {
		if problem.Stale {
			now.staleTables = append(now.staleTables, problem.Table)
		}
		if slices.Contains(now.Problems, problem.Message) {
			continue
		}
		if now.Problems = append(now.Problems, problem.Message); !slices.Contains(old.Problems, problem.Message) {
			g.config.Log.Warn("part of a source cannot be served", "source", source, "problem", problem.Message)
		}
	}
	for _, warning := range now.Warnings {
		if !slices.Contains(old.Warnings, warning) {
			g.config.Log.Warn("part of a source may be misread", "source", source, "warning", warning)
		}
	}
	return now
}

// noteStatement keeps a source's health true between checks, of which there may be none. err is the statement's.
func (g *Gateway) noteStatement(source *watched, err error) {
	old := source.health.Load()
	switch {
	case old.copied: // a copy answers whatever has become of its source
		return
	case err == nil && old.Err != nil && (old.ofStatement || g.config.Watch == 0 && sources.FailureOf(old.Err) == sources.Unavailable):
	case err != nil && old.Err == nil && sources.FailureOf(err) == sources.Unavailable:
	default:
		return
	}
	now := old.with(err)
	now.ofStatement = err != nil
	if source.health.CompareAndSwap(old, now) {
		g.logHealth(old, now)
	}
}

func (g *Gateway) logHealth(old, now *SourceHealth) {
	switch wasUp := old == nil || old.Err == nil; {
	case wasUp && now.Err != nil:
		g.config.Log.Warn("a source cannot be read", "source", now.Name, "error", now.Err)
	case !wasUp && now.Err == nil:
		g.config.Log.Info("a source is back", "source", now.Name)
	}
}
