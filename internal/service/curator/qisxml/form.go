// Package qisxml converts stored queries to and from the XML form of the Query Integrator System.
package qisxml

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const rootName = "QIS_query"

// element is any element of the form.
type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []*element `xml:",any"`
	Text       string     `xml:",chardata"`
}

// properties lists what each kind of element may say, in attributes or in child elements.
var properties = map[string][]string{
	"set":        {"id", "gid", "name", "version"},
	"atom":       {"id", "aid", "name", "version"},
	"cond":       {"id", "aid", "operator", "value", "name", "type", "version"},
	"expression": {"value"},
	"join":       {"id", "operator", "attr1", "attr2"},
	"combine":    {"id", "operator", "set1", "set2"},
	"param":      {"name", "type", "default", "description"},
}

var containers = []string{"from", "select", "conditions", "joins", "combines", "params"}

// newElement takes attributes as names and values in turn, and leaves out those that are empty.
func newElement(name string, attributes ...string) *element {
	e := &element{XMLName: xml.Name{Local: name}}
	for pair := range slices.Chunk(attributes, 2) {
		if pair[1] != "" {
			e.set(pair[0], pair[1])
		}
	}
	return e
}

func (e *element) set(name, value string) {
	e.Attributes = append(e.Attributes, xml.Attr{Name: xml.Name{Local: name}, Value: value})
}

func (e *element) add(child *element) { e.Children = append(e.Children, child) }

func (e *element) kind() string { return strings.ToLower(e.XMLName.Local) }

func (e *element) all() []xml.Attr {
	all := slices.Clone(e.Attributes)
	for _, child := range e.Children {
		all = append(all, xml.Attr{Name: child.XMLName, Value: child.Text})
	}
	return all
}

func (e *element) lookup(name string) (string, bool) {
	for _, property := range e.all() {
		if strings.EqualFold(property.Name.Local, name) {
			return property.Value, true
		}
	}
	return "", false
}

func (e *element) get(name string) string {
	value, _ := e.lookup(name)
	return strings.TrimSpace(value)
}

func (e *element) operator() string {
	return strings.Join(strings.Fields(strings.ToUpper(e.get("operator"))), " ")
}

func (e *element) errorf(format string, args ...any) error {
	place := e.kind()
	for _, name := range []string{"id", "attr1", "set1"} {
		if value := e.get(name); value != "" {
			place += fmt.Sprintf(" %s=%q", name, value)
			break
		}
	}
	return fmt.Errorf("<%s>: %s", place, fmt.Sprintf(format, args...))
}

// form holds a document's elements by kind, each in the document's order.
type form map[string][]*element

func readForm(text string) (form, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The text is decoded already, whatever its declaration says of the file that it came from.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	var root element
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return nil, errors.New("the text holds no XML")
	} else if err != nil {
		return nil, err
	}
	if !strings.EqualFold(root.kind(), rootName) {
		return nil, fmt.Errorf("the root element must be <%s>, not <%s>", rootName, root.XMLName.Local)
	}
	if !errors.Is(decoder.Decode(&element{}), io.EOF) {
		return nil, fmt.Errorf("the text must end with its one <%s>", rootName)
	}
	f := form{}
	return f, f.gather(&root)
}

// gather refuses what it does not know, since to pass over it could change the rows.
func (f form) gather(parent *element) error {
	if parent.kind() != strings.ToLower(rootName) && (len(parent.Attributes) > 0 || strings.TrimSpace(parent.Text) != "") {
		return parent.errorf("it may hold only elements")
	}
	for _, e := range parent.Children {
		known, isPart := properties[e.kind()]
		switch {
		case slices.Contains(containers, e.kind()):
			if err := f.gather(e); err != nil {
				return err
			}
		case isPart:
			for _, property := range e.all() {
				if !slices.Contains(known, strings.ToLower(property.Name.Local)) {
					return e.errorf("%s is not part of the form", property.Name.Local)
				}
			}
		case e.kind() != "info":
			return e.errorf("the form has no such element")
		}
		f[e.kind()] = append(f[e.kind()], e)
	}
	return nil
}
