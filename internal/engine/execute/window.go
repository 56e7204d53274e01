package execute

import (
	"errors"
	"slices"

	"qis/internal/engine/plan"
	"qis/query"
)

// window is a query.Window made ready to run.
type window struct {
	*query.Window
	// held are the slots that each row keeps: those that later steps read, and those that the calls do.
	held      []query.Ref
	partition key
	keys      []evaluator
	orders    []query.Order
	calls     []windowCall
}

type windowCall struct {
	aggregateCall
	extra []evaluator
}

// partition is the rows of one partition, in order.
type partition struct {
	*window
	frame *frame
	table *table
	rows  []int
	// ties numbers the runs of rows that the order ties. starts has where each run starts, and then the end of the last.
	ties, starts []int
}

func (c *compiler) window(n *query.Window, op *plan.Local, input operator) operator {
	w := &window{
		Window: n, held: query.AddRefs(op.Columns, query.Reads(query.Exprs(n)...)...), partition: c.key(n.Partition),
		keys:   query.Map(n.Order, func(key query.SortKey) evaluator { return c.expr(key.Expr) }),
		orders: query.Map(n.Order, c.ordering),
	}
	for _, call := range n.Calls {
		w.calls = append(w.calls, windowCall{c.aggregateCall(call, op.Ranks), c.exprs(call.Extra)})
		if rank := op.Ranks[call.Slot]; rank != nil {
			w.held = query.AddRefs(w.held, query.Reads(rank)...)
		}
	}
	return func(f *frame, emit func() error) error {
		var all groups
		var keys table
		defer all.free(f)
		defer keys.free(f)
		err := input(f, func() error { return w.hold(f, &all, &keys) })
		for group := 0; group < len(all.first) && err == nil; group++ {
			err = w.arrange(f, &all, &keys, group).emit(emit)
		}
		return err
	}
}

func (w *window) hold(f *frame, all *groups, keys *table) error {
	key, err := w.partition.grouping(f)
	if err != nil {
		return err
	}
	group, _, err := all.insert(f, key)
	if err != nil {
		return err
	}
	for _, evaluate := range w.keys {
		v, err := evaluate(f)
		if err != nil {
			return err
		}
		keys.addCell(v)
	}
	return errors.Join(keys.endRow(f), all.chain(f, group, w.held))
}

func (w *window) arrange(f *frame, all *groups, keys *table, group int) *partition {
	p := &partition{window: w, frame: f, table: &all.rows}
	for row := all.first[group]; row >= 0; row = all.next[row] {
		p.rows = append(p.rows, int(row))
	}
	compare := func(a, b int) int { return compareKeys(w.orders, keys, a, b) }
	slices.SortStableFunc(p.rows, compare)
	for i, row := range p.rows {
		if i == 0 || compare(p.rows[i-1], row) != 0 {
			p.starts = append(p.starts, i)
		}
		p.ties = append(p.ties, len(p.starts)-1)
	}
	p.starts = append(p.starts, len(p.rows))
	return p
}

func (p *partition) load(i int) { p.table.load(p.frame, p.rows[i], p.held) }

func (p *partition) emit(emit func() error) error {
	// A frame that ends with the partition only grows if the rows are taken from the last.
	backward := p.Frame.End == query.Unbounded && p.Frame.Start != -query.Unbounded
	place := func(i int) int {
		if backward {
			return len(p.rows) - 1 - i
		}
		return i
	}
	var results table
	defer results.free(p.frame)
	for c := range p.calls {
		if err := p.compute(&p.calls[c], place, &results); err != nil {
			return err
		}
	}
	for i := range p.rows {
		p.load(i)
		for c, call := range p.calls {
			p.frame.slots[call.Slot] = results.cell(c*len(p.rows) + place(i))
		}
		if err := emit(); err != nil {
			return err
		}
	}
	return nil
}

// compute adds the result of a call for each row.
func (p *partition) compute(call *windowCall, place func(int) int, results *table) error {
	var running runningAggregate
	defer running.held.free(p.frame)
	for i := range p.rows {
		v, err := p.result(call, place(i), &running)
		if err != nil {
			return err
		}
		results.addCell(v)
		if err := results.endRow(p.frame); err != nil {
			return err
		}
	}
	return nil
}
