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
	p := &turtleParser{triples: b.newTriples(), whole: string(all), prefixes: map[string]string{}}
	for p.rest = p.whole; p.peek() != 0; {
		p.statement()
	}
	if p.rest != "" {
		p.expected("a statement")
	}
	if p.err != nil {
		return p.err
	}
	b.Prefixes = p.prefixes
	p.interpret()
	return nil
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
	switch word := strings.ToLower(p.word()); word {
	case "prefix":
		p.peek()
		name, isPrefix := strings.CutSuffix(p.word(), ":")
		if !isPrefix {
			p.expected("a prefix and its colon")
		}
		p.prefixes[name] = p.bracketed()
	case "base":
		p.base = p.bracketed()
	default:
		p.rest, dotted = start, true
		if subject := p.resource(); !strings.HasPrefix(start, "[") || p.peek() != '.' {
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
	return p.iri()
}

func (p *turtleParser) value() node {
	if c := p.peek(); c == '"' || c == '\'' {
		literal := node{text: p.quoted(), literal: true}
		if p.take('@') {
			literal.language = p.word()
		} else if p.take('^') {
			p.need('^')
			p.iri()
		}
		return literal
	}
	start := p.rest
	if word := p.word(); word == "true" || word == "false" || turtleNumber.MatchString(word) {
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
		for p.peek() != ')' && p.err == nil {
			p.value() // nothing that qis reads is a list
		}
		p.need(')')
		return p.newBlank()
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
	case !prefixed:
		p.rest = start
		p.expected("an IRI")
	case prefix == "_":
		return word
	case !declared:
		p.fail("the prefix %s has no @prefix line above", scalar.Excerpt(prefix+":"))
	}
	return namespace + strings.ReplaceAll(local, `\`, "")
}
