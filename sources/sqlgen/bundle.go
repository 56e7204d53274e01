package sqlgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/sources"
)

// Part is a tree in a bundle, with the columns to give of it.
type Part struct {
	Tree    query.Node
	Columns []query.Ref
	Links   []sources.Link
}

// Bundling is a Dialect in which a subquery can stand for a parameter that is a set.
type Bundling interface {
	Dialect
	// SetOf is the set of the values that a query gives.
	SetOf(values string) string
}

// GenerateBundle writes one statement for some parts: a common table for each, and the union of them all.
// The parts share the columns of each type. places has where each column of each part is.
func GenerateBundle(dialect Bundling, parts []Part, truths ...string) (_ *Statement, places [][]int, _ error) {
	g := newGenerator(dialect)
	statement := &Statement{Columns: []Term{{Type: catalog.Int.Type()}}}
	tables := make([]string, len(parts))
	for i, part := range parts {
		g.linked = map[int]string{}
		for _, link := range part.Links {
			g.linked[link.Arg] = dialect.SetOf("SELECT " + columnName(link.Column) + " FROM " + partName(link.Part))
		}
		// The first part is always stored, which keeps the server from running the union in parallel and mixing up its order.
		stored := ""
		if i == 0 {
			stored = "MATERIALIZED "
		}
		tables[i] = partName(i) + " AS " + stored + "(" + g.part(part, truths) + ")"
		places = append(places, statement.place(part.Columns))
		truths = nil
	}
	if g.declined || len(statement.Columns) > maxItems {
		return nil, nil, sources.ErrDeclined
	}
	selects := make([]string, len(parts))
	for i := range parts {
		selects[i] = statement.selectPart(dialect, i, places[i])
	}
	statement.Text, statement.Bindings = g.numberParameters("WITH " + strings.Join(tables, ", ") + " " + strings.Join(selects, " UNION ALL "))
	return statement, places, nil
}

func partName(index int) string { return "part" + strconv.Itoa(index) }

func (g *generator) part(part Part, truths []string) string {
	g.tree = part.Tree
	g.comparisons = nil
	b := g.node(part.Tree)
	if g.declined {
		return ""
	}
	b.where = append(b.where, truths...)
	items := Forms(g.dialect, g.terms(query.AsExprs(part.Columns), b.scope), Output)
	return g.checked(g.render(b, items, columnNames(len(items))))
}

// sharedType is the type in which a column travels. JSON goes as its text, which a cast between its types would change.
func sharedType(t catalog.Type) catalog.Type {
	if t.Is(catalog.JSON) {
		return catalog.String.Type()
	}
	return t
}

// place finds a column of the statement for each of a part's, and adds those that are missing.
func (s *Statement) place(columns []query.Ref) (places []int) {
	for _, column := range columns {
		wanted := sharedType(column.Of)
		place := 1
		for place < len(s.Columns) && (s.Columns[place].Type != wanted || slices.Contains(places, place)) {
			place++
		}
		if place == len(s.Columns) {
			s.Columns = append(s.Columns, Term{Type: wanted})
		}
		places = append(places, place)
	}
	return places
}

func (s *Statement) selectPart(dialect Dialect, index int, places []int) string {
	items := []string{strconv.Itoa(index)}
	for place := 1; place < len(s.Columns); place++ {
		item := "NULL"
		if own := slices.Index(places, place); own >= 0 {
			item = columnName(own)
		}
		items = append(items, dialect.Typed(item, s.Columns[place].Type))
	}
	return fmt.Sprintf("SELECT %s FROM %s", strings.Join(items, ", "), partName(index))
}
