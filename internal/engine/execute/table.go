package execute

import (
	"bytes"
	"hash/maphash"
	"slices"

	"qis/query"
	"qis/query/scalar"
)

// table holds rows in two flat arrays, which the garbage collector need not look into.
type table struct {
	data []byte
	// ends holds where each cell ends in data, with nullCell set for a null.
	ends  []uint32
	count int
	// charged is how many of its bytes the run has been told of.
	charged int
}

const nullCell = 1 << 31

// add copies some slots of the current row.
func (t *table) add(f *frame, columns []query.Ref) error {
	data, ends := t.data, t.ends
	if data == nil {
		data = make([]byte, 0, 256) // an empty cell must not slice to nil
	}
	for _, column := range columns {
		v := f.slots[column.Slot]
		data = append(data, v...)
		ends = append(ends, cellEnd(data, v))
	}
	t.data, t.ends = data, ends
	return t.endRow(f)
}

func (t *table) addCell(v scalar.Value) {
	if t.data == nil {
		t.data = make([]byte, 0, 256)
	}
	t.data = append(t.data, v...)
	t.ends = append(t.ends, cellEnd(t.data, v))
}

func cellEnd(data []byte, v scalar.Value) uint32 {
	if v == nil {
		return uint32(len(data)) | nullCell
	}
	return uint32(len(data))
}

func (t *table) endRow(f *frame) error {
	const step, rowOverhead = 1 << 16, 16
	t.count++
	size := len(t.data) + 4*len(t.ends) + rowOverhead*t.count
	if size-t.charged < step {
		return nil
	}
	err := f.hold(size - t.charged)
	if err == nil {
		t.charged = size
	}
	return err
}

// addCells copies some cells of a row that a source has given.
func (t *table) addCells(f *frame, values []scalar.Value, places []int) error {
	data, ends := t.data, t.ends
	if data == nil {
		data = make([]byte, 0, 256)
	}
	for _, place := range places {
		data = append(data, values[place]...)
		ends = append(ends, cellEnd(data, values[place]))
	}
	t.data, t.ends = data, ends
	return t.endRow(f)
}

// free empties the table, and gives back what it was charged for. It keeps arrays too small to have been charged.
func (t *table) free(f *frame) {
	if t.charged == 0 {
		t.reset()
		return
	}
	f.free(t.charged)
	*t = table{}
}

func (t *table) cell(i int) scalar.Value {
	end := t.ends[i]
	if end&nullCell != 0 {
		return nil
	}
	start := uint32(0)
	if i > 0 {
		start = t.ends[i-1] &^ nullCell
	}
	return t.data[start:end:end]
}

// load makes a row the current one.
func (t *table) load(f *frame, row int, columns []query.Ref) {
	first := row * len(columns)
	for i, column := range columns {
		f.slots[column.Slot] = t.cell(first + i)
	}
}

// each makes every row the current one in turn.
func (t *table) each(f *frame, columns []query.Ref, emit func() error) error {
	for row := range t.count {
		t.load(f, row, columns)
		if err := emit(); err != nil {
			return err
		}
	}
	return nil
}

func (t *table) reset() { *t = table{data: t.data[:0], ends: t.ends[:0]} }

func clearSlots(f *frame, columns []query.Ref) {
	for _, column := range columns {
		f.slots[column.Slot] = nil
	}
}

// groups numbers distinct keys from 0, and can chain rows to each.
type groups struct {
	keys    table
	buckets []int32 // a group plus 1, by open addressing
	// first and last are by group, and next by row of rows. -1 ends a chain.
	first, last, next []int32
	rows              table
}

var hashSeed = maphash.MakeSeed()

// find is the group of a key, or -1.
func (g *groups) find(key []byte) int {
	if len(g.buckets) == 0 {
		return -1
	}
	return int(*g.bucket(key)) - 1
}

func (g *groups) bucket(key []byte) *int32 {
	mask := uint64(len(g.buckets) - 1)
	for i := maphash.Bytes(hashSeed, key); ; i++ {
		if bucket := &g.buckets[i&mask]; *bucket == 0 || bytes.Equal(g.keys.cell(int(*bucket)-1), key) {
			return bucket
		}
	}
}

// insert is the group of a key, and whether the key is new.
func (g *groups) insert(f *frame, key []byte) (group int, added bool, err error) {
	if 2*g.keys.count >= len(g.buckets) {
		g.buckets = make([]int32, max(64, 2*len(g.buckets)))
		for i := range g.keys.count {
			*g.bucket(g.keys.cell(i)) = int32(i + 1)
		}
	}
	bucket := g.bucket(key)
	if *bucket != 0 {
		return int(*bucket) - 1, false, nil
	}
	g.keys.addCell(key)
	err = g.keys.endRow(f)
	*bucket = int32(g.keys.count)
	g.first, g.last = append(g.first, -1), append(g.last, -1)
	return g.keys.count - 1, true, err
}

// chain adds the current row to the end of a group, or to none if that is -1.
func (g *groups) chain(f *frame, group int, columns []query.Ref) error {
	row := int32(g.rows.count)
	g.next = append(g.next, -1)
	switch {
	case group < 0:
	case g.first[group] < 0:
		g.first[group], g.last[group] = row, row
	default:
		g.next[g.last[group]], g.last[group] = row, row
	}
	return g.rows.add(f, columns)
}

// sortChains puts the rows of each group in order.
func (g *groups) sortChains(compare func(a, b int32) int) {
	chain := make([]int32, 0, 64)
	for group, row := range g.first {
		for chain = chain[:0]; row >= 0; row = g.next[row] {
			chain = append(chain, row)
		}
		if slices.IsSortedFunc(chain, compare) {
			continue
		}
		slices.SortFunc(chain, compare)
		g.first[group], g.last[group] = chain[0], chain[len(chain)-1]
		for i, next := range append(chain[1:], -1) {
			g.next[chain[i]] = next
		}
	}
}

// firstRow starts the chain of a key. It is -1 for a key with no rows, or a nil key.
func (g *groups) firstRow(key []byte) int32 {
	if key == nil {
		return -1
	}
	if group := g.find(key); group >= 0 {
		return g.first[group]
	}
	return -1
}

// free gives back the memory of groups that will not be used again.
func (g *groups) free(f *frame) { f.free(g.keys.charged + g.rows.charged) }

func (g *groups) reset() {
	g.keys.reset()
	g.rows.reset()
	clear(g.buckets)
	g.first, g.last, g.next = g.first[:0], g.last[:0], g.next[:0]
}
