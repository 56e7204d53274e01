package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Spell writes a name as SQL does, with double quotes around the parts that need them.
func Spell(parts ...string) string {
	spelled := make([]string, len(parts))
	for i, part := range parts {
		spelled[i] = part
		if !isWord(part) || reserved[strings.ToUpper(part)] {
			spelled[i] = quote(part)
		}
	}
	return strings.Join(spelled, ".")
}

func isWord(text string) bool { return StartsWord(text) && strings.TrimFunc(text, continuesWord) == "" }

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Closest is the index of the known name that a mistyped one is nearest to, or -1 if none is near.
func Closest(typed string, known []string) int {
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

// DidYouMean is the end of a message about an unknown name. It is empty where no known one is near.
func DidYouMean(typed string, known []string) string { return Suggest(Closest(typed, known), known) }

// Suggest is DidYouMean for an index that Closest gave.
func Suggest(index int, spellings []string) string {
	if index < 0 {
		return ""
	}
	return ": did you mean " + spellings[index] + "?"
}
