package vocabulary

import (
	"fmt"
	"io"
	"strings"

	"qis/query/scalar"
)

// turtleParser reads Turtle 1.1, and so N-Triples. After an error it has no text left, so every loop ends.
type turtleParser struct {
	*triples
	whole, rest string
	base        string
	prefixes    map[string]string
	depth       int
	err         error
}

func (b *builder) readTurtle(text io.Reader) error {
	all, err := wholeText(text)
	if err != nil {
		return err
	}
	g := b.newTriples()
	if err := g.parseTurtle(string(all), ""); err != nil {
		return err
	}
	g.interpret()
	return nil
}

func (g *triples) parseTurtle(text, base string) error {
	p := &turtleParser{triples: g, whole: text, base: base, prefixes: map[string]string{}}
	for p.rest = p.whole; p.peek() != 0; {
		p.statement()
	}
	if p.rest != "" {
		p.expected("a statement")
	}
	g.Prefixes = p.prefixes
	return p.err
}

func (p *turtleParser) fail(format string, args ...any) {
	if p.err == nil {
		line := 1 + strings.Count(p.whole[:len(p.whole)-len(p.rest)], "\n")
		p.err, p.rest = fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...)), ""
	}
}

func (p *turtleParser) expected(what string) {
	if found, _, _ := strings.Cut(p.rest, "\n"); found != "" {
		p.fail("Turtle needs %s here, not %s", what, scalar.Excerpt(found))
	}
	p.fail("the file ends where Turtle needs %s", what)
}

// peek passes over spaces and comments, and gives the next byte, or 0 at the end.
func (p *turtleParser) peek() byte {
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\r\n")
		switch {
		case p.rest == "":
			return 0
		case p.rest[0] != '#':
			return p.rest[0]
		}
		p.rest = strings.TrimLeftFunc(p.rest, func(r rune) bool { return r != '\n' && r != '\r' })
	}
}

func (p *turtleParser) take(mark byte) bool {
	if p.peek() != mark {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *turtleParser) need(mark byte) {
	if !p.take(mark) {
		p.expected(fmt.Sprintf("%q", mark))
	}
}

func (p *turtleParser) statement() {
	start := p.rest
	dotted := p.take('@')
	word := p.word()
	if !dotted {
		word = strings.ToLower(word) // as in SPARQL
	}
	switch word {
	case "prefix":
		p.peek()
		name, isPrefix := strings.CutSuffix(p.word(), ":")
		if !isPrefix || !turtlePrefix.MatchString(name) {
			p.expected("a prefix and its colon")
		}
		p.prefixes[name] = p.bracketed()
	case "base":
		p.base = p.bracketed()
	default:
		p.rest, dotted = start, true
		subject := p.resource()
		if described := strings.HasPrefix(start, "[") && p.about[subject] != nil; !described || p.peek() != '.' {
			p.properties(subject)
		}
	}
	if dotted {
		p.need('.')
	}
}

func (p *turtleParser) properties(subject string) {
	for more := true; more; {
		predicate := p.predicate()
		for objects := true; objects; objects = p.take(',') {
			p.add(subject, predicate, p.value())
		}
		for more = false; p.take(';'); {
			more = p.peek() != '.' && p.peek() != ']'
		}
	}
}

func (p *turtleParser) predicate() string {
	p.peek()
	start := p.rest
	if p.word() == "a" {
		return rdf + "type"
	}
	p.rest = start
	if strings.HasPrefix(start, "_:") {
		p.expected("a predicate")
	}
	return p.iri()
}

func (p *turtleParser) value() node {
	if c := p.peek(); c == '"' || c == '\'' {
		literal := node{text: p.quoted(), literal: true}
		if p.take('@') {
			literal.language = p.token(turtleLanguage, "a language tag")
		} else if p.take('^') {
			p.need('^')
			p.iri()
		}
		return literal
	}
	if p.rest != "" && strings.IndexByte("+-.0123456789", p.rest[0]) >= 0 {
		return node{text: p.token(turtleNumber, "a number"), literal: true}
	}
	start := p.rest
	if word := p.word(); word == "true" || word == "false" {
		return node{text: word, literal: true}
	}
	p.rest = start
	return node{text: p.resource()}
}

func (p *turtleParser) resource() string {
	p.depth++
	if p.depth > deepest {
		p.fail("%v", errTooDeep)
	}
	defer func() { p.depth-- }()
	switch {
	case p.take('['):
		subject := p.newBlank()
		if p.peek() != ']' {
			p.properties(subject)
		}
		p.need(']')
		return subject
	case p.take('('):
		var members []node
		for p.peek() != ')' && p.err == nil {
			members = append(members, p.value())
		}
		p.need(')')
		return p.addList(members)
	}
	return p.iri()
}

func (p *turtleParser) iri() string {
	if p.peek() == '<' {
		return p.bracketed()
	}
	start := p.rest
	word := p.word()
	prefix, local, prefixed := strings.Cut(word, ":")
	namespace, declared := p.prefixes[prefix]
	switch {
	case !prefixed, !isLocalName(local), prefix == "_" && (local == "" || strings.ContainsAny(local, `:%\`)):
		p.rest = start
		p.expected("an IRI")
	case prefix == "_":
		return word
	case !declared:
		p.fail("the prefix %s has no @prefix line above", scalar.Excerpt(prefix+":"))
	}
	return namespace + strings.ReplaceAll(local, `\`, "")
}
