package repair

import (
	"errors"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/query"
)

// call gives a scan the routine that it reads its rows from, and its arguments in the types that the inputs have today.
func (r *repairer) call(scan, written *query.Scan, rows Use) {
	use := rows
	if written.Routine != 0 {
		_, use.Table = r.catalog.Table(written.Routine)
		r.report.Uses = addUses(r.report.Uses, use)
		scan.Def = &use.Table.Def
		scan.FormerName = nil
	}
	fault := r.fitArguments(scan, written.Args)
	switch returned := use.Source.RowsOf(use.Table); {
	case use.Table.Status == catalog.Removed:
		fault = errors.New(removal(use.Source, "routine", use.Element(), use.Table.Left))
	case returned == nil || returned.Def.Name != rows.Table.Def.Name:
		fault = fmt.Errorf("routine %s has come to return other rows", use.Element())
	}
	if fault != nil {
		use.Doubted = true
		r.report.Uses = addUses(r.report.Uses, use)
		r.fail(use.Element(), fault, false)
	}
}

func (r *repairer) fitArguments(scan *query.Scan, args []query.ScanArg) error {
	for _, arg := range args {
		input := scan.Def.Input(arg.Name)
		if input == nil {
			return fmt.Errorf("%s no longer takes the argument %s", scan.Def.Name, arg.Name)
		}
		given := arg.Expr.Type()
		if common, _ := catalog.Common(given, input.Type); common != input.Type && (!given.Integer() || !input.Type.Integer()) {
			return fmt.Errorf("the argument %s of %s has changed from %s to %s", arg.Name, scan.Def.Name, given, input.Type)
		}
		if given != input.Type {
			r.repaired("the argument %s of %s is now %s", arg.Name, scan.Def.Name, input.Type)
		}
		scan.Args = append(scan.Args, query.ScanArg{Name: arg.Name, Expr: query.Cast(arg.Expr, input.Type)})
	}
	for _, input := range scan.Def.Inputs {
		if !input.Optional && !slices.ContainsFunc(args, func(arg query.ScanArg) bool { return arg.Name == input.Name }) {
			return fmt.Errorf("%s needs the argument %s", scan.Def.Name, input.Name)
		}
	}
	return nil
}

// requireUnique fails an upsert whose columns are no longer unique.
func (r *repairer) requireUnique(scan *query.Scan, use Use) {
	if scan.Unique != nil && use.Table.ConstraintOf(catalog.Arbiter{Columns: scan.Unique}) == nil {
		use.Doubted = true
		r.report.Uses = addUses(r.report.Uses, use)
		r.fail(use.Element(), fmt.Errorf("table %s has lost the unique constraint that the upsert acts on", use.Element()), false)
	}
}

// requireIndex fails a search of columns that their source cannot search.
func (r *repairer) requireIndex(search *query.Call) {
	uses := r.provenance.of(search.Args...)
	names := query.Map(uses, func(use Use) string { return use.Column.Def.Name })
	if len(uses) == 0 || len(uses) == 1 && uses[0].Column.Def.Search != "" || slices.Equal(names, uses[0].Table.Def.Searched) {
		return
	}
	use := uses[0]
	use.Doubted = true
	r.report.Uses = addUses(r.report.Uses, use)
	if r.broken == nil {
		r.broken = &query.Error{Code: query.Unsupported, Element: use.Element(), Message: "its source has no full-text index by which to search " + use.Element()}
	}
}
