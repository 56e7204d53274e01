package ontology

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"qis/internal/gateway"
	"qis/query"
)

// Status is how a mapping fares.
type Status string

// The statuses.
const (
	OK             Status = "OK"
	Replaced       Status = "REPLACED"
	Obsolete       Status = "OBSOLETE"
	UnknownConcept Status = "UNKNOWN_CONCEPT"
	ElementMissing Status = "ELEMENT_MISSING"
)

// Mapping is a mapping, or a proposal of one, as a caller sees it.
type Mapping struct {
	Source, Element string
	Value           *string
	Origin          Origin

	view    *View
	binding *binding
}

// mapping is nil where the caller may not know of it.
func (v *View) mapping(ctx context.Context, m *binding) *Mapping {
	if !v.sees(ctx, m) {
		return nil
	}
	return v.show(m)
}

func (v *View) show(m *binding) *Mapping {
	name := m.Element
	if e := v.locate(m.place); m.inForce() && e.table != nil {
		name = e.written().String()
	}
	return &Mapping{Source: m.source, Element: name, Value: m.Value, Origin: m.origin, view: v, binding: m}
}

// mappings gives those that the caller may know of, by element and value.
func (v *View) mappings(ctx context.Context, bindings []*binding) (mappings []*Mapping) {
	for _, m := range bindings {
		if seen := v.mapping(ctx, m); seen != nil {
			mappings = append(mappings, seen)
		}
	}
	slices.SortFunc(mappings, func(a, b *Mapping) int {
		return cmp.Or(strings.Compare(a.Element, b.Element), strings.Compare(a.binding.key, b.binding.key), strings.Compare(a.binding.concept, b.binding.concept))
	})
	return mappings
}

// ID tells it from all others.
func (m *Mapping) ID() string { return m.binding.id() }

// Concept is the concept as the mapping names it, which may be obsolete.
func (m *Mapping) Concept(ctx context.Context) *Concept {
	return m.view.conceptOrID(ctx, m.binding.Concept)
}

// Status says whether it needs a curator's attention.
func (m *Mapping) Status() Status {
	named, _ := m.view.thesaurus.Find(m.binding.Concept)
	current, _ := m.view.thesaurus.Find(m.binding.concept)
	switch {
	case !m.binding.inForce():
		return ElementMissing
	case current == nil:
		return UnknownConcept
	case current.Obsolete:
		return Obsolete
	case named != current || slices.Contains(current.AltIDs, m.binding.Concept):
		return Replaced
	}
	return OK
}

// Count asks the source how many rows the mapping applies to. It is nil where the element is missing.
func (m *Mapping) Count(ctx context.Context) (*int, error) {
	e := m.view.locate(m.binding.place)
	if !m.binding.inForce() || e.table == nil {
		return nil, nil
	}
	from := " FROM " + e.tableSQL() + " t"
	switch {
	case e.column == nil:
		return m.view.count(ctx, from, nil)
	case m.Value == nil:
		return m.view.count(ctx, from+" WHERE "+e.columnSQL()+" IS NOT NULL", nil)
	case e.admits(m.Value, false) != nil: // it was mapped when the column had another type
		return new(0), nil
	case e.lacksLabel(*m.binding.valueNow):
		return new(0), nil
	}
	return m.view.count(ctx, from+" WHERE "+e.columnSQL()+" = :value", map[string]any{"value": gateway.Text{*m.binding.valueNow}})
}

// Mappings lists the mappings within a source, table or column, or for no name all.
func (v *View) Mappings(ctx context.Context, element string) ([]*Mapping, error) {
	scope, err := v.within(element)
	if err != nil {
		return nil, err
	}
	return v.mappings(ctx, where(v.all, func(m *binding) bool { return scope.holds(m.place) })), nil
}

// mappable binds a curator's statement, in the names that its element and concept have now.
func (v *View) mappable(s Statement) (*binding, error) {
	e, err := v.subjectOf(s.Element, s.Value)
	if err == nil {
		s.Element = e.place().String()
		s.Concept, err = v.usable(s.Concept)
	}
	if err != nil {
		return nil, err
	}
	return v.newBinder(v.whole).bind(s, Curated), nil
}

