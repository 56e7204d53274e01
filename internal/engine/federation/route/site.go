package route

import (
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/federation/compose"
	"qis/internal/engine/federation/selection"
	"qis/internal/engine/federation/subgraph"
)

// place is where a value has come from.
type place struct {
	subgraph int
	// local is the value's type there.
	local *subgraph.Type
	// provided is what the subgraph gives of this value, though not of others of its type.
	provided ast.SelectionSet
	// peers are the other subgraphs that could have given it. They are kept only in a graph that is uneven.
	peers []int
}

// These stand for the subgraph of the root object, and for that of a row.
const (
	nowhere = -1
	tables  = -2
)

type placeKey struct {
	subgraph int
	local    *subgraph.Type
	rest     string
}

func (at place) key() placeKey {
	key := placeKey{subgraph: at.subgraph, local: at.local}
	for _, provided := range at.provided {
		key.rest += fmt.Sprintf("%p", provided)
	}
	if at.peers != nil {
		key.rest += fmt.Sprint(at.peers)
	}
	return key
}

// site is an object of one type in some place. Its type is an interface where the subgraph knows no more of it.
type site struct {
	place
	of *compose.Type
}

type siteKey struct {
	placeKey
	of *compose.Type
}

func (p *planner) site(t *compose.Type, at place) *site {
	key := siteKey{at.key(), t}
	if p.sites[key] == nil {
		p.sites[key] = &site{at, t}
	}
	return p.sites[key]
}

// provision is what the site's subgraph provides within a field. It is false if that does not provide the field.
func (p *planner) provision(s *site, set ast.SelectionSet, name string) (within ast.SelectionSet, provided bool) {
	for _, part := range set {
		switch part := part.(type) {
		case *ast.Field:
			if part.Name == name && part.Arguments == nil {
				within, provided = slices.Concat(within, part.SelectionSet), true
			}
		case *ast.InlineFragment:
			if more, found := p.provision(s, part.SelectionSet, name); found && p.Graph.Is(s.of, part.TypeCondition) {
				within, provided = slices.Concat(within, more), true
			}
		}
	}
	return within, provided
}

// source is a way to ask for a field at a site. jump is nil where the site's own subgraph gives it along with the object.
type source struct {
	compose.Resolver
	jump *approach
}

// local is how the site's own subgraph gives a field along with the object, if it does.
func (p *planner) local(s *site, def *compose.Field) (source, bool) {
	if s.subgraph < 0 {
		return source{}, false
	}
	holder := s.of.In[s.subgraph]
	if _, provided := p.provision(s, s.provided, def.Name); provided && holder != nil {
		declared := holder.Field(def.Name)
		if declared == nil { // an early supergraph does not list external fields
			declared = &subgraph.Field{FieldDefinition: def.FieldDefinition, Own: def.Name}
		}
		return source{Resolver: compose.Resolver{Subgraph: s.subgraph, Type: holder, Field: declared}}, true
	}
	for _, r := range def.Resolvers {
		if r.Type == holder && r.Field.Requires == nil {
			return source{Resolver: r}, true
		}
	}
	return source{}, false
}

// remote lists the jumps by which a field can be asked for.
func (p *planner) remote(s *site, def *compose.Field) (found []source) {
	for _, r := range def.Resolvers {
		readOnly := s.of.Name == catalog.MutationType && p.writable != nil && !p.writable[r.Subgraph]
		isLocal := r.Subgraph == s.subgraph && r.Type == s.of.In[r.Subgraph] && r.Field.Requires == nil
		if readOnly || isLocal || r.Type.Kind == ast.Interface && !p.givenByAll(r) {
			continue
		}
		if jump := p.approach(s, r.Subgraph, r.Type, r.Field); jump != nil {
			found = append(found, source{r, jump})
		}
	}
	return found
}

