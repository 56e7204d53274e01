package plan

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/access"
	"qis/query"
	"qis/sources"
)

// Source is what the planner knows of one source.
type Source struct {
	Connector Compiler
	// Fingerprint is that of the capture that the tree was repaired against.
	Fingerprint string
	// CodePoint makes the source order text by code point.
	CodePoint bool
}

// Options is the world that a plan is made for.
type Options struct {
	Sources map[string]Source
	// Plain asks the sources for nothing but whole tables. It is what the tests compare every other plan with.
	Plain bool
}

type planner struct {
	Options
	slots *query.Slots
	args  int
	// inlined holds the expression behind each slot whose Project has been taken out of the tree.
	inlined map[query.Slot]query.Expr
	// keySets marks the arguments that hold keys from another step.
	keySets     map[int]bool
	comparisons query.Comparisons
	// delegated marks the slots that a source fills for a comparison in the gateway.
	delegated   map[query.Slot]bool
	domainScans map[*query.Scan]bool
	// ruled marks the scans that are under a row rule.
	ruled map[*query.Scan]bool
	// ruleScans marks the scans of the rules' own subqueries, and ruleSlots what rules read.
	ruleScans map[*query.Scan]bool
	ruleSlots map[query.Slot]bool
	// deferredCells marks the scanned slots whose unreadable cells give no notice until a rule has let their row through.
	deferredCells map[query.Slot]bool
	// choices counts the Choose steps that enclose the step being planned.
	choices int
	// err is the first reason why the nest being planned cannot run.
	err *query.Error
}

// New plans a selection. A field that cannot be planned gets an Err, and the others go on.
func New(selection *access.Authorized, options Options) *Plan {
	root, slots, args := selection.Tree()
	p := newPlanner(options, slots, args)
	object := p.object(&scope{}, root)
	return &Plan{Root: object, Slots: slots.Count, Args: p.args, Bundle: p.bundle(object)}
}

func newPlanner(options Options, slots *query.Slots, args int) *planner {
	return &planner{
		Options: options, slots: slots, args: args,
		inlined: map[query.Slot]query.Expr{}, keySets: map[int]bool{},
		comparisons: query.Comparisons{}, delegated: map[query.Slot]bool{}, domainScans: map[*query.Scan]bool{},
		ruled: map[*query.Scan]bool{}, ruleScans: map[*query.Scan]bool{}, ruleSlots: map[query.Slot]bool{},
		deferredCells: map[query.Slot]bool{},
	}
}

func (p *planner) fail(err *query.Error) {
	if p.err == nil {
		p.err = err
	}
}

func (p *planner) newParam(t catalog.Type, isSet bool) query.Param {
	p.args++
	return query.Param{Index: p.args - 1, Of: t, IsSet: isSet}
}

// inKeySets is the condition that keys are among some that an earlier step will put in the returned arguments.
// That step takes them from the expressions others.
func (p *planner) inKeySets(keys, others []query.Expr) (query.Expr, []int) {
	if len(keys) == 0 {
		return query.Bool(true), nil
	}
	sets := make([]int, len(keys))
	for i, key := range keys {
		sets[i] = p.newParam(key.Type(), true).Index
		p.keySets[sets[i]] = true
	}
	test := inSets(keys, sets)
	test.As = p.indexable(keys, others)
	return test, sets
}

func inSets(keys []query.Expr, sets []int) *query.Call {
	operands := slices.Clone(keys)
	for i, key := range keys {
		member := key.Type()
		if member.Integer() {
			member = catalog.BigInt.Type() // the other side's keys may be the wider
		}
		operands = append(operands, query.Param{Index: sets[i], Of: member, IsSet: true})
	}
	return query.Test(query.OpIn, operands...)
}

