package config

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

type shape uint8

const (
	absent shape = iota
	null
	plain
	quoted
	list
	mapping
)

// value is a piece of YAML with its line. A scalar keeps the text as typed, so that 007 and 1.10 lose nothing.
type value struct {
	shape   shape
	line    int
	text    string
	items   []value
	entries []entry
}

type entry struct {
	key  string
	line int
	value
}

func (v value) scalar() bool { return v.shape == plain || v.shape == quoted }

func (v value) empty() bool { return v.shape == absent || v.shape == null }

// find is the place of a key among the entries of a map, or -1.
func (v value) find(key string) int {
	return slices.IndexFunc(v.entries, func(e entry) bool { return e.key == key })
}

// parse gives the file's one document, with its aliases and merge keys resolved.
func (r *reader) parse(text []byte) value {
	file, err := parser.ParseBytes(text, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		r.failSyntax(err, string(text))
		return value{}
	}
	var root value
	for _, document := range file.Docs {
		if document.Body == nil || document.Body.Type() == ast.DirectiveType {
			continue
		}
		if root.shape != absent {
			r.fail(lineOf(document.Body), "a second YAML document starts here, and qis reads one: remove the --- above")
		}
		root = r.convert(document.Body)
	}
	return root
}

// excerpt matches the input that the parser quotes in its messages, which may be part of a password.
var excerpt = regexp.MustCompile(`:? "(?:[^"\\]|\\.){2,}"`)

func (r *reader) failSyntax(err error, text string) {
	syntax, ok := errors.AsType[yaml.Error](err)
	if !ok || syntax.GetToken() == nil {
		r.fail(1, "this is not valid YAML")
		return
	}
	line, hint := syntax.GetToken().Position.Line, ""
	if lines := strings.Split(text, "\n"); 0 < line && line <= len(lines) {
		switch typed := lines[line-1]; {
		case strings.HasPrefix(strings.TrimLeft(typed, " "), "\t"):
			hint = "; indent with spaces, not tabs"
		case strings.Contains(typed, "\u00a0"):
			hint = "; the line has a no-break space, as text copied from a web page may: retype it"
		case strings.Contains(typed, "${") && !strings.Contains(typed, `"${`):
			hint = `; inside {…} or […], put quotes round "${VAR}"`
		}
	}
	r.fail(line, "this is not valid YAML: %s%s", excerpt.ReplaceAllString(syntax.GetMessage(), ""), hint)
}

func lineOf(node ast.Node) int { return node.GetToken().Position.Line }

func (r *reader) convert(node ast.Node) value {
	line := lineOf(node)
	switch node := node.(type) {
	case *ast.MappingNode:
		return r.convertMapping(line, node.Values)
	case *ast.MappingValueNode:
		return r.convertMapping(line, []*ast.MappingValueNode{node})
	case *ast.SequenceNode:
		sequence := value{shape: list, line: line}
		for _, item := range node.Values {
			sequence.items = append(sequence.items, r.convert(item))
		}
		return sequence
	case *ast.AnchorNode:
		anchored := r.convert(node.Value)
		r.anchors[node.Name.GetToken().Value] = anchored
		return anchored
	case *ast.AliasNode:
		anchored, ok := r.anchors[node.Value.GetToken().Value]
		if !ok {
			r.fail(line, "this alias has no anchor above it; quote a value that starts with *")
		}
		return anchored
	case *ast.MappingKeyNode:
		return r.convert(node.Value)
	case *ast.TagNode:
		r.fail(line, "YAML tags are not read; quote a value that starts with !")
		return value{line: line}
	case *ast.LiteralNode:
		return value{shape: quoted, line: line, text: node.Value.Value}
	}
	return convertScalar(node.GetToken())
}

func convertScalar(scalar *token.Token) value {
	converted := value{shape: plain, line: scalar.Position.Line, text: scalar.Value}
	switch scalar.Type {
	case token.ImplicitNullType:
		converted.shape, converted.text = null, ""
	case token.NullType:
		converted.shape = null
	case token.SingleQuoteType, token.DoubleQuoteType:
		converted.shape = quoted
	}
	return converted
}

func (r *reader) convertMapping(line int, pairs []*ast.MappingValueNode) value {
	result := value{shape: mapping, line: line}
	var merged []entry
	for _, pair := range pairs {
		key, item := r.convert(pair.Key), r.convert(pair.Value)
		if item.empty() {
			item.line = key.line
		}
		if pair.Key.IsMergeKey() {
			for _, base := range item.oneOrMore() {
				merged = append(merged, r.entries("<<", base)...)
			}
		} else if first := result.find(key.text); first >= 0 {
			r.fail(key.line, "key %s is given twice: also on line %d", show(key.text), result.entries[first].line)
		} else {
			result.entries = append(result.entries, entry{key.text, key.line, item})
		}
	}
	for _, inherited := range merged {
		if result.find(inherited.key) < 0 {
			result.entries = append(result.entries, inherited)
		}
	}
	return result
}

// oneOrMore lets a single value stand for a list of one.
func (v value) oneOrMore() []value {
	switch v.shape {
	case list:
		return v.items
	case absent, null:
		return nil
	}
	return []value{v}
}
