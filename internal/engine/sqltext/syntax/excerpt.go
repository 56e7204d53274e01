package syntax

import (
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

// ExprText gives the expression that starts at a place in a sound text, as it was written.
func ExprText(text string, start Position) string {
	return parserAt(text, start).excerpt(text)
}

// ArgumentText is ExprText for the first argument of a call.
func ArgumentText(text string, call *Call) string {
	p := parserAt(text, call.Position)
	p.index += 2 // the name and the parenthesis
	p.accept("DISTINCT")
	p.accept("ALL")
	return p.excerpt(text)
}

func parserAt(text string, start Position) *parser {
	tokens := lex(text, false)
	return &parser{tokens: tokens, index: slices.IndexFunc(tokens, func(t token) bool { return t.Position == start })}
}

// excerpt reads an expression, and gives its text.
func (p *parser) excerpt(text string) string {
	start := p.peek().Position
	p.expression()
	l := &lexer{rest: strings.TrimPrefix(text, "\ufeff"), at: Start}
	l.skipTo(start)
	rest := l.rest
	l.skipTo(p.peek().Position)
	return strings.TrimSpace(strings.TrimSuffix(rest, l.rest))
}

func (l *lexer) skipTo(place Position) {
	for l.at.Before(place) {
		_, size := utf8.DecodeRuneInString(l.rest)
		l.take(size)
	}
}

// Same reports whether two expressions are written alike, wherever they stand.
func Same(a, b Expr) bool { return same(reflect.ValueOf(&a).Elem(), reflect.ValueOf(&b).Elem()) }

func same(a, b reflect.Value) bool {
	switch {
	case !a.IsValid() || !b.IsValid():
		return a.IsValid() == b.IsValid()
	case a.Type() != b.Type():
		return false
	case a.Type() == reflect.TypeFor[Position]():
		return true
	case a.Kind() == reflect.Interface || a.Kind() == reflect.Pointer:
		return same(a.Elem(), b.Elem())
	case a.Kind() == reflect.Struct:
		return allSame(a.NumField(), a.Field, b.Field)
	case a.Kind() == reflect.Slice:
		return a.Len() == b.Len() && allSame(a.Len(), a.Index, b.Index)
	}
	return a.Equal(b)
}

func allSame(count int, a, b func(int) reflect.Value) bool {
	for i := range count {
		if !same(a(i), b(i)) {
			return false
		}
	}
	return true
}
