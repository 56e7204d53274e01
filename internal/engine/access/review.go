package access

import (
	"cmp"
	"fmt"
	"slices"

	"qis/versioning/repair"
)

// Review is how a role or an export fares against the sources as they are.
type Review struct {
	// Uses are the tables and columns that it names, and those that its rules read.
	Uses     []repair.Use
	Mistakes []Mistake
	Waits    []Wait

	notes map[repair.Grade][]string
	bound []boundRule
}

// Mistake is a name or a rule that has never fitted the catalog.
type Mistake struct {
	Place string
	Err   error
	// Missing marks a table that the catalog lacks, and may yet gain. Source is its source, if that is known.
	Missing bool
	Source  string
}

// boundRule is the text of a rule, under a grant's name for its tables, that binds to a table of a source.
type boundRule struct{ source, tables, text string }

func (r *Review) note(grade repair.Grade, format string, args ...any) {
	if r.notes == nil {
		r.notes = map[repair.Grade][]string{}
	}
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.notes[grade], note) {
		r.notes[grade] = append(r.notes[grade], note)
	}
}

// include adds the review of a role that this one inherits from. Its mistakes stay its own.
func (r *Review) include(parent *Review) {
	r.Uses = append(r.Uses, parent.Uses...)
	r.Waits = append(r.Waits, parent.Waits...)
	for grade, notes := range parent.notes {
		for _, note := range notes {
			r.note(grade, "%s", note)
		}
	}
}

// Grade is Broken where a table is denied, and Partial where something that is named is gone. The worst reasons come first.
func (r *Review) Grade() (grade repair.Grade, reasons []string) {
	for _, g := range []repair.Grade{repair.Broken, repair.Partial, repair.Repaired} {
		if len(r.notes[g]) > 0 {
			grade = cmp.Or(grade, g)
			reasons = append(reasons, r.notes[g]...)
		}
	}
	return cmp.Or(grade, repair.OK), reasons
}
