package access

import (
	"fmt"
	"slices"

	"qis/catalog"
	"qis/versioning/repair"
)

// hasRoutine reports whether a role may call a routine. qis cannot see inside one, so only its name grants it,
// unless it returns a table's rows, which stay under that table's rules.
func (p *Policy) hasRoutine(source *catalog.Source, def *catalog.TableDef) bool {
	switch {
	case def.Routine.Kind == catalog.MutationRoutine && (p.Role.Name == Curator || !source.Writable):
		return false
	case Curates(p.Role.Name):
		return true
	case def.Routine.Kind == catalog.NativeQuery:
		return false // its stored query is what is granted
	}
	return p.listsRoutine(source, def.Name, def.Routine.Returns != catalog.TableName{})
}

func (p *Policy) listsRoutine(source *catalog.Source, name catalog.TableName, byPattern bool) bool {
	routine := placed{source, &catalog.Table{Name: name}}
	grants := func(listed string) bool { return (byPattern || !isPattern(listed)) && fits(listed)(routine) }
	return slices.ContainsFunc(p.lineage, func(r *Role) bool { return slices.ContainsFunc(r.Routines, grants) })
}

// hasColumn is holding.hasColumn, except that a column which a routine computes must be named: it sees the whole row.
func (p *Policy) hasColumn(source *catalog.Source, h *holding, column *catalog.Column) bool {
	if column.Def.Routine == (catalog.TableName{}) || Curates(p.Role.Name) {
		return h.hasColumn(column)
	}
	return h.columns[column.Def.Name] || p.listsRoutine(source, column.Def.Routine, false)
}

// reviewRoutines checks those that the role itself names.
func (p *Policy) reviewRoutines(review *Review) {
	for _, listed := range p.Role.Routines {
		uses := routinesNamed(p.all.catalog, listed)
		review.Uses = append(review.Uses, uses...)
		for _, use := range uses {
			if use.Table.AwaitsTrust() && !isPattern(listed) {
				reason := fmt.Errorf("the routine %s no longer returns a table's rows, so no rule covers it: an admin must accept it", listed)
				review.Waits = append(review.Waits, Wait{use, reason})
				review.note(repair.Broken, "%v", reason)
			}
		}
		parts := catalog.SplitName(listed)
		source := p.all.catalog.Source(parts[0])
		switch {
		case isPattern(listed):
		case uses == nil && (source == nil || len(source.Unreadable) == 0):
			err := fmt.Errorf("there is no routine %s: list it under the routines of its source", listed)
			review.Mistakes = append(review.Mistakes, Mistake{Place: p.Role.Place, Err: err, Source: parts[0], Missing: true})
			review.note(repair.Partial, "%v", err)
		case uses == nil || !slices.ContainsFunc(uses, func(use repair.Use) bool { return !use.Lost() }):
			review.note(repair.Partial, "its source does not have the routine %s", listed)
		}
	}
}

func routinesNamed(c *catalog.Catalog, listed string) (uses []repair.Use) {
	fit := fits(listed)
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			if table.Def.IsRoutine() && fit(placed{source, &catalog.Table{Name: table.Name}}) {
				uses = append(uses, placed{source, table}.use())
			}
			for _, column := range table.Columns {
				if name := column.Def.Routine; name != (catalog.TableName{}) && fit(placed{source, &catalog.Table{Name: name}}) {
					uses = append(uses, repair.Use{Source: source, Table: table, Column: column, As: column.Current().Type, Role: repair.Output})
				}
			}
		}
	}
	return uses
}
