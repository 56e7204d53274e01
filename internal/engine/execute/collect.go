package execute

import (
	"slices"

	"qis/query"
	"qis/query/scalar"
)

// collector is what string_agg and array_agg need beyond other aggregates.
// Each collected item is a run of cells: its value, its separator, and its sort keys.
type collector struct {
	// extra is the separator of string_agg, or the filter of array_agg.
	extra  evaluator
	keys   []evaluator
	orders []query.Order
}

func (c *compiler) collector(call query.AggregateCall) *collector {
	if !call.Func.Collects() {
		return nil
	}
	keys := query.Map(call.Order, func(key query.SortKey) evaluator { return c.expr(key.Expr) })
	return &collector{extra: c.expr(call.Extra[0]), keys: keys, orders: query.Map(call.Order, c.ordering)}
}

func (c *aggregateCall) collect(f *frame, states []accumulator, which int, held *aggregation) error {
	extra, err := c.collector.extra(f)
	if err != nil || c.Func == query.ArrayAgg && !extra.IsTrue() {
		return err
	}
	v, err := c.arg(f)
	if err != nil || v == nil && c.Func == query.StringAgg {
		return err
	}
	if isNew, err := c.isNew(f, v, which, held); !isNew || err != nil {
		return err
	}
	states[which].items = append(states[which].items, len(held.items.ends))
	held.items.addCell(v)
	held.items.addCell(extra)
	for _, key := range c.collector.keys {
		v, err := key(f)
		if err != nil {
			return err
		}
		held.items.addCell(v)
	}
	return held.items.endRow(f)
}

func (c *aggregateCall) collected(f *frame, items []int, cells *table) (scalar.Value, error) {
	const separator, firstKey = 1, 2
	if len(items) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(items, func(a, b int) int {
		for i, compare := range c.collector.orders {
			if sign := compare(cells.cell(a+firstKey+i), cells.cell(b+firstKey+i)); sign != 0 {
				return sign
			}
		}
		return 0
	})
	if c.Func == query.ArrayAgg {
		list := scalar.AppendList(nil, query.Map(items, cells.cell))
		return list, f.CheckLength(len(list))
	}
	text := scalar.Value{}
	for i, item := range items {
		if i > 0 {
			text = append(text, cells.cell(item+separator)...)
		}
		text = append(text, cells.cell(item)...)
	}
	return text, f.CheckLength(len(text))
}
