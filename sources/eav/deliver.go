package eav

import (
	"cmp"
	"context"
	"slices"

	"qis/catalog"
	"qis/query/scalar"
	"qis/sources"
)

// deliver gives the sink each held row, with its facts in their columns.
func (s *statement) deliver(ctx context.Context, rows *heldRows, facts map[*factRead]*heldFacts, sink sources.Sink) error {
	values := make([]scalar.Value, len(s.outputs))
	var cell []fact
	for row := range rows.count {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, out := range s.outputs {
			readable := true
			if out.read == nil {
				place := row*rows.width + out.index
				values[i], readable = rows.cells[place], !rows.unreadable[place]
			} else {
				var named bool
				var err error
				cell, named = facts[out.read].appendFacts(cell[:0], row, out.index)
				if !named {
					values[i] = nil
				} else if values[i], readable, err = s.show(out.field, cell); err != nil {
					return err
				}
			}
			if !readable {
				sink.Unreadable(i)
			}
		}
		if err := sink.Row(values); err != nil {
			return err
		}
	}
	return nil
}

// show is the value of a field for an entity with some facts. It is false where they make none of the field's type.
func (s *statement) show(f field, facts []fact) (scalar.Value, bool, error) {
	if f.of.List {
		return s.showList(f, facts)
	}
	var only scalar.Value
	for _, fact := range facts {
		switch value := f.pick(fact); {
		case fact.unreadable && !f.unit:
			return nil, false, nil
		case value == nil:
		case only == nil:
			only = value
		case same(f.stored().Type, only, value):
		case f.countFound:
			return nil, false, s.connector.outgrown("an entity has several values of the attribute %s", f.id)
		default:
			return nil, false, nil
		}
	}
	return s.typed(f, only)
}

func (f field) pick(fact fact) scalar.Value {
	if f.unit {
		return fact.unit
	}
	return fact.value
}

// typed reads a stored value as the field's kind.
func (s *statement) typed(f field, stored scalar.Value) (scalar.Value, bool, error) {
	switch {
	case f.unit || !f.parsed():
		return stored, true, nil
	case blank(stored):
		return nil, true, nil
	}
	value := scalar.Fit(f.of.Kind, stored)
	if value == nil && f.kindFound {
		return nil, false, s.connector.outgrown("the attribute %s has a value that is no %s", f.id, f.of.Kind)
	}
	return value, value != nil, nil
}

// showList has an item for each fact: in the store's order if it has one, and else in that of the values.
// An attribute that was only found to have several values stays null where it has none.
func (s *statement) showList(f field, facts []fact) (scalar.Value, bool, error) {
	if len(facts) == 0 && f.countFound {
		return nil, true, nil
	}
	for i, fact := range facts {
		value, readable, err := s.typed(field{attribute: f.attribute}, fact.value)
		if err != nil || !f.unit && (!readable || fact.unreadable) {
			return nil, false, err
		}
		facts[i].value = value
	}
	slices.SortFunc(facts, func(a, b fact) int {
		return cmp.Or(compareIn(f.store.order, a.order, b.order), compare(f.of.Kind.Type(), a.value, b.value), compareIn(f.store.unit, a.unit, b.unit))
	})
	items := make([]scalar.Value, len(facts))
	for i, fact := range facts {
		items[i] = f.pick(fact)
	}
	return scalar.AppendList(nil, items), true, nil
}

func compareIn(c *column, a, b scalar.Value) int {
	if c == nil {
		return 0
	}
	return compare(c.Type, a, b)
}

// compare puts nulls last.
func compare(t catalog.Type, a, b scalar.Value) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	}
	return scalar.Comparer(t)(a, b)
}
