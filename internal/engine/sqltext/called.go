package sqltext

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// scanCalled is scan for a table that may take arguments, or be a routine that gives another's rows.
func (b *binder) scanCalled(found tableCandidate, parsed *syntax.TableName) (*query.Scan, []*column) {
	table := found.table
	rows := found.source.RowsOf(table)
	switch {
	case table.Def.Routine.Kind == catalog.MutationRoutine:
		panic(parsed.Pos().Errorf("%s changes its source, so SQL cannot call it", found))
	case rows == nil:
		panic(parsed.Pos().Errorf("%s returns the rows of a table that cannot be read", found))
	case parsed.Args != nil && !table.Def.IsCalled() && table.Arguments == nil:
		panic(parsed.Pos().Errorf("%s is a table, which takes no arguments", found))
	}
	scan, columns := b.scan(rows)
	if rows != table {
		scan.Routine = table.ID
	}
	for i, arg := range parsed.Args {
		argument := *table.ArgumentAt(argumentFor(found, arg, i).Input, b.baseline)
		if slices.ContainsFunc(scan.Args, func(other query.ScanArg) bool { return other.Name == argument.Input }) {
			panic(arg.Value.Pos().Errorf("the argument %s is given twice", argument.Input))
		}
		scan.Args = append(scan.Args, query.ScanArg{Name: argument.Input, Expr: b.argument(arg.Value, argument, found)})
	}
	return scan, columns
}

// argumentFor finds what an argument is for: by its name, or else by its place among those that were first published.
func argumentFor(found tableCandidate, arg syntax.Argument, place int) catalog.Argument {
	published := found.table.Arguments
	if arg.Name.Text != "" {
		place = slices.IndexFunc(published, func(a catalog.Argument) bool { return arg.Name.Matches(a.Input) })
	}
	if place < 0 {
		names := each(published, func(a catalog.Argument) string { return a.Input })
		panic(arg.Name.Errorf("%s has no argument %s%s", found, Spell(arg.Name.Text), didYouMeanName(arg.Name.Text, names)))
	}
	if place >= len(published) {
		panic(arg.Value.Pos().Errorf("%s takes at most %d arguments", found, len(published)))
	}
	return published[place]
}

func (b *binder) argument(e syntax.Expr, argument catalog.Argument, found tableCandidate) query.Expr {
	defer func(before bool) { b.noSubqueries = before }(b.noSubqueries)
	b.noSubqueries = true
	place := "an argument of " + found.String()
	return b.as(b.value(e, &scope{clause: place}), argument.Type, place)
}
