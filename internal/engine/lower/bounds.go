package lower

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"

	"qis/internal/limits"
	"qis/query"
)

// Bounds that cannot be configured, since past them the work grows faster than the request does.
const (
	maxNesting = 100
	// maxDefinitions counts the operations, fragments and variables of a document.
	maxDefinitions = 2000
	// maxTerms counts the conditions and sort keys of an operation, each time that a variable brings them.
	maxTerms = 10_000
	// maxComparisons counts what validation compares, pair by pair, to see that fields can be merged.
	maxComparisons = 500_000
)

// Introspection has bounds of its own, so that no configuration can refuse the standard query.
const (
	introspectionTokens = 2000
	// maxIntrospection is about four times the cost of the standard query.
	maxIntrospection = 60_000
	// listCost multiplies the cost of all that is inside a long list, or has an alias.
	listCost = 10
)

func exceeded(at *ast.Position, name, format string, args ...any) *gqlerror.Error {
	return coded(query.LimitExceeded, at, "%s", limits.Exceeded(name, format, args...).Message)
}

func tooManyTokens(most *limits.Limits) *gqlerror.Error {
	return exceeded(nil, "tokens", "the document has more than %d tokens; a long list can go in a variable", most.Tokens)
}

// countTokens runs before the parser, which recurses and allocates.
func countTokens(source *ast.Source, most *limits.Limits) (int, *gqlerror.Error) {
	tokens, depth := lexer.New(source), 0
	for count := 0; count <= max(most.Tokens, introspectionTokens); count++ {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind == lexer.EOF {
			return count, nil // the parser reports it
		}
		switch token.Kind {
		case lexer.BraceL, lexer.BracketL:
			depth++
			if depth > maxNesting {
				return 0, coded(query.LimitExceeded, new(token.Pos), "the document nests more than %d deep", maxNesting)
			}
		case lexer.BraceR, lexer.BracketR:
			depth--
		}
	}
	return 0, tooManyTokens(most)
}

// checkSize measures a document with its fragments expanded, and stops at the first limit that it passes.
func checkSize(document *ast.QueryDocument, tokens int, most *limits.Limits) *gqlerror.Error {
	definitions := len(document.Operations) + len(document.Fragments)
	for _, operation := range document.Operations {
		definitions += len(operation.VariableDefinitions)
	}
	if definitions > maxDefinitions {
		return coded(query.LimitExceeded, nil, "the document defines more than %d operations, fragments and variables", maxDefinitions)
	}
	s := sizer{most: most, fragments: map[string]*fragment{}}
	for _, definition := range document.Fragments {
		if s.fragments[definition.Name] == nil {
			s.fragments[definition.Name] = &fragment{FragmentDefinition: definition}
		}
	}
	for _, operation := range document.Operations {
		s.aliases = 0
		s.measure(operation.SelectionSet, &place{})
	}
	if s.err == nil && s.selections > 0 && tokens > most.Tokens {
		return tooManyTokens(most)
	}
	// Validation also walks each fragment by itself, used or not, and so again inside each that holds it.
	const overlap = 4
	roomy := limits.Most
	roomy.Selections = overlap * max(most.Selections, limits.Default.Selections)
	roomy.Tokens = overlap * max(most.Tokens, limits.Default.Tokens)
	alone := sizer{most: &roomy, fragments: s.fragments, err: s.err}
	for _, definition := range document.Fragments {
		alone.measure(definition.SelectionSet, &place{})
	}
	return alone.err
}

type sizer struct {
	most      *limits.Limits
	fragments map[string]*fragment

	selections, aliases, values, comparisons, introspection int
	err                                                     *gqlerror.Error
}

type fragment struct {
	*ast.FragmentDefinition
	// open is set while it is being expanded. Validation reports a cycle.
	open bool
}

// place is where some fields land together in the response.
type place struct {
	depth int
	// cost is that of each selection here, if this is inside __schema or __type, and otherwise 0.
	cost int
	// fields counts those that are merged here, and spreads the fragments that are spread in them.
	fields, spreads int
	children        map[string]*place
}

