package eav

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// maxJoins keeps a statement within the 61 tables that MySQL joins, and the 64 of SQLite.
const maxJoins = 40

// rewriter turns a tree over pivoted tables into one over the inner source's.
type rewriter struct {
	*model
	slots query.Slots
	// deciding are the slots that the tree itself reads, and computing those among them that it makes other values of.
	deciding, computing map[query.Slot]bool
	// shown holds the fields that the rewritten tree leaves for a later read.
	shown map[query.Slot]shownField
	scans []*pivotScan
	joins int
	// declined is set where the inner source could not give the exact answer, and lost names a table that the model lacks.
	declined bool
	lost     string
}

// pivotScan is one scan of a pivoted table.
type pivotScan struct {
	*pivot
	asked *query.Scan
	// keyRefs are the slots of the rewritten tree that hold the entity.
	keyRefs []query.Ref
	// used are the attributes that the statement reads or shows.
	used []*attribute
}

type shownField struct {
	field
	scan *pivotScan
}

func newRewriter(m *model, tree query.Node, columns []query.Ref) *rewriter {
	r := &rewriter{model: m, deciding: map[query.Slot]bool{}, computing: map[query.Slot]bool{}, shown: map[query.Slot]shownField{}}
	reserve := func(refs []query.Ref) {
		for _, ref := range refs {
			r.slots.Count = max(r.slots.Count, int(ref.Slot)+1)
		}
	}
	reserve(columns)
	query.Walk(tree, func(n query.Node) {
		reserve(query.Outputs(n))
		for _, e := range query.Exprs(n) {
			query.Inspect(e, func(part query.Expr) {
				if ref, ok := part.(query.Ref); ok {
					reserve([]query.Ref{ref})
					r.deciding[ref.Slot], r.computing[ref.Slot] = true, r.computing[ref.Slot] || computes(n)
				}
			})
		}
	})
	return r
}

func computes(n query.Node) bool {
	switch n.(type) {
	case *query.Project, *query.Aggregate, *query.SetOp, *query.Values:
		return true
	}
	return false
}

func (r *rewriter) node(n query.Node) query.Node {
	switch n := n.(type) {
	case *query.Scan:
		return r.scan(n, nil)
	case *query.Filter:
		if scan, ok := n.Input.(*query.Scan); ok {
			return &query.Filter{Input: r.scan(scan, query.Conjuncts(n.Cond)), Cond: r.expr(n.Cond)}
		}
	}
	return query.Rebuild(n, r.node, r.expr)
}

func (r *rewriter) expr(e query.Expr) query.Expr {
	return query.Replace(e, func(part query.Expr) query.Expr {
		if exists, ok := part.(*query.Exists); ok {
			return &query.Exists{Query: r.node(exists.Query)}
		}
		return nil
	})
}

// joinedField is a field that the rewritten tree must have in a slot.
type joinedField struct {
	field
	ref query.Ref
	// required is set where no entity that lacks it is wanted.
	required bool
}

// scan rewrites a scan whose rows will have to meet some conditions, which it may use to read less.
func (r *rewriter) scan(n *query.Scan, conditions []query.Expr) query.Node {
	p := r.pivots[n.Def.Name]
	if p == nil {
		if pivoted(&catalog.CapturedTable{TableDef: *n.Def}) {
			r.lost = n.Def.Name.String()
		}
		return n
	}
	scan := &pivotScan{pivot: p, asked: n}
	r.scans = append(r.scans, scan)
	var joined []joinedField
	var own []query.ScanColumn
	for _, c := range n.Columns {
		switch f, isField := p.fields[c.Def.Name]; {
		case p.own[c.Def.Name] != nil && p.own[c.Def.Name].Type == c.Of:
			own = append(own, c)
		case !isField || f.served() != c.Of:
			r.lost = query.ElementName(p.Name, c.Def.Name)
		case !r.deciding[c.Slot]:
			r.shown[c.Slot] = shownField{f, scan}
		default:
			// The gateway must see each cell that may not fit before it computes with it, so as to declare it.
			r.declined = r.declined || f.of.List || r.computing[c.Slot] && !f.exact()
			joined = append(joined, joinedField{f, c.Ref, required(conditions, c.Ref)})
			scan.used = append(scan.used, f.attribute)
			if !f.exact() {
				r.shown[c.Slot] = shownField{f, scan}
			}
		}
	}
	r.joins += len(joined)
	if r.joins > maxJoins || r.declined || r.lost != "" {
		r.declined = true
		return n
	}
	rows := r.pivotRows(scan, own, joined, conditions)
	passOnFormerNames(scan, rows)
	return rows
}

