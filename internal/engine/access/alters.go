package access

import (
	"reflect"
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning/repair"
)

// Altered names a role that would see something else in one catalog than in another, or is empty.
// export says that a source would export something else.
func Altered(before, after *Policies) (role string, export bool) {
	if !reflect.DeepEqual(before.tableMarks(before.exports().held, false), after.tableMarks(after.exports().held, false)) {
		return "", true
	}
	for _, r := range before.roles {
		if !BuiltIn(r.Name) && !reflect.DeepEqual(before.Of(r.Name).mark(), after.Of(r.Name).mark()) {
			return r.Name, false
		}
	}
	return "", false
}

// mark is all that decides what a role sees, in a form that is equal while that is.
type mark struct {
	tables map[tableKey]tableMark
	// granted holds the definitions and the repaired trees of its stored queries and views, and its named operations.
	granted []any
}

type tableMark struct {
	// columns holds, for a list of columns, each name that gives a value with the column or expression behind it.
	columns map[[2]string]bool
	rules   []any
}

func (p *Policy) mark() mark {
	c := p.all.catalog
	m := mark{tables: p.all.tableMarks(p.resolved().held, true)}
	for _, q := range without(c.Queries, func(q *catalog.Query) bool { return !p.HasQuery(q.Name) }) {
		slots := &query.Slots{}
		statement, _ := sqltext.Bind(q.SQL, sqltext.Env{Catalog: c, Baseline: q.Baseline, Params: q.Params, Slots: slots})
		m.granted = append(m.granted, q, p.meaning(statement, slots))
	}
	for _, view := range c.Views() {
		if p.of(placed{c.Source(catalog.ViewSource), view}) != nil {
			slots := &query.Slots{}
			statement, _ := sqltext.BindView(view.Definition, sqltext.Env{Catalog: c, Slots: slots}, nil)
			m.granted = append(m.granted, p.meaning(statement, slots))
		}
	}
	for _, operation := range without(c.Operations, func(o *catalog.Operation) bool { return !p.NamesOperation(o) }) {
		m.granted = append(m.granted, operation)
	}
	return m
}

// meaning is a granted statement as it would be run, with how much of it the role is denied.
func (p *Policy) meaning(statement *sqltext.Statement, slots *query.Slots) []any {
	tree, uses := meaning(p.all.catalog, statement, slots)
	return append(tree, len(p.WaitsAmong(uses)))
}

// meaning is a statement as it would be run, and what it uses. One that does not bind has neither.
func meaning(c *catalog.Catalog, statement *sqltext.Statement, slots *query.Slots) ([]any, []repair.Use) {
	if statement == nil {
		return nil, nil
	}
	row := &query.Object{}
	for _, column := range statement.Columns {
		row.Fields = append(row.Fields, query.Field{Name: column.Name, Value: column.Ref})
	}
	root, report := sqltext.Repair(c, &query.Object{Fields: []query.Field{{Nest: &query.Nest{From: statement.Root, Object: row}}}}, slots, nil)
	return []any{root.Fields[0].Nest, statement.Params}, report.Uses
}

// tableMarks counts restored columns only if asked to, since a column made of exported ones exports nothing new.
func (ps *Policies) tableMarks(held holdings, restored bool) map[tableKey]tableMark {
	marks := map[tableKey]tableMark{}
	for _, source := range ps.catalog.Sources {
		for _, table := range source.Tables {
			key := placed{source, table}.key()
			h := held[key]
			if h == nil || h.hidden || table.Status == catalog.Removed {
				continue
			}
			m, seen := marks[key]
			if !seen {
				m = tableMark{map[[2]string]bool{}, ps.ruleMarks(h)}
			}
			for _, column := range table.Columns {
				if h.columns != nil && h.hasColumn(column) && column.Status != catalog.Removed && (restored || column.Status != catalog.Restored) {
					m.columns[[2]string{column.Def.Name, column.Expression}] = true
					if restored && lists(h.from, column.Name) {
						m.columns[[2]string{column.Def.Name, "named " + column.Name}] = true
					}
				}
			}
			marks[key] = m
		}
	}
	return marks
}

func (ps *Policies) ruleMarks(h *holding) []any {
	marks := []any{h.denied != nil, len(h.barred)}
	for _, r := range slices.Concat(h.rules, slices.Concat(h.within...)) {
		slots := &query.Slots{}
		if bound, err := r.bind(ps.catalog, slots); err == nil {
			tree, _ := meaning(ps.catalog, &sqltext.Statement{Root: &query.Filter{Input: bound.Scan, Cond: bound.Cond}}, slots)
			marks = append(marks, tree)
		}
	}
	for _, operation := range []query.WriteKind{query.Insert, query.Update, query.Delete} {
		if write := h.writes[operation]; write != nil {
			marks = append(marks, write.columns, ps.ruleMarks(write))
		}
	}
	return marks
}
