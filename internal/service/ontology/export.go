package ontology

import (
	"context"
	"errors"
	"slices"
	"strings"

	"qis/catalog"
)

// Exported lists the mappings of a source that a source server sends to the gateway that the caller is.
// A local concept means nothing there, so the nearest concepts above it go in its place.
// Those of a dropped element go too, so that the gateway can declare what its answers lack.
func (s *Service) Exported(ctx context.Context, source string) (exported []catalog.Mapping, _ error) {
	v, gaps, sent := s.View(ctx), &gapErrors{}, map[claim]bool{}
	v.Gaps = gaps
	for _, m := range v.mappings(ctx, where(v.all, func(m *binding) bool { return m.source == source && m.named.table != nil })) {
		name := m.binding.place
		if m.binding.inForce() {
			name = v.locate(name).written()
		}
		for _, concept := range v.published(m.binding.concept) {
			if c := (claim{m.binding.subject, concept}); !sent[c] {
				sent[c] = true
				exported = append(exported, catalog.Mapping{Table: name.table, Column: name.column, Value: m.binding.valueNow, Concept: concept})
			}
		}
	}
	return exported, errors.Join(gaps.errs...)
}

// published is a concept, or for a local one the nearest above it that are not.
func (st *state) published(concept string) (ids []string) {
	for found, i := []string{concept}, 0; i < len(found); i++ {
		if !strings.HasPrefix(found[i], localPrefix) {
			ids = append(ids, found[i])
			continue
		}
		found = append(found, where(st.thesaurus.Parents(found[i]), func(id string) bool { return !slices.Contains(found, id) })...)
	}
	return ids
}
