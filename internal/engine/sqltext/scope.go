package sqltext

import (
	"slices"
	"strings"

	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// scope is what names mean at one place in a query.
type scope struct {
	outer *scope
	with  []*commonTable
	// relations are what a qualifier can name. columns are what a bare name can, in the order of *.
	relations []*relation
	columns   []*column
	// arguments are what a bare name means in the body of a function.
	arguments []*term
	// grouping is set where aggregates are allowed.
	grouping *grouping
	// windows is set where window functions are.
	windows *windowing
	// clause names the place, for messages.
	clause string
}

// relation is one table or subquery of a FROM.
type relation struct {
	at syntax.Position
	// name is an alias, or a table's full name. It is empty for a subquery without an alias.
	name    []string
	columns []*column
}

// column is a column of a relation, or one that USING made of two.
type column struct {
	candidate
	owner *relation
	// read gives its value. A table's column joins the Scan when it is first read.
	read func() query.Expr
}

func (c *column) String() string {
	if c.owner == nil {
		return Spell(c.name)
	}
	return Spell(append(slices.Clone(c.owner.name), c.name)...)
}

// in is the scope for a clause that allows no aggregates.
func (s *scope) in(clause string) *scope {
	inner := s.withoutWindows(clause)
	inner.grouping = nil
	return inner
}

// withoutWindows is the scope for a clause that allows aggregates, and no window functions.
func (s *scope) withoutWindows(clause string) *scope {
	inner := *s
	inner.windows = nil
	inner.clause = clause
	return &inner
}

func (r *relation) answersTo(qualifier syntax.Path, match func(syntax.Identifier, string) bool) bool {
	extra := len(r.name) - len(qualifier)
	return extra >= 0 && slices.EqualFunc(qualifier, r.name[extra:], match)
}

// relation finds what a qualifier names, and the scope that holds it.
func (s *scope) relation(qualifier syntax.Path) (*relation, *scope) {
	var known []string
	for level := s; level != nil; level = level.outer {
		found := only(level.relations, func(r *relation) bool { return r.answersTo(qualifier, syntax.Identifier.Matches) })
		found = prefer(found, func(r *relation) bool {
			return r.answersTo(qualifier, func(id syntax.Identifier, name string) bool { return id.Text == name })
		})
		if len(found) > 1 {
			panic(qualifier.Pos().Errorf("%s could mean more than one table in FROM: give them aliases", qualifier))
		}
		if len(found) == 1 {
			return found[0], level
		}
		for _, r := range level.relations {
			known = append(known, r.name[max(len(r.name)-1, 0):]...)
		}
	}
	hint := didYouMeanName(qualifier.Last().Text, known)
	if hint == "" && len(known) > 0 {
		hint = ": the tables here are " + strings.Join(known, ", ")
	}
	panic(qualifier.Pos().Errorf("unknown table or alias %s%s", qualifier, hint))
}

// column resolves a column's name.
func (b *binder) column(name syntax.Path, s *scope) *column {
	var found []*column
	var holder *scope
	var known []*column
	if len(name) > 1 {
		var table *relation
		table, holder = s.relation(name[:len(name)-1])
		found, known = lookUp(b, name.Last(), table.columns), table.columns
	} else if found, holder = b.bareColumn(name[0], s); found == nil {
		for level := s; level != nil; level = level.outer {
			known = append(known, level.columns...)
		}
	}
	c := theColumn(name, found, known)
	if holder.grouping != nil {
		holder.grouping.uses = append(holder.grouping.uses, columnUse{name.Pos(), c})
	}
	return c
}

// bareColumn looks from the innermost query outwards. A column that was added to
// an inner table after the baseline does not hide an outer one that the text meant.
func (b *binder) bareColumn(id syntax.Identifier, s *scope) (found []*column, holder *scope) {
	for level := s; level != nil; level = level.outer {
		switch here := lookUp(b, id, level.columns); {
		case len(here) == 0:
		case !b.gained(here[0]) && !here[0].gone:
			return here, level
		case found == nil || (b.gained(found[0]) && !b.gained(here[0])):
			found, holder = here, level
		}
	}
	return found, holder
}

// theColumn insists that a name has one meaning.
func theColumn(name syntax.Path, found, known []*column) *column {
	if len(found) == 1 {
		return found[0]
	}
	if len(found) > 1 {
		panic(name.Pos().Errorf("the column %s is ambiguous: it could be %s", name, strings.Join(each(found, (*column).String), " or ")))
	}
	hint := didYouMeanName(name.Last().Text, namesOf(only(known, func(c *column) bool { return !c.gone })))
	if hint == "" && len(name) == 1 && name[0].Quoted {
		hint = ": a string takes single quotes"
	}
	panic(name.Last().Errorf("unknown column %s%s", name, hint))
}
