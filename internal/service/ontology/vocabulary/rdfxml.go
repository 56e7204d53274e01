package vocabulary

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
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
	g := b.newTriples()
	if err := g.parseRDFXML(text, ""); err != nil {
		return err
	}
	g.interpret()
	return nil
}

func (g *triples) parseRDFXML(text io.Reader, base string) error {
	r := &rdfXMLReader{g, xml.NewDecoder(text)}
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
	err := r.document(xmlScope{base: base})
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return fmt.Errorf("line %d: this is not valid XML: %s", syntax.Line, syntax.Msg)
	} else if err != nil {
		line, _ := r.decoder.InputPos()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return nil
}

func (r *rdfXMLReader) document(outer xmlScope) error {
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
			if err := r.root(token, outer); err != nil {
				return err
			}
		}
	}
}

// root reads rdf:RDF, or the one resource that may stand in its place.
func (r *rdfXMLReader) root(element xml.StartElement, outer xmlScope) (err error) {
	isOWLXML := iriOf(element.Name) == owl+"Ontology" && attributeOf(element, "about") == ""
	isPage := strings.EqualFold(element.Name.Local, "html")
	switch {
	case iriOf(element.Name) == rdf+"RDF":
		_, err = r.resources(r.enter(element, outer))
	case strings.Contains(element.Name.Space, ":") && !isOWLXML && !isPage:
		_, err = r.resource(element, outer)
	default:
		err = fmt.Errorf("it starts with <%s>, and RDF/XML with <rdf:RDF>", element.Name.Local)
	}
	return err
}

// resources reads to the end of an element that holds any number of them.
func (r *rdfXMLReader) resources(scope xmlScope) (all []node, _ error) {
	_, err := r.content(func(child xml.StartElement) error {
		resource, err := r.resource(child, scope)
		all = append(all, node{text: resource})
		return err
	})
	return all, err
}

// attributeOf is the value of one of RDF's own attributes, or "".
func attributeOf(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name == (xml.Name{Space: rdf, Local: name}) {
			return attribute.Value
		}
	}
	return ""
}

// syntaxNames are those that the grammar takes for itself, so that no class or property can have them.
var syntaxNames = strings.Fields("RDF ID about parseType resource nodeID datatype aboutEach aboutEachPrefix bagID")

// checkAttributes refuses those that the grammar has no meaning for, alone or together.
func checkAttributes(element xml.StartElement) error {
	has := func(name string) bool {
		return slices.ContainsFunc(element.Attr, func(a xml.Attr) bool { return a.Name == xml.Name{Space: rdf, Local: name} })
	}
	for _, name := range []string{"li", "aboutEach", "aboutEachPrefix", "bagID"} {
		if has(name) {
			return fmt.Errorf("RDF/XML has no attribute rdf:%s", name)
		}
	}
	for _, pair := range [][2]string{{"about", "ID"}, {"about", "nodeID"}, {"resource", "nodeID"}, {"resource", "parseType"}} {
		if has(pair[0]) && has(pair[1]) {
			return fmt.Errorf("<%s> cannot have both rdf:%s and rdf:%s", element.Name.Local, pair[0], pair[1])
		}
	}
	return nil
}

func isSyntax(name xml.Name, also ...string) bool {
	return name.Space == rdf && (slices.Contains(syntaxNames, name.Local) || slices.Contains(also, name.Local))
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
		case !isSyntax(attribute.Name, "li", "Description") && attribute.Name.Space != xmlNamespace && strings.Contains(attribute.Name.Space, ":"):
			described = append(described, attribute)
		}
	}
	if subject == "" && (len(described) > 0 || !isProperty) {
		subject = r.newBlank()
	}
	for _, attribute := range described {
		object := node{attribute.Value, scope.language, true}
		if iriOf(attribute.Name) == rdf+"type" {
			object = node{text: resolve(scope.base, attribute.Value)}
		}
		r.add(subject, iriOf(attribute.Name), object)
	}
	return subject
}

func (r *rdfXMLReader) resource(element xml.StartElement, outer xmlScope) (string, error) {
	if isSyntax(element.Name, "li") {
		return "", fmt.Errorf("<rdf:%s> cannot stand for a resource", element.Name.Local)
	}
	if err := checkAttributes(element); err != nil {
		return "", err
	}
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
	items := 0
	_, err := r.content(func(child xml.StartElement) error {
		if isSyntax(child.Name, "Description") {
			return fmt.Errorf("<rdf:%s> cannot stand for a property", child.Name.Local)
		}
		if !strings.Contains(child.Name.Space, ":") {
			return fmt.Errorf("the prefix of <%s> has no xmlns declaration", strings.TrimPrefix(child.Name.Space+":"+child.Name.Local, ":"))
		}
		predicate := iriOf(child.Name)
		if predicate == rdf+"li" {
			items++
			predicate = rdf + "_" + strconv.Itoa(items)
		}
		inner := r.enter(child, scope)
		object, err := r.property(child, inner)
		r.add(subject, predicate, object)
		if id := attributeOf(child, "ID"); id != "" {
			r.reify(resolve(inner.base, "#"+id), subject, predicate, object)
		}
		return err
	})
	return err
}

func (r *rdfXMLReader) reify(statement, subject, predicate string, object node) {
	r.add(statement, rdf+"type", node{text: rdf + "Statement"})
	r.add(statement, rdf+"subject", node{text: subject})
	r.add(statement, rdf+"predicate", node{text: predicate})
	r.add(statement, rdf+"object", object)
}

// property reads the object of a property's element.
func (r *rdfXMLReader) property(element xml.StartElement, scope xmlScope) (node, error) {
	if err := checkAttributes(element); err != nil {
		return node{}, err
	}
	switch attributeOf(element, "parseType") {
	case "":
	case "Collection":
		members, err := r.resources(scope)
		return node{text: r.addList(members)}, err
	case "Resource":
		object := r.newBlank()
		return node{text: object}, r.properties(object, scope)
	default:
		text, err := r.markup()
		return node{text, scope.language, true}, err
	}
	if attributeOf(element, "datatype") != "" {
		scope.language = ""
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
