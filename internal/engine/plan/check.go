package plan

import (
	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
)

// A condition on a converted column drops the rows whose value cannot be converted, and a source that tests it
// never sends them. So each such conversion gets a check: a step of its own that looks for one such value.

// check is a search, in some rows, for a value that a conversion loses.
type check struct {
	rows query.Node
	// conversion is nil where reading the rows gives the notices.
	conversion *query.Call
	// optional marks rows of a union that goes on without a source that is down.
	optional bool
}

// checkSteps plans a check. The gateway converts each value that the source suspects, which gives the notice.
func (p *planner) checkSteps(c check) (steps Sequence) {
	if c.conversion == nil {
		return Sequence{&Check{Rows: p.rows(c.rows, nil)}}
	}
	if len(conversionsIn(c.conversion)) == 0 {
		return nil
	}
	value := c.conversion.Args[0]
	for _, suspects := range p.suspects(c.rows, quiet(c.conversion).(*query.Call)) {
		lost := &query.Filter{Input: suspects, Cond: loses(c.conversion, value)}
		rows := &Local{Node: lost, Inputs: []Op{p.rows(suspects, query.Reads(value))}}
		steps = append(steps, &Check{Rows: rows, Optional: c.optional})
	}
	return steps
}

// suspects narrows rows, as far as their source can, to trees that hold a value which a conversion loses if rows do.
func (p *planner) suspects(rows query.Node, conversion *query.Call) []query.Node {
	if p.Plain {
		return []query.Node{rows}
	}
	value := conversion.Args[0]
	var trees []query.Node
	for _, misfit := range misfitsOf(conversion) {
		tree := pushDown(rows, misfit)
		if misfit.Op == query.OpLt || misfit.Op == query.OpGt {
			// The order makes a source use its index, and not hope for an early match in the table.
			tree = sorted(tree, []query.SortKey{{Expr: value}})
		}
		trees = append(trees, firstRow(tree))
	}
	if trees != nil && p.allPushable(trees) {
		return trees
	}
	rows = pushDown(rows, query.Not(isNull(value)))
	if unplain := notPlainlySpelled(conversion); unplain != nil && p.pushable(pushDown(rows, unplain)) {
		return []query.Node{pushDown(rows, unplain)}
	}
	reads := query.Reads(value)
	if distinct := (&query.Aggregate{Input: rows, Keys: reads}); p.pushable(distinct, reads...) {
		return []query.Node{distinct}
	}
	return []query.Node{rows}
}

// misfitsOf lists conditions of which one holds just where a conversion loses a value. It is nil where there are none.
func misfitsOf(conversion *query.Call) []*query.Call {
	if w, ok := wideningOf(conversion); ok {
		return w.misfits()
	}
	if flag := flagOf(conversion); flag != nil {
		below := query.Test(query.OpLt, flag, query.Literal(flag.Type(), "0"))
		above := query.Test(query.OpGt, flag, query.Literal(flag.Type(), "1"))
		return []*query.Call{query.Test(query.OpOr, below, above)}
	}
	return nil
}

// notPlainlySpelled holds for each text that a conversion loses, and for few others. Only a source can test it. It may be nil.
func notPlainlySpelled(conversion *query.Call) query.Expr {
	text := conversion.Args[0]
	if !text.Type().Is(catalog.String) || conversion.Of.List || scalar.PlainPattern(conversion.Of.Kind) == "" {
		return nil
	}
	fit := query.Apply(query.OpFit, conversion.Of, text)
	if conversion.Of.Integer() {
		// An integer converts only from its one spelling.
		return query.Not(query.Test(query.OpNotDistinct, query.Cast(fit, text.Type()), text))
	}
	return isNull(fit)
}
