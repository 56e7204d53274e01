package qisxml

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/engine/sqltext"
)

// Import reads the XML form. Whether the query fits the sources shows when it is saved.
func Import(text string) (q catalog.Query, err error) {
	f, err := readForm(text)
	if err != nil {
		return q, err
	}
	m := &importer{form: f, sets: map[string]*set{}}
	for _, step := range []func() error{m.readSets, m.readJoins, m.readAtoms, m.readConditions} {
		if err := step(); err != nil {
			return q, err
		}
	}
	if q.SQL, err = m.combined(); err != nil {
		return q, err
	}
	return q, f.describe(&q)
}

type importer struct {
	form
	sets     map[string]*set
	branches []*branch
}

// set is a table in FROM.
type set struct {
	*element
	table, alias string
	branch       *branch
	// join and on say how it joins the sets before it in its branch.
	join string
	on   []string
}

// branch is one SELECT: sets that joins connect.
type branch struct {
	sets           []*set
	columns, where []string
}

func (m *importer) readSets() error {
	for _, e := range m.form["set"] {
		id := e.get("id")
		if id == "" || e.get("gId") == "" || m.sets[id] != nil {
			return e.errorf("it needs an id of its own, and a gId such as source.table")
		}
		m.sets[id] = &set{element: e, table: sqltext.Spell(catalog.SplitName(e.get("gId"))...)}
	}
	if len(m.sets) == 0 {
		return errors.New("the query needs a <set> in <from>")
	}
	return nil
}

func (b *branch) add(s *set) {
	s.alias = cmp.Or(s.get("name"), s.get("id"))
	for slices.ContainsFunc(b.sets, func(other *set) bool { return strings.EqualFold(other.alias, s.alias) }) {
		s.alias += "_" + s.get("id")
	}
	s.branch, b.sets = b, append(b.sets, s)
}

func (m *importer) newBranch(first *set) {
	b := &branch{}
	b.add(first)
	m.branches = append(m.branches, b)
}

// column is a column of a set.
type column struct {
	*set
	name string
}

func (c column) String() string { return sqltext.Spell(c.alias, c.name) }

// column reads a property that is set.column, an atom's id, or a column of the only set.
func (m *importer) column(e *element, property string) (column, error) {
	written := e.get(property)
	if i := slices.IndexFunc(m.form["atom"], func(atom *element) bool { return atom.get("id") == written }); i >= 0 && written != "" && e.kind() != "atom" {
		written = m.form["atom"][i].get("aId")
	}
	switch parts := catalog.SplitName(written); {
	case len(parts) == 2 && m.sets[parts[0]] != nil && parts[1] != "":
		return column{m.sets[parts[0]], parts[1]}, nil
	case len(parts) == 1 && len(m.sets) == 1 && parts[0] != "":
		return column{m.sets[m.form["set"][0].get("id")], parts[0]}, nil
	}
	return column{}, e.errorf("%s must be the id of a set, a dot and a column, not %q", property, written)
}

type join struct {
	*element
	left, right column
}

// joinWords holds each operator as SQL has it, with attr1 on the left and then with attr2 there.
var joinWords = map[string][2]string{
	"INNER": {"JOIN", "JOIN"}, "FULL_OUTER": {"FULL JOIN", "FULL JOIN"},
	"LEFT_OUTER": {"LEFT JOIN", "RIGHT JOIN"}, "RIGHT_OUTER": {"RIGHT JOIN", "LEFT JOIN"},
}

// readJoins grows each branch by the first join that touches it, until none does.
func (m *importer) readJoins() error {
	var joins []join
	for _, e := range m.form["join"] {
		left, leftErr := m.column(e, "attr1")
		right, rightErr := m.column(e, "attr2")
		if err := cmp.Or(leftErr, rightErr); err != nil {
			return err
		}
		joins = append(joins, join{e, left, right})
	}
	for len(joins) > 0 {
		i := slices.IndexFunc(joins, func(j join) bool { return j.left.branch != nil || j.right.branch != nil })
		if i < 0 {
			i = 0
			m.newBranch(joins[0].left.set)
		}
		if err := joins[i].apply(); err != nil {
			return err
		}
		joins = slices.Delete(joins, i, i+1)
	}
	for _, e := range m.form["set"] {
		if s := m.sets[e.get("id")]; s.branch == nil {
			m.newBranch(s)
		}
	}
	return nil
}

