package lower

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"

	"qis/query"
)

// Bounds on a document, which keep validation and planning quick. All are far above real use.
const (
	mostNesting    = 100
	mostSelections = 20_000
	mostRepeats    = 200
)

// checkNesting runs before the parser, which recurses.
func checkNesting(source *ast.Source) *gqlerror.Error {
	tokens, depth := lexer.New(source), 0
	for {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind == lexer.EOF {
			return nil // the parser reports it
		}
		switch token.Kind {
		case lexer.BraceL, lexer.BracketL:
			if depth++; depth > mostNesting {
				return coded(query.LimitExceeded, &token.Pos, "the document nests more than %d deep", mostNesting)
			}
		case lexer.BraceR, lexer.BracketR:
			depth--
		}
	}
}

// checkSize counts selections with fragments expanded. Validation takes the square of the repeats of a field.
func checkSize(document *ast.QueryDocument) *gqlerror.Error {
	s := sizer{document: document, open: map[string]bool{}}
	for _, operation := range document.Operations {
		s.measure(operation.SelectionSet, &merged{})
	}
	for _, fragment := range document.Fragments {
		s.measure(fragment.SelectionSet, &merged{})
	}
	return s.err
}

type sizer struct {
	document   *ast.QueryDocument
	open       map[string]bool
	selections int
	err        *gqlerror.Error
}

// merged counts the fields that land on one place in the response.
type merged struct {
	count    int
	children map[string]*merged
}

func (m *merged) child(name string) *merged {
	if m.children == nil {
		m.children = map[string]*merged{}
	}
	if m.children[name] == nil {
		m.children[name] = &merged{}
	}
	m.children[name].count++
	return m.children[name]
}

func (s *sizer) measure(set ast.SelectionSet, place *merged) {
	for _, selection := range set {
		if s.selections++; s.selections > mostSelections && s.err == nil {
			s.err = coded(query.LimitExceeded, nil, "the document has more than %d selections once its fragments are expanded", mostSelections)
		}
		if s.err != nil {
			return
		}
		switch selection := selection.(type) {
		case *ast.Field:
			child := place.child(selection.Alias)
			if child.count > mostRepeats {
				s.err = coded(query.LimitExceeded, selection.Position, "field %s is selected more than %d times", selection.Alias, mostRepeats)
			}
			s.measure(selection.SelectionSet, child)
		case *ast.InlineFragment:
			s.measure(selection.SelectionSet, place)
		case *ast.FragmentSpread:
			if fragment := s.document.Fragments.ForName(selection.Name); fragment != nil && !s.open[selection.Name] {
				s.open[selection.Name] = true
				s.measure(fragment.SelectionSet, place)
				delete(s.open, selection.Name)
			}
		}
	}
}
