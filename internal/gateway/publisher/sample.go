package publisher

import (
	"context"
	"slices"
	"sync"
	"time"

	"qis/catalog"
	"qis/internal/gateway/upstream"
	"qis/internal/gateway/upstream/sampling"
	"qis/internal/panics"
)

// samplePatience is how long a start or a curator's capture waits for a round of samples. The background takes the rest.
const samplePatience = time.Second

// keepEvidence turns the rows that were read for a published capture into samples.
func (p *Publisher) keepEvidence(ctx context.Context, source *upstream.Source, witness *sampling.Witness, before, after *catalog.Catalog) {
	if p.config.Ephemeral || source.Service() != nil {
		return
	}
	var was *catalog.Source
	for _, candidate := range before.Sources {
		if candidate.Name == source.Name {
			was = candidate
		}
	}
	if err := source.Sampler.Published(ctx, witness, was, after.Source(source.Name), after.Version); err != nil {
		p.config.Log.Warn("samples cannot be stored", "source", source.Name, "error", err)
	}
}

// startSampling takes a first round at once, so that a migration right after a start is compared too.
func (p *Publisher) startSampling(ctx context.Context, added upstream.List) {
	if p.config.Ephemeral {
		return
	}
	added = slices.DeleteFunc(slices.Clone(added), func(source *upstream.Source) bool { return source.Service() != nil })
	var first sync.WaitGroup
	for _, source := range added {
		first.Go(func() { panics.Run(p.config.Log, "sampling", func() { p.sampleNow(ctx, source) }) })
	}
	first.Wait()
	for _, source := range added {
		p.background.Go(func() { panics.Restart(source.Life, p.config.Log, "sampling", func() { p.keepSampling(source) }) })
	}
}

func (p *Publisher) keepSampling(source *upstream.Source) {
	const pause = 20 * time.Millisecond // lets a burst of requests share a round
	for {
		next := p.sample(source.Life, source)
		select {
		case <-source.Life.Done():
			return
		case <-source.Sampler.Woken():
			time.Sleep(pause)
		case <-time.After(next):
		}
	}
}

// sampleNow takes a round, but leaves a very large source to the background.
func (p *Publisher) sampleNow(ctx context.Context, source *upstream.Source) {
	if captured := p.Current().Catalog.Source(source.Name); captured == nil || len(captured.Tables) > 10*sampling.RoundSize {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, samplePatience)
	defer cancel()
	p.sample(ctx, source)
}

// sample takes one round of samples, reading for as long as ctx lasts, and says when the next is due.
func (p *Publisher) sample(ctx context.Context, source *upstream.Source) (next time.Duration) {
	const idle = time.Minute
	gen := p.Current()
	schedule := sampling.Schedule{Watch: p.config.Watch, Needed: gen.NeededTables}
	round := source.Sampler.Read(ctx, gen.Catalog.Source(source.Name), schedule)
	if round == nil {
		return idle
	}
	checking, cancel := context.WithTimeout(source.Life, followTimeout)
	defer cancel()
	if !round.Current(checking) {
		return round.Next
	}
	suspect, err := p.keepRound(checking, source, round)
	if err == nil && suspect {
		err = p.Check(checking, source, time.Now(), true)
	}
	if err != nil {
		p.config.Log.Debug("a round of samples was lost", "source", source.Name, "error", err)
		return idle
	}
	return round.Next
}

func (p *Publisher) keepRound(ctx context.Context, source *upstream.Source, round *sampling.Round) (suspect bool, _ error) {
	if err := source.TakeTurn(ctx); err != nil {
		return false, err
	}
	defer source.EndTurn()
	gen := p.Current()
	if _, captured := gen.Fingerprints[source.Name]; !captured {
		return false, nil // another replica has seen a change
	}
	return round.Keep(ctx, gen.Catalog)
}