func (p *place) enter(field *ast.Field) *place {
	child := p.children[field.Alias]
	if child == nil {
		child = &place{depth: p.depth + 1, cost: p.cost}
		switch field.Name {
		case "__schema", "__type":
			child.cost = max(p.cost, 1)
		case "types", "fields", "inputFields":
			child.cost *= listCost
		}
		if p.children == nil {
			p.children = map[string]*place{}
		}
		p.children[field.Alias] = child
	}
	child.fields++
	return child
}

func (s *sizer) measure(set ast.SelectionSet, at *place) {
	for _, selection := range set {
		if s.err != nil {
			return
		}
		switch selection := selection.(type) {
		case *ast.Field:
			s.field(selection, at)
		case *ast.InlineFragment:
			s.count(at, 1, selection.Directives, nil)
			s.measure(selection.SelectionSet, at)
		case *ast.FragmentSpread:
			s.comparisons += at.spreads
			at.spreads++
			s.count(at, 1, selection.Directives, nil)
			if spread := s.fragments[selection.Name]; spread != nil && !spread.open {
				spread.open = true
				s.count(at, 0, spread.Directives, nil)
				s.measure(spread.SelectionSet, at)
				spread.open = false
			}
		}
	}
}

func (s *sizer) field(field *ast.Field, parent *place) {
	at, weight, before := parent.enter(field), 1, s.values
	switch {
	case field.Alias == field.Name:
	case at.cost > 0:
		weight = listCost
	case at.fields == 1:
		s.aliases++
	}
	s.count(at, weight, field.Directives, field.Arguments)
	s.comparisons += (at.fields - 1) * (1 + s.values - before + len(field.SelectionSet))
	switch {
	case s.err != nil || at.cost > 0:
	case at.fields > s.most.Repeats:
		s.err = exceeded(field.Position, "repeats", "field %s is selected more than %d times in one place", field.Alias, s.most.Repeats)
	case s.aliases > s.most.Aliases:
		s.err = exceeded(field.Position, "aliases", "the operation has more than %d aliases", s.most.Aliases)
	case at.depth > s.most.Depth && len(field.SelectionSet) > 0 && !strings.HasPrefix(field.Name, "__"):
		s.err = exceeded(field.Position, "depth", "field %s is nested more than %d deep", field.Alias, s.most.Depth)
	}
	s.measure(field.SelectionSet, at)
}

// count adds one selection, of some weight in introspection.
func (s *sizer) count(at *place, weight int, directives ast.DirectiveList, arguments ast.ArgumentList) {
	s.introspection += weight * at.cost
	if at.cost == 0 {
		s.selections += weight
	}
	for _, directive := range directives {
		s.values += 1 + countArguments(directive.Arguments)
	}
	s.values += countArguments(arguments)
	switch {
	case s.err != nil:
	case s.selections > s.most.Selections:
		s.err = exceeded(nil, "selections", "the document has more than %d selections once its fragments are expanded", s.most.Selections)
	case s.values > max(s.most.Tokens, introspectionTokens):
		s.err = exceeded(nil, "tokens", "the document has more than %d tokens once its fragments are expanded", s.most.Tokens)
	case s.comparisons > maxComparisons:
		s.err = coded(query.LimitExceeded, nil, "the document repeats too many fields and fragments")
	case s.introspection > maxIntrospection:
		s.err = coded(query.LimitExceeded, nil, "the document asks for far more of the schema than the standard introspection query does")
	}
}

func countArguments(arguments ast.ArgumentList) (count int) {
	for _, argument := range arguments {
		count += countValues(argument.Value)
	}
	return count
}

func countValues(value *ast.Value) int {
	count := 1
	for _, child := range value.Children {
		count += countValues(child.Value)
	}
	return count
}

// term counts a condition or a sort key, and reports whether lowering should go on.
func (l *lowerer) term() bool {
	l.terms++
	if l.terms == maxTerms+1 {
		l.fail(coded(query.LimitExceeded, nil, "the operation has more than %d conditions and sort keys; _in takes any number of values", maxTerms))
	}
	return l.terms <= maxTerms
}

// checkHops holds the relations in a where or an order_by to the depth that selections have.
func (l *lowerer) checkHops(relation string, hops int) {
	if most := l.variables.Depth; most > 0 && hops >= most {
		l.fail(exceeded(nil, "depth", "relation %s is nested more than %d deep", relation, most))
	}
}
