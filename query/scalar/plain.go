package scalar

import (
	"bytes"
	"regexp"

	"qis/catalog"
)

// The patterns keep to what Go, PostgreSQL and MySQL read alike, and hold no backslash or quote.
const (
	plainInteger = `-?(0|[1-9][0-9]{0,18})`
	// An exponent needs a point or a sign beside it, since 1E5 is more often a name than a number.
	plainNumber = `-?((0|[1-9][0-9]{0,29})([.][0-9]{1,28}([eE][+-]?[0-9]{1,2})?|[eE][+-][0-9]{1,2})?|[.][0-9]{1,28})`
	plainDay    = `((0[13578]|1[02])-(0[1-9]|[12][0-9]|3[01])|(0[469]|11)-(0[1-9]|[12][0-9]|30)|02-(0[1-9]|1[0-9]|2[0-8]))`
	leapYear    = `([1-9][0-9](0[48]|[2468][048]|[13579][26])|([2468][048]|[13579][26])00)`
	plainDate   = `([1-9][0-9]{3}-` + plainDay + `|` + leapYear + `-02-29)`
	plainMinute = `[ T]([01][0-9]|2[0-3]):[0-5][0-9]`
	plainSecond = `:[0-5][0-9]([.][0-9]{1,6})?`
	plainZone   = `(Z|[+-](0[0-9]|1[0-4])(:[0-5][0-9])?)`
)

var plainForms = map[catalog.Kind]*regexp.Regexp{
	catalog.Int:           padded(plainInteger),
	catalog.BigInt:        padded(plainInteger),
	catalog.Decimal:       padded(plainNumber),
	catalog.Float:         padded(plainNumber),
	catalog.Boolean:       padded(`true|false|True|False|TRUE|FALSE`),
	catalog.Date:          padded(plainDate),
	catalog.LocalDateTime: padded(plainDate + `(` + plainMinute + `(` + plainSecond + `)?)?`),
	catalog.DateTime:      padded(plainDate + plainMinute + plainSecond + plainZone),
}

func padded(pattern string) *regexp.Regexp { return regexp.MustCompile(`^ *(` + pattern + `) *$`) }

// PlainPattern matches the texts that Fit reads as a kind, though an integer may yet be out of range.
// It is "" for a kind that has no plain form.
func PlainPattern(kind catalog.Kind) string {
	if form := plainForms[kind]; form != nil {
		return form.String()
	}
	return ""
}

// Fit reads text that spells a value of a kind beyond doubt, as 007 and 1E5 do not. It is nil for any other.
func Fit(kind catalog.Kind, text Value) Value {
	if form := plainForms[kind]; form == nil || !form.Match(text) {
		return nil
	}
	value, _ := Parse(kind.Type(), string(bytes.Trim(text, " ")))
	return value
}
