package vocabulary

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"
)

const (
	rdf      = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	rdfs     = "http://www.w3.org/2000/01/rdf-schema#"
	owl      = "http://www.w3.org/2002/07/owl#"
	skos     = "http://www.w3.org/2004/02/skos/core#"
	skosXL   = "http://www.w3.org/2008/05/skos-xl#"
	dcTerms  = "http://purl.org/dc/terms/"
	obo      = "http://purl.obolibrary.org/obo/"
	oboInOwl = "http://www.geneontology.org/formats/oboInOwl#"

	// deepest bounds the nesting of Turtle and RDF/XML.
	deepest = 200
)

var errTooDeep = errors.New("it is nested too deeply")

// node is an IRI, a blank node, whose text starts with "_:", or a literal.
type node struct {
	text, language string
	literal        bool
}

func blank(id string) bool { return strings.HasPrefix(id, "_:") }

type statement struct {
	predicate string
	object    node
}

// triples holds an RDF graph, and reads the concepts of SKOS and the classes of OWL in it.
type triples struct {
	*builder
	about map[string][]statement
	// subjects are in the file's order, so that a file always gives the same vocabulary.
	subjects []string
	blanks   int
}

func (b *builder) newTriples() *triples { return &triples{builder: b, about: map[string][]statement{}} }

func (g *triples) add(subject, predicate string, object node) {
	if g.about[subject] == nil {
		g.subjects = append(g.subjects, subject)
	}
	g.about[subject] = append(g.about[subject], statement{predicate, object})
}

// newBlank has a space, which no label in a file does.
func (g *triples) newBlank() string {
	g.blanks++
	return "_: " + strconv.Itoa(g.blanks)
}

func (g *triples) object(subject, predicate string) node {
	for _, s := range g.about[subject] {
		if s.predicate == predicate {
			return s.object
		}
	}
	return node{}
}

func resolve(base, iri string) string {
	if base == "" || strings.Contains(iri, "://") {
		return iri
	}
	if iri == "" || iri[0] == '#' {
		document, _, _ := strings.Cut(base, "#")
		return document + iri
	}
	from, baseErr := url.Parse(base)
	relative, err := url.Parse(iri)
	if baseErr != nil || err != nil || relative.IsAbs() {
		return iri
	}
	return from.ResolveReference(relative).String()
}

func (g *triples) interpret() {
	for _, subject := range g.subjects {
		if g.isConcept(subject) {
			g.term(Compact(subject))
		} else if label := g.object(subject, rdfs+"label"); label.literal {
			g.relationNames[Compact(subject)] = label.text
		}
		if kind := g.object(subject, rdf+"type").text; kind == owl+"Ontology" || kind == skos+"ConceptScheme" {
			g.Version = cmp.Or(g.Version, g.object(subject, owl+"versionInfo").text, g.object(subject, owl+"versionIRI").text)
		}
	}
	for _, subject := range g.subjects {
		if term := g.terms[Compact(subject)]; term != nil {
			for _, s := range g.about[subject] {
				g.describe(term, s.predicate, s.object)
			}
		}
	}
}

// isConcept goes by type, and for a subject that has none by the properties that only concepts have.
func (g *triples) isConcept(subject string) bool {
	typed, labelled, placed := false, false, false
	for _, s := range g.about[subject] {
		switch s.predicate {
		case rdf + "type":
			typed = true
			placed = placed || s.object.text == skos+"Concept" || s.object.text == owl+"Class" || s.object.text == rdfs+"Class"
		case skos + "broader", skos + "narrower", skos + "topConceptOf":
			placed = true
		case skos + "prefLabel":
			labelled = true
		}
	}
	return (placed || labelled && !typed) && !blank(subject) && subject != owl+"Thing"
}

func (g *triples) describe(term *Term, predicate string, object node) {
	if name, extended := strings.CutPrefix(predicate, skosXL); extended {
		predicate, object = skos+name, g.object(object.text, skosXL+"literalForm")
	}
	switch fit := g.fit(object.language); predicate {
	case skos + "prefLabel":
		g.label(term, object.text, fit+1)
	case rdfs + "label":
		g.label(term, object.text, fit)
	case skos + "altLabel", oboInOwl + "hasExactSynonym":
		term.addSynonym(object.text, true)
	case skos + "hiddenLabel", oboInOwl + "hasRelatedSynonym", oboInOwl + "hasBroadSynonym", oboInOwl + "hasNarrowSynonym":
		term.addSynonym(object.text, false)
	case skos + "definition", obo + "IAO_0000115":
		if object.literal {
			g.define(term, object.text, fit+1)
		}
	case skos + "scopeNote":
		if object.literal {
			g.define(term, object.text, fit)
		}
	case skos + "broader", skos + "broaderTransitive", skos + "broadMatch", rdfs + "subClassOf":
		g.place(term, object.text)
	case skos + "narrower", skos + "narrowerTransitive":
		if child := g.terms[Compact(object.text)]; child != nil {
			child.Parents = append(child.Parents, term.ID)
		}
	default:
		// Some publishers have a `deprecated` of their own beside OWL's.
		if strings.HasSuffix(predicate, "#deprecated") {
			term.Obsolete = object.text == "true" || object.text == "1"
		}
		term.refer(predicate, object.text)
	}
}

// place puts a term below a class, or relates it to one by an existential restriction.
func (g *triples) place(term *Term, parent string) {
	if !blank(parent) && parent != owl+"Thing" {
		term.Parents = append(term.Parents, Compact(parent))
	} else if target := g.object(parent, owl+"someValuesFrom").text; target != "" && !blank(target) {
		g.relate(term.ID, Compact(g.object(parent, owl+"onProperty").text), Compact(target))
	}
}

// refer reads the properties that name other ids of a term, and its successors.
func (t *Term) refer(predicate, id string) {
	switch predicate {
	case obo + "IAO_0100001", dcTerms + "isReplacedBy":
		t.ReplacedBy = append(t.ReplacedBy, Compact(id))
	case oboInOwl + "consider":
		t.Consider = append(t.Consider, Compact(id))
	case oboInOwl + "hasAlternativeId":
		t.AltIDs = append(t.AltIDs, Compact(id))
	}
}

// fit ranks a language tag, in steps of two that leave room to rank properties within one.
func (g *triples) fit(language string) int {
	wanted, language := strings.ToLower(cmp.Or(g.Language, "en")), strings.ToLower(language)
	switch {
	case language == wanted:
		return 8
	case strings.HasPrefix(language, wanted+"-"):
		return 6
	case language == "":
		return 4
	case language == "en":
		return 2
	}
	return 0
}
