package ontology

import (
	"context"
	"errors"
	"maps"
	"sync"
	"sync/atomic"

	"qis/internal/service/ontology/thesaurus"
	"qis/internal/service/ontology/vocabulary"
	"qis/internal/store"
)

// state is the vocabularies and mappings at one moment. Once it is served, it is immutable but for its caches.
type state struct {
	settings Settings
	releases map[string]release
	// readings say how each declared ontology was last read by this process.
	readings map[string]reading
	records  []store.Record[mappingRecord]
	locals   map[string]localConcept
	// baselines are those of the declared mappings, by id.
	baselines map[string]int
	// revisions are those of the headers, mappings and local concepts in the store.
	revisions [3]int64

	thesaurus *thesaurus.Thesaurus
	lineages  sync.Map
	bound     atomic.Pointer[bound]
}

// follow starts the state after old, with what the store holds now. Terms that are at hand, in old or in fresh, are not fetched.
func (s *Service) follow(ctx context.Context, old *state, fresh []release) (*state, error) {
	next := &state{settings: old.settings, releases: maps.Clone(old.releases), readings: map[string]reading{}, records: old.records, locals: old.locals}
	maps.Copy(next.readings, old.readings)
	next.baselines = old.baselines
	var errs [3]error
	next.revisions[0], errs[0] = s.headers.Revision(ctx)
	next.revisions[1], errs[1] = s.mappings.Revision(ctx)
	next.revisions[2], errs[2] = s.locals.Revision(ctx)
	err := errors.Join(errs[:]...)
	if err == nil {
		next.releases, err = s.storedReleases(ctx, old.releases, fresh)
	}
	if err == nil && next.revisions[1] != old.revisions[1] {
		next.records, err = s.mappings.List(ctx)
	}
	if err == nil && next.revisions[2] != old.revisions[2] {
		var records []store.Record[localConcept]
		records, err = s.locals.List(ctx)
		next.locals = map[string]localConcept{}
		for _, record := range records {
			next.locals[record.Name] = record.Value
		}
	}
	return next, err
}

// complete makes the thesaurus of the releases and the local concepts as they are now.
func (st *state) complete() {
	st.thesaurus = st.thesaurusWith(nil)
	st.lineages.Clear()
	st.bound.Store(nil)
}

// thesaurusWith has another release, unless that is nil, in place of the one of its name.
func (st *state) thesaurusWith(other *thesaurus.Ontology) *thesaurus.Thesaurus {
	all := []*thesaurus.Ontology{thesaurus.Index(LocalOntology, &vocabulary.Vocabulary{Terms: st.localTerms()})}
	for name, loaded := range st.releases {
		if other != nil && other.Name == name {
			loaded.terms = other
		}
		all = append(all, loaded.terms)
	}
	return thesaurus.New(all...)
}

// lineage is the set of a concept and all above it.
func (st *state) lineage(id string) map[string]bool {
	if known, ok := st.lineages.Load(id); ok {
		return known.(map[string]bool)
	}
	lineage := map[string]bool{id: true}
	for _, ancestor := range st.thesaurus.Ancestors(id) {
		lineage[ancestor] = true
	}
	st.lineages.Store(id, lineage)
	return lineage
}
