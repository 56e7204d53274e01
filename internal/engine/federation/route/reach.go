package route

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/selection"
	"qis/query"
)

// Gap is a field that no plan can give by some path.
type Gap struct {
	Field *compose.Field
	// Path is the shortest such, and From the subgraphs that can give the object at its end.
	Path string
	From []int
	// Everywhere says that no other path leads to it either.
	Everywhere bool
}

// visit is some objects of one type, with all the places that they can come from by one path.
type visit struct {
	of     *compose.Type
	places []place
	path   string
}

// maxVisits bounds the search, since a graph can have very many sets of places. A gap beyond it fails the requests that meet it.
const maxVisits = 50_000

type searcher struct {
	*planner
	queue   []visit
	seen    map[string]bool
	gaps    []*Gap
	gapOf   map[*compose.Field]*Gap
	reached map[*compose.Field]bool
}

// Gaps follows every path from the roots of a graph's API.
func Gaps(graph *compose.Graph) []*Gap {
	s := &searcher{planner: newPlanner(selection.NewBuilder(graph)), seen: map[string]bool{}, gapOf: map[*compose.Field]*Gap{}, reached: map[*compose.Field]bool{}}
	for _, name := range []string{catalog.QueryType, catalog.MutationType, catalog.SubscriptionType} {
		if root := graph.Type(name); root != nil {
			s.enqueue(visit{root, []place{{subgraph: nowhere}}, name})
		}
	}
	for i := 0; i < min(len(s.queue), maxVisits); i++ {
		s.steps = 0
		s.search(s.queue[i])
	}
	for _, gap := range s.gaps {
		gap.Everywhere = !s.reached[gap.Field]
	}
	return s.gaps
}

func (s *searcher) enqueue(v visit) {
	var keys []string
	for i := range v.places {
		v.places[i].peers = nil
		keys = append(keys, fmt.Sprintf("%d %p %s", v.places[i].subgraph, v.places[i].local, v.places[i].key().rest))
	}
	slices.Sort(keys)
	if identity := fmt.Sprint(v.of.Name, slices.Compact(keys)); !s.seen[identity] && !v.of.Hidden() {
		s.seen[identity] = true
		s.queue = append(s.queue, v)
	}
}

func (s *searcher) search(v visit) {
	if !v.of.IsAbstractType() {
		s.searchFields(v)
		return
	}
	var typed []place
	for _, at := range v.places {
		if !at.local.InterfaceObject {
			typed = append(typed, at)
			continue
		}
		for _, jump := range s.typers(s.site(s.Graph.Type(at.local.Name), at)) {
			typed = append(typed, place{subgraph: jump.subgraph, local: jump.local})
		}
	}
	if typed == nil {
		s.searchFields(v)
		return
	}
	for _, object := range v.of.Possible {
		if !slices.ContainsFunc(typed, func(at place) bool { return !slices.Contains(s.Graph.PossibleIn(at.subgraph, at.local), object) }) {
			s.enqueue(visit{object, typed, v.path})
		}
	}
}

func (s *searcher) searchFields(v visit) {
	for _, definition := range v.of.Fields {
		field := v.of.Field(definition.Name)
		if field.Hidden() {
			continue
		}
		next := visit{of: s.Graph.Type(field.Type.Name()), path: v.path + "." + field.Name}
		known := map[placeKey]bool{}
		for _, at := range v.places {
			here := s.site(v.of, at)
			sources := s.remote(here, field)
			if from, isLocal := s.local(here, field); isLocal {
				sources = append(sources, from)
			}
			for _, from := range sources {
				within := s.within(here, field, from)
				within.peers = nil
				if !known[within.key()] {
					known[within.key()] = true
					next.places = append(next.places, within)
				}
			}
		}
		s.reached[field] = s.reached[field] || next.places != nil
		switch {
		case next.places == nil && s.gapOf[field] == nil:
			s.gapOf[field] = &Gap{Field: field, Path: next.path, From: query.Map(v.places, func(at place) int { return at.subgraph })}
			s.gaps = append(s.gaps, s.gapOf[field])
		case next.places != nil && next.of != nil && next.of.IsCompositeType():
			s.enqueue(next)
		}
	}
}

// Describe words a gap for a curator.
func (g *Gap) Describe(graph *compose.Graph) string {
	holders := query.Map(g.Field.Resolvers, func(r compose.Resolver) int { return r.Subgraph })
	from := "the root"
	if g.From[0] != nowhere {
		from = graph.Named(g.From...)
	}
	return fmt.Sprintf("%s in %s cannot be reached from %s by the path %s: no key leads there, or a field that it requires is missing",
		g.Field, graph.Named(holders...), from, g.Path)
}
