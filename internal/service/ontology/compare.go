package ontology

import (
	"cmp"
	"context"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// Shared is a concept that two sources have.
type Shared struct {
	Concept                 *Concept
	Mappings, OtherMappings []*Mapping
}

// inForceWithin lists the mappings in force within a source, table or column.
func (v *View) inForceWithin(name string) ([]*binding, error) {
	scope, err := v.scope(name)
	if err != nil {
		return nil, err
	}
	return where(v.all, func(m *binding) bool { return m.inForce() && scope.place().holds(m.place) }), nil
}

// Shared lists, by label, the concepts that two sources, tables or columns are both mapped to.
// With below, it is enough for one of them to be mapped to something under the concept.
func (v *View) Shared(ctx context.Context, one, other string, below bool) (shared []*Shared, _ error) {
	var sides [2]map[string][]*Mapping
	named := map[string]bool{}
	for i, name := range []string{one, other} {
		bindings, err := v.inForceWithin(name)
		if err != nil {
			return nil, err
		}
		sides[i] = map[string][]*Mapping{}
		for _, m := range v.mappings(ctx, bindings) {
			named[m.binding.concept] = true
			for concept := range v.lineage(m.binding.concept) {
				if below || concept == m.binding.concept {
					sides[i][concept] = append(sides[i][concept], m)
				}
			}
		}
	}
	var concepts []*Concept
	for id := range named {
		if sides[0][id] != nil && sides[1][id] != nil {
			concepts = append(concepts, v.conceptOrID(ctx, id))
		}
	}
	for _, concept := range byLabel(concepts) {
		shared = append(shared, &Shared{concept, sides[0][concept.ID], sides[1][concept.ID]})
	}
	return shared, nil
}

// Match is how close a translation is.
type Match string

// The matches, from the closest.
const (
	Exact    Match = "EXACT"
	Broader  Match = "BROADER"
	Narrower Match = "NARROWER"
)

// Translation is a value in another source's wording.
type Translation struct {
	Element, Value string
	Concept        *Concept
	Match          Match
}

// Translate gives the values of one source, table or column that mean what a value of another does.
func (v *View) Translate(ctx context.Context, value, from, to string) (all []*Translation, _ error) {
	origins, fromErr := v.inForceWithin(from)
	targets, toErr := v.inForceWithin(to)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return nil, err
	}
	var meanings []string
	for _, m := range v.mappings(ctx, where(origins, func(m *binding) bool {
		return m.ofValue && m.key == m.named.key(m.named.spelled(value, catalog.Present))
	})) {
		meanings = append(meanings, m.binding.concept)
	}
	if len(meanings) == 0 {
		return nil, query.BadInput("%s has no mapped value %s", from, scalar.Excerpt(value))
	}
	wordings := v.mappings(ctx, where(targets, func(m *binding) bool { return m.ofValue }))
	given := map[*Mapping]bool{}
	for _, match := range []Match{Exact, Broader, Narrower} {
		for _, meaning := range meanings {
			for _, m := range v.wordingsOf(meaning, wordings, match) {
				if !given[m] {
					all = append(all, &Translation{m.Element, *m.binding.valueNow, v.conceptOrID(ctx, m.binding.concept), match})
					given[m] = true
				}
			}
		}
	}
	return all, nil
}

func (v *View) wordingsOf(concept string, wordings []*Mapping, match Match) []*Mapping {
	exact := where(wordings, func(m *Mapping) bool { return m.binding.concept == concept })
	switch {
	case match == Exact:
		return exact
	case len(exact) > 0:
		return nil
	case match == Narrower:
		return where(wordings, func(m *Mapping) bool { return v.lineage(m.binding.concept)[concept] })
	}
	above := where(wordings, func(m *Mapping) bool { return v.lineage(concept)[m.binding.concept] })
	return where(above, func(m *Mapping) bool {
		return !slices.ContainsFunc(above, func(nearer *Mapping) bool {
			return v.lineage(nearer.binding.concept)[m.binding.concept] && !v.lineage(m.binding.concept)[nearer.binding.concept]
		})
	})
}
