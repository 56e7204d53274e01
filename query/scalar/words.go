package scalar

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Phrase is one word of a search, or several that must follow one another.
type Phrase struct {
	Words []string
	// Excluded marks a phrase that a text must not have.
	Excluded bool
}

var searchTerm = regexp.MustCompile(`(-?)(?:"([^"]*)"?|([^\s"]+))`)

// ParseSearch reads words as people type them into a search box: all are needed, "quotes" make a phrase,
// a minus excludes, and `or` starts an alternative. A text matches if it meets all the phrases of any alternative.
func ParseSearch(text string) (alternatives [][]Phrase) {
	isGap := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) && r != '_' }
	var phrases []Phrase
	for _, term := range searchTerm.FindAllStringSubmatch(text, -1) {
		words := strings.FieldsFunc(term[2]+term[3], isGap)
		switch {
		case strings.EqualFold(term[0], "or") && phrases != nil:
			alternatives = append(alternatives, phrases)
			phrases = nil
		case len(words) > 0:
			phrases = append(phrases, Phrase{words, term[1] != ""})
		}
	}
	if phrases != nil {
		alternatives = append(alternatives, phrases)
	}
	return alternatives
}

// CheckSearch refuses a search that not every index can answer, or that is too long.
func CheckSearch(text Value) error {
	const maxBytes = 1000
	if len(text) > maxBytes {
		return errors.New("a search can have at most 1000 bytes")
	}
	for _, phrases := range ParseSearch(string(text)) {
		if !slices.ContainsFunc(phrases, func(p Phrase) bool { return !p.Excluded }) {
			return errors.New("a search needs a word to look for, and not only words to exclude: put it under _not")
		}
	}
	return nil
}
