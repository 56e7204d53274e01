package access

import (
	"slices"
	"strings"
	"unicode"

	"qis/catalog"
)

// WithheldNames finds the names of what is not exported in text that was written while it was.
// It may err towards finding one, and so is no test for text that a caller could write to try a guess.
type WithheldNames struct {
	// byFirstWord keeps a search from growing with the catalog.
	byFirstWord map[string][]withheldName
}

// withheldName is in the form that wordsOf gives.
type withheldName struct {
	name string
	// beside is set where something that is exported has the name too. It is that of the source or table which tells them apart.
	beside string
}

// ownWords are in most of qis's messages, and in SQL. As a name, each counts only right after that of its source or table.
var ownWords = strings.Fields("source table column field type name key value query view role rule row rows line link operation board status order group")

// WithheldNamesOf takes a whole catalog.
func WithheldNamesOf(c *catalog.Catalog) WithheldNames {
	var withheld []withheldName
	exported := map[string]bool{}
	note := func(name, within string, isWithheld bool) {
		if isWithheld {
			withheld = append(withheld, withheldName{wordsOf(name), wordsOf(within)})
		} else {
			exported[wordsOf(name)] = true
		}
	}
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			note(table.Name.Name, source.Name, table.Withheld)
			if table.Withheld {
				continue
			}
			for _, column := range table.Columns {
				note(column.Name, table.Name.Name, column.Withheld)
			}
		}
	}
	names := WithheldNames{byFirstWord: map[string][]withheldName{}}
	for _, w := range withheld {
		if slices.Contains(ownWords, strings.TrimSpace(w.name)) {
			w = withheldName{name: strings.TrimSuffix(w.beside, " ") + w.name}
		} else if !exported[w.name] {
			w.beside = ""
		}
		first, _, _ := strings.Cut(strings.TrimSpace(w.name), " ")
		names.byFirstWord[first] = append(names.byFirstWord[first], w)
	}
	return names
}

// In reports whether any of some texts names what is withheld.
func (n WithheldNames) In(texts ...string) bool {
	words := wordsOf(strings.Join(texts, " "))
	found := func(w withheldName) bool { return strings.Contains(words, w.name) && strings.Contains(words, w.beside) }
	for word := range strings.FieldsSeq(words) {
		if slices.ContainsFunc(n.byFirstWord[word], found) {
			return true
		}
	}
	return false
}

// wordsOf gives a text's runs of letters and digits in lower case, each between spaces.
// So a name is found however SQL quotes it, and within a GraphQL name.
func wordsOf(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}

// withoutWithheldNames drops a restoring expression that names a column which is not exported.
func withoutWithheldNames(table *catalog.Table, column *catalog.Column) *catalog.Column {
	named := func(other *catalog.Column) bool {
		return other.Withheld && strings.Contains(wordsOf(column.Expression), wordsOf(other.Name))
	}
	if column.Expression == "" || !slices.ContainsFunc(table.Columns, named) {
		return column
	}
	cut := *column
	cut.Expression = ""
	return &cut
}

// ExportsDigest changes with what any source's export says.
func ExportsDigest(c *catalog.Catalog) string {
	exports := map[string][]catalog.Share{}
	for _, source := range c.Sources {
		for _, share := range source.Export {
			share.Baseline = 0
			exports[source.Name] = append(exports[source.Name], share)
		}
	}
	return digestOf(exports)
}
