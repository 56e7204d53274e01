package sqltext

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// merger binds a merge as the union of its inputs, grouped by the key. A filter on the key then
// reaches every input, and any other filter applies after reconciling.
type merger struct {
	*binder
	definition *catalog.View
	inputs     []*input
	relations  []*relation
	rows       union
	groups     *query.Aggregate
	keys       []*term
	others     []*aligned
	// For each input, gave is its name where it has a row, and skipped is true where the merge went on without it.
	gave, skipped []query.Expr
}

func (b *binder) merge(view *catalog.View) *merger {
	m := &merger{binder: b, definition: view}
	for _, name := range view.Merge {
		node, table := b.namedTable(&syntax.TableName{Path: pathOf(name)}, nil)
		if slices.ContainsFunc(m.relations, func(other *relation) bool { return slices.Equal(other.name, table.name) }) {
			panic(nowhere.Errorf("the merge has %s twice", name))
		}
		columns := only(table.columns, func(c *column) bool { return c.name != catalog.SourcesColumn })
		m.inputs = append(m.inputs, newInput(name, node, columns))
		m.relations = append(m.relations, table)
	}
	m.rows = b.union(m.inputs)
	m.groups = &query.Aggregate{Input: m.rows.SetOp}
	for _, name := range view.Key {
		m.addKey(name)
	}
	for i, in := range m.inputs {
		name := m.from(i, query.Literal(stringType, in.name))
		once := query.AggregateCall{Ref: b.slots.New(stringType), Func: query.Once, Arg: name}
		once.Element = fmt.Sprintf("the key (%s) of view %s", strings.Join(view.Key, ", "), view.Name)
		m.groups.Calls = append(m.groups.Calls, once)
		m.gave = append(m.gave, once.Ref)

		flag := m.from(i, query.Bool(false))
		m.rows.Inputs[i].Skipped, m.skipped = &flag, append(m.skipped, m.fold(query.BoolOr, flag))
	}
	m.others = b.align(m.inputs)
	return m
}

// addKey groups by a column, and takes it out of those that are reconciled.
func (m *merger) addKey(name string) {
	columns := make([]*column, len(m.inputs))
	for i, in := range m.inputs {
		all := m.relations[i].columns
		found := lookUp(m.binder, syntax.Identifier{Text: name}, all)
		if len(found) != 1 {
			panic(nowhere.Errorf("%s needs one column %s for the key%s", in.name, name, didYouMeanName(name, namesOf(all))))
		}
		columns[i], in.columns = found[0], only(in.columns, func(c *column) bool { return c != found[0] })
	}
	if _, natural := sharedType(columns); !natural {
		panic(m.mismatch(name, columns))
	}
	ref := m.rows.addAligned(columns)
	m.groups.Keys, m.keys = append(m.groups.Keys, ref), append(m.keys, newTerm(columns[0].name, ref))
}

func (m *merger) mismatch(name string, columns []*column) *Error {
	var types []string
	for i, c := range columns {
		if c != nil {
			types = append(types, fmt.Sprintf("%s in %s", c.read().Type(), m.inputs[i].name))
		}
	}
	return nowhere.Errorf("column %s is %s: convert one with a sql view", name, strings.Join(types, " and "))
}

// from makes a column of the union that only one input fills.
func (m *merger) from(input int, e query.Expr) query.Ref {
	return m.rows.add(e.Type(), func(i int) query.Expr {
		if i == input {
			return e
		}
		return query.Null(e.Type())
	})
}

func (m *merger) fold(f query.AggregateFunc, column query.Ref) query.Expr {
	call := query.AggregateCall{Ref: m.slots.New(f.Result(column.Of)), Func: f, Arg: column}
	m.groups.Calls = append(m.groups.Calls, call)
	return call.Ref
}

// valueOf is a value from one input's row. A group has no other, so its minimum is that value.
func (m *merger) valueOf(input int, e query.Expr) query.Expr {
	only := m.fold(query.Min, m.from(input, e))
	m.groups.Calls[len(m.groups.Calls)-1].CodePoint = true // any order will do, and this one needs no source
	return only
}

// unlessSkipped is null where the merge went on without an input.
func (m *merger) unlessSkipped(input int, e query.Expr) query.Expr {
	return query.Apply(query.OpCase, e.Type(), m.skipped[input], query.Null(e.Type()), e)
}

