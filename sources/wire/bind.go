package wire

import (
	"maps"
	"slices"

	"qis/catalog"
	"qis/query"
)

// These keep a tree quick to plan. A gateway splits a larger one.
const (
	maxNodes = 500
	maxParts = 20_000
	maxDepth = 200
)

// Tables is given each scan with definitions that hold only what the sender said: names, types and NotNull.
// It may fill in the rest. ruled says that the table has rows which the sender may not see.
type Tables func(scan *query.Scan) (ruled bool, err error)

// Bound is a tree that is well formed and well typed, with slots of its own.
type Bound struct {
	Root    query.Node
	Columns []query.Ref
	Slots   *query.Slots
	Params  []Param
	// tuples holds the sets of each test of membership, which must be of one length.
	tuples [][]query.Expr
}

// Bind checks a tree from anyone. Its errors are those of tables, or a *query.Error.
func (t *Tree) Bind(tables Tables) (*Bound, error) {
	b := newBinder(tables, t.Params)
	root, row := b.node(&t.Root, nil)
	b.Root, b.Columns = root, b.refs(t.Columns, row)
	b.ranks -= returnedRanks(root)
	return b.Bound, b.finish()
}

// binder goes on after a mistake, with stand-ins, and keeps the first.
type binder struct {
	*Bound
	tables              Tables
	nodes, parts, depth int
	subqueries, ranks   int
	// ruled is set by a table with hidden rows, and fallible names a computation that some values make fail.
	ruled    bool
	fallible string
	err      error
}

func newBinder(tables Tables, params []Param) *binder {
	b := &binder{Bound: &Bound{Slots: &query.Slots{}, Params: params}, tables: tables}
	for _, param := range params {
		b.require(param.Type.Kind != 0 && param.Type.Kind != catalog.Interval, "a parameter has no type that a site takes")
	}
	return b
}

// finish refuses what could fail on a hidden row. A database may try any condition before the rule that hides
// the row, and the error would then tell of its values.
func (b *binder) finish() error {
	b.require(b.ranks == 0, "a rank can only be returned, and not computed with")
	if b.err == nil && b.ruled && b.fallible != "" {
		return query.Errorf(SchemaChanged, "%s cannot be computed here, over a table that has row rules", b.fallible)
	}
	return b.err
}

// returnedRanks counts the ranks in the projections at the top of a tree that nothing reads.
// Any other could be computed before a row rule, and tell how many rows that hides.
func returnedRanks(n query.Node) (count int) {
	var read []query.Ref
	for {
		project, ok := n.(*query.Project)
		if !ok {
			return count
		}
		for _, column := range project.Columns {
			if call, ok := column.Expr.(*query.Call); ok && call.Op == query.OpRank && !slices.Contains(read, column.Ref) {
				count++
			}
		}
		read = append(read, query.Reads(query.Exprs(n)...)...)
		n = project.Input
	}
}

func (b *binder) require(holds bool, format string, args ...any) bool {
	if !holds && b.err == nil {
		b.err = malformed(format, args...)
	}
	return b.err == nil
}

// descend counts a part, and is false once there is no point in going on. The caller defers ascend.
func (b *binder) descend() bool {
	b.depth++
	b.parts++
	return b.require(b.depth <= maxDepth && b.parts <= maxParts && b.nodes <= maxNodes, "the tree is too large")
}

func (b *binder) ascend() { b.depth-- }

// row holds the slots of a node's rows, by the sender's numbers.
type row map[query.Slot]query.Ref

// scope is a row, within those that enclose its subquery.
type scope struct {
	row   row
	outer *scope
}

func (b *binder) define(slot Slot, in row) query.Ref {
	_, taken := in[slot.Slot]
	b.parts++
	b.require(!taken, "slot %d is defined twice", slot.Slot)
	b.require(slot.Type.Kind != 0, "slot %d has no type", slot.Slot)
	b.require(b.parts <= maxParts, "the tree is too large")
	in[slot.Slot] = b.Slots.New(slot.Type)
	return in[slot.Slot]
}

