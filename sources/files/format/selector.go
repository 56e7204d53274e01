package format

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/antchfx/xpath"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// Selector is an entry of tables: the XPath of a table's records.
type Selector struct {
	table, text string
	// prefixed is set where the path names a namespace's prefix. If not, it matches in any namespace.
	prefixed bool
	// plain is set where a match depends only on an element and its ancestors, so that a file need not be held whole.
	// last is then the name in its last step, or else depth is where its matches lie.
	plain bool
	last  string
	depth int
	// anyName is set where the records may differ in name, which is then a column.
	anyName bool
}

const (
	nameColumn    = "_name"
	attributeTest = `(?:\[@[\pL\pN_.:-]+\])*`
)

var (
	quotedText = regexp.MustCompile(`\s*!?=\s*('[^']*'|"[^"]*")|'[^']*'|"[^"]*"`)
	plainPath  = regexp.MustCompile(`^(?://?(?:[\pL_][\pL\pN_.-]*:)?([\pL_][\pL\pN_.-]*|\*)` + attributeTest + `)+$`)
	usesPrefix = regexp.MustCompile(`[^:]:[^:]`)
	anyName    = regexp.MustCompile(`\*(\[.*\])?$|\|`)
)

// SelectorsOf checks the XPath of each table.
func SelectorsOf(tables map[string]string) ([]*Selector, error) {
	var selectors []*Selector
	for _, table := range slices.Sorted(maps.Keys(tables)) {
		text := strings.TrimSpace(tables[table])
		if _, err := xpath.Compile(text); err != nil {
			return nil, fmt.Errorf("tables: %q is not an XPath, such as //record or /data/items: %w", text, err)
		}
		selectors = append(selectors, newSelector(table, text))
	}
	return selectors, nil
}

func newSelector(table, text string) *Selector {
	bare := quotedText.ReplaceAllString(text, "")
	s := &Selector{table: table, text: text, prefixed: usesPrefix.MatchString(bare), anyName: anyName.MatchString(bare)}
	switch match := plainPath.FindStringSubmatch(bare); {
	case match == nil:
	case match[1] != "*":
		s.plain, s.last = true, match[1]
	case !strings.Contains(bare, "//"):
		s.plain, s.depth = true, strings.Count(bare, "/")
	}
	return s
}

// addSelected plans the tables that selectors find. It is false if the records are to be found unaided:
// where there are no selectors, or they are meant for other files of the folder.
func (n *nesting) addSelected(selectors []*Selector, parse func(treeSink) error) (bool, error) {
	if len(selectors) == 0 {
		return false, nil
	}
	s := newSelection(n.in, selectors)
	if err := parse(s); err != nil {
		return false, err
	}
	if err := s.recordMatches(); err != nil {
		return false, err
	}
	for _, t := range s.tables {
		if t.records.count > 0 || n.in.names.earlier(t.text) != nil {
			names := n.in.names.inFile(t.text, t.table)
			names.fixed = true
			n.addRecords(t.records, names)
		}
	}
	if len(n.tables) == 0 && n.in.names.Folder == nil {
		return false, fault.At(0, "tables: %s matches nothing: the file has the names %s", selectors[0].text, Listed(s.seen))
	}
	return len(n.tables) > 0, nil
}

// selection holds nodes until it is known which are records, and then records those.
type selection struct {
	recorder *recorder
	tables   []selected
	// streaming is set where all paths are plain. Only a possible record, and its ancestors, are then held.
	streaming                    bool
	document, current, candidate *node
	depth, held                  int
	// seen has the first names of elements, for a message.
	seen []string
}

type selected struct {
	*Selector
	path    *xpath.Expr
	records *shape
}

func newSelection(in *Input, selectors []*Selector) *selection {
	s := &selection{recorder: &recorder{in: in}, document: &node{}, streaming: true}
	s.current = s.document
	for _, each := range selectors {
		s.tables = append(s.tables, selected{each, xpath.MustCompile(each.text), &shape{}})
		s.streaming = s.streaming && each.plain
	}
	return s
}

func (s *selection) hold(n *node) error {
	s.held++
	if s.held > maxHeldNodes {
		return fault.At(n.line, "tables needs more than the limit of %d nodes in memory: use plain paths to small records, such as //record", maxHeldNodes)
	}
	s.current.add(n)
	return nil
}

func (s *selection) open(t tag, line int) error {
	const maxSeen = 15
	if len(s.seen) < maxSeen && !t.attribute && !slices.Contains(s.seen, t.String()) {
		s.seen = append(s.seen, t.String())
	}
	opened := &node{tag: t, line: line}
	err := s.hold(opened)
	s.current, s.depth = opened, s.depth+1
	mayMatch := func(table selected) bool { return table.last == t.name || table.depth == s.depth }
	if s.streaming && s.candidate == nil && !t.attribute && slices.ContainsFunc(s.tables, mayMatch) {
		s.candidate = opened
	}
	return err
}

func (s *selection) outside() bool { return s.streaming && s.candidate == nil && !s.current.attribute }

func (s *selection) text(value string, kind infer.Literal) error {
	if s.outside() {
		return nil
	}
	return s.hold(&node{isText: true, value: value, kind: kind})
}

func (s *selection) absent(t tag, _ int) error {
	if !s.outside() {
		s.current.absent = append(s.current.absent, t)
	}
	return nil
}

func (s *selection) close() (err error) {
	if s.current == s.candidate {
		s.candidate, err = nil, s.recordMatches()
	}
	if s.outside() {
		s.current.parent.children, s.held = nil, 0
	}
	s.current, s.depth = s.current.parent, s.depth-1
	return err
}

func (s *selection) recordMatches() error {
	for _, table := range s.tables {
		done := map[*node]bool{}
		for matches := table.path.Select(&navigator{at: s.document, prefixed: table.prefixed}); matches.MoveNext(); {
			match := matches.Current().(*navigator).at
			if match.isText || match.attribute {
				return fault.At(0, "tables: %s must select elements, not their text or attributes", table.text)
			}
			if !done[match] {
				done[match] = true
				if err := s.record(table, match); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *selection) record(table selected, match *node) error {
	err := s.recorder.enter(table.records, max(match.line, 1))
	if err == nil && table.anyName {
		err = leaf(s.recorder, tag{identity: identity{name: nameColumn, attribute: true}}, match.line, match.name, infer.StringLiteral)
	}
	if err != nil {
		return err
	}
	return match.replay(s.recorder)
}

// Listed joins names for a message, and cuts a long list short.
func Listed(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
