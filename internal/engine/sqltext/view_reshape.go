package sqltext

import (
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// unitedTables binds a view of all the tables that match some patterns, with their names as a column.
func (b *binder) unitedTables(view *catalog.View) *result {
	var tables []tableCandidate
	for _, pattern := range view.Tables {
		for _, t := range b.matching(pattern) {
			if !slices.Contains(tables, t) {
				tables = append(tables, t)
			}
		}
	}
	severalSources := len(slices.Compact(each(view.Tables, func(p string) string { return strings.ToLower(pathOf(p)[0].Text) }))) > 1
	var inputs []*input
	for _, t := range tables {
		// A renamed table is read once: under its new name if that matches too.
		successor := func(other tableCandidate) bool { return other.table == t.source.Table(t.table.Def.Name) }
		if t.table.Status == catalog.Renamed && slices.ContainsFunc(tables, successor) {
			continue
		}
		name := t.fullName()
		if !severalSources {
			name = name[1:]
		}
		scan, columns := b.scan(t.table)
		columns = only(columns, func(c *column) bool { return t.table.Column(c.name).Retired == 0 })
		inputs = append(inputs, newInput(strings.Join(name, "."), scan, columns))
	}
	if inputs == nil {
		err := nowhere.Errorf("no table matches %s", strings.Join(view.Tables, " or "))
		err.UnknownTable = strings.Join(b.unreadable, ", ")
		panic(err)
	}
	u := b.union(inputs)
	rows := &result{node: u.SetOp, outputs: []*term{newTerm(view.NameAs, u.addNames(inputs))}}
	for _, a := range b.align(inputs) {
		// A column of that name which comes later must not break the view.
		if a.name == view.NameAs && view.Baseline == 0 {
			panic(nowhere.Errorf("name_as is %s, and a table has a column of that name: choose another", a.name))
		} else if a.name != view.NameAs {
			rows.outputs = append(rows.outputs, newTerm(a.name, u.addAligned(a.columns)))
		}
	}
	return rows
}

// matching lists the tables of a pattern, in which * stands for any characters of a schema's or a table's name.
func (b *binder) matching(pattern string) []tableCandidate {
	parts := pathOf(pattern)
	if len(parts) != 2 && len(parts) != 3 {
		panic(nowhere.Errorf("%s is not of the form source.table or source.schema.table", pattern))
	}
	globs := each(parts[1:], func(part syntax.Identifier) *regexp.Regexp {
		return regexp.MustCompile("(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(part.Text, "")), `\*`, ".*") + "$")
	})
	matches := func(name catalog.TableName) bool {
		return slices.EqualFunc(globs, catalog.SplitName(name.String()), (*regexp.Regexp).MatchString)
	}
	source := b.source(parts[0], b.sources())
	b.unreadable = append(b.unreadable, each(only(source.source.Unreadable, matches), catalog.TableName.String)...)
	return only(b.tablesOf([]sourceCandidate{source}, anyName), func(t tableCandidate) bool {
		return !t.gone && t.table.Retired == 0 && !t.table.Def.IsCalled() && matches(t.table.Name)
	})
}

// unpivot binds a view with a row for each value in the columns of a table that are not kept.
func (b *binder) unpivot(view *catalog.View) *result {
	name := pathOf(view.Unpivot)
	table := b.table(name, nil).table
	_, all := b.scan(table)
	keep := each(view.Keep, func(kept string) *catalog.Column {
		id := syntax.Identifier{Text: kept}
		return table.Column(theColumn(syntax.Path{id}, lookUp(b, id, all), all).name)
	})
	var inputs []*input
	var values []*column
	for _, c := range all {
		element := table.Column(c.name)
		isKept := func(kept *catalog.Column) bool { return kept.Def.Name == element.Def.Name }
		if c.gone || element.Retired != 0 || element.Status == catalog.Renamed || slices.ContainsFunc(keep, isKept) {
			continue
		}
		narrow := *table
		narrow.Columns = append(slices.Clip(keep), element)
		scan, columns := b.scan(&narrow)
		present := query.Not(query.Test(query.OpIsNull, columns[len(keep)].read()))
		inputs = append(inputs, &input{c.name, query.Where(scan, present), columns})
		values = append(values, columns[len(keep)])
	}
	if inputs == nil {
		panic(nowhere.Errorf("%s has no columns but those to keep", name))
	}
	u := b.union(inputs)
	for i := range u.Inputs {
		u.Inputs[i].Expendable = true
	}
	rows := &result{node: u.SetOp}
	for i, kept := range keep {
		rows.outputs = append(rows.outputs, newTerm(kept.Name, u.addAligned(each(inputs, func(in *input) *column { return in.columns[i] }))))
	}
	rows.outputs = append(rows.outputs, newTerm(view.NameAs, u.addNames(inputs)), newTerm(view.ValueAs, u.addAligned(values)))
	return rows
}