func (j join) apply() error {
	words, known := joinWords[strings.ReplaceAll(j.operator(), " ", "_")]
	if !known || j.left.set == j.right.set {
		return j.errorf("it needs columns of two sets, and the operator INNER, LEFT_OUTER, RIGHT_OUTER or FULL_OUTER")
	}
	b := cmp.Or(j.left.branch, j.right.branch)
	for _, s := range []*set{j.left.set, j.right.set} {
		if s.branch == nil {
			b.add(s)
		}
	}
	later, word := j.right.set, words[0]
	if slices.Index(b.sets, j.left.set) > slices.Index(b.sets, later) {
		later, word = j.left.set, words[1]
	}
	if later.join != "" && later.join != word {
		return j.errorf("set %s is already joined with another operator", later.get("id"))
	}
	later.join, later.on = word, append(later.on, j.left.String()+" = "+j.right.String())
	return nil
}

func (m *importer) readAtoms() error {
	for _, e := range m.form["atom"] {
		c, err := m.column(e, "aId")
		if err != nil {
			return err
		}
		item := c.String()
		if c.name == "*" && !strings.HasSuffix(e.get("aId"), `"`) {
			item = sqltext.Spell(c.alias) + ".*"
		} else if name := e.get("name"); name != "" && name != c.name {
			item += " AS " + sqltext.Spell(name)
		}
		c.branch.columns = append(c.branch.columns, item)
	}
	for _, b := range m.branches {
		if len(b.columns) == 0 {
			return b.sets[0].errorf("no <atom> selects from it, or from a set that is joined to it")
		}
	}
	return nil
}

func (b *branch) sql() string {
	text := "SELECT " + strings.Join(b.columns, ", ")
	for _, s := range b.sets {
		text += "\n" + cmp.Or(s.join, "FROM") + " " + s.table + " " + sqltext.Spell(s.alias)
		if s.on != nil {
			text += " ON " + strings.Join(s.on, " AND ")
		}
	}
	if b.where != nil {
		text += "\nWHERE " + strings.Join(b.where, " AND ")
	}
	return text
}

// combined applies each combine to the result of those before it.
func (m *importer) combined() (string, error) {
	first := m.branches[0]
	if combines := m.form["combine"]; len(combines) > 0 && m.sets[combines[0].get("set1")] != nil {
		first = m.sets[combines[0].get("set1")].branch
	}
	text, used, previous := first.sql(), []*branch{first}, "INTERSECT"
	for _, e := range m.form["combine"] {
		word := map[string]string{"UNION": "UNION", "INTERSECT": "INTERSECT", "MINUS": "EXCEPT"}[e.operator()]
		left, right := m.sets[e.get("set1")], m.sets[e.get("set2")]
		switch {
		case word == "" || left == nil || right == nil:
			return "", e.errorf("it needs the ids of two sets, and the operator UNION, INTERSECT or MINUS")
		case !slices.Contains(used, left.branch) || slices.Contains(used, right.branch):
			return "", e.errorf("set1 must be part of the result so far, and set2 must not be")
		case word == "INTERSECT" && previous != word:
			text = "(" + text + ")" // INTERSECT binds more tightly than the others
		}
		text, used, previous = text+"\n"+word+"\n"+right.branch.sql(), append(used, right.branch), word
	}
	for _, b := range m.branches {
		if !slices.Contains(used, b) {
			return "", b.sets[0].errorf("no <join> or <combine> connects it to the other sets")
		}
	}
	return text, nil
}

// describe reads all that is not the query's text.
func (f form) describe(q *catalog.Query) (err error) {
	for _, info := range f["info"] {
		q.Name, q.Description, q.Author = info.get("name"), info.get("description"), cmp.Or(info.get("author"), info.get("owner"))
		for name, into := range map[string]*time.Duration{"cache": &q.Cache, "refresh": &q.Refresh} {
			if *into, err = time.ParseDuration(cmp.Or(info.get(name), "0")); err != nil || *into < 0 {
				return info.errorf("%s must be a duration such as 5m", name)
			}
		}
	}
	for _, e := range f["param"] {
		spec := catalog.ParamSpec{Description: e.get("description"), Default: e.get("default")}
		if spec.Default != "" && !json.Valid([]byte(spec.Default)) {
			return e.errorf("the default of %s must be JSON", e.get("name"))
		}
		if typeName := e.get("type"); typeName != "" {
			if spec.Type, err = catalog.ParseType(typeName); err != nil {
				return e.errorf("%v", err)
			}
		}
		if q.Params == nil {
			q.Params = map[string]catalog.ParamSpec{}
		}
		q.Params[e.get("name")] = spec
	}
	return nil
}
