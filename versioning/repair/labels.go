package repair

import (
	"maps"
	"slices"

	"qis/catalog"
	"qis/query"
)

// The labels of enums are repaired last, in one more walk of a tree. A value that is only passed on or sorted keeps today's
// spelling, and what it is tested against is given that spelling too. Any other use, such as LIKE or a union with
// text, gets the spelling that its author knew, and so gives the same rows. A row rule with such a use is refused.

// labelNotes is what the rest of repair leaves for that walk.
type labelNotes struct {
	// needed is set once a table with an enum has been read.
	needed bool
	// baselines holds, for each slot of a scan, the baseline of the text that asked for it.
	baselines map[query.Slot]int
}

func (r *repairer) noteBaselines(scans ...*query.Scan) {
	if r.labels.baselines == nil {
		r.labels.baselines = map[query.Slot]int{}
	}
	for _, scan := range scans {
		_, table := r.catalog.Table(scan.Table)
		r.labels.needed = r.labels.needed || slices.ContainsFunc(table.Columns, (*catalog.Column).HasLabels)
		for _, column := range scan.Columns {
			r.labels.baselines[column.Slot] = scan.Baseline
		}
	}
}

// relabeler is the walk of one repaired tree.
type relabeler struct {
	*repairer
	values map[query.Slot]*labelled
	// inRule is set within a row rule, and inCondition within an expression that decides which rows come back.
	inRule, inCondition bool
}

func (r *repairer) relabel(n query.Node) query.Node {
	if !r.labels.needed || r.broken != nil {
		return n
	}
	return relabeler{repairer: r, values: map[query.Slot]*labelled{}}.tree(n)
}

func (r relabeler) tree(n query.Node) query.Node {
	r.inCondition = false
	n = query.Rebuild(n, r.tree, query.Keep[query.Expr])
	// Unless it is a scan, n is a copy by now, and can be written to.
	switch n := n.(type) {
	case *query.Scan:
		r.scanned(n)
	case *query.Filter:
		r.inRule = r.inRule || n.Rule
		r.inCondition = true
		n.Cond, _ = r.expr(n.Cond, 0)
	case *query.Join:
		r.inCondition = true
		n.On, _ = r.expr(n.On, 0)
	case *query.Project:
		for i, column := range n.Columns {
			e, value := r.expr(column.Expr, 0)
			n.Columns[i].Expr = e
			r.define(column.Slot, value)
		}
	case *query.Sort:
		r.sorted(n.Keys)
	case *query.Limit:
		for i, per := range n.Per {
			n.Per[i], _ = r.expr(per, 0)
		}
	case *query.Aggregate:
		r.called(n.Calls)
	case *query.Window:
		for i, part := range n.Partition {
			n.Partition[i], _ = r.expr(part, 0)
		}
		r.sorted(n.Order)
		r.called(n.Calls)
	case *query.SetOp:
		for i := range n.Columns {
			r.united(n, i)
		}
	}
	return n
}

// define records what a slot holds. The column of a view takes the baseline of the text that reads the view.
func (r relabeler) define(slot query.Slot, value *labelled) {
	baseline, scanned := r.labels.baselines[slot]
	if scanned && value.isEnum() {
		value = value.at(baseline)
		renamed := value.renamed()
		for _, now := range slices.Sorted(maps.Keys(renamed)) {
			r.noteRename(value, renamed[now], now)
		}
	}
	r.values[slot] = value
}

func (r relabeler) noteRename(value *labelled, from, to string) {
	r.repaired("label %q of column %s is now %q", from, value.columns[0].Element(), to)
}

func (r relabeler) scanned(n *query.Scan) {
	for _, read := range n.Columns {
		use, found := r.useOf(n, read.Column)
		if found && use.Column.HasLabels() && read.Of.Kind == catalog.String {
			use.As = read.Of
			r.define(read.Slot, &labelled{columns: []Use{use}})
		}
	}
}

// useOf finds a column of a scan. That of a row rule may belong to the table under another of its names.
func (r relabeler) useOf(n *query.Scan, id catalog.ID) (Use, bool) {
	source, table := r.catalog.Table(n.Table)
	if column := table.ColumnByID(id); column != nil {
		return Use{Source: source, Table: table, Column: column}, true
	}
	for _, alias := range source.Tables {
		if alias.Def.Name == table.Def.Name && alias.ColumnByID(id) != nil {
			return Use{Source: source, Table: alias, Column: alias.ColumnByID(id)}, true
		}
	}
	return Use{}, false
}

func (r relabeler) sorted(keys []query.SortKey) {
	for i, key := range keys {
		e, value := r.expr(key.Expr, 0)
		if isAsText(e) {
			e = r.asWritten(e, value)
		}
		keys[i].Expr = e
	}
}

// called repairs the calls of an aggregate or a window.
func (r relabeler) called(calls []query.AggregateCall) {
	for i := range calls {
		call := &calls[i]
		if call.Arg == nil {
			continue
		}
		r.sorted(call.Order)
		values := make([]*labelled, 1+len(call.Extra))
		call.Arg, values[0] = r.expr(call.Arg, 0)
		for j, extra := range call.Extra {
			call.Extra[j], values[1+j] = r.expr(extra, 0)
		}
		hasDefault := len(call.Extra) == 2 && !values[2].isNull()
		switch {
		case hasDefault:
			call.Arg = r.asWritten(call.Arg, values[0])
			call.Extra[1] = r.asWritten(call.Extra[1], values[2])
		case call.Func.Collects():
			call.Arg = r.asWritten(call.Arg, values[0])
		case call.Func.Picks():
			r.define(call.Slot, values[0])
		}
	}
}

// united repairs one column of a set operation.
func (r relabeler) united(n *query.SetOp, column int) {
	values := make([]*labelled, len(n.Inputs))
	for i, input := range n.Inputs {
		values[i] = r.values[input.Columns[column].Slot]
	}
	if mixed := mix(values); mixed != nil {
		r.define(n.Columns[column].Slot, mixed)
		return
	}
	for i := range n.Inputs {
		input := &n.Inputs[i]
		read := input.Columns[column]
		e := r.asWritten(read, values[i])
		if e == query.Expr(read) {
			continue
		}
		computed := query.Computed{Ref: r.slots.New(read.Of), Expr: e}
		input.Node = &query.Project{Input: input.Node, Columns: []query.Computed{computed}}
		input.Columns = slices.Clone(input.Columns)
		input.Columns[column] = computed.Ref
	}
}
