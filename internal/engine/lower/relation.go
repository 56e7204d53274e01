package lower

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// followed is a relation, with a reading of the table at its other end.
type followed struct {
	*catalog.Relation
	target *rows
	// near and far are the keys of both ends, in one type.
	near, far []query.Expr
	// match has the operator by which each referring key meets the one that it refers to. It is nil where all meet exactly.
	match []query.Op
}

// follow reads the table at the other end of a relation.
func (r *rows) follow(name string) followed {
	relation := r.table.Relations[slices.IndexFunc(r.table.Relations, func(relation *catalog.Relation) bool {
		return relation.Name == name || relation.Aggregate == name
	})]
	target := r.read(relation.Target)
	target.hops = r.hops + 1
	if relation.Moved.Version != 0 {
		target.scan.Moved = relation
	}
	r.checkHops(name, target.hops)
	way := followed{Relation: relation, target: target}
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

// keys reads the ith key of both ends of a relation.
func (r *rows) keys(way followed, i int) (near, far query.Expr) {
	nearColumn := r.table.ColumnByID(way.Columns[i])
	farColumn := way.target.table.ColumnByID(way.TargetColumns[i])
	nearType, farType := nearColumn.Current().Type, farColumn.Current().Type
	common, related := catalog.Common(nearType, farType)
	if way.Cast || !related {
		common = way.KeyTypes[i]
		nearType, farType = common, common
	}
	near = query.Comparable(r.column(nearColumn.ID, nearType), common)
	far = query.Comparable(way.target.column(farColumn.ID, farType), common)
	if way.Link {
		return linkKey(near, nearColumn, farColumn), linkKey(far, farColumn, nearColumn)
	}
	return near, far
}

// matchOf is the operator for the ith key of a relation. A foreign key matches as the key that it refers to does.
// A link matches exactly, unless its ends are of one source and of one of that source's own types.
func (r *rows) matchOf(way followed, i int) query.Op {
	referring, referred := r.table, way.target.table
	from, to := way.Columns, way.TargetColumns
	if way.Many {
		referring, referred = referred, referring
		from, to = to, from
	}
	value, key := &referring.ColumnByID(from[i]).Def, &referred.ColumnByID(to[i]).Def
	switch {
	case way.Link && (way.target.source != r.source || key.ComparedAs == "" || key.ComparedAs != value.ComparedAs):
	case !way.Link && i == len(from)-1 && hasPeriod(referring, referred, namesOf(referring, from)):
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

// namesOf gives the names that some columns have in their source.
func namesOf(table *catalog.Table, columns []catalog.ID) []string {
	return query.Map(columns, func(id catalog.ID) string { return table.ColumnByID(id).Def.Name })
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
	if !r.table.Def.Unique(namesOf(r.table, way.Columns)) {
		spellings, keys, exact = r.distinct(parents.scan, keys)
	}
	way.target.joined = &query.Join{Left: way.target.scan, Right: spellings, On: way.condition(keys)}
	return exact
}

// distinct gives each spelling of some keys once: as the source compares it, and as plain text.
func (l *lowerer) distinct(input query.Node, keys []query.Expr) (_ query.Node, typed, exact []query.Expr) {
	project := &query.Project{Input: input}
	values := &query.Aggregate{Input: project}
	define := func(e query.Expr) query.Expr {
		ref := l.Slots.New(e.Type())
		project.Columns = append(project.Columns, query.Computed{Ref: ref, Expr: e})
		values.Keys = append(values.Keys, ref)
		return ref
	}
	for _, key := range keys {
		typed = append(typed, define(key))
		exact = append(exact, define(query.AsText(key)))
	}
	return values, typed, exact
}
