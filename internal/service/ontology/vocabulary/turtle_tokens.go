package vocabulary

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"qis/query/scalar"
)

// The terminals of the grammar.
const (
	nameStart = `A-Za-z\x{C0}-\x{D6}\x{D8}-\x{F6}\x{F8}-\x{2FF}\x{370}-\x{37D}\x{37F}-\x{1FFF}\x{200C}\x{200D}\x{2070}-\x{218F}` +
		`\x{2C00}-\x{2FEF}\x{3001}-\x{D7FF}\x{F900}-\x{FDCF}\x{FDF0}-\x{FFFD}\x{10000}-\x{EFFFF}`
	nameRest     = nameStart + `_0-9\x{B7}\x{300}-\x{36F}\x{203F}\x{2040}\-`
	localEscapes = `%[0-9A-Fa-f]{2}|\\[-_~.!$&'()*+,;=/?#@%]`
)

var (
	turtleNumber   = regexp.MustCompile(`^[+-]?((\d+\.?\d*|\.\d+)[eE][+-]?\d+|\d*\.\d+|\d+)`)
	turtleLanguage = regexp.MustCompile(`^[A-Za-z]+(-[A-Za-z0-9]+)*`)
	turtlePrefix   = regexp.MustCompile(`^([` + nameStart + `]([.` + nameRest + `]*[` + nameRest + `])?)?$`)
	turtleLocal    = regexp.MustCompile(`^(([` + nameStart + `_:0-9]|` + localEscapes + `)([.:` + nameRest + `]|` + localEscapes + `)*)?$`)
)

// isLocalName spares the usual name the cost of the grammar's pattern.
func isLocalName(name string) bool {
	isPlain := func(r rune) bool { return r == '_' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' }
	return strings.TrimLeftFunc(name, isPlain) == "" || turtleLocal.MatchString(name)
}

func (p *turtleParser) token(pattern *regexp.Regexp, what string) string {
	const longest = 1000
	token := pattern.FindString(p.rest[:min(len(p.rest), longest)])
	if token == "" {
		p.expected(what)
	}
	p.rest = p.rest[len(token):]
	return token
}

// word takes a prefixed name or a keyword. A dot at its end is the statement's.
func (p *turtleParser) word() string {
	end := 0
	for i := 0; i < len(p.rest) && !strings.ContainsRune(" \t\r\n<>\"'()[],;#^@\x00", rune(p.rest[i])); i++ {
		if p.rest[i] == '\\' && i+1 < len(p.rest) {
			i++
		} else if p.rest[i] == '.' {
			continue
		}
		end = i + 1
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return word
}

func (p *turtleParser) bracketed() string {
	p.need('<')
	iri := p.until(">", false)
	if strings.ContainsFunc(iri, func(r rune) bool { return r <= ' ' || strings.ContainsRune("<>\"{}|^`\\", r) }) {
		p.fail("the IRI %s has a character that must be percent-encoded", scalar.Excerpt(iri))
	}
	return resolve(p.base, iri)
}

func (p *turtleParser) quoted() string {
	quote := p.rest[:1]
	long := strings.HasPrefix(p.rest, quote+quote+quote)
	if long {
		quote = p.rest[:3]
	}
	p.rest = p.rest[len(quote):]
	return p.until(quote, long)
}

// until takes text with its escapes undone, and the mark that closes it.
func (p *turtleParser) until(closing string, long bool) string {
	var text strings.Builder
	for rest := p.rest; rest != "" && (long || rest[0] != '\n' && rest[0] != '\r'); {
		switch {
		case strings.HasPrefix(rest, closing):
			p.rest = rest[len(closing):]
			return text.String()
		case rest[0] == '\\':
			r, length := turtleEscape(rest)
			if length == 0 {
				p.rest = rest
				p.expected(`an escape such as \\, \n or \u00e9`)
				return ""
			}
			text.WriteRune(r)
			rest = rest[length:]
		case strings.HasPrefix(rest, "\r\n"):
			rest = rest[1:]
		default:
			text.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	p.fail("this line lacks a closing %s", closing)
	return ""
}

// turtleEscape reads the escape that text starts with. The length is 0 for one that is not valid.
func turtleEscape(text string) (r rune, length int) {
	if len(text) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(`tbnrf"'\`, text[1]); i >= 0 {
		return rune("\t\b\n\r\f\"'\\"[i]), 2
	}
	length = map[byte]int{'u': 6, 'U': 10}[text[1]]
	if length == 0 || len(text) < length {
		return 0, 0
	}
	code, err := strconv.ParseUint(text[2:length], 16, 31)
	if err != nil {
		return 0, 0
	}
	// Java's writers give a character beyond the first plane as two escapes.
	if rest := text[length:]; utf16.IsSurrogate(rune(code)) && strings.HasPrefix(rest, `\u`) && len(rest) >= 6 {
		if low, err := strconv.ParseUint(rest[2:6], 16, 16); err == nil {
			return utf16.DecodeRune(rune(code), rune(low)), length + 6
		}
	}
	if !utf8.ValidRune(rune(code)) {
		return 0, 0
	}
	return rune(code), length
}
