package qisxml

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/query"
)

// Export writes a query in the XML form, or says what in it the form cannot hold.
func Export(q *catalog.Query) (string, error) {
	outlines, err := sqltext.Outlines(q.SQL)
	if err != nil {
		return "", fmt.Errorf("query %s cannot be written as XML: %w", q.Name, err)
	}
	x := exporter{from: newElement("from"), atoms: newElement("select"), conditions: newElement("conditions")}
	for _, outline := range outlines {
		x.outline(outline)
	}
	root := newElement(rootName)
	root.add(newElement("info", "name", q.Name, "description", q.Description, "author", q.Author, "cache", span(q.Cache), "refresh", span(q.Refresh)))
	root.Children = append(root.Children, x.from, x.atoms)
	if len(x.conditions.Children) > 0 {
		root.add(x.conditions)
	}
	if x.needsExpression {
		root.add(newElement("expression", "value", strings.Join(x.conjuncts, " AND ")))
	}
	root.Children = append(root.Children, x.connections...)
	for _, name := range slices.Sorted(maps.Keys(q.Params)) {
		spec := q.Params[name]
		param := newElement("param", "name", name, "default", spec.Default, "description", spec.Description)
		if spec.Type != (catalog.Type{}) {
			param.set("type", spec.Type.String())
		}
		root.add(param)
	}
	text, err := xml.MarshalIndent(root, "", "  ")
	return emptyElement.ReplaceAllString(string(text), `"/>`) + "\n", err
}

var emptyElement = regexp.MustCompile(`"></\w+>`)

func span(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return d.String()
}

type exporter struct {
	from, atoms, conditions *element
	connections             []*element
	conjuncts               []string
	needsExpression         bool
	// earlier counts the sets of the outlines before the one being written.
	earlier int
}

func (x *exporter) setID(table int) string { return fmt.Sprint("g", x.earlier+table+1) }

func (x *exporter) attribute(column sqltext.OutlineColumn) string {
	if column.Name == "*" {
		return x.setID(column.Table) + `."*"`
	}
	return x.setID(column.Table) + "." + catalog.QuoteName(cmp.Or(column.Name, "*"))
}

func (x *exporter) outline(o *sqltext.Outline) {
	x.earlier = len(x.from.Children)
	for i, table := range o.Tables {
		parts := make([]string, len(table.Path))
		for j, part := range table.Path {
			parts[j] = catalog.QuoteName(part)
		}
		x.from.add(newElement("set", "id", x.setID(i), "gId", strings.Join(parts, "."), "name", table.Alias))
		operator := table.Join
		if operator != "INNER" {
			operator += "_OUTER"
		}
		for _, pair := range table.On {
			x.connections = append(x.connections, newElement("join", "operator", operator, "attr1", x.attribute(pair[0]), "attr2", x.attribute(pair[1])))
		}
	}
	for _, column := range o.Columns {
		x.atoms.add(newElement("atom", "id", fmt.Sprint("a", len(x.atoms.Children)+1), "aId", x.attribute(column), "name", cmp.Or(column.As, column.Name)))
	}
	if o.Where != nil {
		x.conjuncts = append(x.conjuncts, x.condition(o.Where))
	}
	if o.Combine != "" {
		operator := strings.Replace(string(o.Combine), string(query.Except), "MINUS", 1)
		x.connections = append(x.connections, newElement("combine", "operator", operator, "set1", "g1", "set2", x.setID(0)))
	}
}

// condition adds a cond for each test, and gives the expression over their ids.
func (x *exporter) condition(c *sqltext.OutlineCondition) string {
	if c.Args == nil {
		id := fmt.Sprint("c", len(x.conditions.Children)+1)
		cond := newElement("cond", "id", id, "aId", x.attribute(c.Column), "operator", string(c.Op), "name", c.Parameter)
		switch {
		case c.Parameter != "":
			cond.set("value", "?")
		case c.Op != query.OpIsNull:
			cond.set("value", c.Value)
		}
		if c.Bare {
			cond.set("type", "bare")
		} else if c.Value == "?" {
			cond.set("type", "text")
		}
		x.conditions.add(cond)
		return id
	}
	terms := make([]string, len(c.Args))
	for i, arg := range c.Args {
		terms[i] = x.condition(arg)
	}
	x.needsExpression = x.needsExpression || c.Op != query.OpAnd
	if c.Op == query.OpNot {
		return "NOT " + terms[0]
	}
	return "(" + strings.Join(terms, " "+string(c.Op)+" ") + ")"
}
