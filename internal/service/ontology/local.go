package ontology

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/service/ontology/vocabulary"
	"qis/query"
)

// LocalOntology names the vocabulary of the concepts that curators make.
const LocalOntology = "local"

const localPrefix = "LOCAL:"

// localConcept is stored under its id, and never deleted, so that no id comes to mean something else.
type localConcept struct {
	vocabulary.Term
	// Value is the one that it was made from.
	Value *string `json:"value,omitempty"`
}

func isLocal(term *vocabulary.Term) bool { return strings.HasPrefix(term.ID, localPrefix) }

func (st *state) localTerms() (terms []*vocabulary.Term) {
	for _, id := range slices.Sorted(maps.Keys(st.locals)) {
		terms = append(terms, new(st.locals[id].Term))
	}
	return terms
}

// hides reports whether a term is named by a value that the caller can read in no row.
func (v *View) hides(ctx context.Context, term *vocabulary.Term) bool {
	value := v.locals[term.ID].Value
	if value == nil || v.curates() {
		return false
	}
	quotes := func(text string) bool {
		return strings.Contains(strings.ToLower(text), strings.ToLower(strings.TrimSpace(*value)))
	}
	if !quotes(term.Label) && !quotes(term.Definition) && !slices.ContainsFunc(term.Synonyms, func(s vocabulary.Synonym) bool { return quotes(s.Text) }) {
		return false
	}
	return !slices.ContainsFunc(v.byConcept[v.thesaurus.Current(term.ID)], func(m *binding) bool {
		return m.ofValue && *m.Value == *value && v.sees(ctx, m)
	})
}

// Revision differs after each change to a local concept. It is nil for any other.
func (c *Concept) Revision() *string {
	local, found := c.view.locals[c.ID]
	if !found {
		return nil
	}
	return new(catalog.RevisionOf(local.Term))
}

// LocalOBO is the local concepts as an OBO file.
func (v *View) LocalOBO() string { return vocabulary.OBO(LocalOntology, v.localTerms()) }

// Description is what a curator says of a local concept. What is nil stays as it is.
type Description struct {
	Label, Definition *string
	Parents, Synonyms []string
}

func (v *View) describe(term *vocabulary.Term, d Description) error {
	if d.Label != nil {
		term.Label = strings.Join(strings.Fields(*d.Label), " ")
	}
	if d.Definition != nil {
		term.Definition = strings.TrimSpace(*d.Definition)
	}
	if d.Synonyms != nil {
		term.Synonyms = nil
	}
	for _, text := range d.Synonyms {
		if synonym := (vocabulary.Synonym{Text: strings.TrimSpace(text), Exact: true}); synonym.Text != "" && !slices.Contains(term.Synonyms, synonym) {
			term.Synonyms = append(term.Synonyms, synonym)
		}
	}
	if d.Parents != nil {
		term.Parents = nil
	}
	for _, typed := range d.Parents {
		parent, err := v.usable(typed)
		if err != nil {
			return err
		}
		if v.lineage(parent)[term.ID] {
			return query.BadInput("%s cannot go under %s, which is itself or below it", term.ID, parent)
		}
		term.Parents = slices.Compact(sorted(append(term.Parents, parent)))
	}
	switch {
	case term.Label == "":
		return query.BadInput("a concept needs a label")
	case len(term.Parents) == 0:
		return query.BadInput("a local concept needs a parent, so that the filters above it find its values")
	}
	return nil
}

var errTaken = errors.New("the id is taken")

// CreateConcept makes a local concept. Unless element is empty, it maps that or its value to the concept.
func (s *Service) CreateConcept(ctx context.Context, element string, value *string, d Description) (*Concept, error) {
	local := localConcept{Value: value}
	err := s.change(ctx, func(v *View) error {
		if element == "" && value != nil {
			return query.BadInput("a value needs the element that has it")
		}
		if element != "" {
			e, err := v.subjectOf(element, value)
			if err != nil {
				return err
			}
			element = e.place().String()
		}
		d.Label = cmp.Or(d.Label, value)
		if err := v.describe(&local.Term, d); err != nil {
			return err
		}
		if err := s.addLocal(ctx, v, &local); err != nil || element == "" {
			return err
		}
		return s.putMappings(context.WithoutCancel(ctx), v, []*binding{v.newBinder(v.whole).bind(Statement{element, value, local.ID}, Curated)}, nil)
	})
	if err != nil {
		return nil, err
	}
	return s.View(ctx).Concept(ctx, local.ID), nil
}

// addLocal stores a concept under the first id that neither another replica nor a loaded file has used.
func (s *Service) addLocal(ctx context.Context, v *View, local *localConcept) error {
	for number := len(v.locals) + 1; ; number++ {
		local.ID = fmt.Sprintf("%s%07d", localPrefix, number)
		if term, _ := v.thesaurus.Find(local.ID); term != nil || v.byConcept[local.ID] != nil {
			continue
		}
		err := s.locals.Update(ctx, local.ID, func(old *localConcept) (*localConcept, error) {
			if old != nil {
				return nil, errTaken
			}
			return local, nil
		})
		if !errors.Is(err, errTaken) {
			return err
		}
	}
}

// UpdateConcept changes a local concept.
func (s *Service) UpdateConcept(ctx context.Context, id string, revision *string, d Description) (*Concept, error) {
	return s.editLocal(ctx, id, revision, func(v *View, term *vocabulary.Term) error { return v.describe(term, d) })
}

// RetireConcept makes a local concept obsolete. Its mappings stand for replacement, unless that is empty.
func (s *Service) RetireConcept(ctx context.Context, id, replacement string, revision *string) (*Concept, error) {
	return s.editLocal(ctx, id, revision, func(v *View, term *vocabulary.Term) error {
		term.Obsolete, term.Parents = true, nil
		if replacement == "" {
			if len(v.thesaurus.Children(id)) > 0 {
				return query.BadInput("%s has concepts below it: move them, or give replacedBy", id)
			}
			return nil
		}
		heir, err := v.usable(replacement)
		if err == nil && v.lineage(heir)[id] {
			err = query.BadInput("%s cannot be replaced by %s, which is itself or below it", id, heir)
		}
		term.ReplacedBy = []string{heir}
		return err
	})
}

// editLocal refuses a concept that no longer has the revision, unless that is nil.
func (s *Service) editLocal(ctx context.Context, id string, revision *string, edit func(*View, *vocabulary.Term) error) (*Concept, error) {
	err := s.change(ctx, func(v *View) error {
		return s.locals.Update(ctx, id, func(local *localConcept) (*localConcept, error) {
			switch {
			case local == nil:
				return nil, query.BadInput("there is no local concept %q", id)
			case local.Obsolete:
				return nil, query.BadInput("%s has been retired", id)
			}
			if err := query.CheckRevision("the concept "+id, revision, catalog.RevisionOf(local.Term)); err != nil {
				return nil, err
			}
			return local, edit(v, &local.Term)
		})
	})
	if err != nil {
		return nil, err
	}
	return s.View(ctx).Concept(ctx, id), nil
}
