package wire

import (
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// Transaction asks for writes that are made together or not at all.
type Transaction struct {
	Writes []Write `json:"writes"`
}

// Write is a query.Write.
type Write struct {
	Kind         query.WriteKind `json:"kind"`
	Table        Node            `json:"table"`
	Columns      []query.Slot    `json:"columns,omitempty"`
	Rows         [][]Cell        `json:"rows,omitempty"`
	Where        *Expr           `json:"where,omitempty"`
	Check        *Expr           `json:"check,omitempty"`
	Returning    []query.Slot    `json:"returning,omitempty"`
	MostReturned int             `json:"mostReturned,omitempty"`
	Edits        []query.Edit    `json:"edits,omitempty"`
	Conflict     *Conflict       `json:"conflict,omitempty"`
	Keys         []query.Slot    `json:"keys,omitempty"`
}

// Conflict is a query.Conflict.
type Conflict struct {
	Columns []query.Slot `json:"columns"`
	Update  []query.Slot `json:"update,omitempty"`
	Visible Expr         `json:"visible"`
}

// Cell is a value to write, null, or the column's Default.
type Cell struct {
	Arg
	Default bool           `json:"default,omitempty"`
	From    *query.Earlier `json:"from,omitempty"`
}

// Committed is the answer to a Transaction that was.
type Committed struct {
	Written []Written `json:"written"`
}

// Written is a sources.Written.
type Written struct {
	Count      int64       `json:"count"`
	Rows       [][]*string `json:"rows,omitempty"`
	Unreadable []int       `json:"unreadable,omitempty"`
}

// EncodeWrite puts a repaired write in the protocol's form.
func EncodeWrite(w *query.Write) (Write, error) {
	e := &encoder{}
	cell := func(c query.Cell) Cell { return Cell{e.arg(query.Arg{Value: c.Value}, false), c.Default, c.From} }
	sent := Write{
		Kind: w.Kind, Table: e.node(w.Table), Where: e.optional(w.Where), Check: e.optional(w.Check),
		Columns: slotsOf(w.Columns), Rows: each(w.Rows, func(row []query.Cell) []Cell { return each(row, cell) }),
		Returning: slotsOf(w.Returning), MostReturned: w.MostReturned, Edits: w.Edits, Keys: slotsOf(w.Keys),
	}
	if w.Conflict != nil {
		sent.Conflict = &Conflict{slotsOf(w.Conflict.Columns), slotsOf(w.Conflict.Update), e.expr(w.Conflict.Visible)}
	}
	return sent, e.err
}

// Bind checks a write from anyone, as Tree.Bind does a tree. It takes the result's slots from slots.
func (w *Write) Bind(tables Tables, slots *query.Slots) (*query.Mutation, error) {
	b := newBinder(tables, nil)
	b.Slots = slots
	shapes := map[query.WriteKind]bool{
		query.Insert: w.Where == nil || w.Conflict != nil,
		query.Invoke: w.Where == nil && len(w.Rows)+len(w.Columns) == 0,
		query.Update: w.Where != nil && len(w.Rows) == 1 && len(w.Columns) > 0,
		query.Delete: w.Where != nil && w.Check == nil && len(w.Rows)+len(w.Columns) == 0,
	}
	ofItsKind := (w.Kind == query.Insert || w.Conflict == nil && len(w.Keys) == 0) && (w.Edits == nil || w.Kind == query.Update && len(w.Edits) == len(w.Columns))
	if !b.require(w.Table.Kind == scanKind && shapes[w.Kind] && ofItsKind, "a write is an insert of rows, an update or a delete where a condition holds, or a call") {
		return nil, b.err
	}
	scan, own := b.scan(&w.Table)
	m, s := &query.Mutation{Kind: w.Kind, Table: scan, Returning: b.refs(w.Returning, own)}, &scope{row: own}
	if w.Where != nil {
		m.Where = b.condition(w.Where, s)
	}
	if w.Check != nil {
		m.Check = b.condition(w.Check, s)
	}
	m.Keys = b.refs(w.Keys, own)
	if w.Conflict != nil {
		scan.Unique = b.columnIDs(scan, w.Conflict.Columns, own)
		m.Conflict = &query.OnConflict{Update: b.columnIDs(scan, w.Conflict.Update, own), Visible: b.condition(&w.Conflict.Visible, s)}
		b.require(len(scan.Unique) > 0, "an upsert needs the columns of a constraint")
	}
	set := b.refs(w.Columns, own)
	for i, id := range b.columnIDs(scan, w.Columns, own) {
		assigned := query.Assigned{Column: id, Of: set[i].Of}
		if w.Edits != nil {
			assigned.Edit = w.Edits[i]
		}
		var applies bool
		set[i].Of, applies = assigned.Edit.Operand(assigned.Of)
		b.require(applies, "there is no edit %.40q of a %s", assigned.Edit, assigned.Of)
		m.Set = append(m.Set, assigned)
	}
	for i := 0; i < len(w.Rows) && b.require(len(w.Rows[i]) == len(set), "a row has %d values for %d columns", len(w.Rows[i]), len(set)); i++ {
		m.Rows = append(m.Rows, b.cells(w.Rows[i], set, w.Kind))
	}
	if err := b.finish(); err != nil {
		return nil, err
	}
	_, err := b.Args(nil)
	return m, err
}

// columnIDs is nil after a mistake.
func (b *binder) columnIDs(scan *query.Scan, slots []query.Slot, own row) []catalog.ID {
	refs := b.refs(slots, own)
	if b.err != nil {
		return nil
	}
	return query.Map(refs, func(ref query.Ref) catalog.ID {
		return scan.Columns[slices.IndexFunc(scan.Columns, func(c query.ScanColumn) bool { return c.Ref == ref })].Column
	})
}

func (b *binder) cells(sent []Cell, columns []query.Ref, kind query.WriteKind) []query.Expr {
	values := make([]query.Expr, len(sent))
	for i, cell := range sent {
		if cell.Default {
			b.require(kind == query.Insert, "only an insert can leave a value to the source")
			continue
		}
		if cell.From != nil {
			values[i] = query.EarlierValue{Earlier: *cell.From, Of: columns[i].Of}
			continue
		}
		arg, err := cell.read(Param{Type: columns[i].Of})
		b.require(err == nil, "%v", err)
		values[i] = &query.Const{Arg: arg, Of: columns[i].Of}
	}
	return values
}

// EncodeWritten puts the results of a transaction in the protocol's form.
func EncodeWritten(results []sources.Written) Committed {
	text := func(v scalar.Value) *string {
		if v == nil {
			return nil
		}
		return new(string(v))
	}
	return Committed{each(results, func(w sources.Written) Written {
		return Written{w.Count, each(w.Rows, func(row []scalar.Value) []*string { return each(row, text) }), w.Unreadable}
	})}
}

// Results is false for an answer that is not one to the writes.
func (c Committed) Results(writes []*query.Write) (results []sources.Written, ok bool) {
	if len(c.Written) != len(writes) {
		return nil, false
	}
	for i, sent := range c.Written {
		columns, result := writes[i].Returning, sources.Written{Count: sent.Count, Unreadable: sent.Unreadable}
		if sent.Count < 0 || slices.ContainsFunc(sent.Unreadable, func(i int) bool { return i < 0 || i >= len(columns) }) {
			return nil, false
		}
		for _, row := range sent.Rows {
			if len(row) != len(columns) {
				return nil, false
			}
			values := make([]scalar.Value, len(row))
			for j, text := range row {
				if text == nil {
					continue
				}
				values[j] = scalar.Text(*text)
				if !plausible(columns[j].Of, values[j]) {
					return nil, false
				}
			}
			result.Rows = append(result.Rows, values)
		}
		results = append(results, result)
	}
	return results, true
}
