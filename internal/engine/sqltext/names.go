package sqltext

import (
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"qis/catalog"
)

// candidate is what decides between the things that one name may mean.
type candidate struct {
	name string
	// added is the catalog version in which it appeared, or 0 if the text itself names it.
	added int
	// gone marks an element that had left its source by the baseline.
	gone bool
}

// candidate describes a source, table or column. It is false for one that is withheld, or was retired by the baseline.
func (b *binder) candidate(name string, e catalog.Element) (candidate, bool) {
	present := e.Status == catalog.Live || e.Status == catalog.Restored || e.Left.Version > b.baseline
	return candidate{name: name, added: e.Added, gone: !present}, (e.Retired == 0 || e.Retired > b.baseline) && (b.withheld || !e.Withheld)
}

func (c candidate) described() candidate { return c }

type describable interface{ described() candidate }

// gained reports whether something appeared after the text was written.
func (b *binder) gained(c describable) bool { return c.described().added > b.baseline }

// lookUp lists the best meanings of a name: more than one where it is ambiguous.
// What existed at the baseline comes first, so that a later addition never changes a text's meaning.
func lookUp[T describable](b *binder, id identifier, among []T) []T {
	found := only(among, func(c T) bool { return id.matches(c.described().name) })
	found = prefer(found, func(c T) bool { return !b.gained(c) })
	found = prefer(found, func(c T) bool { return c.described().name == id.text })
	return prefer(found, func(c T) bool { return !c.described().gone })
}

func namesOf[T describable](items []T) []string {
	return each(items, func(c T) string { return c.described().name })
}

// dotted writes a name as SQL does, with double quotes around the parts that need them.
func dotted(parts ...string) string {
	return strings.Join(each(parts, func(part string) string {
		if startsWord(part) && strings.TrimFunc(part, continuesWord) == "" && !reserved[strings.ToUpper(part)] {
			return part
		}
		return `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
	}), ".")
}

// closest is the index of the known name that a mistyped one is nearest to, or -1 if none is near.
func closest(typed string, known []string) int {
	const longest = 128
	if len(typed) > longest {
		return -1
	}
	length := utf8.RuneCountInString(typed)
	best, bestDistance := -1, min(max(2, length/3), length/2)+1
	for i, name := range known {
		if distance := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name)); distance < bestDistance {
			best, bestDistance = i, distance
		}
	}
	return best
}

// didYouMean is the end of a message about an unknown name. It is empty where no known one is near.
func didYouMean(typed string, known []string) string { return suggest(closest(typed, known), known) }

// didYouMeanName is didYouMean for names that may need quotes.
func didYouMeanName(typed string, known []string) string {
	return suggest(closest(typed, known), each(known, func(name string) string { return dotted(name) }))
}

func suggest(index int, spellings []string) string {
	if index < 0 {
		return ""
	}
	return ": did you mean " + spellings[index] + "?"
}
