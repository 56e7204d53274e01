package ontology

import (
	"context"
	"errors"
	"slices"
	"strings"

	"qis/catalog"
)

// Exported lists, by source, the mappings that a source server sends to the gateway that the caller is.
// A local concept means nothing there, so the nearest concepts above it go in its place.
func (s *Service) Exported(ctx context.Context) (map[string][]catalog.Mapping, error) {
	v := s.View(ctx)
	gaps := &gapErrors{}
	v.Gaps = gaps
	exported, sent := map[string][]catalog.Mapping{}, map[claim]bool{}
	for _, m := range v.mappings(ctx, where(v.all, (*binding).inForce)) {
		written := v.locate(m.binding.place).written()
		for _, concept := range v.published(m.binding.concept) {
			if c := (claim{m.binding.subject, concept}); !sent[c] {
				sent[c] = true
				exported[m.Source] = append(exported[m.Source], catalog.Mapping{Table: written.table, Column: written.column, Value: m.Value, Concept: concept})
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
