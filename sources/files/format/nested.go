package format

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/jinzhu/inflection"

	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// The columns that tie a related table to its parent.
const (
	RowColumn    = "_row"
	ParentColumn = "_parent_id"
)

// nestedTable is the plan of a table whose rows are the nodes of one shape.
type nestedTable struct {
	*shape
	naming
	parent *nestedTable
	// steps lead here from a row of the parent.
	steps   path
	fields  []path
	related bool
}

// nesting turns the shapes of a file into tables.
type nesting struct {
	in *Input
	// markup is set for XML, where text and elements may mix.
	markup bool
	tables []*nestedTable
	// apart holds the shapes that have a table with no parent.
	apart map[*shape]bool
}

func newNesting(in *Input, markup bool) *nesting {
	return &nesting{in: in, markup: markup, apart: map[*shape]bool{}}
}

// addRecords plans a table with no parent, and those nested in it.
func (n *nesting) addRecords(records *shape, names naming) {
	n.apart[records] = true
	n.add(&nestedTable{shape: records, naming: names})
}

// addRemainder plans a table for the values that lie outside all records, if there are any.
func (n *nesting) addRemainder(document *shape) {
	if n.holdsValues(document) {
		n.addRecords(document, n.in.names.inFile("/", n.in.File.Table+"_document"))
	}
}

func (n *nesting) holdsValues(s *shape) bool {
	return !n.apart[s] && (s.hasText || slices.ContainsFunc(s.children, n.holdsValues))
}

func (n *nesting) add(t *nestedTable) {
	n.tables = append(n.tables, t)
	n.gather(t, t.shape, nil)
}

func (n *nesting) gather(t *nestedTable, s *shape, steps path) {
	if s.hasText || len(s.children) == 0 {
		t.fields = append(t.fields, steps)
	}
	for _, child := range s.children {
		below := steps.to(child)
		isMarkup := s.prose() && !child.attribute && (s != t.shape || t.parent != nil)
		switch origin := strings.TrimSuffix(t.origin, "/") + "/" + below.String(); {
		case n.apart[child], isMarkup:
		case child.repeated, n.markup && n.listsOne(s, child, origin):
			t.related = true
			n.add(&nestedTable{shape: child, naming: naming{origin: origin}, parent: t, steps: below})
		default:
			n.gather(t, child, below)
		}
	}
}

// listsOne recognises a list that happens to have one item: it was a table before, or stands in <authors> or <AuthorList>.
func (n *nesting) listsOne(parent, child *shape, origin string) bool {
	outer, inner := strings.ToLower(parent.name), strings.ToLower(child.name)
	rest, begins := strings.CutPrefix(outer, inner)
	wrapped := begins && strings.TrimLeft(rest, "_-") == "list" || outer != inner && outer == inflection.Plural(inner)
	return !child.attribute && (wrapped || n.in.names.earlier(origin) != nil)
}

func (n *nesting) textTables() ([]*Table, error) {
	if len(n.tables) > maxTables {
		return nil, fault.At(0, "the file has more than the limit of %d tables: choose its records with tables", maxTables)
	}
	n.nameTables()
	var tables []*Table
	for _, t := range n.tables {
		if t.count == 0 && len(t.children) == 0 && t.stated.Kind == 0 {
			tables = append(tables, n.in.names.emptied(t.chosen)...)
			continue
		}
		if len(t.fields) > maxColumns-2 {
			return nil, fault.At(0, "the table %q has more than the limit of %d columns: choose its records with tables", t.chosen, maxColumns)
		}
		tables = append(tables, n.textTable(t))
	}
	if len(tables) == 0 {
		tables = n.in.names.allEmptied()
	}
	if len(tables) == 0 && !n.markup {
		tables = []*Table{rowless(n.in.File.Table)}
	}
	if len(tables) == 0 {
		return nil, fault.At(0, "the file holds no records")
	}
	return tables, nil
}

// rowless is the table of an empty list, whose columns nothing shows.
func rowless(name string) *Table {
	table := &Table{Name: name}
	table.Header = []string{RowColumn}
	table.Hints = []infer.Hint{{Serial: true}}
	table.Each = func(context.Context, func(int, []string) error) error { return nil }
	return table
}

// nameTables names a related table after its element, and adds its parent's name where others have that element too.
func (n *nesting) nameTables() {
	uses := map[string]int{}
	for _, t := range n.tables {
		n.in.names.keep(&t.naming)
		uses[t.name]++
	}
	for _, t := range n.tables {
		if t.parent == nil {
			n.in.names.choose(&t.naming)
		}
	}
	for _, t := range n.tables {
		if t.parent == nil {
			continue
		}
		t.wanted = []string{t.name, t.parent.chosen + "_" + t.name, t.parent.chosen + "_" + t.steps.name(true)}
		if uses[t.name] > 1 || strings.TrimSpace(t.name) == "" {
			t.wanted = t.wanted[1:]
		}
		n.in.names.choose(&t.naming)
	}
}

func (n *nesting) textTable(t *nestedTable) *Table {
	table := &Table{Name: t.chosen, Origin: n.in.names.qualified(t.origin)}
	rows := &assembly{in: n.in, markup: n.markup, rows: t.shape, numbered: t.related || t.parent != nil}
	if rows.numbered {
		table.Header, table.Hints = []string{RowColumn}, []infer.Hint{{Serial: true}}
	}
	if t.parent != nil {
		table.Parent, rows.parents = t.parent.chosen, t.parent.shape
		table.Header = append(table.Header, ParentColumn)
		table.Hints = append(table.Hints, infer.Hint{Serial: true})
	}
	table.Header = append(table.Header, n.fieldNames(t, table.Header)...)
	for _, steps := range t.fields {
		field := t.shape
		if len(steps) > 0 {
			field = steps[len(steps)-1]
		}
		hint := infer.Hint{Origin: fieldOrigin(steps), Stated: field.stated, Literals: field.literals}
		// All that a flag such as <done/> says is that it is there.
		isFlag := n.markup && !field.hasText && !field.attribute && field.count < t.count
		if isFlag {
			hint.Literals = infer.EmptyLiteral
		}
		rows.fields = append(rows.fields, field)
		rows.flags = append(rows.flags, isFlag)
		table.Hints = append(table.Hints, hint)
	}
	table.Each = rows.each
	return table
}

// fieldOrigin is empty where it would only repeat the column's name.
func fieldOrigin(steps path) string {
	if origin := steps.String(); origin != steps.name(false) {
		return origin
	}
	return ""
}

// fieldNames gives a contested name to the field that had it before, or else to the one with the plainest path.
func (n *nesting) fieldNames(t *nestedTable, reserved []string) []string {
	names, taken := make([]string, len(t.fields)), map[string]bool{}
	for _, name := range reserved {
		taken[name] = true
	}
	earlier := n.in.names.earlierColumns(t.chosen)
	var rest []int
	for i, steps := range t.fields {
		if name := earlier[cmp.Or(fieldOrigin(steps), steps.String())]; name != "" && !taken[name] {
			names[i], taken[name] = name, true
		} else {
			rest = append(rest, i)
		}
	}
	slices.SortStableFunc(rest, func(a, b int) int {
		return cmp.Or(len(t.fields[a])-len(t.fields[b]), len(t.fields[a].String())-len(t.fields[b].String()))
	})
	for _, i := range rest {
		name := t.fields[i].name(false)
		if len(t.fields[i]) == 0 {
			name = "value"
		} else if taken[name] {
			name = t.fields[i].name(true)
		}
		names[i] = infer.Numbered(name, func(name string) bool { return taken[name] })
		taken[names[i]] = true
	}
	return names
}
