package execute

import (
	"slices"

	"qis/query"
	"qis/query/scalar"
)

// page is the rows of the connection being written, in the order in which they are shown.
type page struct {
	nest *nest
	rows []int
	more bool
}

func (w *writer) wholePage(f *field, held loaded, row int32) bool {
	size, err := f.nest.size(w.frame)
	if err != nil {
		return w.fail(f, err)
	}
	defer func(outer page) { w.page = outer }(w.page)
	w.page = page{nest: f.nest}
	for ; row >= 0 && int64(len(w.page.rows)) < size; row = held.next[row] {
		w.page.rows = append(w.page.rows, int(row))
	}
	w.page.more = row >= 0
	if f.nest.Backward {
		slices.Reverse(w.page.rows)
	}
	return w.inside(f, -1, f.nest.object)
}

func (w *writer) pagePart(f *field) bool {
	rows := w.page.rows
	load := func(row int) { w.loaded[w.page.nest.id].rows.load(w.frame, row, w.page.nest.Columns) }
	switch {
	case f.Page == query.HasMore:
		w.out, _ = f.encode(w.out, scalar.Bool(w.page.more))
		return true
	case f.Page == query.TotalCount:
		return w.total(f)
	case f.Page == query.EachRow:
		w.out = append(w.out, '[')
		for position, row := range rows {
			load(row)
			if !w.inside(f, position, f.object) {
				return false
			}
		}
		w.out = append(w.out, ']')
		return true
	case len(rows) == 0:
		return w.null(f)
	case f.Page == query.FirstRow:
		load(rows[0])
	default:
		load(rows[len(rows)-1])
	}
	return w.value(f)
}

// total writes the count of the rows on all pages. The slots still hold the page's parent.
func (w *writer) total(f *field) bool {
	n := w.page.nest.total
	held := w.loaded[n.id]
	key, _ := n.parentKey.matching(w.frame) // slots cannot fail
	if held.err != nil && key != nil {
		return w.fail(f, held.err)
	}
	clearSlots(w.frame, n.Columns)
	if row := held.firstRow(key); row >= 0 {
		held.rows.load(w.frame, int(row), n.Columns)
	}
	return w.value(&n.object.fields[0])
}
