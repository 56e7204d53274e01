package catalogtest

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"qis/catalog"
	"qis/query"
)

// Printer writes query trees as indented text. A slot is named after its column, or else v1, v2 and so on,
// so that the text does not depend on the order in which slots were handed out. A column's second slot gets #2. Arguments are $0, $1 and so on.
type Printer struct {
	catalog *catalog.Catalog
	names   map[query.Slot]string
	// counts holds how many slots have wanted each name.
	counts map[string]int
}

// NewPrinter makes a Printer for the trees of one request.
func NewPrinter(c *catalog.Catalog) *Printer {
	return &Printer{catalog: c, names: map[query.Slot]string{}, counts: map[string]int{}}
}

// Block is a line with some texts indented under it.
func Block(head string, body ...string) string {
	for _, text := range body {
		if text != "" {
			head += "\n  " + strings.ReplaceAll(text, "\n", "\n  ")
		}
	}
	return head
}

// Mark is the text if on is set, and otherwise empty.
func Mark(on bool, text string) string {
	if on {
		return text
	}
	return ""
}

// List prints each item, with commas between.
func List[T any](items []T, show func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = show(item)
	}
	return strings.Join(texts, ", ")
}

// NameSlots names the slots that a tree's scans fill. It must come before anything that reads them is printed.
func (p *Printer) NameSlots(tree query.Node) {
	query.Walk(tree, func(n query.Node) {
		scan, ok := n.(*query.Scan)
		if !ok {
			return
		}
		_, table := p.catalog.Table(scan.Table)
		for _, read := range scan.Columns {
			if p.names[read.Slot] != "" {
				continue
			}
			var name string
			if read.Def != nil {
				name = scan.Def.Name.Name + "." + read.Def.Name
			} else {
				name = table.Name.Name + "." + table.ColumnByID(read.Column).Name
			}
			p.counts[name]++
			p.names[read.Slot] = name + Mark(p.counts[name] > 1, "#"+strconv.Itoa(p.counts[name]))
		}
	})
}

// Ref prints a slot.
func (p *Printer) Ref(ref query.Ref) string {
	if p.names[ref.Slot] == "" {
		p.counts["v"]++
		p.names[ref.Slot] = "v" + strconv.Itoa(p.counts["v"])
	}
	return p.names[ref.Slot]
}

// Expr prints an expression. A subquery takes several lines.
func (p *Printer) Expr(e query.Expr) string {
	switch e := e.(type) {
	case query.Ref:
		return p.Ref(e)
	case query.Param:
		return "$" + strconv.Itoa(e.Index)
	case *query.Const:
		return constant(e)
	case *query.Exists:
		return "exists(" + Block("", Block("", p.Node(e.Query))[1:]) + ")"
	case *query.Call:
		return p.call(e)
	}
	return "none"
}

func constant(c *query.Const) string {
	switch {
	case c.IsSet:
		return fmt.Sprintf("%s", c.Set)
	case c.Value == nil:
		return "null"
	case c.Of.Is(catalog.Boolean):
		return strconv.FormatBool(c.Value.IsTrue())
	case c.Of.Numeric():
		return string(c.Value)
	}
	return "'" + string(c.Value) + "'"
}

func (p *Printer) call(c *query.Call) string {
	switch c.Op {
	case query.OpAnd, query.OpOr, query.OpEq, query.OpNe, query.OpLt, query.OpLe, query.OpGt, query.OpGe,
		query.OpLike, query.OpILike, query.OpIn, query.OpAdd, query.OpSub, query.OpMul, query.OpDiv:
		operands := make([]string, len(c.Args))
		for i, arg := range c.Args {
			operands[i] = p.Expr(arg)
		}
		return "(" + strings.Join(operands, fmt.Sprintf(" %v ", c.Op)) + ")"
	case query.OpCast, query.OpConvert:
		return fmt.Sprintf("%v(%s as %s)", c.Op, p.Expr(c.Args[0]), c.Of)
	}
	return fmt.Sprintf("%v(%s)", c.Op, List(c.Args, p.Expr))
}

// SortKey prints a term of an order. It says where nulls go only if that is not the default.
func (p *Printer) SortKey(key query.SortKey) string {
	return p.Expr(key.Expr) + Mark(key.Desc, " desc") +
		Mark(key.NullsFirst && !key.Desc, " nulls first") + Mark(!key.NullsFirst && key.Desc, " nulls last")
}

