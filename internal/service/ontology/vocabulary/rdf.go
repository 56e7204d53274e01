package vocabulary

import (
	"cmp"
	"errors"
	"slices"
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

// addList gives the head of a new list.
func (g *triples) addList(members []node) string {
	head := rdf + "nil"
	for _, member := range slices.Backward(members) {
		cell := g.newBlank()
		g.add(cell, rdf+"first", member)
		g.add(cell, rdf+"rest", node{text: head})
		head = cell
	}
	return head
}

// members lists the items of a list, which a file may have made circular.
func (g *triples) members(cell string) (items []string) {
	for seen := map[string]bool{}; g.object(cell, rdf+"rest").text != "" && !seen[cell]; cell = g.object(cell, rdf+"rest").text {
		seen[cell] = true
		items = append(items, g.object(cell, rdf+"first").text)
	}
	return items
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
	g.placeByDefinitions()
}

// placeByDefinitions reads the intersections and unions that classes are defined as. It leaves alone a class whose parents,
// or children, the file states: its publisher has had a reasoner work those out, and these would only repeat them.
func (g *triples) placeByDefinitions() {
	hasParents, hasChildren := map[string]bool{}, map[string]bool{}
	for id, term := range g.terms {
		for _, parent := range term.Parents {
			hasParents[id] = true
			hasChildren[parent] = true
		}
	}
	for _, subject := range g.subjects {
		term := g.terms[Compact(subject)]
		if term == nil {
			continue
		}
		for _, s := range g.definitions(subject) {
			isUnion := s.predicate == owl+"unionOf" || s.predicate == owl+"disjointUnionOf"
			for _, member := range g.members(s.object.text) {
				if s.predicate == owl+"intersectionOf" && !hasParents[term.ID] {
					g.place(term, member)
				} else if isUnion && !hasChildren[term.ID] {
					g.adopt(term, member)
				}
			}
		}
	}
}

// definitions lists what is said of a class, and of the unnamed ones that it is equivalent to.
func (g *triples) definitions(class string) []statement {
	all := slices.Clone(g.about[class])
	for _, s := range g.about[class] {
		if s.predicate == owl+"equivalentClass" && blank(s.object.text) {
			all = append(all, g.about[s.object.text]...)
		}
	}
	return all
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
		g.adopt(term, object.text)
	default:
		// Some publishers have a `deprecated` of their own beside OWL's.
		if strings.HasSuffix(predicate, "#deprecated") {
			term.Obsolete = object.text == "true" || object.text == "1"
		}
		term.refer(predicate, object.text)
	}
}

func (g *triples) adopt(parent *Term, child string) {
	if term := g.terms[Compact(child)]; term != nil {
		term.Parents = append(term.Parents, parent.ID)
	}
}

// place puts a term below a class or below each member of an intersection, or relates it to one by an existential restriction.
func (g *triples) place(term *Term, class string) {
	seen := map[string]bool{}
	for classes := []string{class}; len(classes) > 0; classes = classes[1:] {
		switch parent := classes[0]; {
		case seen[parent], parent == "", parent == owl+"Thing":
		case !blank(parent):
			term.Parents = append(term.Parents, Compact(parent))
		default:
			seen[parent] = true
			classes = append(classes, g.members(g.object(parent, owl+"intersectionOf").text)...)
			if target := g.object(parent, owl+"someValuesFrom").text; target != "" && !blank(target) {
				g.relate(term.ID, Compact(g.object(parent, owl+"onProperty").text), Compact(target))
			}
		}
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
