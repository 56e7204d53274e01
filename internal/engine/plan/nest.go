package plan

import (
	"slices"

	"qis/catalog"
	"qis/query"
)

// maxFolds bounds the to-one relations in one statement, which keeps it quick for a source to plan.
const maxFolds = 12

// scope is the rows that the fields of one nest are read from.
type scope struct {
	tree     query.Node
	computed []query.Computed
	columns  []query.Ref
	folds    int
	// checks run before the rows are read.
	checks []check
}

func (p *planner) object(s *scope, object *query.Object) *Object {
	planned := &Object{Fields: make([]Field, len(object.Fields))}
	for i, field := range object.Fields {
		f := Field{
			Name: field.Name, NonNull: field.NonNull, OrElse: field.OrElse,
			Source: field.Source, Element: field.Element, Page: field.Page, Err: field.Err,
		}
		switch {
		case field.Value != nil:
			f.Value = p.output(s, field.Value)
		case field.Object != nil:
			f.Object = p.object(s, field.Object)
		case field.Nest != nil:
			f.Err = checkGrowth(field.Nest.From)
			if f.Err != nil {
				break
			}
			tree, checks := p.shielded(p.inline(p.collate(field.Nest.From)))
			if len(checks) == 0 && !treeConverts(tree) {
				f.Object = p.fold(s, field.Nest, tree)
			}
			if f.Object == nil {
				f.Nest, f.Err = p.nest(s, field.Nest, tree, checks)
			}
			if f.Nest != nil && field.Nest.Total != nil {
				total := p.object(s, &query.Object{Fields: []query.Field{{Nest: field.Nest.Total}}}).Fields[0]
				f.Nest.Total = total.Nest
				if total.Err != nil {
					f.Nest = nil
					f.Err = total.Err
				}
			}
		}
		planned.Fields[i] = f
	}
	return planned
}

// output makes e available to the response: as a slot of the scope's rows, a constant or a parameter.
func (p *planner) output(s *scope, e query.Expr) query.Expr {
	switch e := p.substitute(p.collateExpr(e, false)).(type) {
	case *query.Const, query.Param:
		return e
	case query.Ref:
		s.columns = query.AddRefs(s.columns, e)
		return e
	default:
		e = changeSubqueries(e, func(subquery query.Node) query.Node {
			subquery, checks := p.shielded(subquery)
			s.checks = slices.Concat(s.checks, checks, p.findChecks(subquery, query.Bool(true)))
			return p.fenced(checked(subquery), nil)
		})
		ref := p.slots.New(e.Type())
		s.computed = append(s.computed, query.Computed{Ref: ref, Expr: e})
		s.columns = append(s.columns, ref)
		return ref
	}
}

// nest plans the rows of a field as a step of their own, restricted to the keys of the parent's rows.
func (p *planner) nest(parent *scope, n *query.Nest, tree query.Node, checks []check) (*Nest, *query.Error) {
	defer func(outer *query.Error) { p.err = outer }(p.err)
	p.err = nil

	planned := &Nest{Shape: n.Shape, Size: n.Size, Backward: n.Backward}
	tree, parentKeys, childKeys := p.exactKeys(n, tree)
	var matches query.Expr
	matches, planned.Sets = p.inKeySets(childKeys, parentKeys)
	matches = p.substitute(matches)
	s := &scope{checks: slices.Concat(checks, p.findChecks(tree, matches))}
	var steps Sequence
	s.tree = p.extract(pushDown(p.fenced(checked(tree), childKeys), matches), &steps)
	if len(n.ChildKeys) > 0 && !p.Plain {
		planned.Order = p.takeOrder(s)
	}
	planned.Object = p.object(s, n.Object)
	for i, key := range childKeys {
		planned.ParentKeys = append(planned.ParentKeys, p.output(parent, parentKeys[i]))
		planned.ChildKeys = append(planned.ChildKeys, p.output(s, key))
	}
	planned.Columns = s.columns
	for _, c := range s.checks {
		steps = append(steps, p.checkSteps(c)...)
	}
	steps = append(steps, p.op(withColumns(s.tree, s.computed), s.columns))
	planned.Rows = steps
	p.refuseUndelegated(steps)
	if p.err != nil {
		return nil, p.err
	}
	return planned, nil
}

// takeOrder takes over a relation's final sort, where no collation bears on it. Each parent's rows are few
// and tend to arrive in order, so the gateway has far less to do than a source that sorts them all together.
func (p *planner) takeOrder(s *scope) []query.SortKey {
	sort, ok := s.tree.(*query.Sort)
	if !ok || slices.ContainsFunc(sort.Keys, func(key query.SortKey) bool {
		_, plain := key.Expr.(query.Ref)
		return !plain || key.Expr.Type().Is(catalog.String)
	}) {
		return nil
	}
	for _, key := range sort.Keys {
		p.output(s, key.Expr)
	}
	s.tree = sort.Input
	return sort.Keys
}

// fold reads a to-one relation in its parent's statement, which saves a round trip. It is nil where
// the source cannot, or where nothing guarantees that the join leaves the parent's rows as they are.
func (p *planner) fold(s *scope, n *query.Nest, child query.Node) *Object {
	if n.Shape != query.One || len(n.ChildKeys) == 0 || s.folds == maxFolds {
		return nil
	}
	keys := query.Map(n.ChildKeys, p.substitute)
	on := p.keyConditions(n)
	present, bare := keys[0].(query.Ref)
	child = pushDown(p.fenced(child, n.ChildKeys))
	if !bare || !uniqueIn(child, keys) {
		return nil
	}
	joined := joinInOrder(s.tree, child, query.And(on...))
	if !p.pushable(joined) {
		return nil
	}
	s.tree = joined
	s.folds++
	s.columns = query.AddRefs(s.columns, present)
	object := p.object(s, n.Object)
	object.Present = &present
	return object
}

// joinInOrder left-joins child to the rows of tree, after any limit, and keeps their order.
func joinInOrder(tree, child query.Node, on query.Expr) query.Node {
	join := &query.Join{Kind: query.LeftJoin, Left: tree, Right: child, On: on}
	if sort, ok := tree.(*query.Sort); ok {
		join.Left = sort.Input
	}
	for {
		switch n := tree.(type) {
		case *query.Sort:
			return &query.Sort{Input: join, Keys: n.Keys}
		case *query.Limit, *query.Filter, *query.Project:
			tree = query.Inputs(n)[0]
		default:
			return join
		}
	}
}
