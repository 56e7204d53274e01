package plan_test

import (
	"fmt"
	"strings"

	"qis/internal/engine/plan"
	"qis/internal/testkit/catalogtest"
	"qis/query"
)

var (
	block = catalogtest.Block
	mark  = catalogtest.Mark
)

// printer writes plans as indented text. What stands under "ask" is a source's statement, and all else runs in the gateway.
type printer struct{ *catalogtest.Printer }

func (p printer) object(object *plan.Object) string {
	var lines []string
	if object.Present != nil {
		lines = append(lines, "(null unless "+p.Ref(*object.Present)+")")
	}
	for _, field := range object.Fields {
		head := field.Name + catalogtest.PageParts[field.Page] + ":"
		switch {
		case field.Err != nil:
			lines = append(lines, fmt.Sprintf("%s %s: %s", head, field.Err.Code, field.Err.Message))
		case field.Nest != nil:
			lines = append(lines, head+" "+p.nest(field.Nest))
		case field.Object != nil:
			lines = append(lines, block(head, p.object(field.Object)))
		default:
			lines = append(lines, head+" "+p.Expr(field.Value))
		}
	}
	return strings.Join(lines, "\n")
}

func (p printer) nest(nest *plan.Nest) string {
	rows := p.op(nest.Rows)
	head := catalogtest.Shapes[nest.Shape]
	if len(nest.ParentKeys) > 0 {
		head += " where " + p.Row(nest.ChildKeys) + " = " + p.Row(nest.ParentKeys) + keysTo(nest.Sets)
	}
	head += mark(len(nest.Order) > 0, ", sorted by "+catalogtest.List(nest.Order, p.SortKey))
	return block(head, rows, p.object(nest.Object))
}

func keysTo(sets []int) string {
	return mark(len(sets) > 0, ", keys to "+catalogtest.List(sets, func(i int) string { return fmt.Sprint("$", i) }))
}

func (p printer) ops(ops []plan.Op) (texts []string) {
	for _, op := range ops {
		texts = append(texts, p.op(op))
	}
	return texts
}

// op prints a step's inputs before the step itself, since their scans name the slots.
func (p printer) op(op plan.Op) string {
	switch op := op.(type) {
	case *plan.Fetch:
		tree := p.Node(op.Statement.(statement).tree)
		head := "ask " + op.Source + " for (" + catalogtest.List(op.Columns, p.Ref) + ")" + mark(op.Screened, ", screened")
		return block(head, p.computed(op.Computed), tree)
	case *plan.Local:
		inputs := p.ops(op.Inputs)
		return block(p.Head(op.Node), inputs...)
	case *plan.Join:
		build, probe := p.op(op.Build), p.op(op.Probe)
		head := "hash join on " + p.Row(op.BuildKeys) + " = " + p.Row(op.ProbeKeys) + keysTo(op.Sets)
		head += mark(op.Residual != nil && !query.IsTrue(op.Residual), ", and "+p.Expr(op.Residual))
		return block(head, block("build"+mark(op.KeepBuild, ", keeping all"), build), block("probe"+mark(op.KeepProbe, ", keeping all"), probe))
	case *plan.Keys:
		from := p.op(op.From)
		return block("collect "+p.Row(op.Keys)+keysTo(op.Sets), from)
	case *plan.Index:
		from := p.op(op.From)
		return block("index by "+p.Row(op.Keys), from)
	case *plan.Dependent:
		return block("for each row", p.op(op.Rows))
	case *plan.Choose:
		return p.choose(op)
	case *plan.Check:
		return block("check", p.op(op.Rows))
	case plan.Sequence:
		return strings.Join(p.ops(op), "\n")
	}
	return fmt.Sprintf("%T", op)
}

func (p printer) choose(choice *plan.Choose) string {
	var options []string
	for _, option := range choice.Options {
		parts := []string{block("then", p.op(option.Then))}
		if option.Size != nil {
			parts = append([]string{block("count", p.op(option.Size))}, parts...)
		}
		if option.Whole != nil {
			parts = append(parts, block("or whole", p.op(option.Whole)))
		}
		options = append(options, block("option", parts...))
	}
	return block(fmt.Sprintf("choose, counting up to $%d", choice.Cap), options...)
}

func (p printer) computed(args []plan.ComputedArg) string {
	return catalogtest.List(args, func(arg plan.ComputedArg) string { return "with " + p.Expr(arg.Param) + " = " + p.Expr(arg.Expr) })
}

func (p printer) write(w *plan.Write) string {
	template := w.Template
	p.NameSlots(template.Table)
	keys := p.op(w.Keys)
	return block(string(template.Kind)+" "+w.Source+"."+template.Table.Def.Name.Name,
		keys,
		p.computed(w.Computed),
		mark(len(template.Columns) > 0, "set ("+catalogtest.List(template.Columns, p.Ref)+") to "+catalogtest.List(w.Cells, p.Row)),
		mark(template.Where != nil, "where "+p.Expr(template.Where)),
		mark(template.Check != nil, "check afterwards "+p.Expr(template.Check)),
		mark(len(template.Returning) > 0, "returning "+catalogtest.List(template.Returning, p.Ref)))
}
