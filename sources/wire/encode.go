package wire

import (
	"errors"
	"slices"
	"unicode/utf8"

	"qis/query"
	"qis/query/scalar"
)

// EncodeTree puts a repaired tree in the protocol's form. params has the tree's own parameter for each
// of the result's. Whether a site will take the result is for Bind to say.
func EncodeTree(root query.Node, columns []query.Ref) (_ *Tree, params []query.Param, _ error) {
	e := &encoder{}
	for _, scan := range query.Scans(root) {
		e.native = e.native || slices.ContainsFunc(scan.Columns, func(c query.ScanColumn) bool { return c.Def.ComparedAs != "" })
	}
	tree := &Tree{Root: e.node(root), Columns: slotsOf(columns)}
	tree.Params = each(e.params, func(p query.Param) Param { return Param{p.Of, p.IsSet} })
	return tree, e.params, e.err
}

// EncodeArgs picks the arguments of some parameters.
func EncodeArgs(params []query.Param, args []query.Arg) ([]Arg, error) {
	e := &encoder{}
	encoded := each(params, func(p query.Param) Arg { return e.arg(args[p.Index], p.IsSet) })
	return encoded, e.err
}

type encoder struct {
	params []query.Param
	// native is set where the tree reads a column that its source compares in a way of its own.
	native bool
	err    error
}

var errNotText = errors.New("a value is not valid UTF-8")

// text keeps JSON from putting other characters in the place of broken ones, which might then match.
func (e *encoder) text(v scalar.Value) string {
	if !utf8.Valid(v) {
		e.err = errNotText
	}
	return string(v)
}

func (e *encoder) arg(arg query.Arg, isSet bool) Arg {
	switch {
	case isSet:
		return Arg{Set: each(arg.Set, e.text)}
	case arg.Value == nil:
		return Arg{}
	}
	return Arg{Value: new(e.text(arg.Value))}
}

func (e *encoder) node(n query.Node) Node {
	sent := Node{Inputs: each(query.Inputs(n), e.node)}
	switch n := n.(type) {
	case *query.Scan:
		sent.Kind, sent.Table = scanKind, n.Def.Name
		sent.FormerName = n.FormerName
		sent.FormerColumns = n.FormerColumns
		sent.Args = query.Map(n.Args, func(arg query.ScanArg) ScanArg { return ScanArg{arg.Name, e.expr(arg.Expr)} })
		sent.Slots = each(n.Columns, func(c query.ScanColumn) Slot {
			return Slot{Slot: c.Slot, Type: c.Of, Column: c.Def.Name, NotNull: c.Def.NotNull && !c.Def.Lossy, Enum: EnumDigest(c.Def.Enum)}
		})
	case *query.Values:
		sent.Kind, sent.Slots = valuesKind, each(n.Columns, plainSlot)
		sent.Rows = each(n.Rows, func(row []query.Expr) []Expr { return each(row, e.expr) })
	case *query.Filter:
		sent.Kind, sent.Cond = filterKind, e.optional(n.Cond)
	case *query.Project:
		sent.Kind = projectKind
		sent.Slots = each(n.Columns, func(c query.Computed) Slot { return Slot{Slot: c.Slot, Type: c.Of, Expr: e.optional(c.Expr)} })
	case *query.Join:
		sent.Kind, sent.Cond = nameOf(joinKinds, n.Kind), e.optional(n.On)
	case *query.Aggregate:
		sent.Kind, sent.Keys = aggregateKind, slotsOf(n.Keys)
		sent.Slots = each(n.Calls, func(c query.AggregateCall) Slot {
			return Slot{Slot: c.Slot, Type: c.Of, Func: c.Func, Expr: e.optional(c.Arg), Distinct: c.Distinct, CodePoint: c.CodePoint}
		})
	case *query.SetOp:
		sent.Kind, sent.All, sent.Slots = nameOf(setKinds, n.Kind), n.All, each(n.Columns, plainSlot)
		sent.Takes = each(n.Inputs, func(input query.SetInput) []query.Slot { return slotsOf(input.Columns) })
	case *query.Sort:
		sent.Kind = sortKind
		sent.Order = each(n.Keys, func(k query.SortKey) SortKey { return SortKey{e.expr(k.Expr), k.Desc, k.NullsFirst, k.CodePoint} })
	case *query.Limit:
		sent.Kind, sent.Count, sent.Offset, sent.Per = limitKind, e.optional(n.Count), e.optional(n.Offset), each(n.Per, e.expr)
	}
	return sent
}

func (e *encoder) optional(x query.Expr) *Expr {
	if x == nil {
		return nil
	}
	return new(e.expr(x))
}

func (e *encoder) expr(x query.Expr) (sent Expr) {
	switch x := x.(type) {
	case query.Ref:
		sent.Slot = &x.Slot
	case query.Param:
		if !slices.Contains(e.params, x) {
			e.params = append(e.params, x)
		}
		sent.Param = new(slices.Index(e.params, x))
	case *query.Const:
		sent = Expr{Type: x.Of, IsSet: x.IsSet, Arg: e.arg(x.Arg, x.IsSet)}
	case *query.Call:
		// A site decides for itself how operands compare, unless it is told that they are plain text.
		exact := x.As == nil && (x.Op.Operator().Compares == query.Equality || x.Op == query.OpLike || x.Op == query.OpNullIf)
		sent = Expr{Op: x.Op, Args: each(x.Args, e.expr), CodePoint: x.CodePoint || exact && e.native, Type: x.Of}
	case *query.Exists:
		sent.Exists = new(e.node(x.Query))
	}
	return sent
}

func plainSlot(ref query.Ref) Slot { return Slot{Slot: ref.Slot, Type: ref.Of} }

func slotsOf(refs []query.Ref) []query.Slot {
	return each(refs, func(ref query.Ref) query.Slot { return ref.Slot })
}

func nameOf[T comparable](names map[string]T, wanted T) string {
	for name, value := range names {
		if value == wanted {
			return name
		}
	}
	return ""
}

// each is query.Map, but never nil, so that JSON has an empty list for none.
func each[T, U any](items []T, change func(T) U) []U {
	return append([]U{}, query.Map(items, change)...)
}
