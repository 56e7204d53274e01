package config

import (
	"errors"

	"qis/internal/service/ontology"
	"qis/internal/service/ontology/vocabulary"
)

func (r *reader) ontology(named entry) ontology.Declared {
	declared := ontology.Declared{Name: named.key, Place: r.place(named.line)}
	if err := ontology.CheckName(named.key); err != nil {
		r.fail(named.line, "%v", err)
	}
	r.keyed("ontology "+show(named.key), named, fields{
		"url": func(e entry) {
			declared.URL = r.location(e)
			if IsURL(declared.URL) && !vocabulary.IsAddress(declared.URL) {
				r.reject(e, "a path, or an http:// or https:// address")
			}
		},
		"relations": func(e entry) { declared.Relations = r.names(e) },
		"language":  r.into(&declared.Language),
	}, "url")
	return declared
}

func (r *reader) conceptMapping(v value) ontology.DeclaredMapping {
	declared := ontology.DeclaredMapping{Place: r.place(v.line)}
	r.object("a mapping", v, fields{
		"element": r.into(&declared.Element),
		"concept": r.into(&declared.Concept),
		"value": func(e entry) {
			// A value is data, and is shown, so the environment is never written into it.
			declared.Value = &e.text
			if !e.scalar() {
				r.reject(e, `one value as text, in quotes if it is "null" or empty`)
			}
		},
	}, "element", "concept")
	return declared
}

// OntologySettings are those of the ontology service.
func (c *Config) OntologySettings() ontology.Settings {
	return ontology.Settings{Ontologies: c.Ontologies, Mappings: c.Mappings, Admit: func(location string) (string, error) {
		source, err := c.Allowance.Source("ontology", location, "")
		if err == nil && IsURL(source.URL) && !vocabulary.IsAddress(source.URL) {
			err = errors.New("its url must be a path, or an http:// or https:// address")
		}
		return source.URL, err
	}}
}
