package declare

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/published"
	"qis/internal/engine/federation/route"
	"qis/internal/engine/federation/subgraph"
	"qis/internal/engine/schema"
	"qis/versioning"
)

// Federate composes the latest schemas of a draft's services. One that does not fit is rejected, and the last that did is served in its place.
func (d *Declaration) Federate(draft *versioning.Draft) error {
	c := draft.Catalog()
	// A source that has never been read may be the subgraph that would lead to what is out of reach.
	incomplete := slices.ContainsFunc(d.Sources, func(source Source) bool { return source.IsService && c.Source(source.Name) == nil })
	digest := digestOf(c.Services(), incomplete)
	if !slices.ContainsFunc(c.Services(), func(source *catalog.Source) bool { return source.Service.Composed != digest }) {
		return nil
	}
	for _, source := range c.Services() {
		draft.NameService(source.Name, wantedBy(source))
	}
	f := &federation{draft: draft, sources: draft.Catalog().Services(), incomplete: incomplete, read: map[reading]readResult{}}
	chosen := f.choose()
	var compositions []versioning.Composition
	for _, source := range f.sources {
		service := f.outcome(source, chosen)
		service.Composed = digest
		for _, problem := range service.Problems {
			if d.Log != nil && !slices.Contains(source.Service.Problems, problem) {
				d.Log.Warn("part of a source cannot be served", "source", source.Name, "problem", problem)
			}
		}
		compositions = append(compositions, versioning.Composition{Source: source.Name, Service: service, Elements: published.Elements(chosen.graph, source.Name)})
	}
	return draft.Compose(compositions)
}

