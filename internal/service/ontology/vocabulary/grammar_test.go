package vocabulary

import (
	"strings"
	"testing"
)

const owlPrefixes = `@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . `

func TestReferencesResolveAgainstTheBase(t *testing.T) {
	for reference, want := range map[string]string{
		"onto#": "http://h/a/onto#", "": "http://h/a/b?q", "#é": "http://h/a/b?q#é", "../../é": "http://h/é", "?r": "http://h/a/b?r",
		"//other/./c": "http://other/c", "c/..": "http://h/a/", "urn:x": "urn:x", "c?u=http://x": "http://h/a/c?u=http://x",
	} {
		if got := resolve("http://h/a/b?q#f", reference); got != want {
			t.Errorf("%q gives %q, want %q", reference, got, want)
		}
	}
	v, err := Read(strings.NewReader(`[] a <urn:note> . @base <http://example.org/> . @prefix : <onto#> . `+owlPrefixes+`:Cell a owl:Class .`), Options{})
	expectTerms(t, v, err, &Term{ID: "http://example.org/onto#Cell", Label: "http://example.org/onto#Cell"})
}

func TestListsPlaceTheClassesThatTheyDefine(t *testing.T) {
	want := []*Term{{ID: "urn:a", Label: "urn:a", Parents: []string{"urn:either"}}, {ID: "urn:b", Label: "urn:b"}, {ID: "urn:both", Label: "urn:both", Parents: []string{"urn:a", "urn:b"}}, {ID: "urn:either", Label: "urn:either"}}
	v, err := Read(strings.NewReader(owlPrefixes+`<urn:a> a owl:Class . <urn:b> a owl:Class .
		<urn:both> a owl:Class; owl:equivalentClass [owl:intersectionOf (<urn:a> <urn:b>)] . <urn:either> a owl:Class; owl:unionOf (<urn:a>) .`), Options{})
	expectTerms(t, v, err, want...)

	v, err = Read(strings.NewReader(`<r:RDF xmlns:r="`+rdf+`" xmlns:s="`+rdfs+`" xmlns="`+owl+`"><Class r:about="urn:a"/><Class r:about="urn:b"/>
		<Class r:about="urn:both"><s:subClassOf><Class><intersectionOf r:parseType="Collection">
			<r:Description r:about="urn:a"/><r:Description r:about="urn:b"/></intersectionOf></Class></s:subClassOf></Class>
		<Class r:about="urn:either"><unionOf r:parseType="Collection"><r:Description r:about="urn:a"/></unionOf></Class></r:RDF>`), Options{})
	expectTerms(t, v, err, want...)
}
