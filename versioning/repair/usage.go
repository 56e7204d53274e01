package repair

import (
	"cmp"
	"slices"

	"qis/catalog"
	"qis/query"
)

// Role is how a query uses an element.
type Role string

// The roles. Only a column in the role of Output can be lost without changing which rows come back.
const (
	Read    Role = "READ" // a table's rows
	Output  Role = "OUTPUT"
	Filter  Role = "FILTER"
	Join    Role = "JOIN"
	Group   Role = "GROUP" // DISTINCT too
	Sort    Role = "SORT"
	Compare Role = "COMPARE" // in UNION, INTERSECT or EXCEPT

	// distinct is reported as Group, but has words of its own.
	distinct Role = "DISTINCT"
)

var roleVerbs = map[Role]string{
	Filter: "filters by", Join: "joins on", Group: "groups by", Sort: "sorts by", Compare: "compares rows by",
	distinct: "finds distinct rows by",
}

// Use is one way in which a query uses a table, or one of its columns.
type Use struct {
	Source *catalog.Source
	Table  *catalog.Table
	Column *catalog.Column
	// As is the type that the query reads Column as.
	As   catalog.Type
	Role Role
	// Doubted marks a use that fails for a label or a foreign key, which the source may have by now.
	Doubted bool
	// merged, which no Report holds, stands for an input of a merge that may be skipped. The rest is then empty.
	merged *mergeInput
}

// Element names the table or column within its source.
func (u Use) Element() string {
	if u.Column == nil {
		return u.Table.Name.String()
	}
	return query.ElementName(u.Table.Name, u.Column.Name)
}

// sourceElement is Element as the source spells it, which is all that a client knows of a column such as price_v2.
func (u Use) sourceElement() string {
	if u.Column == nil {
		return u.Element()
	}
	return query.ElementName(u.Table.Name, u.Column.SourceName())
}

// ID is that of the column, or else of the table.
func (u Use) ID() catalog.ID {
	if u.Column != nil {
		return u.Column.ID
	}
	return u.Table.ID
}

// LiveTable is the element that has the name which the table has in its source.
func (u Use) LiveTable() *catalog.Table {
	if u.Table.Status == catalog.Renamed {
		return u.Source.Table(u.Table.Def.Name)
	}
	return u.Table
}

// Lost reports whether the source no longer has the table or column.
func (u Use) Lost() bool {
	if u.merged != nil {
		return false
	}
	return u.Table.Status == catalog.Removed || u.Column != nil && u.Column.Status == catalog.Removed
}

// Mendable reports whether a new capture of the source may cure a failure of this use.
func (u Use) Mendable() bool { return u.Doubted || u.Lost() }

// Doubts declares the unconfirmed columns among those that a write uses.
func Doubts(uses []Use) (notices []query.Notice) {
	for _, use := range uses {
		if use.unconfirmed() {
			notices = append(notices, use.doubt())
		}
	}
	return notices
}

func (u Use) doubt() query.Notice {
	return query.Notice{Code: query.MeaningUnconfirmed, Element: u.sourceElement(), Message: "column " + u.sourceElement() + " " + Doubt(u.Column)}
}

// unconfirmed reports whether the column is read as it was published before a change that nothing has vouched for.
func (u Use) unconfirmed() bool {
	if u.Column == nil || !u.Column.Unconfirmed() || !u.Column.Bound() {
		return false
	}
	return slices.ContainsFunc(u.Column.Fields, func(f catalog.Field) bool {
		return f.Type == u.As && f.Since.Version < u.Column.Change.At.Version
	})
}

// provenance holds, for each slot, the columns that its value is computed from.
type provenance map[query.Slot][]Use

// of lists the columns behind expressions. What a subquery reads is its own affair.
func (l provenance) of(exprs ...query.Expr) []Use {
	var uses []Use
	for _, e := range exprs {
		query.Inspect(e, func(part query.Expr) {
			if ref, ok := part.(query.Ref); ok {
				uses = addUses(uses, l[ref.Slot]...)
			}
		})
	}
	return uses
}

func addUses(uses []Use, more ...Use) []Use {
	for _, use := range more {
		if !slices.Contains(uses, use) {
			uses = append(uses, use)
		}
	}
	return uses
}

// Grade says how a query fares against the sources as they are.
type Grade string

// The grades, from best to worst.
const (
	OK       Grade = "OK"
	Repaired Grade = "REPAIRED" // full results, through a rename, a conversion or a restored column
	Partial  Grade = "PARTIAL"  // results with a notice of what they lack
	Broken   Grade = "BROKEN"
)

// Report is what repair found out about a selection.
type Report struct {
	// LostFields has the path in the response of each field that is null for want of a column.
	LostFields [][]string
	Uses       []Use
	// Repairs say what was mended with no loss. Notices say what is lost. Errors are those of fields that must fail.
	Repairs []string
	Notices []query.Notice
	Errors  []*query.Error
	// Questioned are the elements whose open questions the answer depends on. They are no fault of the query, and leave its grade alone.
	Questioned []Use
	// Mapped are the tests of concepts, which need their Values before they run.
	Mapped []*query.Mapped
}

// Grade sums the report up, with the reasons for a grade other than OK.
func (r *Report) Grade() (Grade, []string) {
	var reasons []string
	switch {
	case len(r.Errors) > 0:
		for _, err := range r.Errors {
			reasons = append(reasons, cmp.Or[error](err.Cause, err).Error())
		}
		return Broken, reasons
	case len(r.Notices) > 0:
		for _, notice := range r.Notices {
			reasons = append(reasons, notice.Message)
		}
		return Partial, append(reasons, r.Repairs...)
	case len(r.Repairs) > 0:
		return Repaired, r.Repairs
	}
	return OK, nil
}

// Doubt ends a sentence about an unconfirmed column.
func Doubt(column *catalog.Column) string {
	return "was retyped or replaced on " + day(column.Change.At) + ", and its rows do not show whether it means the same"
}
