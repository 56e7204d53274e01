package execute

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"qis/query"
	"qis/query/scalar"
)

func (c *compiler) values(n *query.Values) operator {
	rows := query.Map(n.Rows, c.exprs)
	return func(f *frame, emit func() error) error {
		for _, row := range rows {
			if err := assign(f, n.Columns, row, emit); err != nil {
				return err
			}
		}
		return nil
	}
}

// assign computes slots of the current row, and emits it.
func assign(f *frame, columns []query.Ref, values []evaluator, emit func() error) (err error) {
	for i, value := range values {
		if f.slots[columns[i].Slot], err = value(f); err != nil {
			return err
		}
	}
	return emit()
}

func (c *compiler) project(n *query.Project, input operator) operator {
	var columns []query.Ref
	var values []evaluator
	for _, column := range n.Columns {
		columns = append(columns, column.Ref)
		values = append(values, c.expr(column.Expr))
	}
	return func(f *frame, emit func() error) error {
		return input(f, func() error { return assign(f, columns, values, emit) })
	}
}

// filter stops at the first condition that is not true. A row rule comes first, so nothing else is computed on a hidden row.
func (c *compiler) filter(n *query.Filter, input operator) operator {
	conditions := c.exprs(query.Conjuncts(n.Cond))
	return func(f *frame, emit func() error) error {
		return input(f, func() error {
			doubtful := f.doubtful
			f.doubtful = nil
			for _, condition := range conditions {
				if holds, err := condition(f); err != nil || !holds.IsTrue() {
					return err
				}
			}
			if doubtful != nil {
				doubtful.giveNotices()
			}
			return emit()
		})
	}
}

func (c *compiler) sort(n *query.Sort, input operator, columns []query.Ref) operator {
	values := query.Map(n.Keys, func(key query.SortKey) evaluator { return c.expr(key.Expr) })
	orders := query.Map(n.Keys, c.ordering)
	return func(f *frame, emit func() error) error {
		var rows, keys table
		defer rows.free(f)
		defer keys.free(f)
		err := input(f, func() error {
			for _, value := range values {
				v, err := value(f)
				if err != nil {
					return err
				}
				keys.addCell(v)
			}
			return errors.Join(keys.endRow(f), rows.add(f, columns))
		})
		if err != nil {
			return err
		}
		order := make([]int, rows.count)
		for i := range order {
			order[i] = i
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(compareKeys(orders, &keys, a, b), a-b) })
		for _, row := range order {
			rows.load(f, row, columns)
			if err := emit(); err != nil {
				return err
			}
		}
		return nil
	}
}

// compareKeys orders two rows of a table that holds just their sort keys.
func compareKeys(orders []query.Order, keys *table, a, b int) int {
	for i, compare := range orders {
		if sign := compare(keys.cell(a*len(orders)+i), keys.cell(b*len(orders)+i)); sign != 0 {
			return sign
		}
	}
	return 0
}

func (c *compiler) ordering(key query.SortKey) query.Order {
	compare, null := comparer(key.As, key.Expr.Type()), 1
	if key.NullsFirst {
		null = -1
	}
	return func(a, b scalar.Value) int {
		switch {
		case a == nil && b == nil:
			return 0
		case a == nil:
			return null
		case b == nil:
			return -null
		case key.Desc:
			return compare(b, a)
		}
		return compare(a, b)
	}
}

func (c *compiler) limit(n *query.Limit, input operator) operator {
	if n.Count == nil && n.Offset == nil {
		return input
	}
	count, offset, per := c.rowCount(n.Count, math.MaxInt64), c.rowCount(n.Offset, 0), c.key(n.Per)
	return func(f *frame, emit func() error) error {
		keep, countErr := count(f)
		skip, offsetErr := offset(f)
		if err := errors.Join(countErr, offsetErr); err != nil || keep == 0 {
			return err
		}
		var partitions groups
		defer partitions.free(f)
		var seen []int64
		full := errors.New("this limit is reached")
		err := input(f, func() error {
			key, err := per.grouping(f)
			if err != nil {
				return err
			}
			partition, added, err := partitions.insert(f, key)
			if added {
				seen = append(seen, 0)
			}
			seen[partition]++
			position := seen[partition] - skip
			if err != nil || position < 1 || position > keep {
				return err
			}
			if err := emit(); err != nil || position < keep || len(n.Per) > 0 {
				return err
			}
			return full
		})
		if errors.Is(err, full) {
			return nil
		}
		return err
	}
}

func (c *compiler) rowCount(e query.Expr, otherwise int64) func(*frame) (int64, error) {
	if e == nil {
		return func(*frame) (int64, error) { return otherwise, nil }
	}
	value := c.expr(e)
	return func(f *frame) (int64, error) {
		v, err := value(f)
		if v == nil {
			return otherwise, err
		}
		return v.Int64(), err
	}
}
