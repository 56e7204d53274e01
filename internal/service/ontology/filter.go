package ontology

import (
	"fmt"
	"maps"
	"slices"

	"qis/catalog"
	"qis/internal/service/ontology/thesaurus"
	"qis/query"
	"qis/query/scalar"
)

// Values implements generation.Meanings. Its errors name no value, nor any column but the one that the caller named.
func (st *state) Values(c *catalog.Catalog, columns []query.Origin, concept string) ([]string, error) {
	test := conceptTest{state: st, bound: st.boundTo(c), concept: st.thesaurus.Current(concept)}
	verdicts := test.verdicts(columns)
	if len(verdicts) == 0 {
		return nil, unmapped(c, columns)
	}
	var values []string
	for _, value := range slices.Sorted(maps.Keys(verdicts)) {
		switch verdicts[value] {
		case matches:
			values = append(values, value)
		case matches | differs:
			return nil, query.BadInput("the inputs of this column give one value two meanings, of which only one is under %s: "+
				"test each input, or have a curator map the value on the view's own column", test.concept)
		}
	}
	if term, _ := st.thesaurus.Find(concept); term == nil && len(values) == 0 {
		return nil, st.unknown(concept)
	}
	return values, nil
}

// verdict is what some columns say of a value.
type verdict uint8

const (
	matches verdict = 1 << iota
	differs
)

type conceptTest struct {
	*state
	bound   *bound
	concept string
}

// verdicts judges the mapped values of columns. A view's own mapping of a value overrules those of its inputs.
func (t conceptTest) verdicts(columns []query.Origin) map[string]verdict {
	all := map[string]verdict{}
	for _, column := range columns {
		own := map[string]verdict{}
		for _, m := range t.bound.values[elementOf(t.bound.whole, column).place()] {
			if t.lineage(m.concept)[t.concept] {
				own[m.key] = matches
			} else if own[m.key] == 0 {
				own[m.key] = differs
			}
		}
		for value, inherited := range t.verdicts(column.From) {
			if own[value] == 0 {
				own[value] = inherited
			}
		}
		if len(columns) == 1 {
			return own
		}
		for value, v := range own {
			all[value] |= v
		}
	}
	return all
}

func elementOf(c *catalog.Catalog, column query.Origin) element {
	source, table := c.Table(column.Table)
	return element{source, table, table.ColumnByID(column.Column)}
}

func unmapped(c *catalog.Catalog, columns []query.Origin) error {
	if len(columns) != 1 {
		return query.BadInput("only a column with mapped values can be tested for a concept, and this one is computed or has none")
	}
	name := elementOf(c, columns[0]).written().String()
	return &query.Error{Code: query.BadUserInput, Element: name, Message: "no value of " + name + " is mapped to a concept, so it cannot be tested for one"}
}

func (st *state) unknown(id string) error {
	return query.BadInput("there is no concept %s%s", scalar.Excerpt(id), st.didYouMean(id))
}

// didYouMean helps whoever gives a name for an id. It offers no local concept, whose label may be a hidden value.
func (st *state) didYouMean(typed string) string {
	hits := st.thesaurus.Search(thesaurus.Query{Text: typed, Whole: true, Limit: 1, Hidden: isLocal})
	if len(hits) == 0 {
		return ""
	}
	return fmt.Sprintf("; did you mean %s, the id of %s?", hits[0].Term.ID, hits[0].Term.Label)
}
