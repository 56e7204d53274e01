package syntax

import (
	"slices"
	"strings"

	"qis/query/scalar"
)

// reserved holds the words that are names only in double quotes, after a dot or after AS.
var reserved = wordSet(`ALL AND ANY ARRAY AS ASC BETWEEN CASE CAST COLLATE CROSS CURRENT_DATE CURRENT_TIMESTAMP DESC
	DISTINCT ELSE END EXCEPT FALSE FETCH FOR FROM FULL GROUP HAVING ILIKE IN INNER INTERSECT INTO IS ISNULL JOIN LATERAL
	LEFT LIKE LIMIT LOCALTIMESTAMP MINUS NATURAL NOT NOTNULL NULL OFFSET ON OR ORDER OUTER RIGHT SELECT SIMILAR SOME
	TABLESAMPLE THEN TRUE UNION USING WHEN WHERE WINDOW WITH`)

// otherStatements holds the first words of statements that are not queries.
var otherStatements = wordSet(`INSERT UPDATE DELETE MERGE CREATE ALTER DROP TRUNCATE GRANT REVOKE COPY CALL DO SET SHOW
	EXPLAIN BEGIN COMMIT ROLLBACK VACUUM ANALYZE PRAGMA ATTACH VALUES TABLE`)

// unsupported explains the tokens that start syntax which qis lacks.
var unsupported = map[string]string{
	"ALL":         "ALL must follow a comparison, as in x > ALL (SELECT ...)",
	"ANY":         "ANY must follow a comparison, as in x = ANY (SELECT ...)",
	"SOME":        "SOME must follow a comparison, as in x = SOME (SELECT ...)",
	"?":           `unexpected "?": a parameter is written :name`,
	"COLLATE":     "COLLATE is not supported",
	"FOR":         "FOR UPDATE and FOR SHARE are not supported",
	"INTO":        "SELECT INTO is not supported",
	"LATERAL":     "LATERAL is not supported",
	"NATURAL":     "NATURAL JOIN is not supported, as a new column would change its meaning: use USING",
	"SIMILAR":     "SIMILAR TO is not supported: use LIKE",
	"TABLESAMPLE": "TABLESAMPLE is not supported",
	"[":           `unexpected "[": a name is quoted as "name"`,
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(words) {
		set[word] = true
	}
	return set
}

type parser struct {
	tokens []token
	index  int
	depth  Nesting
	// claims is as for the lexer.
	claims bool
	// placeholders lists every :name, in the order of the text.
	placeholders []*Placeholder
}

// Statement is the syntax of a whole text.
type Statement struct {
	Query        *Query
	Placeholders []*Placeholder
}

// Parse reads one SELECT.
func Parse(text string) *Statement {
	p := &parser{tokens: lex(text, false)}
	q := p.query()
	ended := false
	for p.accept(";") {
		ended = true
	}
	if next := p.peek(); ended && next.kind != endToken {
		panic(next.Errorf("a second statement is not allowed"))
	}
	p.expectEnd()
	return &Statement{q, p.placeholders}
}

// ParseExpr reads an expression that has no parameters.
func ParseExpr(text string) Expr {
	p := &parser{tokens: lex(text, false)}
	e := p.expression()
	p.expectEnd()
	if len(p.placeholders) > 0 {
		panic(p.placeholders[0].Errorf("parameters are not allowed in this expression"))
	}
	return e
}

// ParseRule reads the condition of a row rule, and lists its claims.
func ParseRule(text string) (Expr, []*Placeholder) {
	p := &parser{tokens: lex(text, true), claims: true}
	e := p.expression()
	p.expectEnd()
	return e, p.placeholders
}

func (p *parser) ahead(n int) token { return p.tokens[min(p.index+n, len(p.tokens)-1)] }

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) next() token {
	t := p.peek()
	p.index++
	return t
}

// sees reports whether the next tokens are the keys, in order.
func (p *parser) sees(keys ...string) bool {
	for i, key := range keys {
		if p.ahead(i).key != key {
			return false
		}
	}
	return true
}

func (p *parser) seesAny(keys ...string) bool { return slices.Contains(keys, p.peek().key) }

func (p *parser) accept(keys ...string) bool {
	seen := p.sees(keys...)
	if seen {
		p.index += len(keys)
	}
	return seen
}

func (p *parser) acceptAny(keys ...string) bool { return p.seesAny(keys...) && p.accept(p.peek().key) }

func (p *parser) expect(key string) {
	if p.accept(key) {
		return
	}
	if !StartsWord(key) {
		key = `"` + key + `"`
	}
	panic(p.unexpected(key))
}

func (p *parser) expectEnd() {
	if p.peek().kind != endToken {
		panic(p.unexpected("the end of the SQL"))
	}
}

// refuse fails with a message if the next tokens are the keys.
func (p *parser) refuse(message string, keys ...string) {
	if p.sees(keys...) {
		panic(p.peek().Errorf("%s", message))
	}
}

func (p *parser) unexpected(wanted string) *Error {
	t := p.peek()
	found := scalar.Excerpt(t.text)
	switch {
	case unsupported[t.key] != "":
		return t.Errorf("%s", unsupported[t.key])
	case t.kind == endToken:
		found = "the end of the SQL"
	case t.kind == stringToken:
		found = "the string " + found
	case t.kind == paramToken:
		found = ":" + t.text
	case reserved[t.key]:
		found = "the keyword " + t.key
	}
	return t.Errorf("expected %s, found %s", wanted, found)
}

func (p *parser) seesName() bool {
	t := p.peek()
	return t.kind == quotedToken || (t.kind == wordToken && (!reserved[t.key] || p.ahead(1).key == "."))
}

func (p *parser) name(what string) Identifier {
	if p.seesName() {
		return p.label(what)
	}
	err := p.unexpected(what)
	if key := p.peek().key; reserved[key] && unsupported[key] == "" {
		err.Message += " (as a name, it needs double quotes)"
	}
	panic(err)
}

// label reads a name where even a reserved word can be nothing else.
func (p *parser) label(what string) Identifier {
	if kind := p.peek().kind; kind != wordToken && kind != quotedToken {
		panic(p.unexpected(what))
	}
	t := p.next()
	return Identifier{t.Position, t.text, t.kind == quotedToken}
}

// path reads a dotted name, and stops before ".*".
func (p *parser) path(what string) Path {
	parts := Path{p.name(what)}
	for !p.sees(".", "*") && p.accept(".") {
		parts = append(parts, p.label("a name"))
	}
	return parts
}

func (p *parser) columnNames() []Identifier {
	p.expect("(")
	names := commaList(p, func() Identifier { return p.name("a column name") })
	p.expect(")")
	return names
}

// commaList reads one or more items, and no more than MaxItems.
func commaList[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		if len(items) == MaxItems {
			panic(p.peek().Errorf("a list can have at most %d items", MaxItems))
		}
		items = append(items, item())
	}
	return items
}
