package lower

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
)

// followed is a relation, with a reading of the table at its other end.
type followed struct {
	*catalog.Relation
	// next reads that table. target is the same, or for a shortcut reads the one beyond, joined to it.
	next, target *rows
	// near and far are the keys of both ends, in one type.
	near, far []query.Expr
	// match has the operator by which each referring key meets the one that it refers to. It is nil where all meet exactly.
	match []query.Op
}

// follow reads the table at the end of the way that a field belongs to.
func (r *rows) follow(name string) followed {
	named, _ := schema.WayNamed(r.catalog, r.table, name)
	way := r.step(name, named.First)
	if named.Then != nil {
		way.next.hops-- // the document shows one relation
		then := way.next.step(name, named.Then)
		way.target = then.next
		way.target.joined = &query.Join{Left: way.next.scan, Right: way.target.scan, On: then.condition(then.near)}
	}
	return way
}

// next reads the table at the other end of a relation.
func (r *rows) next(name string, relation *catalog.Relation) *rows {
	next := r.read(relation.Target)
	next.hops = r.hops + 1
	if relation.Moved.Version != 0 {
		next.scan.Moved = relation
	}
	r.checkHops(name, next.hops)
	return next
}

func (r *rows) step(name string, relation *catalog.Relation) followed {
	next := r.next(name, relation)
	way := followed{Relation: relation, next: next, target: next}
	for i := range relation.KeyTypes {
		near, far := r.keys(way, i)
		way.near = append(way.near, near)
		way.far = append(way.far, far)
		way.match = append(way.match, r.matchOf(way, i))
	}
	if !slices.ContainsFunc(way.match, func(op query.Op) bool { return op != query.OpEq }) {
		way.match = nil
	}
	return way
}

// has is the condition that a row at the near end has a related one that meets a filter.
func (way followed) has(filter input) query.Expr {
	return &query.Exists{Query: query.Where(way.target.all(), way.condition(way.near), way.target.condition(filter))}
}

// keys reads the ith key of both ends of a relation.
func (r *rows) keys(way followed, i int) (near, far query.Expr) {
	nearColumn := r.table.ColumnByID(way.Columns[i])
	farColumn := way.next.table.ColumnByID(way.TargetColumns[i])
	nearType, farType := nearColumn.Current().Type, farColumn.Current().Type
	common, related := catalog.Common(nearType, farType)
	if way.Cast || !related {
		common = way.KeyTypes[i]
		nearType, farType = common, common
	}
	near = query.Comparable(r.column(nearColumn.ID, nearType), common)
	far = query.Comparable(way.next.column(farColumn.ID, farType), common)
	if way.Link {
		return linkKey(near, nearColumn, farColumn), linkKey(far, farColumn, nearColumn)
	}
	return near, far
}

// matchOf is the operator for the ith key of a relation. A foreign key matches as the key that it refers to does.
// A link matches exactly, unless its ends are of one source and of one of that source's own types.
func (r *rows) matchOf(way followed, i int) query.Op {
	referring, referred := r.table, way.next.table
	from, to := way.Columns, way.TargetColumns
	if way.Many {
		referring, referred = referred, referring
		from, to = to, from
	}
	value, key := &referring.ColumnByID(from[i]).Def, &referred.ColumnByID(to[i]).Def
	switch {
	case way.Link && (way.next.source != r.source || key.ComparedAs == "" || key.ComparedAs != value.ComparedAs):
	case !way.Link && i == len(from)-1 && hasPeriod(referring, referred, referring.SourceNames(from)):
		return query.OpWithin
	case key.Loose && key.Type == value.Type && key.Type == way.near[i].Type():
		return query.OpKeyEq
	}
	return query.OpEq
}

func hasPeriod(referring, referred *catalog.Table, columns []string) bool {
	return slices.ContainsFunc(referring.Def.ForeignKeys, func(key catalog.ForeignKey) bool {
		return key.Period && key.Target == referred.Def.Name && slices.Equal(key.Columns, columns)
	})
}

// condition is true of a row at the far end and one with the given keys at the near end that are related.
func (way followed) condition(near []query.Expr) query.Expr {
	conditions := make([]query.Expr, len(near))
	for i := range near {
		test := query.Test(query.OpEq, way.far[i], near[i])
		if way.match != nil {
			test.Op = way.match[i]
		}
		if test.Op != query.OpEq && !way.Many {
			slices.Reverse(test.Args) // the referring key comes first
		}
		test.CodePoint = way.Link && test.Op == query.OpEq
		conditions[i] = test
	}
	return query.And(conditions...)
}

// parentOfEach gives the keys by which the rows of a to-many relation are dealt to their parents.
// Where a row may spell its parent's key in another way, the rows are joined to the parents' table to learn the parent's spelling.
func (r *rows) parentOfEach(way followed) []query.Expr {
	if way.match == nil {
		return way.far
	}
	parents := r.read(r.table.ID)
	var keys []query.Expr
	for i := range way.near {
		key, _ := parents.keys(way, i)
		keys = append(keys, key)
	}
	var spellings query.Node = parents.scan
	exact := keys
	if !r.table.Def.Unique(r.table.SourceNames(way.Columns)) {
		spellings, keys, exact = r.distinct(parents.scan, keys)
	}
	way.target.joined = &query.Join{Left: way.target.all(), Right: spellings, On: way.condition(keys)}
	return exact
}

// distinct gives each spelling of some keys once: as the source compares it, and as plain text.
func (l *lowerer) distinct(input query.Node, keys []query.Expr) (_ query.Node, typed, exact []query.Expr) {
	project := &query.Project{Input: input}
	values := &query.Aggregate{Input: project}
	define := func(e query.Expr) query.Expr {
		ref := l.define(project, e)
		values.Keys = append(values.Keys, ref)
		return ref
	}
	for _, key := range keys {
		typed = append(typed, define(key))
		exact = append(exact, define(query.AsText(key)))
	}
	return values, typed, exact
}
