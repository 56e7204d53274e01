package format

import (
	"strings"

	"github.com/antchfx/xpath"

	"qis/sources/files/infer"
)

// node is an element, an attribute or a text that is held in memory for an XPath. JSON has the same nodes as XML.
type node struct {
	tag
	line   int
	isText bool
	kind   infer.Literal
	value  string

	parent *node
	// index is the node's place among its parent's attributes, or among its children.
	index                int
	attributes, children []*node
	absent               []tag
}

func (n *node) siblings() *[]*node {
	if n.attribute {
		return &n.parent.attributes
	}
	return &n.parent.children
}

func (n *node) add(child *node) {
	child.parent = n
	siblings := child.siblings()
	child.index = len(*siblings)
	*siblings = append(*siblings, child)
}

// replay gives a sink what an open node holds, and closes it.
func (n *node) replay(sink treeSink) (err error) {
	for _, nodes := range [][]*node{n.attributes, n.children} {
		for _, child := range nodes {
			if child.isText {
				err = sink.text(child.value, child.kind)
			} else if err = sink.open(child.tag, child.line); err == nil {
				err = child.replay(sink)
			}
			if err != nil {
				return err
			}
		}
	}
	for _, t := range n.absent {
		if err := sink.absent(t, n.line); err != nil {
			return err
		}
	}
	return sink.close()
}

func (n *node) writeText(to *strings.Builder) {
	to.WriteString(n.value)
	for _, child := range n.children {
		child.writeText(to)
	}
}

// navigator implements xpath.NodeNavigator.
type navigator struct {
	at       *node
	prefixed bool
}

func (n *navigator) NodeType() xpath.NodeType {
	switch {
	case n.at.parent == nil:
		return xpath.RootNode
	case n.at.isText:
		return xpath.TextNode
	case n.at.attribute:
		return xpath.AttributeNode
	}
	return xpath.ElementNode
}

func (n *navigator) LocalName() string { return n.at.name }

func (n *navigator) NamespaceURL() string { return n.at.space }

func (n *navigator) Prefix() string {
	if n.prefixed {
		return n.at.prefix
	}
	return ""
}

func (n *navigator) Value() string {
	var text strings.Builder
	n.at.writeText(&text)
	return text.String()
}

func (n *navigator) Copy() xpath.NodeNavigator { return new(*n) }

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	*n = *other.(*navigator)
	return true
}

func (n *navigator) MoveToRoot() {
	for n.at.parent != nil {
		n.at = n.at.parent
	}
}

func (n *navigator) MoveToParent() bool {
	return n.at.parent != nil && n.moveAmong([]*node{n.at.parent}, 0)
}

func (n *navigator) MoveToNextAttribute() bool {
	if n.at.attribute {
		return n.moveAmong(n.at.parent.attributes, n.at.index+1)
	}
	return n.moveAmong(n.at.attributes, 0)
}

func (n *navigator) MoveToChild() bool { return !n.at.attribute && n.moveAmong(n.at.children, 0) }

func (n *navigator) MoveToFirst() bool { return n.at.index > 0 && n.moveBy(-n.at.index) }

func (n *navigator) MoveToNext() bool { return n.moveBy(1) }

func (n *navigator) MoveToPrevious() bool { return n.moveBy(-1) }

func (n *navigator) moveBy(steps int) bool {
	return n.at.parent != nil && !n.at.attribute && n.moveAmong(n.at.parent.children, n.at.index+steps)
}

func (n *navigator) moveAmong(nodes []*node, index int) bool {
	if index < 0 || index >= len(nodes) {
		return false
	}
	n.at = nodes[index]
	return true
}
