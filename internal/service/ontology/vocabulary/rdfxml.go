package vocabulary

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

const xmlNamespace = "http://www.w3.org/XML/1998/namespace"

// rdfXMLReader turns the elements of RDF/XML, in which resources and properties alternate, into triples.
type rdfXMLReader struct {
	*triples
	decoder *xml.Decoder
}

// xmlScope is what an element inherits.
type xmlScope struct {
	base, language string
	depth          int
}

// entity matches a declaration such as <!ENTITY obo "http://...">, which ontology editors write.
var entity = regexp.MustCompile(`<!ENTITY\s+([\w.-]+)\s+["']([^"']{0,1000})["']`)

func (b *builder) readRDFXML(text io.Reader) error {
	r := &rdfXMLReader{b.newTriples(), xml.NewDecoder(text)}
	r.decoder.Entity = map[string]string{}
	r.decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return input, nil // its byte order mark has been followed
		}
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	err := r.document()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return fmt.Errorf("line %d: this is not valid XML: %s", syntax.Line, syntax.Msg)
	} else if err != nil {
		line, _ := r.decoder.InputPos()
		return fmt.Errorf("line %d: %w", line, err)
	}
	r.interpret()
	return nil
}

func (r *rdfXMLReader) document() error {
	for {
		token, err := r.decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.Directive:
			for _, declared := range entity.FindAllSubmatch(token, -1) {
				r.decoder.Entity[string(declared[1])] = string(declared[2])
			}
		case xml.StartElement:
			if iriOf(token.Name) != rdf+"RDF" {
				return fmt.Errorf("it starts with <%s>, and RDF/XML with <rdf:RDF>", token.Name.Local)
			}
			scope := r.enter(token, xmlScope{})
			if _, err := r.content(func(child xml.StartElement) error { _, err := r.resource(child, scope); return err }); err != nil {
				return err
			}
		}
	}
}

func iriOf(name xml.Name) string { return name.Space + name.Local }

func (r *rdfXMLReader) enter(element xml.StartElement, scope xmlScope) xmlScope {
	for _, attribute := range element.Attr {
		switch name := attribute.Name; {
		case name == xml.Name{Space: xmlNamespace, Local: "base"}:
			scope.base = resolve(scope.base, attribute.Value)
		case name == xml.Name{Space: xmlNamespace, Local: "lang"}:
			scope.language = attribute.Value
		case name.Space == "xmlns":
			r.Prefixes[name.Local] = attribute.Value
		}
	}
	scope.depth++
	return scope
}

// content reads to the end of an element, with child for each element in it, and gives its own text.
func (r *rdfXMLReader) content(child func(xml.StartElement) error) (string, error) {
	var text strings.Builder
	for {
		token, err := r.decoder.Token()
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			err = child(token)
		case xml.EndElement:
			return text.String(), nil
		}
		if err != nil {
			return "", err
		}
	}
}

// identify gives the resource that an element's attributes name or describe, or "" if they do neither.
func (r *rdfXMLReader) identify(element xml.StartElement, scope xmlScope, isProperty bool) (subject string) {
	var described []xml.Attr
	for _, attribute := range element.Attr {
		switch name := iriOf(attribute.Name); {
		case name == rdf+"about" || name == rdf+"resource":
			subject = resolve(scope.base, attribute.Value)
		case name == rdf+"ID" && !isProperty:
			subject = resolve(scope.base, "#"+attribute.Value)
		case name == rdf+"nodeID":
			subject = "_:" + attribute.Value
		case name == rdf+"type" || attribute.Name.Space != rdf && attribute.Name.Space != xmlNamespace && strings.Contains(attribute.Name.Space, ":"):
			described = append(described, attribute)
		}
	}
	if subject == "" && (len(described) > 0 || !isProperty) {
		subject = r.newBlank()
	}
	for _, attribute := range described {
		r.add(subject, iriOf(attribute.Name), node{attribute.Value, scope.language, attribute.Name.Space != rdf})
	}
	return subject
}

func (r *rdfXMLReader) resource(element xml.StartElement, outer xmlScope) (string, error) {
	scope := r.enter(element, outer)
	subject := r.identify(element, scope, false)
	if kind := iriOf(element.Name); kind != rdf+"Description" {
		r.add(subject, rdf+"type", node{text: kind})
	}
	return subject, r.properties(subject, scope)
}

func (r *rdfXMLReader) properties(subject string, scope xmlScope) error {
	if scope.depth > deepest {
		return errTooDeep
	}
	_, err := r.content(func(child xml.StartElement) error {
		if !strings.Contains(child.Name.Space, ":") {
			return fmt.Errorf("the prefix of <%s> has no xmlns declaration", strings.TrimPrefix(child.Name.Space+":"+child.Name.Local, ":"))
		}
		object, err := r.property(child, r.enter(child, scope))
		r.add(subject, iriOf(child.Name), object)
		return err
	})
	return err
}

// property reads the object of a property's element.
func (r *rdfXMLReader) property(element xml.StartElement, scope xmlScope) (node, error) {
	for _, attribute := range element.Attr {
		switch {
		case iriOf(attribute.Name) != rdf+"parseType" || attribute.Value == "Collection":
		case attribute.Value == "Resource":
			object := r.newBlank()
			return node{text: object}, r.properties(object, scope)
		default:
			text, err := r.markup()
			return node{text, scope.language, true}, err
		}
	}
	object := r.identify(element, scope, true)
	text, err := r.content(func(child xml.StartElement) (err error) {
		object, err = r.resource(child, scope)
		return err
	})
	if object != "" {
		return node{text: object}, err
	}
	return node{text, scope.language, true}, err
}

// markup is the text of an XML literal, without its tags.
func (r *rdfXMLReader) markup() (string, error) {
	var text strings.Builder
	for depth := 1; depth > 0; {
		token, err := r.decoder.Token()
		if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		}
	}
	return text.String(), nil
}
