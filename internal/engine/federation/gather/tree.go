package gather

import (
	"sync"

	"qis/query"
)

// tree holds all the answers of a run, in one array. Node 0 and problem 0 stand for none.
type tree struct {
	nodes    []node
	problems []problem
	// texts are the answers, into which scalars point. owned are the buffers among them that go back to the pool.
	texts [][]byte
	owned []*[]byte
	// items is where the items of the lists that are being read wait, so that each list's end up side by side.
	items []node
}

type kind uint8

const (
	isMissing kind = iota // nothing has been given
	isNull
	isAbsent // null, since the subgraph does not know the entity
	isText   // JSON that is kept as it is
	isObject
	isList
	isHead // the identity of an object, which many values may share
)

// node is a value, with its key and the next member if it is in an object.
type node struct {
	kind kind
	// For isText, from and to are its place in texts[text]. For isList they are the nodes of its items.
	// For isObject, from is its head. For isHead, from is the first member.
	text      int32
	from, to  int32
	key, next int32
	problem   int32
}

// A head keeps its type and the last solution that has visited it in the places that it has no other use for.
func (n *node) typeID() int32       { return n.key }
func (n *node) setTypeID(id int32)  { n.key = id }
func (n *node) visited() int32      { return n.to }
func (n *node) setVisited(id int32) { n.to = id }

// It also keeps a bit for each of its members' keys, so that one which is new is mostly known to be without a search.
func (n *node) note(key int32)         { n.text |= 1 << (key & 31) }
func (n *node) mayHave(key int32) bool { return n.text&(1<<(key&31)) != 0 }

// problem is an error or a notice of a value. It is reported wherever that value is written.
type problem struct {
	err    error
	notice *query.Notice
	// within leads on from the value to where the error arose.
	within    []step
	secondary bool
	next      int32
}

// step is a part of a path: a member of an object, or else an index.
type step struct {
	name  string
	key   int32
	index int
}

func (t *tree) add(n node) int32 {
	t.nodes = append(t.nodes, n)
	return int32(len(t.nodes) - 1)
}

func (t *tree) newObject() int32 { return t.add(node{kind: isHead}) }

func (t *tree) textOf(n *node) []byte { return t.texts[n.text][n.from:n.to] }

// member is 0 if the object has none with the key.
func (t *tree) member(object, key int32) int32 {
	if !t.nodes[object].mayHave(key) {
		return 0
	}
	at := t.nodes[object].from
	for at != 0 && t.nodes[at].key != key {
		at = t.nodes[at].next
	}
	return at
}

// set gives an object a member, or merges the value into the one that it has.
func (t *tree) set(object, key int32, value node) int32 {
	if at := t.member(object, key); at != 0 {
		t.merge(at, value)
		return at
	}
	value.key = key
	value.next = t.nodes[object].from
	at := t.add(value)
	t.nodes[object].from = at
	t.nodes[object].note(key)
	return at
}

// fail makes a member null, unless another fetch has given all of it.
func (t *tree) fail(object, key int32, p problem) {
	t.set(object, key, node{kind: isNull, problem: t.chain(0, p)})
}

// chain puts a problem before some others.
func (t *tree) chain(others int32, p problem) int32 {
	p.next = others
	t.problems = append(t.problems, p)
	return int32(len(t.problems) - 1)
}

var errDisagreement = query.Errorf(query.DataError, "two subgraphs that share this field have given different values for it")

// merge puts together what two fetches have given of one field.
func (t *tree) merge(at int32, value node) {
	old := t.nodes[at]
	replace := func(with node) {
		with.key, with.next = old.key, old.next
		t.nodes[at] = with
	}
	switch {
	case old.kind == isObject && value.kind == isObject && t.sameType(old.from, value.from):
		t.mergeObjects(old.from, value.from)
	case old.kind == isList && value.kind == isList && old.to-old.from == value.to-value.from:
		for i := range old.to - old.from {
			t.merge(old.from+i, t.nodes[value.from+i])
		}
	case old.kind == isText:
	case value.kind == isText: // a scalar is whole, so the one that did not fail stands
		replace(value)
	case old.kind != isObject && old.kind != isList:
	case value.problem != 0:
		replace(value)
	default:
		replace(node{kind: isNull, problem: t.chain(0, problem{err: errDisagreement})})
	}
}

func (t *tree) sameType(a, b int32) bool {
	x, y := t.nodes[a].typeID(), t.nodes[b].typeID()
	return x == y || x == 0 || y == 0
}

// mergeObjects gives an object the members of another, whose values the two then share.
func (t *tree) mergeObjects(into, from int32) {
	if into == from {
		return
	}
	if id := t.nodes[from].typeID(); id != 0 {
		t.nodes[into].setTypeID(id)
	}
	if t.nodes[into].text&t.nodes[from].text == 0 {
		t.prepend(into, from)
		return
	}
	for at := t.nodes[from].from; at != 0; at = t.nodes[at].next {
		t.set(into, t.nodes[at].key, t.nodes[at])
	}
}

// prepend is mergeObjects for two that have no key in common. It keeps the members' order, which is mostly the response's.
func (t *tree) prepend(into, from int32) {
	first := int32(len(t.nodes))
	for at := t.nodes[from].from; at != 0; at = t.nodes[at].next {
		member := t.nodes[at]
		member.next = int32(len(t.nodes) + 1)
		t.nodes = append(t.nodes, member)
	}
	if last := int32(len(t.nodes) - 1); last >= first {
		t.nodes[last].next = t.nodes[into].from
		t.nodes[into].from = first
		t.nodes[into].text |= t.nodes[from].text
	}
}

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, 4096)) }}

// newBuffer is empty, and lasts until the run ends.
func (t *tree) newBuffer() *[]byte {
	buffer := buffers.Get().(*[]byte)
	*buffer = (*buffer)[:0]
	t.owned = append(t.owned, buffer)
	return buffer
}

func (t *tree) release() {
	// What one large answer has needed is not kept for all the small ones.
	const maxBytes, maxNodes = 1 << 20, 1 << 16
	for _, buffer := range t.owned {
		if cap(*buffer) <= maxBytes {
			buffers.Put(buffer)
		}
	}
	clear(t.owned)
	clear(t.texts)
	clear(t.problems)
	t.owned, t.texts, t.items = t.owned[:0], t.texts[:0], t.items[:0]
	if cap(t.nodes) > maxNodes {
		t.nodes, t.items, t.problems = nil, nil, nil
	}
}