// reconciled gives the key, the other columns by their rules, and the inputs of each row.
func (m *merger) reconciled() *result {
	rules := map[*aligned]string{}
	for _, name := range slices.Sorted(maps.Keys(m.definition.Reconcile)) {
		rules[m.ruled(name)] = m.definition.Reconcile[name]
	}
	rows := &result{node: m.groups, outputs: m.keys}
	for _, a := range m.others {
		var e query.Expr
		if err := syntax.Catch(func() { e = m.reconcile(a, rules[a]) }); err != nil {
			panic(nowhere.Around(err, "reconciling %s:", a.name))
		}
		// A column that an input gains under the name of the key must not break the view.
		if !slices.Contains(namesOf(m.keys), a.name) {
			rows.outputs = append(rows.outputs, newTerm(a.name, e))
		}
	}
	names := make([]query.Expr, len(m.gave))
	for i, gave := range m.gave {
		names[i] = m.unlessSkipped(i, gave)
	}
	list := query.Apply(query.OpList, catalog.Type{Kind: catalog.String, List: true}, query.Apply(query.OpSet, stringType, names...))
	rows.outputs = append(rows.outputs, newTerm(catalog.SourcesColumn, list))
	return rows
}

var folds = map[string]query.AggregateFunc{"min": query.Min, "max": query.Max, "sum": query.Sum, "avg": query.Avg}

func isRule(text string) bool {
	text = strings.ToLower(text)
	return text == "" || text == "first" || text == "last" || folds[text] != ""
}

// ruled finds the column that `reconcile` names. An expression may make a new one.
func (m *merger) ruled(name string) *aligned {
	found := only(m.others, func(a *aligned) bool { return strings.EqualFold(a.name, name) })
	found = prefer(found, func(a *aligned) bool { return a.name == name })
	switch {
	case len(found) > 0:
		return found[0]
	case slices.ContainsFunc(namesOf(m.keys), syntax.Identifier{Text: name}.Matches):
		panic(nowhere.Errorf("%s is in the key, so there is nothing to reconcile", name))
	case isRule(m.definition.Reconcile[name]):
		panic(nowhere.Errorf("no input has a column %s to reconcile%s", name,
			didYouMeanName(name, each(m.others, func(a *aligned) string { return a.name }))))
	}
	m.others = append(m.others, &aligned{name: name})
	return m.others[len(m.others)-1]
}

func (m *merger) reconcile(a *aligned, rule string) query.Expr {
	if !isRule(rule) {
		return m.byExpression(rule)
	}
	rule = strings.ToLower(rule)
	t, natural := sharedType(a.columns)
	// A column of another type that an input gains must not break the view, so text stands for both where it can.
	if !natural && (m.definition.Baseline == 0 || folds[rule] != "") {
		panic(m.mismatch(a.name, a.columns))
	}
	var feeders []int
	for i, c := range a.columns {
		if c != nil {
			feeders = append(feeders, i)
		}
	}
	if f := folds[rule]; f != "" {
		if !t.Ordered() || (f == query.Sum || f == query.Avg) && !t.Numeric() {
			panic(nowhere.Errorf("values of type %s have no %s", t, rule))
		}
		e := m.fold(f, m.rows.addAligned(a.columns))
		for _, i := range feeders {
			e = m.unlessSkipped(i, e)
		}
		return e
	}
	if rule != "last" {
		slices.Reverse(feeders)
	}
	// From the weakest input to the strongest, whose value stands even where a weaker one is skipped.
	var e query.Expr = query.Null(t)
	for _, i := range feeders {
		e = query.Apply(query.OpCoalesce, t, m.valueOf(i, readAs(a.columns[i], t)), m.unlessSkipped(i, e))
	}
	return e
}

// byExpression binds SQL over the rows of all inputs, as if they were fully joined.
func (m *merger) byExpression(text string) query.Expr {
	defer func(before bool) { m.noSubqueries = before }(m.noSubqueries)
	m.noSubqueries = true
	s, read := &scope{clause: "reconcile"}, map[int]bool{}
	for i, table := range m.relations {
		merged := &relation{name: table.name}
		merged.columns = each(table.columns, func(c *column) *column {
			return &column{candidate: c.candidate, owner: merged, read: func() query.Expr {
				read[i] = true
				return m.valueOf(i, c.read())
			}}
		})
		s.relations = append(s.relations, merged)
		s.columns = append(s.columns, merged.columns...)
	}
	e := m.typed(syntax.ParseExpr(text), s)
	for _, i := range slices.Sorted(maps.Keys(read)) {
		e = m.unlessSkipped(i, e)
	}
	return e
}
