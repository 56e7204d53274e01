package sqltext

import (
	"fmt"
	"strings"

	"qis/catalog"
	"qis/internal/engine/sqltext/syntax"
	"qis/query"
	"qis/query/scalar"
)

// printer writes a tree on one line, as a pipeline from its leaves. A slot of a Scan has
// its column's name, with a ' for each earlier slot of that name; the others are $1, $2 and so on.
type printer struct {
	catalog  *catalog.Catalog
	params   []Parameter
	names    map[query.Slot]string
	seen     map[string]int
	computed int
}

func newPrinter(c *catalog.Catalog, params []Parameter) *printer {
	return &printer{catalog: c, params: params, names: map[query.Slot]string{}, seen: map[string]int{}}
}

func list[T any](items []T, write func(T) string) string {
	return strings.Join(each(items, write), ", ")
}

func (p *printer) define(ref query.Ref) string {
	p.computed++
	p.names[ref.Slot] = fmt.Sprint("$", p.computed)
	return p.names[ref.Slot]
}

func (p *printer) refs(refs []query.Ref) string { return list(query.AsExprs(refs), p.expr) }

func (p *printer) scan(n *query.Scan) string {
	_, table := p.catalog.Table(n.Table)
	return table.Name.String() + "(" + list(n.Columns, func(c query.ScanColumn) string {
		name := table.ColumnByID(c.Column).Name
		p.names[c.Slot] = name + strings.Repeat("'", p.seen[name])
		p.seen[name]++
		return p.names[c.Slot]
	}) + ")"
}

func (p *printer) node(n query.Node) string {
	inputs := each(query.Inputs(n), p.node)
	switch n := n.(type) {
	case *query.Scan:
		return p.scan(n)
	case *query.Filter:
		return inputs[0] + " | where " + p.expr(n.Cond)
	case *query.Project:
		return inputs[0] + " | let " + list(n.Columns, func(c query.Computed) string { return p.define(c.Ref) + " = " + p.expr(c.Expr) })
	case *query.Join:
		return fmt.Sprintf("{%s} %s {%s} on %s", inputs[0], []string{"join", "left", "full"}[n.Kind], inputs[1], p.expr(n.On))
	case *query.Aggregate:
		return strings.TrimSpace(inputs[0] + " | group [" + p.refs(n.Keys) + "] " + list(n.Calls, p.aggregate))
	case *query.SetOp:
		for i, input := range n.Inputs {
			inputs[i] = "{" + inputs[i] + " -> " + p.refs(input.Columns) + "}"
		}
		return strings.Join(inputs, " "+string(n.Kind)+when(n.All, " ALL")+" ") + " as " + list(n.Columns, p.define)
	case *query.Sort:
		return inputs[0] + " | sort " + list(n.Keys, func(k query.SortKey) string {
			return p.expr(k.Expr) + when(k.Desc, " desc") + when(k.NullsFirst, " nulls first")
		})
	case *query.Limit:
		return inputs[0] + " | limit " + p.expr(n.Count) + when(n.Offset != nil, " offset "+p.expr(n.Offset)) + when(len(n.Per) > 0, " per "+list(n.Per, p.expr))
	}
	return "row"
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (p *printer) aggregate(c query.AggregateCall) string {
	return fmt.Sprintf("%s = %s(%s%s)", p.define(c.Ref), c.Func, when(c.Distinct, "distinct "), p.expr(c.Arg))
}

func (p *printer) expr(e query.Expr) string {
	switch e := e.(type) {
	case query.Ref:
		return p.names[e.Slot]
	case query.Param:
		return ":" + p.params[e.Index].Name
	case *query.Const:
		return printConstant(e)
	case *query.Exists:
		return "exists{" + p.node(e.Query) + "}"
	case *query.Call:
		name := string(e.Op)
		if e.Op == query.OpCast {
			name = e.Of.String()
		}
		if !syntax.StartsWord(name) || e.Op == query.OpAnd || e.Op == query.OpOr {
			return "(" + strings.Join(each(e.Args, p.expr), " "+name+" ") + ")"
		}
		return name + "(" + list(e.Args, p.expr) + ")"
	}
	return "*"
}

func printConstant(c *query.Const) string {
	switch {
	case c.IsSet:
		return c.Of.String() + "[" + list(c.Set, func(v scalar.Value) string { return string(v) }) + "]"
	case c.Value == nil:
		return "null"
	case c.Of == intType:
		return string(c.Value)
	case c.Of == booleanType:
		return fmt.Sprint(c.Value.IsTrue())
	}
	return when(c.Of != stringType, c.Of.String()) + "'" + string(c.Value) + "'"
}
