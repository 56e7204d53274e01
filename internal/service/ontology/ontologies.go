package ontology

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/service/ontology/vocabulary"
	"qis/query"
)

// Ontology is a loaded vocabulary, as curators see it.
type Ontology struct {
	Name                  string
	URL, Version, Problem *string
	Declared              bool
	Size                  int
	LoadedAt              time.Time

	view     *View
	affected []Affected
}

// Ontologies lists the loaded vocabularies by name.
func (v *View) Ontologies() (all []*Ontology) {
	for _, name := range slices.Sorted(maps.Keys(v.releases)) {
		all = append(all, v.ontology(name))
	}
	return all
}

func (v *View) ontology(name string) *Ontology {
	r, loaded := v.releases[name]
	if !loaded {
		return nil
	}
	o := &Ontology{
		Name: name, URL: optional(withoutSecrets(r.URL)), Version: optional(r.terms.Version), Declared: r.Declared,
		Size: len(r.terms.Terms), LoadedAt: r.LoadedAt, view: v, affected: r.Affected,
	}
	if problem := v.readings[name].problem; problem != nil {
		o.Problem = new(problem.Error())
	}
	return o
}

// Affected lists the mappings that the release affected when it was loaded.
func (o *Ontology) Affected(ctx context.Context) []Affected {
	binder := o.view.newBinder(o.view.whole)
	return slices.DeleteFunc(slices.Clone(o.affected), func(a Affected) bool { return o.view.mapping(ctx, binder.bind(a.Statement, Curated)) == nil })
}

// CheckName finds what is wrong with a name for an ontology.
func CheckName(name string) error {
	switch {
	case !catalog.Legal(strings.ReplaceAll(name, "-", "_")):
		return query.BadInput("the name of an ontology must be letters, digits, - and _, not starting with a digit")
	case strings.EqualFold(name, LocalOntology):
		return query.BadInput("the name %s is that of the local concepts: choose another", LocalOntology)
	}
	return nil
}

// Load reads an ontology, or its new release. With no location, it reads from the last one, with the last options where none are given.
func (s *Service) Load(ctx context.Context, name, location string, options vocabulary.Options) (*Ontology, error) {
	st := s.state.Load()
	if d := st.settings.declared(name); d != nil && location == "" && options.Relations == nil && options.Language == "" && !s.ephemeral {
		if err := s.reread(ctx, *d); err != nil {
			return nil, query.BadInput("ontology %s: %v", name, err)
		}
		return s.View(ctx).ontology(name), nil
	}
	last := st.releases[name].header
	if location == "" {
		location, options.Language = last.URL, cmp.Or(options.Language, last.Options.Language)
		if options.Relations == nil {
			options.Relations = last.Options.Relations
		}
	}
	return s.put(ctx, name, func() (release, error) {
		if location == "" || st.settings.Admit == nil {
			return release{}, query.BadInput("it needs a url that qis may read")
		}
		admitted, err := st.settings.Admit(location)
		if err != nil {
			return release{}, err
		}
		return load(ctx, name, admitted, header{URL: location, Options: options})
	})
}

// Save loads an ontology, or its new release, from its text.
func (s *Service) Save(ctx context.Context, name, text string, options vocabulary.Options) (*Ontology, error) {
	return s.put(ctx, name, func() (release, error) {
		v, err := vocabulary.Read(strings.NewReader(text), options)
		if err != nil {
			return release{}, err
		}
		return newRelease(name, header{Options: options}, v), nil
	})
}

func (s *Service) put(ctx context.Context, name string, read func() (release, error)) (*Ontology, error) {
	if err := cmp.Or(CheckName(name), s.refuseChange(s.state.Load(), name)); err != nil {
		return nil, err
	}
	fresh, err := read()
	if err != nil {
		return nil, query.BadInput("ontology %s: %v", name, err)
	}
	if err := s.install(ctx, []release{fresh}, func(next *state) error { return s.refuseChange(next, name) }, nil); err != nil {
		return nil, err
	}
	return s.View(ctx).ontology(name), nil
}

// Delete removes an ontology that the API loaded.
func (s *Service) Delete(ctx context.Context, name string) error {
	return s.install(ctx, nil, func(next *state) error {
		if _, loaded := next.releases[name]; !loaded {
			return query.BadInput("there is no ontology %q", name)
		}
		defer delete(next.releases, name)
		return s.refuseChange(next, name)
	}, nil)
}

func (s *Service) refuseChange(st *state, name string) error {
	switch {
	case s.ephemeral:
		return errEphemeral
	case st.releases[name].Declared:
		return query.BadInput("ontology %s is declared in qis.yaml: change it there", name)
	}
	return nil
}