// pivotRows gives a row for each entity, with its own columns and the joined fields.
func (r *rewriter) pivotRows(scan *pivotScan, own []query.ScanColumn, joined []joinedField, conditions []query.Expr) query.Node {
	onKey := keyConditions(scan.pivot, own, conditions)
	var tree query.Node
	var computed []query.Computed
	switch first := slices.IndexFunc(joined, func(j joinedField) bool { return j.required }); {
	case !scan.repeats:
		tree = r.entityRows(scan, own)
	case first >= 0:
		// The facts of an attribute that every row must have list the entities too, and fewer of them.
		var value query.Expr
		tree, scan.keyRefs, value = r.factRows(joined[first], onKey)
		tree = query.Where(tree, present(scan.keyRefs)...)
		computed = append(computed, query.Computed{Ref: joined[first].ref, Expr: value})
		joined = slices.Delete(joined, first, first+1)
	default:
		facts := &query.Scan{Def: &scan.rows.TableDef}
		key := readAll(&r.slots, facts, scan.key)
		tree, scan.keyRefs = group(&r.slots, query.Where(facts, append(present(key), onKey(key)...)...), scan.key, key)
	}
	for _, j := range joined {
		facts, key, value := r.factRows(j, onKey)
		join := &query.Join{Kind: query.LeftJoin, Left: tree, Right: facts, On: equal(scan.keyRefs, key)}
		if j.required {
			join.Kind = query.InnerJoin
		}
		tree = join
		computed = append(computed, query.Computed{Ref: j.ref, Expr: value})
	}
	for _, c := range own {
		if scan.repeats {
			computed = append(computed, query.Computed{Ref: c.Ref, Expr: scan.keyRefs[slices.Index(scan.key, scan.own[c.Def.Name])]})
		}
	}
	return project(tree, computed)
}

func (r *rewriter) entityRows(scan *pivotScan, own []query.ScanColumn) query.Node {
	rows := &query.Scan{Def: &scan.rows.TableDef}
	for _, c := range own {
		rows.Columns = append(rows.Columns, query.ScanColumn{Ref: c.Ref, Def: scan.own[c.Def.Name].ColumnDef})
	}
	scan.keyRefs = readAll(&r.slots, rows, scan.key)
	if scan.owner == nil {
		return rows
	}
	return query.Where(rows, is(read(&r.slots, rows, scan.owner), scan.ownerID))
}

// factRows has at most one row for each entity, with the field's value.
func (r *rewriter) factRows(j joinedField, onKey func([]query.Ref) []query.Expr) (rows query.Node, key []query.Ref, value query.Expr) {
	s := j.store
	scan := s.scan(&r.slots)
	stored := scan.value
	if j.unit {
		stored = scan.unit
	}
	rows = query.Where(scan.Scan, append(onKey(scan.entity), is(scan.attribute, j.id))...)
	key = scan.entity
	value = stored
	if !s.unique {
		// Facts that disagree give a null, as they do when they are shown, and never a second row.
		extreme := func(f query.AggregateFunc) query.AggregateCall {
			return query.AggregateCall{Ref: r.slots.New(stored.Of), Func: f, Arg: j.stored().operand(stored), CodePoint: true}
		}
		least, greatest := extreme(query.Min), extreme(query.Max)
		rows, key = group(&r.slots, rows, s.entity, key, least, greatest)
		rows, value = query.Where(rows, query.Test(query.OpEq, least.Ref, greatest.Ref)), least.Ref
	}
	if !j.unit && j.parsed() {
		value = query.Apply(query.OpFit, j.of, value)
	}
	return rows, key, value
}

func equal(left, right []query.Ref) query.Expr {
	conditions := make([]query.Expr, len(left))
	for i := range left {
		conditions[i] = query.Test(query.OpEq, left[i], right[i])
	}
	return query.And(conditions...)
}
