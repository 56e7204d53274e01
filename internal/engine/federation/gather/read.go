package gather

import (
	"errors"
	"slices"
	"unicode/utf8"
	"unsafe"

	"qis/internal/engine/federation/route"
	"qis/internal/engine/federation/selection"
)

// reader turns an answer into nodes, in one pass that also checks that it is JSON. A library's tokens
// would cost several times as much, and nearly all of an answer is only ever copied.
type reader struct {
	*run
	text  []byte
	id    int32
	at    int
	depth int
	err   error
}

// maxDepth is far beyond any selection, and bounds the nesting of a scalar that is JSON.
const maxDepth = 1000

// unknownType is the type of an object whose subgraph has named one that the graph lacks there.
const unknownType = -1

var errNotJSON = errors.New("its answer is not valid JSON")

// read gives the value of a whole text. names is nil to keep it as it is.
func (r *run) read(text []byte, names *route.Names) (node, error) {
	if !utf8.Valid(text) {
		return node{}, errNotJSON
	}
	r.texts = append(r.texts, text)
	d := reader{run: r, text: text, id: int32(len(r.texts) - 1)}
	value := d.value(names)
	if d.peek(); d.at < len(text) {
		d.refuse()
	}
	r.items = r.items[:0]
	return value, d.err
}

// refuse ends the reading, since every loop stops at the end of the text.
func (d *reader) refuse() {
	if d.err == nil {
		d.err = errNotJSON
	}
	d.at = len(d.text)
}

// peek skips white space, and is 0 at the end.
func (d *reader) peek() byte {
	for ; d.at < len(d.text); d.at++ {
		if c := d.text[d.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (d *reader) value(names *route.Names) node {
	c := d.peek()
	start := d.at
	switch {
	case c == '"':
		d.string()
	case c == '{' && names != nil:
		return d.object(names)
	case c == '[' && names != nil:
		return d.list(names)
	case c == '{':
		for open := d.enter('}'); open; open = d.more('}') {
			d.name()
			d.value(nil)
		}
	case c == '[':
		for open := d.enter(']'); open; open = d.more(']') {
			d.value(nil)
		}
	case c == 'n':
		d.word("null")
		return node{kind: isNull}
	case c == 't':
		d.word("true")
	case c == 'f':
		d.word("false")
	default:
		d.number()
	}
	return node{kind: isText, text: d.id, from: int32(start), to: int32(d.at)}
}

// enter passes an opening bracket, and is false if the closing one follows at once.
func (d *reader) enter(closing byte) bool {
	d.at++
	if d.peek() == closing {
		d.at++
		return false
	}
	if d.depth++; d.depth > maxDepth {
		d.refuse()
	}
	return true
}

// more passes a comma, or else the closing bracket.
func (d *reader) more(closing byte) bool {
	switch d.peek() {
	case ',':
		d.at++
		return true
	case closing:
		d.at++
		d.depth--
	default:
		d.refuse()
	}
	return false
}

// name reads that of a member, and the colon after it.
func (d *reader) name() []byte {
	if d.peek() != '"' {
		d.refuse()
		return nil
	}
	start := d.at
	d.string()
	end := d.at
	if d.peek() != ':' {
		d.refuse()
		return nil
	}
	d.at++
	return d.text[start+1 : end-1]
}

func (d *reader) object(names *route.Names) node {
	d.makeRoom(1)
	head := d.newObject()
	last := int32(0)
	for open := d.enter('}'); open; open = d.more('}') {
		member := names.Find(d.name())
		if member == nil {
			d.value(nil)
			continue
		}
		value := d.value(member.Within)
		if member.Key == selection.TypenameKey {
			d.nodes[head].setTypeID(d.typeOf(value, names))
			continue
		}
		d.makeRoom(1)
		value.key = member.Key
		at := d.add(value)
		d.nodes[head].note(member.Key)
		if last == 0 {
			d.nodes[head].from = at
		} else {
			d.nodes[last].next = at
		}
		last = at
	}
	return node{kind: isObject, from: head}
}

func (d *reader) typeOf(value node, names *route.Names) int32 {
	if d.err == nil && value.kind == isText && d.text[value.from] == '"' {
		if id, known := names.Types[string(d.text[value.from+1:value.to-1])]; known {
			return id
		}
	}
	return unknownType
}

func (d *reader) list(names *route.Names) node {
	first := len(d.items)
	for open := d.enter(']'); open; open = d.more(']') {
		item := d.value(names)
		if len(d.items) == cap(d.items) {
			d.items = d.grown(d.items, 1)
		}
		d.items = append(d.items, item)
	}
	d.makeRoom(len(d.items) - first)
	list := node{kind: isList, from: int32(len(d.nodes))}
	if d.err == nil {
		d.nodes = append(d.nodes, d.items[first:]...)
	}
	d.items = d.items[:first]
	list.to = int32(len(d.nodes))
	return list
}

func (d *reader) makeRoom(count int) {
	if len(d.nodes)+count > cap(d.nodes) {
		d.nodes = d.grown(d.nodes, count)
	}
}

// grown doubles an array, and counts that in the request's memory.
func (d *reader) grown(nodes []node, count int) []node {
	const least = 256
	more := max(count, len(nodes), least)
	if err := d.hold((len(nodes) + more) * int(unsafe.Sizeof(node{}))); err != nil {
		d.fatal = err
		d.refuse()
		return nodes
	}
	return slices.Grow(nodes, more)
}

// endsPlainText marks the bytes of a string that need a look.
var endsPlainText = func() (marked [256]bool) {
	for c := range marked {
		marked[c] = c < ' ' || c == '"' || c == '\\'
	}
	return marked
}()

func (d *reader) string() {
	text := d.text
	for at := d.at + 1; at < len(text); at++ {
		if !endsPlainText[text[at]] {
			continue
		}
		if text[at] == '"' {
			d.at = at + 1
			return
		}
		length := escapeLength(text[at:])
		if length == 0 {
			break
		}
		at += length - 1
	}
	d.refuse()
}

// escapeLength is 0 if a text does not start with an escape.
func escapeLength(text []byte) int {
	const short, long = 2, 6
	if len(text) < short || text[0] != '\\' {
		return 0
	}
	switch text[1] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return short
	case 'u':
		isNotHex := func(c byte) bool { return (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'f') }
		if len(text) >= long && !slices.ContainsFunc(text[short:long], isNotHex) {
			return long
		}
	}
	return 0
}

func (d *reader) word(word string) {
	if end := d.at + len(word); end > len(d.text) || string(d.text[d.at:end]) != word {
		d.refuse()
		return
	}
	d.at += len(word)
}

func (d *reader) number() {
	d.take('-', '-')
	if !d.take('0', '0') {
		d.digits()
	}
	if d.take('.', '.') {
		d.digits()
	}
	if d.take('e', 'E') {
		d.take('+', '-')
		d.digits()
	}
}

// take passes either of two bytes, if one is next.
func (d *reader) take(one, other byte) bool {
	found := d.at < len(d.text) && (d.text[d.at] == one || d.text[d.at] == other)
	if found {
		d.at++
	}
	return found
}

func (d *reader) digits() {
	start := d.at
	for d.at < len(d.text) && d.text[d.at] >= '0' && d.text[d.at] <= '9' {
		d.at++
	}
	if d.at == start {
		d.refuse()
	}
}
