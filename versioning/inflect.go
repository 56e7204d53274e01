package versioning

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/jinzhu/inflection"

	"qis/catalog"
)

// relationNames are the names that a relation may take.
type relationNames struct {
	natural   string // `artist`, `albums`; empty for a column with no id suffix
	qualified string // `trips_by_src`, for where the natural name is taken or ambiguous
	original  string // what the relation joins, to sort and hash by
}

// inflector remembers the forms of words, each of which takes some 200 regular expressions to find.
type inflector map[wordForm]string

type wordForm struct {
	word   string
	plural bool
}

// names gives the names of an edge whose target table goes by a word.
func (words inflector) names(e edge, target string) relationNames {
	referring := e.from.columns
	if e.reverse {
		referring = e.to.columns
	}
	fields := make([]string, len(referring))
	for i, column := range referring {
		fields[i] = column.Fields[0].Name
	}
	noun := catalog.Spell(words.inflect(target, e.many))
	names := relationNames{
		natural:   noun,
		qualified: noun + "_by_" + strings.Join(fields, "_"),
		original:  fmt.Sprint(e.many, e.from.presentColumns(), e.to.table.Name, e.to.presentColumns()),
	}
	if !e.many && len(fields) == 1 {
		names.natural = withoutID(fields[0])
		if strings.EqualFold(fields[0], "id") {
			names.natural = noun
		}
	}
	return names
}

// withoutID takes `_id` or `Id` off a name. It is empty if the name has neither.
func withoutID(name string) string {
	for _, suffix := range []string{"_id", "_Id", "_ID", "Id", "ID"} {
		stem, ok := strings.CutSuffix(name, suffix)
		// PAID and UUID do not end in the word ID.
		if ok && (suffix != "ID" || stem != strings.ToUpper(stem)) {
			return stem
		}
	}
	return ""
}

// inflect puts the last word of a name into the plural or the singular.
func (words inflector) inflect(name string, plural bool) string {
	start := len(name)
	for start > 0 && asciiLetter(name[start-1]) {
		start--
		if start > 0 && unicode.IsUpper(rune(name[start])) && unicode.IsLower(rune(name[start-1])) {
			break
		}
	}
	form := wordForm{name[start:], plural}
	if _, known := words[form]; !known {
		words[form] = form.spell()
	}
	return name[:start] + words[form]
}

func asciiLetter(b byte) bool { return b <= unicode.MaxASCII && unicode.IsLetter(rune(b)) }

func (f wordForm) spell() string {
	// The library takes these for compounds of "man" and "men".
	switch lower := strings.ToLower(f.word); {
	case lower == "":
		return ""
	case lower == "human" || lower == "specimen" || lower == "regimen":
		if f.plural {
			return f.word + "s"
		}
		return f.word
	case f.plural:
		return inflection.Plural(f.word)
	}
	return inflection.Singular(f.word)
}