func digestOf(services []*catalog.Source, incomplete bool) string {
	hash := sha256.New()
	fmt.Fprint(hash, incomplete)
	for _, source := range services {
		fmt.Fprintf(hash, " %q %s %d %s", source.Name, source.Service.Latest.Dialect, len(source.Service.Latest.SDL), source.Service.Latest.SDL)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

func wantedBy(source *catalog.Source) versioning.Wanted {
	wanted := versioning.Wanted{Types: map[string]bool{}}
	subgraphs, _ := subgraph.Read(source.Name, source.Service.Latest, &catalog.Service{}) // composing reports what is wrong
	for _, s := range subgraphs {
		for _, t := range s.Types {
			if !catalog.IsRootType(t.Name) {
				wanted.Types[t.Name] = schema.IsSameAsOwn(t)
				continue
			}
			for _, field := range t.Outputs {
				wanted.RootFields = append(wanted.RootFields, t.Name+"."+field.Name)
			}
		}
	}
	return wanted
}

// federation is the search for the schemas to serve.
type federation struct {
	draft      *versioning.Draft
	sources    []*catalog.Source
	incomplete bool
	read       map[reading]readResult
}

// choice says which schema of a service is tried.
type choice uint8

const (
	latest choice = iota
	narrowed
	earlier
	nothing
)

// choices holds one for each service, by name. The zero choice is its latest schema.
type choices map[string]choice

func (c choices) with(source string, instead choice) choices {
	changed := choices{}
	maps.Copy(changed, c)
	changed[source] = instead
	return changed
}

type reading struct {
	source string
	choice choice
}

type readResult struct {
	subgraphs []*subgraph.Subgraph
	err       error
}

// trial is the result of composing some choices.
type trial struct {
	choices   choices
	graph     *compose.Graph
	conflicts []string
	// gaps are in fields that clients have been offered, and so are drift and not conflicts.
	gaps []*route.Gap
}

// stateOf is a service as it would be with a choice.
func stateOf(service catalog.Service, c choice) catalog.Service {
	before := service.InUse()
	service.Rejected = c != latest
	service.Narrowed = c == narrowed
	service.Earlier = catalog.ServiceSchema{}
	if c == narrowed || c == earlier {
		service.Earlier = before
	}
	return service
}

func (f *federation) subgraphs(source *catalog.Source, c choice) readResult {
	key := reading{source.Name, c}
	result, known := f.read[key]
	if !known {
		result.subgraphs, result.err = published.Subgraphs(source.Name, new(stateOf(*source.Service, c)))
		f.read[key] = result
	}
	return result
}

func (f *federation) try(c choices) trial {
	t := trial{choices: c}
	var all []*subgraph.Subgraph
	for _, source := range f.sources {
		read := f.subgraphs(source, c[source.Name])
		if read.err != nil {
			for line := range strings.Lines(read.err.Error()) {
				t.conflicts = append(t.conflicts, "in subgraph "+source.Name+", "+strings.TrimSpace(line))
			}
			return t
		}
		all = append(all, read.subgraphs...)
	}
	if t.graph, t.conflicts = compose.Compose(all); t.conflicts != nil {
		return t
	}
	for _, gap := range route.Gaps(t.graph) {
		if f.incomplete || f.draft.HasPublished(gap.Field.Parent.Name, gap.Field.Name) {
			t.gaps = append(t.gaps, gap)
		} else {
			t.conflicts = append(t.conflicts, gap.Describe(t.graph))
		}
	}
	return t
}

// choose takes as many of the latest schemas as compose.
func (f *federation) choose() trial {
	if all := f.try(nil); all.conflicts == nil {
		return all
	}
	// Those that have changed are suspects, and of them the last to come.
	var changed []string
	for _, source := range slices.Backward(f.sources) {
		if source.Service.Rejected {
			changed = append(changed, source.Name)
		}
	}
	for _, fallback := range []choice{narrowed, earlier} {
		for _, name := range changed {
			if rest := f.try(choices{name: fallback}); rest.conflicts == nil {
				return rest
			}
		}
	}
	chosen := f.base(changed)
	for grown := true; grown; {
		grown = false
		for _, source := range f.sources {
			if chosen.choices[source.Name] == latest {
				continue
			}
			if more := f.try(chosen.choices.with(source.Name, latest)); more.conflicts == nil {
				chosen, grown = more, true
			}
		}
	}
	return chosen
}

// base is a composition that holds: that of the schemas from before the changes or, if a source has gone that those need, of none.
func (f *federation) base(changed []string) trial {
	for _, fallback := range []choice{narrowed, earlier} {
		before := choices{}
		for _, name := range changed {
			before[name] = fallback
		}
		if t := f.try(before); t.conflicts == nil {
			return t
		}
	}
	none := choices{}
	for _, source := range f.sources {
		none[source.Name] = nothing
	}
	return f.try(none)
}

// outcome is a service's state in the chosen composition.
func (f *federation) outcome(source *catalog.Source, chosen trial) catalog.Service {
	service := stateOf(*source.Service, chosen.choices[source.Name])
	service.Problems = nil
	service.Unreachable = nil
	if service.Rejected {
		const most = 20
		conflicts := f.try(chosen.choices.with(source.Name, latest)).conflicts
		for _, conflict := range conflicts[:min(len(conflicts), most)] {
			service.Problems = append(service.Problems, "its latest schema does not compose, and is not served: "+conflict)
		}
	}
	for _, gap := range chosen.gaps {
		if !slices.ContainsFunc(gap.Field.Resolvers, func(r compose.Resolver) bool { return chosen.graph.Subgraphs[r.Subgraph].Source == source.Name }) {
			continue
		}
		if service.Unreachable == nil {
			service.Unreachable = map[string]bool{}
		}
		service.Unreachable[gap.Field.String()] = gap.Everywhere
		service.Problems = append(service.Problems, gap.Describe(chosen.graph))
	}
	service.Restrictions = restrictionsOf(source)
	return service
}

// restrictionsOf takes those of the latest schema, whether that composes or not, and keeps those that it has dropped.
func restrictionsOf(source *catalog.Source) (all []catalog.Restriction) {
	subgraphs, _ := subgraph.Read(source.Name, source.Service.Latest, source.Service)
	for _, s := range subgraphs {
		all = append(all, s.Restrictions...)
	}
	for _, old := range source.Service.Restrictions {
		if !slices.ContainsFunc(all, old.Equal) {
			old.Lifted = true
			all = append(all, old)
		}
	}
	return all
}
