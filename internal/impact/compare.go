package impact

import (
	"slices"

	"qis/catalog"
	"qis/versioning/repair"
)

// Regrading is a dependent as two catalog versions find it.
type Regrading struct{ Was, Now *Dependent }

// Breaks reports whether the dependent works in the earlier version, and not in the later.
func (r Regrading) Breaks() bool { return r.Now.Grade == repair.Broken && r.Was.Grade != repair.Broken }

// Fails is Breaks, and also holds for a dependent that was broken in part, and now cannot run at all.
func (r Regrading) Fails() bool { return r.Now.invalid && !r.Was.invalid || r.Breaks() }

// Compare pairs the dependents that both lists have.
func Compare(before, after []*Dependent) (pairs []Regrading) {
	earlier := map[string]*Dependent{}
	for _, was := range before {
		earlier[was.identity()] = was
	}
	for _, now := range after {
		if was, existed := earlier[now.identity()]; existed {
			pairs = append(pairs, Regrading{was, now})
		}
	}
	return pairs
}

// DependentsGiven is Dependents, but counts as broken what reads a part of a source that its capture could not.
func (inv Inventory) DependentsGiven(source string, capture *catalog.Schema) []*Dependent {
	graded := inv.Dependents()
	for _, problem := range capture.Problems {
		whole := !slices.ContainsFunc(capture.Tables, func(t *catalog.CapturedTable) bool { return t.Name == problem.Table })
		unreadable := func(use repair.Use) bool {
			return use.Source.Name == source && use.Table.Def.Name == problem.Table &&
				(whole || use.Column != nil && slices.Contains(problem.Denied, use.Column.Def.Name))
		}
		for _, d := range graded {
			if slices.ContainsFunc(d.allUses(), unreadable) {
				d.Grade = repair.Broken
				d.Reasons = slices.Concat(d.Reasons, []string{problem.Message})
			}
		}
	}
	return graded
}