// givenByAll reports whether a subgraph can give a field of an interface for each of its implementations.
func (p *planner) givenByAll(r compose.Resolver) bool {
	return !slices.ContainsFunc(p.Graph.PossibleIn(r.Subgraph, r.Type), func(object *compose.Type) bool {
		field := object.Field(r.Field.Name)
		return field == nil || !slices.ContainsFunc(field.Resolvers, func(own compose.Resolver) bool {
			return own.Subgraph == r.Subgraph && own.Field.Requires == nil
		})
	})
}

// within is the place of a field's value.
func (p *planner) within(s *site, def *compose.Field, from source) place {
	at := place{subgraph: from.Subgraph, local: p.Graph.Subgraphs[from.Subgraph].Type(from.Field.Type.Name()), provided: from.Field.Provides}
	if from.jump == nil {
		nested, _ := p.provision(s, s.provided, def.Name)
		at.provided = slices.Concat(at.provided, nested)
	}
	if !p.Graph.Uneven || s.of.Name == catalog.MutationType {
		return at
	}
	for _, r := range def.Resolvers {
		if r.Subgraph != from.Subgraph && (r.Subgraph == s.subgraph || slices.Contains(s.peers, r.Subgraph) || p.approach(s, r.Subgraph, r.Type, r.Field) != nil) {
			at.peers = append(at.peers, r.Subgraph)
		}
	}
	return at
}

// approach is how an object is handed to a subgraph.
type approach struct {
	subgraph int
	local    *subgraph.Type
	// isRoot marks the root object, which needs no key.
	isRoot bool
	// needs are the fields of a key, and then those that are required.
	needs    []*selection.Field
	keyCount int
	// inputs get the needs, within wait waves.
	inputs     []*way
	wait, cost int
}

type approachKey struct {
	site      *site
	local     *subgraph.Type
	requiring *subgraph.Field
}

// approach finds the quickest key into a subgraph's type, for one of its fields or, with nil, for any that requires nothing.
func (p *planner) approach(s *site, index int, local *subgraph.Type, field *subgraph.Field) *approach {
	var requires ast.SelectionSet
	if field != nil && field.Requires != nil {
		requires = field.Requires
	} else {
		field = nil
	}
	return remember(p, p.approaches, approachKey{s, local, field}, func() (best *approach) {
		if s.subgraph == nowhere || s.of.Name == catalog.QueryType {
			return &approach{subgraph: index, local: local, isRoot: true, cost: p.price(index)}
		}
		for _, key := range local.Keys {
			if !key.Resolvable {
				continue
			}
			a := p.gather(s, key.Fields, requires)
			if a == nil {
				continue
			}
			a.subgraph = index
			a.local = local
			a.cost = plus(a.cost, p.price(index))
			if best == nil || a.cost < best.cost || a.cost == best.cost && a.wait < best.wait {
				best = a
			}
		}
		return best
	})
}

// gather finds how to get a key and some more fields of an object. It is nil if any is out of reach.
func (p *planner) gather(s *site, key, more ast.SelectionSet) *approach {
	identifying, _ := p.Needs(s.of, key)
	needs, exist := p.Needs(s.of, slices.Concat(key, more))
	if !exist {
		return nil
	}
	a := &approach{needs: needs, keyCount: len(identifying)}
	priced := map[*approach]bool{nil: true}
	for _, need := range needs {
		ways := p.obtain(s, need)
		if ways == nil {
			return nil
		}
		for _, w := range ways {
			a.inputs = append(a.inputs, w)
			a.wait = max(a.wait, w.ready())
			a.cost = plus(a.cost, w.estimate().cost)
			if !priced[w.jump] {
				priced[w.jump] = true
				a.cost = plus(a.cost, w.jump.cost)
			}
		}
	}
	return a
}

type obtainKey struct {
	site *site
	need *selection.Field
}

// obtain finds how to get all of a field that a subgraph needs, or is nil.
func (p *planner) obtain(s *site, need *selection.Field) []*way {
	return remember(p, p.obtained, obtainKey{s, need}, func() []*way {
		ways, left := p.cover(s, need, func(jump *approach) (cost, favour int) { return jump.cost, 0 })
		if left != nil {
			return nil
		}
		return ways
	})
}
