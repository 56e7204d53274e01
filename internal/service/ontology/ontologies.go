package ontology

import (
	"bytes"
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
	Relations             []string
	Language              *string
	// Uploaded says that the catalog has its file.
	Uploaded bool
	Revision string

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
		Relations: r.Options.Relations, Language: optional(r.Options.Language), Uploaded: r.Upload != "", Revision: r.revision(),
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

// Edit is what a curator says of an ontology beside its file. Settings that are nil stay as they are.
type Edit struct {
	Relations []string
	Language  *string
	// Revision, unless it is nil, is the one that the ontology must still have.
	Revision *string
}

func (e Edit) over(options vocabulary.Options) vocabulary.Options {
	if e.Relations != nil {
		options.Relations = append([]string(nil), e.Relations...)
	}
	if e.Language != nil {
		options.Language = *e.Language
	}
	return options
}

// Load reads an ontology, or its new release. With no location, it reads from the last one.
func (s *Service) Load(ctx context.Context, name, location string, edit Edit) (*Ontology, error) {
	st := s.state.Load()
	if d := st.settings.declared(name); d != nil && location == "" && edit.Relations == nil && edit.Language == nil && !s.ephemeral {
		if err := s.reread(ctx, *d); err != nil {
			return nil, query.BadInput("ontology %s: %v", name, err)
		}
		return s.View(ctx).ontology(name), nil
	}
	return s.put(ctx, name, edit.Revision, func(last header) (release, error) {
		location := cmp.Or(location, last.URL)
		if location == "" || st.settings.Admit == nil {
			return release{}, query.BadInput("it needs a url that qis may read")
		}
		admitted, err := st.settings.Admit(location)
		if err != nil {
			return release{}, err
		}
		return load(ctx, name, admitted, header{URL: location, Options: edit.over(last.Options)})
	})
}

// Save loads an ontology, or its new release, from a file that may be gzipped. For nil, it reads the last file again.
func (s *Service) Save(ctx context.Context, name string, file []byte, edit Edit) (*Ontology, error) {
	return s.put(ctx, name, edit.Revision, func(last header) (release, error) {
		packed, err := s.upload(ctx, name, last, file)
		if err != nil {
			return release{}, err
		}
		options := edit.over(last.Options)
		v, err := vocabulary.Read(bytes.NewReader(packed), options)
		if err != nil {
			return release{}, err
		}
		fresh := newRelease(name, header{Options: options, Upload: uploadDigest(packed)}, v)
		fresh.upload = packed
		return fresh, nil
	})
}

// put installs what read makes, which is given the header of the release before. That must not change meanwhile, since its settings are kept.
func (s *Service) put(ctx context.Context, name string, revision *string, read func(last header) (release, error)) (*Ontology, error) {
	if err := cmp.Or(CheckName(name), s.refuseChange(s.state.Load(), name)); err != nil {
		return nil, err
	}
	if err := s.catchUp(ctx); err != nil {
		return nil, err
	}
	last := s.state.Load().releases[name].header
	what := "the vocabulary " + name
	if err := query.CheckRevision(what, revision, last.revision()); err != nil {
		return nil, err
	}
	fresh, err := read(last)
	if err != nil {
		return nil, query.BadInput("ontology %s: %v", name, err)
	}
	unchanged := func(next *state) error {
		return cmp.Or(s.refuseChange(next, name), query.CheckRevision(what, new(last.revision()), next.releases[name].revision()))
	}
	if err := s.install(ctx, []release{fresh}, unchanged, nil); err != nil {
		return nil, err
	}
	return s.View(ctx).ontology(name), nil
}

// Delete removes an ontology that the API loaded.
func (s *Service) Delete(ctx context.Context, name string, revision *string) error {
	return s.install(ctx, nil, func(next *state) error {
		if _, loaded := next.releases[name]; !loaded {
			return query.BadInput("there is no ontology %q", name)
		}
		defer delete(next.releases, name)
		return cmp.Or(s.refuseChange(next, name), query.CheckRevision("the vocabulary "+name, revision, next.releases[name].revision()))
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
