package sqltext

import (
	"slices"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
)

// nowhere is the position of what a view's definition says outside SQL.
var nowhere syntax.Position

// BindView gives the tree of a view as of its baseline. It has the columns that wanted accepts, or all for nil.
func BindView(view *catalog.View, env Env, wanted func(column string) bool) (*Statement, error) {
	return bindAs(view, env, func(b *binder) *result {
		rows := b.view(view)
		if wanted != nil {
			rows.outputs = only(rows.outputs, func(output *term) bool { return wanted(output.name) })
		}
		return rows
	})
}

func bindAs(view *catalog.View, env Env, bind func(*binder) *result) (*Statement, error) {
	env.Baseline = view.Baseline
	b := newBinder(env)
	return syntax.Try(func() *Statement {
		rows := bind(b)
		showIntervals(rows)
		b.store(rows, rows.outputs)
		if len(b.params.byName) > 0 {
			panic(nowhere.Errorf("a view cannot have parameters, nor read a stored query that has any"))
		}
		statement := b.finish(rows, nil)
		statement.Unreadable = b.unreadable
		return statement
	})
}

func (b *binder) view(view *catalog.View) *result {
	switch {
	case view.Merge != nil:
		return b.merge(view).reconciled()
	case view.Tables != nil:
		return b.unitedTables(view)
	case view.Unpivot != "":
		return b.unpivot(view)
	}
	text := syntax.Parse(view.SQL)
	if len(text.Placeholders) > 0 {
		panic(text.Placeholders[0].Errorf("a view cannot have parameters: make it a stored query"))
	}
	rows := b.query(text.Query, nil, forRows)
	narrowCounts(rows)
	return rows
}

// await refuses a name that may be that of a view whose columns are not known yet.
func (b *binder) await(id syntax.Identifier) {
	if i := slices.IndexFunc(b.pending, id.Matches); i >= 0 {
		err := id.Errorf("view %s is not ready", b.pending[i])
		err.PendingView = b.pending[i]
		panic(err)
	}
}

func pathOf(dottedName string) syntax.Path {
	return each(catalog.SplitName(dottedName), func(part string) syntax.Identifier { return syntax.Identifier{Text: part} })
}

// input is one of the tables that a view combines.
type input struct {
	name    string
	node    query.Node
	columns []*column
}

func newInput(name string, node query.Node, columns []*column) *input {
	return &input{name, node, only(columns, func(c *column) bool { return !c.gone })}
}

// aligned is the columns of one name across inputs. Those of the inputs that lack it are nil.
type aligned struct {
	name    string
	columns []*column
}

// align matches columns by name, without regard to case where no exact match is left.
func (b *binder) align(inputs []*input) []*aligned {
	var all []*aligned
	for i, in := range inputs {
		for _, c := range in.columns {
			b.spend(nowhere, 1)
			found := only(all, func(a *aligned) bool {
				exact := func(other *column) bool { return other.name == a.name }
				return a.name == c.name || a.columns[i] == nil && strings.EqualFold(a.name, c.name) && !slices.ContainsFunc(in.columns, exact)
			})
			found = prefer(found, func(a *aligned) bool { return a.name == c.name })
			if found == nil {
				found = []*aligned{{c.name, make([]*column, len(inputs))}}
				all = append(all, found[0])
			}
			found[0].columns[i] = c
		}
	}
	return all
}

// sharedType is the type that holds the values of all the columns. It is String, and false, where only text does.
func sharedType(columns []*column) (shared catalog.Type, natural bool) {
	for _, c := range columns {
		if c == nil {
			continue
		}
		t := c.read().Type()
		if !known(shared) {
			shared = t
		}
		shared, natural = catalog.Common(shared, t)
		if !natural {
			return stringType, false
		}
	}
	return shared, true
}

// readAs reads a column that an input may lack.
func readAs(c *column, t catalog.Type) query.Expr {
	if c == nil {
		return query.Null(t)
	}
	return query.Cast(c.read(), t)
}

// union builds a UNION ALL, a column at a time.
type union struct {
	*query.SetOp
	slots *query.Slots
}

func (b *binder) union(inputs []*input) union {
	return union{slots: b.slots, SetOp: &query.SetOp{Kind: query.Union, All: true, Inputs: each(inputs, func(in *input) query.SetInput {
		return query.SetInput{Node: &query.Project{Input: in.node}}
	})}}
}

// add makes a column from what each input gives it.
func (u union) add(t catalog.Type, from func(input int) query.Expr) query.Ref {
	for i := range u.Inputs {
		in, computed := &u.Inputs[i], query.Computed{Ref: u.slots.New(t), Expr: from(i)}
		project := in.Node.(*query.Project)
		project.Columns = append(project.Columns, computed)
		in.Columns = append(in.Columns, computed.Ref)
	}
	ref := u.slots.New(t)
	u.Columns = append(u.Columns, ref)
	return ref
}

// addAligned makes a column from one of each input.
func (u union) addAligned(columns []*column) query.Ref {
	t, _ := sharedType(columns)
	return u.add(t, func(i int) query.Expr { return readAs(columns[i], t) })
}

// addNames makes a column of the inputs' names.
func (u union) addNames(inputs []*input) query.Ref {
	return u.add(stringType, func(i int) query.Expr { return query.Literal(stringType, inputs[i].name) })
}

func newTerm(name string, e query.Expr) *term { return &term{candidate{name: name}, value{expr: e}} }