// Node prints a tree, without the projections that add nothing.
func (p *Printer) Node(n query.Node) string {
	if project, ok := n.(*query.Project); ok && len(project.Columns) == 0 {
		return p.Node(project.Input)
	}
	text := p.Head(n)
	for _, input := range query.Inputs(n) {
		text = Block(text, p.Node(input))
	}
	return text
}

// Head prints a node without its inputs.
func (p *Printer) Head(n query.Node) string {
	p.NameSlots(n)
	switch n := n.(type) {
	case *query.Scan:
		source, table := p.catalog.Table(n.Table)
		if n.Def != nil {
			return "scan " + source.Name + "." + n.Def.Name.Name
		}
		return "scan " + source.Name + "." + table.Name.Name
	case *query.Values:
		return "values " + List(n.Rows, p.Row)
	case *query.Filter:
		return "filter " + Mark(n.Rule, "by rule ") + p.Expr(n.Cond)
	case *query.Project:
		return "project " + List(n.Columns, func(c query.Computed) string { return p.Ref(c.Ref) + " = " + p.Expr(c.Expr) })
	case *query.Join:
		return [...]string{"inner", "left", "full"}[n.Kind] + " join on " + p.Expr(n.On)
	case *query.Aggregate:
		return "aggregate " + cmp.Or(List(n.Calls, p.aggregateCall), "nothing") + Mark(len(n.Keys) > 0, " by "+List(n.Keys, p.Ref))
	case *query.Window:
		return "window " + List(n.Calls, p.aggregateCall) + " per " + p.Row(n.Partition) + " by (" + List(n.Order, p.SortKey) + ")"
	case *query.SetOp:
		return string(n.Kind) + Mark(n.All, " ALL") + " into " + List(n.Columns, p.Ref)
	case *query.Sort:
		return "sort " + List(n.Keys, p.SortKey)
	case *query.Limit:
		if n.Fence {
			return "fence"
		}
		return "limit " + p.Expr(n.Count) + Mark(n.Offset != nil, " offset "+p.Expr(n.Offset)) + Mark(len(n.Per) > 0, " per "+List(n.Per, p.Expr))
	}
	return fmt.Sprintf("%T", n)
}

// Row prints expressions in parentheses.
func (p *Printer) Row(row []query.Expr) string { return "(" + List(row, p.Expr) + ")" }

func (p *Printer) aggregateCall(c query.AggregateCall) string {
	arg := "*"
	if c.Arg != nil {
		arg = Mark(c.Distinct, "distinct ") + p.Expr(c.Arg)
	}
	return fmt.Sprintf("%s = %v(%s)", p.Ref(c.Ref), c.Func, arg)
}

// Shapes and PageParts name the values of query.Shape and query.PagePart.
var (
	Shapes    = [...]string{"many", "one", "summary", "page"}
	PageParts = [...]string{"", " (each row)", " (first row)", " (last row)", " (has more)", " (total)"}
)

// Object prints a selection, a field a line.
func (p *Printer) Object(object *query.Object) string {
	lines := make([]string, len(object.Fields))
	for i, field := range object.Fields {
		head := field.Name + Mark(field.NonNull, "!") + PageParts[field.Page] + ":"
		switch {
		case field.Err != nil:
			lines[i] = fmt.Sprintf("%s %s: %s", head, field.Err.Code, field.Err.Message)
		case field.Nest != nil:
			lines[i] = head + " " + p.nest(field.Nest)
		case field.Object != nil:
			lines[i] = Block(head, p.Object(field.Object))
		default:
			lines[i] = head + " " + p.Expr(field.Value) + Mark(field.OrElse != nil, " or else "+string(field.OrElse))
		}
	}
	return strings.Join(lines, "\n")
}

func (p *Printer) nest(nest *query.Nest) string {
	from := p.Node(nest.From)
	head := Shapes[nest.Shape] + Mark(nest.Size != nil, " of "+p.Expr(nest.Size)) + Mark(nest.Backward, " backward")
	if len(nest.ParentKeys) > 0 {
		head += " where " + p.Row(nest.ChildKeys) + " = " + p.Row(nest.ParentKeys)
	}
	return Block(head, Block("from", from), p.Object(nest.Object))
}
