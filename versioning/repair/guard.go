package repair

import (
	"slices"

	"qis/query"
)

// Guard is asked about each table and view that a tree reads. It gives the rules that
// the rows must all meet, or else the reason why they may not be read.
type Guard func(*query.Scan) ([]Rule, *query.Error)

// Rule is a condition on the rows of a scan.
type Rule struct {
	// Scans hold the columns of the row that Cond reads. Each is of the table, under one of its names.
	Scans []*query.Scan
	Cond  query.Expr
	// Guard, which may be nil, stands in for the outer one within the subqueries of Cond.
	Guard Guard
}

// guarded repairs a scan, and filters it by its rules. No input of a union is skipped under a rule.
func (r *repairer) guarded(n *query.Scan, mayLose bool) query.Node {
	var rules []Rule
	if r.guard != nil {
		var denied *query.Error
		rules, denied = r.guard(n)
		if denied != nil {
			if r.broken == nil {
				r.broken, r.missing = denied, false
			}
			return n
		}
	}
	var ruled []*query.Scan
	for _, rule := range rules {
		ruled = append(ruled, rule.Scans...)
	}
	r.refuseMoved(n)
	r.noteBaselines(n)
	r.noteBaselines(ruled...)
	rows := r.read(n, ruled, mayLose && len(rules) == 0)
	outer := r.guard
	r.ruling++
	for _, rule := range rules {
		r.guard = rule.Guard
		r.use(Filter, rule.Cond)
		rows = &query.Filter{Input: rows, Cond: r.condition(rule.Cond, false), Rule: true}
	}
	r.ruling--
	r.guard = outer
	return rows
}

// read repairs a scan of a table or view, which also fills the slots of more.
func (r *repairer) read(n *query.Scan, more []*query.Scan, mayLose bool) query.Node {
	if n.Field != nil {
		return r.rootField(n)
	}
	if source, _ := r.catalog.Table(n.Table); !source.HoldsViews() {
		return r.scan(n, more)
	}
	wider := *n
	for _, other := range more {
		wider.Columns = slices.Concat(wider.Columns, other.Columns)
	}
	return r.view(&wider, mayLose)
}
