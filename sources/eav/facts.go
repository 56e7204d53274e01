package eav

import (
	"context"
	"fmt"

	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

const (
	// maxHeld bounds the bytes that one run holds, with cellBytes for each value besides its text.
	maxHeld   = 1 << 30
	cellBytes = 32
	// Past maxKeys entities, it is cheaper to read all the facts of the attributes than to look each entity up.
	maxKeys = 20_000
)

// fact is one row of a store.
type fact struct {
	value, unit, order scalar.Value
	// unreadable is set where the inner source could not read the value.
	unreadable bool
	// next is the place of another fact of the same cell, counted from 1.
	next int32
}

// factOf reads a row of all the columns of a storeScan.
func (s *store) factOf(row []scalar.Value) fact {
	rest := row[len(s.entity)+1:]
	f := fact{value: rest[0]}
	if s.unit != nil {
		f.unit = rest[1]
	}
	if s.order != nil {
		f.order = rest[len(rest)-1]
	}
	return f
}

// factRead reads, from one store, the attributes that the rows of one scan show.
type factRead struct {
	scan  *pivotScan
	store *store
	// key holds the indexes of the columns of the rows that name an entity.
	key []int
	// places numbers the attributes, by their ids.
	places map[string]int
	ids    []string
	// some reads the facts of the entities in its arguments, and all those of every entity.
	some, all sources.Statement
}

func (r *factRead) place(a *attribute) int {
	if _, ok := r.places[a.id]; !ok {
		r.places[a.id] = len(r.ids)
		r.ids = append(r.ids, a.id)
	}
	return r.places[a.id]
}

func (r *factRead) compile(in inner) (err error) {
	scan := r.store.scan(&query.Slots{})
	wanted, columns := among(scan.attribute, r.ids), query.Outputs(scan.Scan)
	if r.all, err = in.compile(query.Where(scan.Scan, wanted), columns...); err != nil {
		return err
	}
	r.some, err = in.compile(query.Where(scan.Scan, amongArgs(scan.entity), wanted), columns...)
	return err
}

func (r *factRead) run(ctx context.Context, rows *heldRows) (*heldFacts, error) {
	held := &heldFacts{factRead: r, memory: &rows.memory, entities: map[string]int32{}, entityOfRow: make([]int32, rows.count)}
	args, key := make([]query.Arg, len(r.key)), make([]scalar.Value, len(r.key))
	for row := range rows.count {
		for i, column := range r.key {
			key[i] = rows.cells[row*rows.width+column]
		}
		var named bool
		held.scratch, named = appendKey(held.scratch[:0], r.store.entity, key)
		if !named {
			held.entityOfRow[row] = -1
			continue
		}
		entity, seen := held.entities[string(held.scratch)]
		if !seen {
			entity = int32(len(held.entities))
			held.entities[string(held.scratch)] = entity
			for i := range args {
				args[i].Set = append(args[i].Set, key[i])
			}
		}
		held.entityOfRow[row] = entity
	}
	if err := held.memory.spend(4 * len(held.entities) * len(r.ids)); err != nil || len(held.entities) == 0 {
		return held, err
	}
	held.heads = make([]int32, len(held.entities)*len(r.ids))
	if len(held.entities) > maxKeys {
		return held, r.all.Run(ctx, nil, held)
	}
	return held, r.some.Run(ctx, args, held)
}

// heldFacts is a Sink that files the facts of some entities.
type heldFacts struct {
	*factRead
	memory   *memory
	entities map[string]int32
	// entityOfRow is -1 for a row that an outer join has left without an entity.
	entityOfRow []int32
	// heads has, for each attribute of each entity, the place of one of its facts, counted from 1.
	heads      []int32
	facts      []fact
	scratch    []byte
	unreadable bool
}

func (h *heldFacts) Unreadable(column int) {
	h.unreadable = h.unreadable || column == len(h.store.entity)+1
}

func (h *heldFacts) Row(row []scalar.Value) error {
	f := h.store.factOf(row)
	f.unreadable, h.unreadable = h.unreadable, false
	var named bool
	h.scratch, named = appendKey(h.scratch[:0], h.store.entity, row)
	entity, wanted := h.entities[string(h.scratch)]
	place, shown := h.places[string(row[len(h.store.entity)])]
	if !named || !wanted || !shown {
		return nil
	}
	head := &h.heads[int(entity)*len(h.ids)+place]
	f.value, f.unit, f.order, f.next = h.memory.keep(f.value), h.memory.keep(f.unit), h.memory.keep(f.order), *head
	h.facts = append(h.facts, f)
	*head = int32(len(h.facts))
	return h.memory.spend(0)
}

// appendFacts appends the facts of one attribute in a row. It is false for a row that has no entity.
func (h *heldFacts) appendFacts(dst []fact, row, place int) ([]fact, bool) {
	entity := int(h.entityOfRow[row])
	if entity < 0 {
		return dst, false
	}
	for next := h.heads[entity*len(h.ids)+place]; next > 0; next = h.facts[next-1].next {
		dst = append(dst, h.facts[next-1])
	}
	return dst, true
}

// heldRows is a Sink that keeps rows until their facts have been read.
type heldRows struct {
	memory
	width, count int
	cells        []scalar.Value
	// unreadable marks places in cells.
	unreadable map[int]bool
}

func (h *heldRows) Unreadable(column int) {
	if h.unreadable == nil {
		h.unreadable = map[int]bool{}
	}
	h.unreadable[len(h.cells)+column] = true
}

func (h *heldRows) Row(values []scalar.Value) error {
	for _, value := range values {
		h.cells = append(h.cells, h.keep(value))
	}
	h.count++
	return h.spend(0)
}

// memory copies values into few allocations, and counts them.
type memory struct {
	chunk []byte
	spent int
}

func (m *memory) keep(value scalar.Value) scalar.Value {
	m.spent += len(value) + cellBytes
	if value == nil {
		return nil
	}
	if m.chunk == nil || len(value) > cap(m.chunk)-len(m.chunk) {
		const least, most = 512, 1 << 20
		m.chunk = make([]byte, 0, max(len(value), min(max(2*cap(m.chunk), least), most)))
	}
	start := len(m.chunk)
	m.chunk = append(m.chunk, value...)
	return m.chunk[start:len(m.chunk):len(m.chunk)]
}

func (m *memory) spend(bytes int) error {
	m.spent += bytes
	if m.spent <= maxHeld {
		return nil
	}
	limit := &query.Error{Code: query.LimitExceeded, Message: fmt.Sprintf("pivoting these rows takes more than %d MB: filter them, or ask for fewer", maxHeld>>20)}
	return sources.Invalid.Wrap(limit)
}
