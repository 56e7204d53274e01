package execute

import (
	"unsafe"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// key makes hash keys from expressions.
type key struct {
	parts []evaluator
	types []catalog.Type
	// plain is the slot of a key that is one integer or text, and so is its own hash key, or -1.
	plain query.Slot
}

func (c *compiler) key(exprs []query.Expr) key {
	k := key{parts: c.exprs(exprs), types: query.Map(exprs, query.Expr.Type), plain: -1}
	if len(exprs) == 1 {
		if ref, ok := exprs[0].(query.Ref); ok && ref.Of.Is(catalog.Int, catalog.BigInt, catalog.String, catalog.UUID) {
			k.plain = ref.Slot
		}
	}
	return k
}

// values evaluates the parts for the current row, into buffer if they fit.
func (k *key) values(f *frame, buffer []scalar.Value) ([]scalar.Value, error) {
	for _, part := range k.parts {
		v, err := part(f)
		if err != nil {
			return nil, err
		}
		buffer = append(buffer, v)
	}
	return buffer, nil
}

// join is the key of values that are not null, valid until the frame makes another. It is never nil.
func (k *key) join(f *frame, values []scalar.Value) []byte {
	if len(values) == 1 {
		return scalar.Normal(k.types[0], values[0])
	}
	return k.joinWithNulls(f, values)
}

func (k *key) joinWithNulls(f *frame, values []scalar.Value) []byte {
	f.key = append(f.key[:0], '|')
	for i, v := range values {
		f.key = scalar.AppendKey(f.key, k.types[i], v)
	}
	return f.key
}

// grouping is the key of the current row, in which null equals null.
func (k *key) grouping(f *frame) ([]byte, error) {
	var buffer [4]scalar.Value
	values, err := k.values(f, buffer[:0])
	return k.joinWithNulls(f, values), err
}

// matching is the key of the current row, or nil where a null in it matches nothing.
func (k *key) matching(f *frame) ([]byte, error) {
	if k.plain >= 0 {
		return f.slots[k.plain], nil
	}
	var buffer [4]scalar.Value
	values, err := k.values(f, buffer[:0])
	if err != nil || hasNull(values) {
		return nil, err
	}
	return k.join(f, values), nil
}

// collect inserts the current row's key in g, and appends a new one to the arguments in sets.
// The group is -1 for a key with a null.
func (k *key) collect(f *frame, g *groups, sets []int) (int, error) {
	var buffer [4]scalar.Value
	values, err := k.values(f, buffer[:0])
	if err != nil || hasNull(values) {
		return -1, err
	}
	group, added, err := g.insert(f, k.join(f, values))
	if added {
		for i, set := range sets {
			f.args[set].Set = append(f.args[set].Set, f.keep(values[i]))
		}
	}
	if added && err == nil && len(sets) > 0 && group%keysPerCharge == keysPerCharge-1 {
		// A key is in its set, and for a time also in the statement that takes the set.
		err = f.hold(keysPerCharge * len(sets) * (int(unsafe.Sizeof(values[0])) + 2*len(values[0])))
	}
	return group, err
}

const keysPerCharge = 1024

// keep copies a value into a block that it shares with others, to save an allocation for each.
func (f *frame) keep(v scalar.Value) scalar.Value {
	if len(v) >= cap(f.kept)-len(f.kept) {
		f.kept = make([]byte, 0, max(len(v), min(max(2*cap(f.kept), 512), 1<<16)))
	}
	start := len(f.kept)
	f.kept = append(f.kept, v...)
	return f.kept[start:len(f.kept):len(f.kept)]
}

func hasNull(values []scalar.Value) bool {
	for _, v := range values {
		if v == nil {
			return true
		}
	}
	return false
}