func (b *binder) refs(slots []query.Slot, in row) []query.Ref {
	b.parts += len(slots)
	b.require(b.parts <= maxParts, "the tree is too large")
	return each(slots, func(slot query.Slot) query.Ref {
		ref, found := in[slot]
		b.require(found, "slot %d is not in the row that it is taken from", slot)
		return ref
	})
}

func (b *binder) node(n *Node, outer *scope) (query.Node, row) {
	b.nodes++
	defer b.ascend()
	if !b.descend() {
		return nil, row{}
	}
	inputs, rows := make([]query.Node, len(n.Inputs)), make([]row, len(n.Inputs))
	for i := range n.Inputs {
		inputs[i], rows[i] = b.node(&n.Inputs[i], outer)
	}
	join, isJoin := joinKinds[n.Kind]
	set, isSet := setKinds[n.Kind]
	switch {
	case b.err != nil:
	case n.Kind == scanKind && len(inputs) == 0:
		return b.scan(n)
	case n.Kind == valuesKind && len(inputs) == 0:
		return b.values(n, outer)
	case isJoin && len(inputs) == 2:
		both, count := rows[0], len(rows[0])+len(rows[1])
		maps.Copy(both, rows[1])
		b.require(len(both) == count, "the inputs of a join share a slot")
		return &query.Join{Kind: join, Left: inputs[0], Right: inputs[1], On: b.condition(n.Cond, &scope{both, outer})}, both
	case isSet && len(inputs) >= 2 && len(n.Takes) == len(inputs):
		return b.setOp(n, set, inputs, rows)
	case len(inputs) == 1:
		return b.over(n, inputs[0], &scope{rows[0], outer})
	}
	b.require(false, "there is no node %.40q of %d inputs", n.Kind, len(inputs))
	return nil, row{}
}

func (b *binder) scan(n *Node) (*query.Scan, row) {
	scan := &query.Scan{Def: &catalog.TableDef{Name: n.Table}, FormerName: n.FormerName, FormerColumns: n.FormerColumns}
	own := row{}
	b.parts += len(n.FormerColumns)
	for _, arg := range n.Args {
		value := b.value(&arg.Value, nil)
		b.require(isGiven(value), "the argument of a table must be a constant or a parameter")
		scan.Args = append(scan.Args, query.ScanArg{Name: arg.Name, Expr: value})
	}
	scan.Columns = each(n.Slots, func(slot Slot) query.ScanColumn {
		return query.ScanColumn{Ref: b.define(slot, own), Def: &catalog.ColumnDef{Name: slot.Column, Type: slot.Type, NotNull: slot.NotNull, Enum: slot.Enum}}
	})
	if b.err == nil {
		var ruled bool
		ruled, b.err = b.tables(scan)
		b.ruled = b.ruled || ruled
	}
	return scan, own
}

func (b *binder) values(n *Node, outer *scope) (query.Node, row) {
	own := row{}
	values := &query.Values{Columns: each(n.Slots, func(slot Slot) query.Ref { return b.define(slot, own) })}
	for _, cells := range n.Rows {
		b.parts++
		if !b.require(len(cells) == len(n.Slots), "a row of values has %d cells for %d slots", len(cells), len(n.Slots)) {
			break
		}
		exprs := make([]query.Expr, len(cells))
		for i := range cells {
			exprs[i] = b.valueOf(n.Slots[i].Type, &cells[i], outer)
		}
		values.Rows = append(values.Rows, exprs)
	}
	return values, own
}

