package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// Rank says how much of the static API a role sees.
type Rank uint8

// The ranks. Each sees what those before it do.
const (
	Guests Rank = iota
	Everyone
	Curators
	Admins
)

var rankDirectives = map[string]Rank{"guests": Guests, "everyone": Everyone, "admins": Admins}

// overview is the type of the root field qis.
const overview = "Qis"

// StaticFor is the static API with only the fields that a rank may use, the types that those lead to, and none of
// the directives that say so. Its Mutation and Subscription may have no fields: see DropEmptyRoots.
func StaticFor(static *ast.Schema, rank Rank) *ast.Schema {
	s := &staticCut{whole: static, rank: rank, part: *static}
	s.part.Types = map[string]*ast.Definition{}
	s.part.PossibleTypes = map[string][]*ast.Definition{}
	s.part.Implements = map[string][]*ast.Definition{}
	s.part.Directives = maps.Clone(static.Directives)
	maps.DeleteFunc(s.part.Directives, func(name string, _ *ast.DirectiveDefinition) bool { return ranks(&ast.Directive{Name: name}) })
	for name, definition := range static.Types {
		if definition.BuiltIn {
			s.keep(name)
		}
	}
	s.part.Query = s.keep(static.Query.Name)
	s.part.Mutation = s.keep(static.Mutation.Name)
	s.part.Subscription = s.keep(static.Subscription.Name)
	return &s.part
}

type staticCut struct {
	whole *ast.Schema
	rank  Rank
	part  ast.Schema
}

func ranks(directive *ast.Directive) bool {
	_, found := rankDirectives[directive.Name]
	return found
}

// needs is the least rank that may use a field. An entry to the API is for curators unless it says otherwise.
func (s *staticCut) needs(owner *ast.Definition, f *ast.FieldDefinition) Rank {
	if i := slices.IndexFunc(f.Directives, ranks); i >= 0 {
		rank := rankDirectives[f.Directives[i].Name]
		for _, other := range f.Directives {
			if ranks(other) {
				rank = min(rank, rankDirectives[other.Name])
			}
		}
		return rank
	}
	entry := owner == s.whole.Query || owner == s.whole.Mutation || owner == s.whole.Subscription || owner.Name == overview
	if entry && !strings.HasPrefix(f.Name, "__") && (owner != s.whole.Query || f.Type.Name() != overview) {
		return Curators
	}
	return Guests
}

func (s *staticCut) keep(name string) *ast.Definition {
	if kept := s.part.Types[name]; kept != nil {
		return kept
	}
	whole := s.whole.Types[name]
	kept := new(*whole)
	s.part.Types[name], kept.Fields = kept, nil
	for _, f := range whole.Fields {
		if s.rank < s.needs(whole, f) {
			continue
		}
		plain := *f
		plain.Directives = slices.DeleteFunc(slices.Clone(f.Directives), ranks)
		kept.Fields = append(kept.Fields, &plain)
		s.keep(f.Type.Name())
		for _, argument := range f.Arguments {
			s.keep(argument.Type.Name())
		}
	}
	for _, possible := range s.whole.PossibleTypes[name] {
		s.part.PossibleTypes[name] = append(s.part.PossibleTypes[name], s.keep(possible.Name))
	}
	for _, abstract := range s.whole.Implements[name] {
		s.part.Implements[name] = append(s.part.Implements[name], s.keep(abstract.Name))
	}
	return kept
}

// DropEmptyRoots takes out Mutation and Subscription if they have no fields, which GraphQL does not allow.
func (s *Schema) DropEmptyRoots() {
	for _, root := range []**ast.Definition{&s.Mutation, &s.Subscription} {
		if len((*root).Fields) == 0 {
			delete(s.Types, (*root).Name)
			delete(s.PossibleTypes, (*root).Name)
			*root = nil
		}
	}
}