func (v *View) subjectOf(name string, value *string) (element, error) {
	e, err := resolve(v.visible, name)
	if err == nil {
		err = e.admits(value, false)
	}
	switch {
	case err != nil:
		return e, query.BadInput("%v", err)
	case e.removed():
		return e, query.BadInput("%s has been removed from its source", e.written())
	}
	return e, nil
}

// usable is the id of a concept that is known, and not obsolete.
func (st *state) usable(id string) (string, error) {
	switch term, _ := st.thesaurus.Find(id); {
	case term == nil:
		return "", st.unknown(id)
	case term.Obsolete && len(term.ReplacedBy)+len(term.Consider) > 0:
		return "", query.BadInput("concept %s is obsolete: see %s", term.ID, strings.Join(slices.Concat(term.ReplacedBy, term.Consider), ", "))
	case term.Obsolete:
		return "", query.BadInput("concept %s is obsolete", term.ID)
	default:
		return term.ID, nil
	}
}

// putMappings stores mappings in place of some records, and of any others that say the same.
func (s *Service) putMappings(ctx context.Context, v *View, mappings, replaced []*binding) error {
	records, claims := map[string]*mappingRecord{}, map[claim]bool{}
	for _, m := range mappings {
		claims[m.claim] = true
	}
	for _, old := range slices.Concat(replaced, where(v.stored, func(m *binding) bool { return m.inForce() && claims[m.claim] })) {
		records[old.id()] = nil
	}
	for _, m := range mappings {
		records[m.id()] = &mappingRecord{Statement: m.Statement, Baseline: m.baseline(v.whole)}
	}
	return s.mappings.Set(ctx, records)
}

// changeMappings runs putMappings on what choose gives, and returns the new mappings.
func (s *Service) changeMappings(ctx context.Context, choose func(*View) (mappings, replaced []*binding, err error)) (shown []*Mapping, _ error) {
	var made []*binding
	err := s.change(ctx, func(v *View) error {
		mappings, replaced, err := choose(v)
		if err != nil {
			return err
		}
		made = mappings
		return s.putMappings(ctx, v, mappings, replaced)
	})
	if err != nil {
		return nil, err
	}
	v := s.View(ctx)
	for _, m := range made {
		shown = append(shown, v.show(m))
	}
	return shown, nil
}

// SaveMapping maps a table, a column or a value to a concept.
func (s *Service) SaveMapping(ctx context.Context, statement Statement) (*Mapping, error) {
	shown, err := s.changeMappings(ctx, func(v *View) (_, _ []*binding, err error) {
		m, err := v.mappable(statement)
		return []*binding{m}, nil, err
	})
	if err != nil {
		return nil, err
	}
	return shown[0], nil
}

// DeleteMapping removes a mapping that the API made.
func (s *Service) DeleteMapping(ctx context.Context, id string) error {
	_, err := s.changeMappings(ctx, func(v *View) (_, _ []*binding, _ error) {
		same := where(slices.Concat(v.stored, v.all), func(m *binding) bool {
			return (m.record == nil || m.record.Decision == accepted) && m.id() == id
		})
		switch {
		case len(same) == 0:
			return nil, nil, query.BadInput("there is no mapping %q", id)
		case same[0].origin == FromFile:
			return nil, nil, query.BadInput("that mapping is declared in qis.yaml: remove it there")
		case same[0].origin == FromSource:
			return nil, nil, query.BadInput("that mapping is made by source %s: remove it there", same[0].source)
		}
		return nil, same[:1], nil
	})
	return err
}

// ReplaceConcept moves the mappings that the API made from one concept to another.
func (s *Service) ReplaceConcept(ctx context.Context, from, to string) ([]*Mapping, error) {
	return s.changeMappings(ctx, func(v *View) (moved, replaced []*binding, err error) {
		if to, err = v.usable(to); err != nil {
			return nil, nil, err
		}
		binder := v.newBinder(v.whole)
		replaced = where(v.stored, func(m *binding) bool {
			return m.record.Decision == accepted && (m.Concept == from || m.concept == from) && v.sees(ctx, m)
		})
		for _, old := range replaced {
			moved = append(moved, binder.bind(Statement{old.Element, old.valueNow, to}, Curated))
		}
		if len(moved) == 0 {
			err = query.BadInput("the API has made no mapping to %q", from)
		}
		return moved, replaced, err
	})
}