// op plans a tree whose filters have been pushed down, of which later steps read need.
func (p *planner) op(n query.Node, need []query.Ref) Op {
	need = within(need, query.Outputs(n))
	if fetch := p.fetch(n, need); fetch != nil {
		return fetch
	}
	switch n := n.(type) {
	case *query.Scan:
		p.fail(query.Errorf(query.Internal, "source %s declined to read table %s", n.Source, n.Def.Name))
	case *query.Join:
		return p.join(n, need)
	case *query.Filter:
		pushed, kept := p.splitFilter(n)
		return p.local(&query.Filter{Input: pushed, Cond: query.And(kept...)}, need)
	case *query.Project:
		return p.project(n, need)
	case *query.Aggregate:
		if divided := p.averagesBySums(n); divided != nil {
			return p.op(divided, need)
		}
		if extremes := p.extremesByWideColumns(n, need); extremes != nil {
			return extremes
		}
	case *query.Limit:
		if first := p.firstByWideColumns(n, need); first != nil {
			return first
		}
		return p.local(p.limitInputs(n), need)
	case *query.Sort:
		// A filter keeps the order, so the source can still sort, by its own collation and indexes.
		if filter, ok := n.Input.(*query.Filter); ok {
			pushed, kept := p.splitFilter(filter)
			if sorted := (&query.Sort{Input: pushed, Keys: n.Keys}); p.pushable(sorted) {
				return p.local(&query.Filter{Input: sorted, Cond: query.And(kept...)}, need)
			}
		}
	}
	return p.local(n, need)
}

// splitFilter gives the source what it can take of a filter, and lists the conditions that are left.
func (p *planner) splitFilter(filter *query.Filter) (query.Node, []query.Expr) {
	pushed, kept := partition(query.Conjuncts(filter.Cond), func(condition query.Expr) bool {
		return p.pushable(query.Where(filter.Input, condition))
	})
	if tree := query.Where(filter.Input, pushed...); len(kept) > 0 || p.pushable(tree) {
		return tree, kept
	}
	return filter.Input, pushed
}

func (p *planner) project(n *query.Project, need []query.Ref) Op {
	columns, unused := partition(n.Columns, func(c query.Computed) bool { return slices.Contains(need, c.Ref) })
	if len(unused) > 0 || len(columns) == 0 {
		return p.op(withColumns(n.Input, columns), need)
	}
	pushed, kept := partition(columns, func(c query.Computed) bool {
		return p.pushable(withColumns(n.Input, []query.Computed{c}), c.Ref)
	})
	if len(kept) == 0 {
		kept = pushed
		pushed = nil
	}
	return p.local(&query.Project{Input: withColumns(n.Input, pushed), Columns: kept}, need)
}

// local runs n in the gateway, and plans its inputs.
func (p *planner) local(n query.Node, need []query.Ref) Op {
	n, ranks := p.delegate(n)
	exprs := exprsOf(n, ranks)
	reads := query.Reads(exprs...)
	if _, regroups := n.(*query.Aggregate); !regroups {
		reads = query.AddRefs(need, reads...)
	}
	inputs := query.Map(query.Inputs(n), func(input query.Node) Op { return p.op(input, reads) })
	local := &Local{Node: n, Inputs: inputs, Columns: need, Ranks: ranks}
	p.screen(local)
	return p.afterIndexes(local, exprs...)
}

func withColumns(input query.Node, columns []query.Computed) query.Node {
	if len(columns) == 0 {
		return input
	}
	return &query.Project{Input: input, Columns: columns}
}

// firstRow limits rows to any one of them.
func firstRow(rows query.Node) query.Node {
	return &query.Limit{Input: rows, Count: query.Literal(catalog.Int.Type(), "1")}
}

// rowSources lists the scans that the rows of n come from, which leaves out those of its subqueries.
func rowSources(n query.Node) []*query.Scan {
	if scan, ok := n.(*query.Scan); ok {
		return []*query.Scan{scan}
	}
	return slices.Concat(query.Map(query.Inputs(n), rowSources)...)
}

func partition[T any](items []T, test func(T) bool) (yes, no []T) {
	for _, item := range items {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

// within lists those of refs that are among available.
func within(refs, available []query.Ref) []query.Ref {
	found, _ := partition(refs, func(ref query.Ref) bool { return slices.Contains(available, ref) })
	return found
}

// readsOnly reports whether e can be evaluated with nothing but the available slots.
func readsOnly(e query.Expr, available []query.Ref) bool {
	return query.HasAll(available, query.Reads(e))
}

// readsAny reports whether e reads one of the slots.
func readsAny(e query.Expr, refs []query.Ref) bool { return len(within(query.Reads(e), refs)) > 0 }

// asCall gives e as a call of one of the operators, or nil.
func asCall(e query.Expr, ops ...query.Op) *query.Call {
	if call, ok := e.(*query.Call); ok && slices.Contains(ops, call.Op) {
		return call
	}
	return nil
}

// Compiler is the part of sources.Connector that planning needs.
type Compiler interface {
	Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error)
}
