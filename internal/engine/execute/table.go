package execute

import (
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