func (b *binder) setOp(n *Node, kind query.SetKind, inputs []query.Node, rows []row) (query.Node, row) {
	own := row{}
	op := &query.SetOp{Kind: kind, All: n.All, Columns: each(n.Slots, func(slot Slot) query.Ref { return b.define(slot, own) })}
	for i, input := range inputs {
		taken := b.refs(n.Takes[i], rows[i])
		if b.require(len(taken) == len(op.Columns), "an input of %s gives %d columns for %d", n.Kind, len(taken), len(op.Columns)) {
			for j, ref := range taken {
				b.require(query.Fits(ref.Of, op.Columns[j].Of), "an input of %s gives %s for %s", n.Kind, ref.Of, op.Columns[j].Of)
			}
		}
		op.Inputs = append(op.Inputs, query.SetInput{Node: input, Columns: taken})
	}
	return op, own
}

// over binds a node of one input.
func (b *binder) over(n *Node, input query.Node, s *scope) (query.Node, row) {
	switch n.Kind {
	case filterKind:
		return &query.Filter{Input: input, Cond: b.condition(n.Cond, s)}, s.row
	case projectKind:
		columns := each(n.Slots, func(slot Slot) query.Computed { return query.Computed{Expr: b.valueOf(slot.Type, slot.Expr, s)} })
		for i, slot := range n.Slots {
			columns[i].Ref = b.define(slot, s.row)
		}
		return &query.Project{Input: input, Columns: columns}, s.row
	case aggregateKind:
		return b.aggregate(n, input, s)
	case sortKind:
		b.require(len(n.Order) > 0, "a sort has no keys")
		return &query.Sort{Input: input, Keys: each(n.Order, func(key SortKey) query.SortKey {
			e := b.value(&key.Expr, s)
			b.require(e.Type().Ordered(), "%s has no order", e.Type())
			return query.SortKey{Expr: e, Desc: key.Desc, NullsFirst: key.NullsFirst, CodePoint: key.CodePoint}
		})}, s.row
	case limitKind:
		per := each(n.Per, func(e Expr) query.Expr { return b.value(&e, s) })
		return &query.Limit{Input: input, Count: b.rowCount(n.Count), Offset: b.rowCount(n.Offset), Per: per}, s.row
	}
	b.require(false, "there is no node %.40q of 1 input", n.Kind)
	return nil, row{}
}

func (b *binder) rowCount(e *Expr) query.Expr {
	if e == nil {
		return nil
	}
	count := b.value(e, nil)
	b.require(isGiven(count) && count.Type().Integer(), "a limit or offset must be an integer constant or parameter")
	return count
}

func (b *binder) aggregate(n *Node, input query.Node, s *scope) (query.Node, row) {
	aggregate, own := &query.Aggregate{Input: input, Keys: b.refs(n.Keys, s.row)}, row{}
	for i, key := range n.Keys {
		own[key] = aggregate.Keys[i]
	}
	for _, slot := range n.Slots {
		call := query.AggregateCall{Func: slot.Func, Distinct: slot.Distinct, CodePoint: slot.CodePoint}
		var of catalog.Type
		if slot.Expr != nil || slot.Func != query.Count || slot.Distinct {
			call.Arg = b.value(slot.Expr, s)
			of = call.Arg.Type()
		}
		b.require(aggregates(slot.Func, of) && slot.Type == slot.Func.Result(of), "there is no aggregate %.40q from %s to %s", slot.Func, of, slot.Type)
		call.Ref = b.define(slot, own)
		if b.subqueries > 0 && b.err == nil && call.Risk() > query.NeverFails {
			b.fallible = string(slot.Func) + " in a subquery" // it can overflow, for an enclosing row that is hidden
		}
		aggregate.Calls = append(aggregate.Calls, call)
	}
	return aggregate, own
}

// aggregates reports whether a function takes a type.
func aggregates(f query.AggregateFunc, of catalog.Type) bool {
	switch f {
	case query.Count:
		return true
	case query.Sum, query.Avg:
		return of.Numeric()
	case query.Min, query.Max:
		return of.Ordered()
	case query.BoolAnd, query.BoolOr:
		return of.Is(catalog.Boolean)
	}
	return false
}
