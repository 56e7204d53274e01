package syntax

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	quotedToken
	stringToken
	numberToken
	paramToken
	symbolToken
)

type token struct {
	Position
	kind tokenKind
	// text has no quotes or colon.
	text string
	// key is what the grammar matches: a word in upper case, a symbol, or nothing.
	key string
	// closer is the index of the token that closes an opening parenthesis, or 0.
	closer int
}

var (
	numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
	// foreignOperator matches operators that PostgreSQL or other dialects have and qis lacks.
	foreignOperator = regexp.MustCompile(`^(@@|!?~~\*?|<<|>>|<=>|==)`)
	stringPrefixes  = []string{"E", "B", "X", "N"}
	symbols         = []string{
		"->>", "->", "#>>", "#>", "#-", "@>", "<@", "&&", "?|", "?&", "?", "!~*", "!~", "~*", "~", "=>",
		"::", "<=", ">=", "<>", "!=", "||", "(", ")", ",", ".", ";", "+", "-", "*", "/", "%", "^", "=", "<", ">", "[", "]",
	}
)

type lexer struct {
	rest string
	at   Position
	// claims makes a parameter the name of a claim, which may be quoted or nested.
	claims bool
}

// lex splits a text into tokens, of which the last is an endToken.
func lex(text string, claims bool) []token {
	if len(text) > MaxBytes {
		panic(Start.Exceeded("the SQL is longer than %d KiB", MaxBytes>>10))
	}
	l := &lexer{rest: strings.TrimPrefix(text, "\ufeff"), at: Start, claims: claims}
	var tokens []token
	var open []int
	var depth Nesting
	for l.skipBlanks(); l.rest != ""; l.skipBlanks() {
		next := l.token()
		switch {
		case next.key == "(":
			depth.Enter(next.Position)
			open = append(open, len(tokens))
		case next.key == ")" && len(open) > 0:
			depth.Leave()
			tokens[open[len(open)-1]].closer = len(tokens)
			open = open[:len(open)-1]
		}
		tokens = append(tokens, next)
	}
	return append(tokens, token{Position: l.at})
}

// take consumes a number of bytes.
func (l *lexer) take(size int) string {
	taken := l.rest[:size]
	for i, r := range taken {
		if r == 0 || (r == utf8.RuneError && !strings.HasPrefix(taken[i:], "\ufffd")) {
			panic(l.at.Errorf("the SQL is not valid UTF-8 text"))
		}
		l.at.column++
		if r == '\n' || (r == '\r' && !strings.HasPrefix(l.rest[i:], "\r\n")) {
			l.at = Position{l.at.line + 1, 1}
		}
	}
	l.rest = l.rest[size:]
	return taken
}

func (l *lexer) takeWhile(match func(rune) bool) string {
	return l.take(len(l.rest) - len(strings.TrimLeftFunc(l.rest, match)))
}

func (l *lexer) skipBlanks() {
	for {
		l.takeWhile(unicode.IsSpace)
		switch {
		case strings.HasPrefix(l.rest, "--"):
			l.takeWhile(func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(l.rest, "/*"):
			l.skipBlockComment()
		default:
			return
		}
	}
}

func (l *lexer) skipBlockComment() {
	depth := 0
	for i := 0; i+1 < len(l.rest); i++ {
		switch l.rest[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			depth, i = depth-1, i+1
		}
		if depth == 0 {
			l.take(i + 1)
			return
		}
	}
	panic(l.at.Errorf("this comment has no closing */"))
}

// StartsWord reports whether a text begins as a keyword or an unquoted name does.
func StartsWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return r == '_' || unicode.IsLetter(r)
}

func continuesWord(r rune) bool {
	return r == '_' || r == '$' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

func (l *lexer) token() token {
	t := token{Position: l.at}
	switch first := l.rest[0]; {
	case StartsWord(l.rest):
		t.kind, t.text = wordToken, l.takeWhile(continuesWord)
		t.key = strings.ToUpper(t.text)
		if strings.HasPrefix(l.rest, "'") && slices.Contains(stringPrefixes, t.key) {
			panic(t.Errorf("%s'...' strings are not supported: write a plain '...' string", t.key))
		}
	case first == '\'':
		t.kind, t.text = stringToken, l.quoted("string")
	case first == '"':
		t.kind, t.text = quotedToken, l.quoted("name")
		if t.text == "" {
			panic(t.Errorf(`a quoted name cannot be empty: a string takes single quotes`))
		}
	case first == ':' && l.claims && startsKey(l.rest[1:]):
		l.take(1)
		t.kind, t.text = paramToken, claimName(l.claimPath())
	case first == ':' && StartsWord(l.rest[1:]):
		l.take(1)
		t.kind, t.text = paramToken, l.takeWhile(continuesWord)
	case numberPattern.MatchString(l.rest):
		t.kind, t.text = numberToken, l.take(len(numberPattern.FindString(l.rest)))
		if StartsWord(l.rest) {
			panic(t.Errorf("%s is not a number: a name that starts with a digit needs double quotes", t.text+l.takeWhile(continuesWord)))
		}
	default:
		t.kind, t.text = symbolToken, l.symbol()
		t.key = strings.Replace(t.text, "!=", "<>", 1)
	}
	return t
}

// quoted reads up to the closing quote. A doubled quote stands for one.
func (l *lexer) quoted(what string) string {
	quote := l.rest[:1]
	for i := 1; i < len(l.rest); i++ {
		if l.rest[i] != quote[0] {
			continue
		}
		if !strings.HasPrefix(l.rest[i+1:], quote) {
			return strings.ReplaceAll(l.take(i + 1)[1:i], quote+quote, quote)
		}
		i++
	}
	panic(l.at.Errorf("this %s has no closing %s", what, quote))
}

func (l *lexer) symbol() string {
	if operator := foreignOperator.FindString(l.rest); operator != "" {
		panic(l.at.Errorf("the operator %s is not supported", operator))
	}
	for _, symbol := range symbols {
		if strings.HasPrefix(l.rest, symbol) {
			return l.take(len(symbol))
		}
	}
	at := l.at
	_, size := utf8.DecodeRuneInString(l.rest)
	switch character := l.take(size); character {
	case "$", "@", ":":
		panic(at.Errorf("unexpected %q: a parameter is written :name", character))
	case "`", "‘", "’", "“", "”":
		panic(at.Errorf(`unexpected %s: write a string as 'text' and a name as "name"`, character))
	default:
		panic(at.Errorf("unexpected %q", character))
	}
}
