package execute

import (
	"bytes"
	"slices"
	"sync"

	"qis/internal/engine/plan"
	"qis/query"
	"qis/query/scalar"
)

// nest is a plan.Nest made ready to run.
type nest struct {
	*plan.Nest
	id                  int
	rows                operator
	parentKey, childKey key
	size                func(*frame) (int64, error)
	object              *object
	children            []*nest
	total               *nest
	order               []orderTerm
}

// orderTerm compares one of a nest's columns.
type orderTerm struct {
	column  int
	compare query.Order
}

func (c *compiler) nest(planned *plan.Nest) *nest {
	n := &nest{
		Nest: planned, id: c.nests, rows: c.operator(planned.Rows), size: c.rowCount(planned.Size, 0),
		parentKey: c.key(planned.ParentKeys), childKey: c.key(planned.ChildKeys),
	}
	for _, key := range planned.Order {
		n.order = append(n.order, orderTerm{slices.Index(planned.Columns, key.Expr.(query.Ref)), c.ordering(key)})
	}
	c.nests++
	c.depth++
	n.object = c.object(planned.Object, &n.children)
	c.depth--
	return n
}

// streamable reports whether the rows can be written as they arrive, with no copy in between.
func (n *nest) streamable() bool {
	return len(n.children) == 0 && (n.Shape == query.Many || n.Shape == query.One)
}

// loaded is the rows of a nest for all its parents, or why there are none.
type loaded struct {
	*groups
	err error
}

var groupsPool = sync.Pool{New: func() any { return &groups{} }}

func (l loaded) release() {
	const maxPooled = 1 << 20
	if l.groups != nil && cap(l.rows.data) <= maxPooled && len(l.buckets) <= maxPooled>>6 && cap(l.next) <= maxPooled>>4 {
		l.reset()
		groupsPool.Put(l.groups)
	}
}

// loadAll loads sibling nests, at once unless their rows are at hand. parent is nil at the root.
func loadAll(f *frame, nests []*nest, parent *nest) {
	if len(nests) > 1 && f.parts == nil {
		together(f, len(nests), func(f *frame, i int) { nests[i].load(f, parent) })
		return
	}
	for _, n := range nests {
		n.load(f, parent)
	}
}

// load fetches the rows for all of parent's rows with one run of the plan, and then the nests inside them.
func (n *nest) load(f *frame, parent *nest) {
	held := groupsPool.Get().(*groups)
	sets := n.Sets
	if f.parts != nil {
		sets = nil // the source has found the keys for itself
	}
	collect := func() error {
		_, err := n.parentKey.collect(f, held, sets)
		return err
	}
	var err error
	if parent == nil {
		err = collect()
	} else {
		const maxReserved = 1024
		for _, set := range sets {
			f.args[set].Set = make([]scalar.Value, 0, min(f.loaded[parent.id].rows.count, maxReserved))
		}
		err = f.loaded[parent.id].rows.each(f, parent.Columns, collect)
	}
	if err == nil && held.keys.count > 0 {
		group := -1
		err = n.rows(f, func() error {
			key, err := n.childKey.matching(f)
			if key == nil {
				return err
			}
			// The rows of one parent tend to come together.
			if group < 0 || !bytes.Equal(key, held.keys.cell(group)) {
				group = held.find(key)
				if group < 0 {
					return nil
				}
			}
			return held.chain(f, group, n.Columns)
		})
	}
	if err == nil && len(n.order) > 0 {
		held.sortChains(func(a, b int32) int { return n.compare(&held.rows, int(a), int(b)) })
	}
	f.loaded[n.id] = loaded{held, err}
	if err == nil {
		loadAll(f, n.children, n)
	}
}

func (n *nest) compare(rows *table, a, b int) int {
	for _, term := range n.order {
		if sign := term.compare(rows.cell(a*len(n.Columns)+term.column), rows.cell(b*len(n.Columns)+term.column)); sign != 0 {
			return sign
		}
	}
	return a - b
}
