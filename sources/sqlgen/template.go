package sqlgen

import (
	"strconv"
	"strings"

	"qis/query"
)

// Neither mark is UTF-8, so neither can be in a name.
const (
	holeMark  = "\xff"
	styleMark = "\xfe"
)

// Hole is the Placeholder of a dialect whose statements get their values as literals, through a Template.
// That suits a database which plans each run anew, and has no parameter that holds a set.
func Hole(n int) string { return holeMark + strconv.Itoa(n) + holeMark }

// IsParameter reports whether sql is nothing but one parameter.
func IsParameter(sql string) bool {
	return strings.Count(sql, marker) == 2 && strings.HasPrefix(sql, marker) && strings.HasSuffix(sql, marker)
}

// Styled asks for a parameter to be written in a way of the dialect's own. It declines any other SQL.
func Styled(style, parameter string) string {
	if !IsParameter(parameter) {
		return Declined
	}
	return styleMark + style + parameter
}

// Template is a statement with holes for its values.
type Template struct {
	holes []hole
	tail  string
}

type hole struct {
	before, style string
	binding       Binding
}

// Speller appends the literal of a binding in a style, which is "" unless Styled has named one.
type Speller func(dst []byte, style string, binding Binding, args []query.Arg) ([]byte, error)

// NewTemplate reads a statement whose placeholders are from Hole.
func NewTemplate(statement *Statement) Template {
	pieces := strings.Split(statement.Text, holeMark)
	t := Template{tail: pieces[len(pieces)-1]}
	for i := 1; i < len(pieces); i += 2 {
		n, _ := strconv.Atoi(pieces[i])
		before, style, _ := strings.Cut(pieces[i-1], styleMark)
		t.holes = append(t.holes, hole{before, style, statement.Bindings[n-1]})
	}
	return t
}

// Append appends the statement for a run with the given arguments.
func (t Template) Append(dst []byte, args []query.Arg, spell Speller) (_ []byte, err error) {
	for _, hole := range t.holes {
		if dst, err = spell(append(dst, hole.before...), hole.style, hole.binding, args); err != nil {
			return nil, err
		}
	}
	return append(dst, t.tail...), nil
}

// String shows each hole as a question mark.
func (t Template) String() string {
	var text strings.Builder
	for _, hole := range t.holes {
		text.WriteString(hole.before + "?")
	}
	return text.String() + t.tail
}
