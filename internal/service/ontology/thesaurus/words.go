package thesaurus

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// spelledOut are the characters that people type as words, or as other letters.
var spelledOut = map[rune]string{
	'α': " alpha ", 'β': " beta ", 'γ': " gamma ", 'δ': " delta ", 'ε': " epsilon ", 'κ': " kappa ", 'λ': " lambda ",
	'μ': " mu ", 'σ': " sigma ", 'τ': " tau ", 'ω': " omega ", '+': " + ", 'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l",
}

// words splits a name without regard to case, accents or punctuation. Digits are words of their own,
// so that 5HT is 5-HT, and so is each Han character, since no space shows where its word ends.
func words(name string) []string {
	var spaced strings.Builder
	wasDigit := false
	for _, r := range norm.NFKD.String(name) {
		r = unicode.ToLower(r)
		switch digit := unicode.IsDigit(r); {
		case r > unicode.MaxASCII && unicode.Is(unicode.Mn, r), r == '\'', r == '’':
		case (r == '+' || r > unicode.MaxASCII) && spelledOut[r] != "":
			spaced.WriteString(spelledOut[r])
		case r > unicode.MaxASCII && unicode.Is(unicode.Han, r):
			spaced.WriteString(" " + string(r) + " ")
		case digit || unicode.IsLetter(r) || unicode.IsMark(r):
			if digit != wasDigit {
				spaced.WriteByte(' ')
			}
			spaced.WriteRune(r)
			wasDigit = digit
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}

// stem drops the s of a plural or a possessive.
func stem(word string) string {
	const shortest = 4
	if len(word) < shortest || strings.HasSuffix(word, "ss") {
		return word
	}
	return strings.TrimSuffix(word, "s")
}

func stems(words []string) []string {
	stemmed := make([]string, len(words))
	for i, word := range words {
		stemmed[i] = stem(word)
	}
	return stemmed
}
