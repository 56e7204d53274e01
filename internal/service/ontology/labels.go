package ontology

import (
	"context"

	"qis/catalog"
)

// A mapping of an enum's label stays with that label when it is renamed, and does not pass to another that takes
// its spelling. So each has a baseline: the catalog version at which it was made.

// spelled is a value as the source writes it today, given the catalog version at which a mapping wrote it.
func (e element) spelled(value string, baseline int) string {
	now, _ := e.column.LabelMeant(value, baseline)
	return now
}

// baseline is the one to store with a mapping: that of the proposal that it comes from, or else the present.
func (b *binding) baseline(c *catalog.Catalog) int {
	if b.record != nil {
		return b.record.Baseline
	}
	return c.Version
}

// lacksLabel reports whether the column is an enum that cannot hold a value.
func (e element) lacksLabel(value string) bool {
	return e.column.Def.Enum != "" && !e.column.Def.Enum.Unpack().Has(value)
}

// dateMappings gives a state the baselines of its declared mappings. It stores those that it meets for the
// first time on an enum, or on a source that has not been captured yet, and forgets those that are no longer declared.
func (s *Service) dateMappings(ctx context.Context, st *state) error {
	records, err := s.baselines.List(ctx)
	if err != nil {
		return err
	}
	stored := map[string]int{}
	changes := map[string]*int{}
	for _, record := range records {
		stored[record.Name] = record.Value
		changes[record.Name] = nil
	}
	c := s.gateway.Catalog(ctx).Whole()
	st.baselines = map[string]int{}
	for _, m := range st.settings.Mappings {
		id := m.id()
		if version, known := stored[id]; known {
			st.baselines[id] = version
			delete(changes, id)
			continue
		}
		st.baselines[id] = c.Version
		if m.Value != nil && mayHaveLabels(c, m.Element) {
			changes[id] = new(c.Version)
		}
	}
	if s.ephemeral || len(changes) == 0 {
		return nil
	}
	return s.baselines.Set(ctx, changes)
}

func mayHaveLabels(c *catalog.Catalog, name string) bool {
	e, err := resolve(c, name)
	return err != nil || e.column != nil && e.column.HasLabels()
}
