package qisxml

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
)

// term is a condition as SQL. One that is an AND keeps its parts, which may belong to different branches.
type term struct {
	sql       string
	conjuncts []term
	// branch is nil where the term spans several.
	branch *branch
}

func (m *importer) readConditions() error {
	p := &expressionParser{terms: map[string]term{}, used: map[string]bool{}}
	var all []term
	for i, e := range m.form["cond"] {
		id := cmp.Or(e.get("id"), fmt.Sprint("c", i+1))
		t, err := m.condition(e, id)
		if err != nil {
			return err
		}
		if _, twice := p.terms[id]; twice {
			return e.errorf("another cond has this id")
		}
		p.terms[id], all = t, append(all, t)
	}
	expressions := m.form["expression"]
	if len(expressions) > 1 {
		return expressions[1].errorf("a query may have only one")
	}
	if len(expressions) == 1 {
		if p.tokens = expressionToken.FindAllString(expressions[0].get("value")+" "+expressions[0].Text, -1); p.tokens != nil {
			whole, err := p.whole()
			if err != nil {
				return expressions[0].errorf("%v", err)
			}
			all = []term{whole}
		}
	}
	return distribute(all)
}

func distribute(terms []term) error {
	for _, t := range terms {
		switch {
		case t.conjuncts != nil:
			if err := distribute(t.conjuncts); err != nil {
				return err
			}
		case t.branch == nil:
			return fmt.Errorf("<expression>: only AND can connect the conditions of sets that are not joined, as in %s", t.sql)
		default:
			t.branch.where = append(t.branch.where, t.sql)
		}
	}
	return nil
}

var (
	comparisons = []string{"=", "<>", "!=", "<", "<=", ">", ">=", "LIKE", "NOT LIKE", "ILIKE", "NOT ILIKE", "IN", "NOT IN"}
	nullTests   = []string{"IS NULL", "IS NOT NULL"}
	bareValue   = regexp.MustCompile(`^(?i:true|false|-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)$`)
)

func (m *importer) condition(e *element, id string) (term, error) {
	c, err := m.column(e, "aId")
	if err != nil {
		return term{}, err
	}
	operator := e.operator()
	if slices.Contains(nullTests, operator) {
		return term{sql: c.String() + " " + operator, branch: c.branch}, nil
	}
	value, given := e.lookup("value")
	if !given || !slices.Contains(comparisons, operator) {
		return term{}, e.errorf("it needs a value and one of the operators %s, or else IS NULL or IS NOT NULL", strings.Join(comparisons, ", "))
	}
	isIn := strings.HasSuffix(operator, "IN")
	switch kind, name := e.get("type"), cmp.Or(e.get("name"), id); {
	case kind == "" && strings.TrimSpace(value) == "?":
		if value = ":" + name; !catalog.Legal(name) {
			return term{}, e.errorf("its parameter needs a name of letters, digits and _, not %q", name)
		}
	case isIn:
		return term{}, e.errorf("IN takes only ?: for fixed values, give a cond for each and OR them")
	case kind == "" || kind == "text":
		value = "'" + strings.ReplaceAll(value, "'", "''") + "'"
	case kind != "bare" || !bareValue.MatchString(value):
		return term{}, e.errorf("type must be text, or bare for a number, true or false")
	}
	if isIn {
		value = "(" + value + ")"
	}
	return term{sql: c.String() + " " + operator + " " + value, branch: c.branch}, nil
}

var expressionToken = regexp.MustCompile(`[()]|[^\s()]+`)

// expressionParser reads AND, OR, NOT and parentheses over the ids of conds. After a mistake it has no tokens.
type expressionParser struct {
	tokens []string
	terms  map[string]term
	used   map[string]bool
	err    error
}

func (p *expressionParser) whole() (term, error) {
	const mostTokens = 5000
	if len(p.tokens) > mostTokens {
		return term{}, fmt.Errorf("it has more than %d words", mostTokens)
	}
	t := p.or()
	if len(p.tokens) > 0 {
		p.expected("AND or OR")
	}
	for id := range p.terms {
		if p.err == nil && !p.used[id] {
			p.err = fmt.Errorf("it leaves out cond %s", id)
		}
	}
	return t, p.err
}

func (p *expressionParser) expected(what string) {
	found := "the end"
	if len(p.tokens) > 0 {
		found = fmt.Sprintf("%q", p.tokens[0])
	}
	p.err, p.tokens = cmp.Or(p.err, fmt.Errorf("expected %s, found %s", what, found)), nil
}

func (p *expressionParser) accept(word string) bool {
	found := len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], word)
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *expressionParser) or() term {
	return p.chain("OR", func() term { return p.chain("AND", p.operand) })
}

func (p *expressionParser) chain(word string, operand func() term) term {
	parts := []term{operand()}
	for p.accept(word) {
		parts = append(parts, operand())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	whole, texts := term{branch: parts[0].branch}, make([]string, len(parts))
	for i, part := range parts {
		if texts[i] = part.sql; part.branch != whole.branch {
			whole.branch = nil
		}
	}
	if whole.sql = "(" + strings.Join(texts, " "+word+" ") + ")"; word == "AND" {
		whole.conjuncts = parts
	}
	return whole
}

func (p *expressionParser) operand() (t term) {
	switch {
	case p.accept("NOT"):
		t = p.operand()
		return term{sql: "NOT " + t.sql, branch: t.branch}
	case p.accept("("):
		if t = p.or(); !p.accept(")") {
			p.expected(")")
		}
	case len(p.tokens) > 0 && p.terms[p.tokens[0]].sql != "":
		t, p.used[p.tokens[0]] = p.terms[p.tokens[0]], true
		p.tokens = p.tokens[1:]
	default:
		p.expected("the id of a cond")
	}
	return t
}
