package format

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// tag names a node of a nested file: an element, an attribute, a member or a field.
type tag struct {
	identity
	prefix string
	// listed is set for an item of an array, which bears the array's name.
	listed bool
}

type identity struct {
	space, name string
	attribute   bool
}

func named(name string) tag { return tag{identity: identity{name: name}} }

func (t tag) String() string {
	text := t.name
	if t.prefix != "" {
		text = t.prefix + ":" + text
	}
	if t.attribute {
		return "@" + text
	}
	return text
}

// treeSink takes the nodes of a nested file, in order.
type treeSink interface {
	open(t tag, line int) error
	text(value string, kind infer.Literal) error
	close() error
	// absent takes a null, or an empty array: a name with nothing under it.
	absent(t tag, line int) error
}

// shape is all the nodes at one path. Only when the whole file is read is it known which shapes
// repeat, so each keeps its own streams, and rows are put together afterwards from the places in them.
type shape struct {
	tag
	children   []*shape
	byIdentity map[identity]*shape

	starts, texts stream
	count         int
	// lastParent is the parent's count when this shape was last seen.
	lastParent int
	repeated   bool

	hasText  bool
	literals infer.Literal
	stated   catalog.Type
	// branching counts the nodes that have child elements, and mixed those of them that have text too.
	branching, mixed int
}

// prose is true where the child elements are markup within a text, such as italics.
func (s *shape) prose() bool { return s.mixed > 0 && 2*s.mixed >= s.branching }

func (s *shape) hasElements() bool {
	return slices.ContainsFunc(s.children, func(child *shape) bool { return !child.attribute })
}

// recorder learns the shapes of a file, and spools its values.
type recorder struct {
	in     *Input
	nodes  []openNode
	place  int
	shapes int
}

type openNode struct {
	*shape
	withText, withElements bool
}

func (r *recorder) current() *openNode { return &r.nodes[len(r.nodes)-1] }

func (r *recorder) child(parent *shape, t tag, line int) (*shape, error) {
	child := parent.byIdentity[t.identity]
	if child == nil {
		r.shapes++
		if r.shapes > maxPaths {
			return nil, fault.At(line, "the file has more than the limit of %d distinct paths: choose its records with tables", maxPaths)
		}
		if parent.byIdentity == nil {
			parent.byIdentity = map[identity]*shape{}
		}
		child = &shape{tag: t, repeated: !t.attribute && slices.Contains(r.in.Repeated, t.name)}
		parent.children = append(parent.children, child)
		parent.byIdentity[t.identity] = child
	}
	child.repeated = child.repeated || t.listed
	return child, nil
}

func (r *recorder) absent(t tag, line int) error {
	_, err := r.child(r.current().shape, t, line)
	return err
}

func (r *recorder) open(t tag, line int) error {
	parent := r.current()
	child, err := r.child(parent.shape, t, line)
	if err != nil {
		return err
	}
	if child.lastParent == parent.count {
		child.repeated = true
		if t.attribute {
			return fault.At(line, "the attribute %s is given twice", t.name)
		}
	}
	child.lastParent, parent.withElements = parent.count, parent.withElements || !t.attribute
	return r.enter(child, line)
}

func (r *recorder) enter(s *shape, line int) error {
	r.place++
	s.count++
	r.nodes = append(r.nodes, openNode{shape: s})
	return r.in.spool.add(&s.starts, entry{place: r.place, line: line})
}

func (r *recorder) text(value string, kind infer.Literal) error {
	node, blank := r.current(), infer.Trim(value) == ""
	switch {
	case kind == 0 && blank && node.withElements:
		value = " " // indentation matters only as a gap between words
	case kind == infer.StringLiteral && (blank || r.in.IsNull(value)):
		kind = infer.EmptyLiteral
	case kind == infer.StringLiteral && infer.IsMarker(value):
		kind = 0 // it leaves a column of numbers one
	}
	node.literals |= kind
	node.withText = node.withText || !blank || kind != 0
	r.place++
	return r.in.spool.add(&node.texts, entry{place: r.place, text: value})
}

func (r *recorder) close() error {
	node := r.current()
	node.hasText = node.hasText || node.withText
	if node.withElements {
		node.branching++
		if node.withText {
			node.mixed++
		}
	}
	r.nodes = r.nodes[:len(r.nodes)-1]
	return nil
}

// leaf gives a sink a node that has only a value.
func leaf(sink treeSink, t tag, line int, value string, kind infer.Literal) error {
	if err := sink.open(t, line); err != nil {
		return err
	}
	if err := sink.text(value, kind); err != nil {
		return err
	}
	return sink.close()
}

// path leads from a shape down to another.
type path []*shape

func (p path) to(child *shape) path { return append(slices.Clip(p), child) }

func (p path) String() string {
	steps := make([]string, len(p))
	for i, step := range p {
		steps[i] = step.String()
	}
	return strings.Join(steps, "/")
}

// name joins the steps. With prefixed, they keep the prefixes of their namespaces.
func (p path) name(prefixed bool) string {
	var words []string
	for _, step := range p {
		if prefixed && step.prefix != "" {
			words = append(words, step.prefix)
		}
		words = append(words, step.name)
	}
	return strings.Join(words, "_")
}

// recordShapes parses a whole file, and returns the shape above its top level.
func recordShapes(in *Input, parse func(treeSink) error) (*shape, error) {
	document := &shape{}
	r := &recorder{in: in}
	if err := r.enter(document, 1); err != nil {
		return document, err
	}
	return document, parse(r)
}
