package rest

import (
	"bytes"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources/files/format"
)

// test is a condition with its values.
type test struct {
	// places are those of its columns in the rows that it is given.
	places []int
	types  []catalog.Type
	// tuples are its distinct values, in the order in which they were given.
	tuples  [][]scalar.Value
	members map[string]bool
	scratch []byte
}

func newTest(places []int, types []catalog.Type) *test {
	return &test{places: places, types: types, members: map[string]bool{}}
}

func (s *statement) testOf(c condition, args []query.Arg) *test {
	t := newTest(c.columns, query.Map(c.columns, func(place int) catalog.Type { return s.table.Column(s.columns[place]).Type }))
	if !c.isSet {
		t.add(valueOf(c.values[0], args).Value)
		return t
	}
	for i := range valueOf(c.values[0], args).Set {
		t.add(query.Map(c.values, func(set query.Expr) scalar.Value { return valueOf(set, args).Set[i] })...)
	}
	return t
}

func (t *test) add(tuple ...scalar.Value) {
	var key []byte
	for i, value := range tuple {
		if value == nil {
			return
		}
		key = scalar.AppendKey(key, t.types[i], value)
	}
	if !t.members[string(key)] {
		t.members[string(key)] = true
		t.tuples = append(t.tuples, tuple)
	}
}

func (t *test) isEmpty() bool { return len(t.tuples) == 0 }

func (t *test) passes(row []scalar.Value) bool {
	t.scratch = t.scratch[:0]
	for i, place := range t.places {
		t.scratch = scalar.AppendKey(t.scratch, t.types[i], row[place])
	}
	return t.members[string(t.scratch)]
}

// rootTest is an empty test of some columns of the list's own rows, which the statement reads.
func (r *run) rootTest(columns ...string) *test {
	root := r.levels[0]
	places := query.Map(columns, func(name string) int { return root.cell(root.table.paths[name]) })
	return newTest(places, query.Map(columns, func(name string) catalog.Type { return root.Column(name).Type }))
}

// allowed gives the values that the conditions allow in some columns of the list's own rows, or nil if they allow any.
func (r *run) allowed(columns ...string) *test {
	var fewest *test
	for _, t := range r.tests {
		parts := query.Map(columns, func(name string) int {
			return slices.IndexFunc(t.places, func(place int) bool { return r.columns[place] == name })
		})
		if slices.Contains(parts, -1) {
			continue
		}
		narrowed := r.rootTest(columns...)
		for _, tuple := range t.tuples {
			narrowed.add(query.Map(parts, func(part int) scalar.Value { return tuple[part] })...)
		}
		if fewest == nil || len(narrowed.tuples) < len(fewest.tuples) {
			fewest = narrowed
		}
	}
	return fewest
}

// allowedKeys is allowed for the key, whose parts may each have a condition, or which the ids of parents may show.
func (r *run) allowedKeys() *test {
	key := r.levels[0].Key
	switch {
	case len(key) == 0:
		return nil
	case len(r.levels) > 1:
		return r.keysOfParents()
	}
	if keys := r.allowed(key...); keys != nil {
		return keys
	}
	var tuple []scalar.Value
	for _, name := range key {
		part := r.allowed(name)
		if part == nil || len(part.tuples) != 1 {
			return nil
		}
		tuple = append(tuple, part.tuples[0][0])
	}
	keys := r.rootTest(key...)
	keys.add(tuple...)
	return keys
}

func (r *run) keysOfParents() *test {
	if r.numbered || len(r.tests) == 0 {
		return nil
	}
	parents := r.tests[0]
	part := slices.IndexFunc(parents.places, func(place int) bool { return r.columns[place] == format.ParentColumn })
	keys := r.rootTest(r.levels[0].Key...)
	for _, tuple := range parents.tuples {
		id := tuple[part]
		for range r.levels[2:] {
			id = id[:max(0, bytes.LastIndexByte(id, idSeparator))]
		}
		if key, err := scalar.Parse(keys.types[0], string(id)); err == nil {
			keys.add(key)
		}
	}
	return keys
}
