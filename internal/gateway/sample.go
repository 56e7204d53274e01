package gateway

import (
	"context"
	"slices"
	"sync"
	"time"

	"qis/catalog"
	"qis/internal/gateway/publisher/sampling"
	"qis/internal/panics"
	"qis/versioning"
	"qis/versioning/evidence"
	"qis/versioning/repair"
)

// samplePatience is how long a start or a curator's capture waits for a round of samples. The background takes the rest.
const samplePatience = time.Second

// gather reads the evidence for a schema that was captured when the catalog was before.
func (w *watched) gather(ctx context.Context, before *catalog.Catalog, schema *catalog.Schema) (*sampling.Witness, error) {
	if !slices.ContainsFunc(before.Sources, func(s *catalog.Source) bool { return s.Name == w.Name }) {
		return sampling.NoEvidence(schema), nil
	}
	return w.sampler.Gather(ctx, before, schema, func(draft *versioning.Draft) error { return draft.Capture(w.Name, w.Options, schema) })
}

// keepEvidence turns the rows that were read for a published capture into samples.
func (g *Gateway) keepEvidence(ctx context.Context, source *watched, witness *sampling.Witness, before, after *catalog.Catalog) {
	if g.config.Ephemeral {
		return
	}
	var was *catalog.Source
	for _, candidate := range before.Sources {
		if candidate.Name == source.Name {
			was = candidate
		}
	}
	if err := source.sampler.Published(ctx, witness, was, after.Source(source.Name), after.Version); err != nil {
		g.config.Log.Warn("samples cannot be stored", "source", source.Name, "error", err)
	}
}

// startSampling samples small sources at once, so that a migration right after a start is compared too.
func (g *Gateway) startSampling(ctx context.Context, added []*watched) {
	if g.config.Ephemeral {
		return
	}
	var first sync.WaitGroup
	for _, source := range added {
		if captured := g.current.Load().catalog.Source(source.Name); captured != nil && len(captured.Tables) <= sampling.RoundSize {
			first.Go(func() { panics.Run(g.config.Log, "sampling", func() { g.sampleNow(ctx, source) }) })
		}
	}
	first.Wait()
	for _, source := range added {
		g.background.Go(func() { panics.Restart(source.life, g.config.Log, "sampling", func() { g.keepSampling(source) }) })
	}
}

func (g *Gateway) keepSampling(source *watched) {
	const pause = 20 * time.Millisecond // lets a burst of requests share a round
	for {
		next := g.sample(source.life, source)
		select {
		case <-source.life.Done():
			return
		case <-source.sampler.Woken():
			time.Sleep(pause)
		case <-time.After(next):
		}
	}
}

func (g *Gateway) sampleNow(ctx context.Context, source *watched) {
	ctx, cancel := context.WithTimeout(ctx, samplePatience)
	defer cancel()
	g.sample(ctx, source)
}

// sample takes one round of samples, reading for as long as ctx lasts, and says when the next is due.
func (g *Gateway) sample(ctx context.Context, source *watched) (next time.Duration) {
	const idle = time.Minute
	gen := g.current.Load()
	schedule := sampling.Schedule{Watch: g.config.Watch, Needed: gen.neededTables}
	round := source.sampler.Read(ctx, gen.catalog.Source(source.Name), schedule)
	if round == nil {
		return idle
	}
	checking, cancel := context.WithTimeout(source.life, followTimeout)
	defer cancel()
	if !round.Current(checking) {
		return round.Next
	}
	suspect, err := g.keepRound(checking, source, round)
	if err == nil && suspect {
		err = g.check(checking, source, time.Now(), true)
	}
	if err != nil {
		g.config.Log.Debug("a round of samples was lost", "source", source.Name, "error", err)
		return idle
	}
	return round.Next
}

func (g *Gateway) keepRound(ctx context.Context, source *watched, round *sampling.Round) (suspect bool, _ error) {
	select {
	case source.turn <- struct{}{}:
	case <-ctx.Done():
		return false, ctx.Err()
	}
	defer func() { <-source.turn }()
	gen := g.current.Load()
	if _, captured := gen.fingerprints[source.Name]; !captured {
		return false, nil // another replica has seen a change
	}
	return round.Keep(ctx, gen.catalog)
}

// neededTables lists the tables that stored queries, roles and exports name.
func (gen *generation) neededTables() map[catalog.ID]bool {
	needed := map[catalog.ID]bool{}
	for _, d := range slices.Concat(queryDependents(gen.queries), viewDependents(gen.catalog), ruleDependents(gen.policies, nil)) {
		for _, use := range d.uses {
			needed[liveTable(use).ID] = true
		}
	}
	return needed
}

// liveTable is the element that has the name which a used table has in its source.
func liveTable(use repair.Use) *catalog.Table {
	if use.Table.Status == catalog.Renamed {
		return use.Source.Table(use.Table.Def.Name)
	}
	return use.Table
}

// inDoubt reports whether a column of a table has had a change of late that a backfill may yet resolve.
func inDoubt(table *catalog.Table) bool {
	return slices.ContainsFunc(table.Columns, func(c *catalog.Column) bool {
		return c.Change != nil && c.Change.Accepted == 0 && c.Status != catalog.Restored && time.Since(c.Change.At.At) < evidence.Day
	})
}

// glanceAt notes that a request uses some tables, and looks at those whose rows may have changed meaning with no sign.
// It reports whether that has changed the catalog, so that the request must run again.
func (g *Gateway) glanceAt(ctx context.Context, gen *generation, tables []tableRead) (changed bool) {
	if g.config.Ephemeral {
		return false
	}
	for _, read := range tables {
		read.source.sampler.Use(read.samples)
		if !read.inDoubt && !read.samples.Watched() {
			continue
		}
		source, table := gen.catalog.Table(read.id)
		if read.source.sampler.Glance(ctx, source, table) {
			_ = g.check(ctx, read.source, time.Now(), true) // if it fails, so does the source
		}
		_, now := g.current.Load().catalog.Table(read.id)
		changed = changed || now != table
	}
	return changed
}
