// Package persisted reads persisted operations from .graphql files and from Apollo and Relay manifests.
package persisted

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/lexer"
	"github.com/vektah/gqlparser/v2/parser"

	"qis/catalog"
)

// mostTokens bounds the parser, which recurses.
const mostTokens = 500_000

// Operation is a persisted operation. Place, such as "albums.graphql:12", goes before error messages.
type Operation struct {
	catalog.Operation
	Place string
}

// definition is an operation or a fragment, as it was written.
type definition struct {
	name, text, place string
	fragment          bool
	selections        ast.SelectionSet
	at                *ast.Position
}

// split cuts a document into its definitions, each of which runs to the start of the next.
func split(file, text string) ([]definition, error) {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, mostTokens)
	if syntax, ok := errors.AsType[*gqlerror.Error](err); ok && len(syntax.Locations) > 0 {
		return nil, fmt.Errorf("%s:%d:%d: %s", file, syntax.Locations[0].Line, syntax.Locations[0].Column, syntax.Message)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var definitions []definition
	for _, operation := range document.Operations {
		definitions = append(definitions, definition{name: operation.Name, selections: operation.SelectionSet, at: operation.Position})
	}
	for _, fragment := range document.Fragments {
		definitions = append(definitions, definition{name: fragment.Name, selections: fragment.SelectionSet, at: fragment.Position, fragment: true})
	}
	slices.SortFunc(definitions, func(a, b definition) int { return a.at.Start - b.at.Start })
	rest := []rune(text)
	for i := len(definitions) - 1; i >= 0; i-- {
		d := &definitions[i]
		d.text, d.place = strings.TrimSpace(string(rest[d.at.Start:])), fmt.Sprintf("%s:%d", file, d.at.Line)
		rest = rest[:d.at.Start]
	}
	return definitions, nil
}

// Read takes a document that is complete in itself, and keeps its text as it is. With no id, its hash is its id.
func Read(place, id, text string) (Operation, error) {
	definitions, err := split(place, text)
	if err != nil {
		return Operation{}, err
	}
	operations := slices.DeleteFunc(definitions, func(d definition) bool { return d.fragment })
	if len(operations) != 1 {
		return Operation{}, fmt.Errorf("%s: it must hold one operation, and holds %d", place, len(operations))
	}
	if id == "" {
		id = catalog.Hash(text)
	}
	return Operation{catalog.Operation{ID: id, Name: operations[0].name, Text: text}, place}, nil
}

// Canonical is the same for documents that differ only in spacing, commas, comments and
// the order of their definitions. It is empty for text that is not a document.
func Canonical(text string) string {
	var definitions []string
	var current strings.Builder
	for tokens, depth := lexer.New(&ast.Source{Input: text}), 0; ; {
		token, err := tokens.ReadToken()
		if err != nil {
			return ""
		}
		switch token.Kind {
		case lexer.EOF:
			slices.Sort(definitions)
			return strings.Join(definitions, "") + current.String()
		case lexer.Comment:
			continue
		case lexer.BraceL, lexer.ParenL:
			depth++
		case lexer.BraceR, lexer.ParenR:
			depth--
		}
		fmt.Fprintf(&current, "%d%q", token.Kind, token.Value)
		if token.Kind == lexer.BraceR && depth == 0 {
			definitions = append(definitions, current.String())
			current.Reset()
		}
	}
}
