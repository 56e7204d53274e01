package access

import (
	"cmp"
	"errors"
	"fmt"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning/repair"
)

// rule is a condition on the rows of a table.
type rule struct {
	placed
	text     string
	baseline int
	// export marks a source's own rule, which may read what the source withholds.
	export bool
	claims []claim
	// waits are the changes that examine found the rule to wait for.
	waits []Wait
}

func (r *rule) same(other *rule) bool { return r.text == other.text && r.table == other.table }

func (r *rule) bind(c *catalog.Catalog, slots *query.Slots) (*sqltext.Rule, error) {
	return sqltext.BindRule(r.text, r.source, r.table, sqltext.Env{Catalog: c, Baseline: r.baseline, Slots: slots, Withheld: r.export})
}

// examine binds and repairs a rule. The report is nil if it does not bind, and has Errors if it no longer means what it did.
func (r *rule) examine(c *catalog.Catalog) (*repair.Report, error) {
	slots := &query.Slots{}
	bound, err := r.bind(c, slots)
	if err != nil {
		return nil, err
	}
	for _, parameter := range bound.Params {
		if r.export {
			return nil, fmt.Errorf("an export is the same for all callers, so it cannot use the claim :%s", parameter.Name)
		}
		r.claims = append(r.claims, claim{parameter.Name, parameter.Type, parameter.IsSet})
	}
	rows := &query.Scan{Table: r.table.ID}
	root := &query.Object{Fields: []query.Field{{Nest: &query.Nest{From: rows, Object: &query.Object{}}}}}
	_, report := sqltext.Repair(c, root, slots, func(scan *query.Scan) ([]repair.Rule, *query.Error) {
		if scan != rows {
			return nil, nil
		}
		return []repair.Rule{{Scans: []*query.Scan{bound.Scan}, Cond: bound.Cond}}, nil
	})
	if len(report.Errors) > 0 {
		return report, cmp.Or[error](report.Errors[0].Cause, report.Errors[0])
	}
	var errs []error
	query.Walk(&query.Filter{Input: bound.Scan, Cond: bound.Cond}, func(n query.Node) {
		if scan, ok := n.(*query.Scan); ok {
			if scan.Field != nil { // no takeover is recorded of a service's fields
				errs = append(errs, errors.New("a rule cannot read a GraphQL service"))
				return
			}
			source, table := c.Table(scan.Table)
			errs = append(errs, r.vouchForHolders(placed{source, table}, scan))
			for _, read := range scan.Columns {
				errs = append(errs, r.vouchFor(table, table.ColumnByID(read.Column)))
			}
		}
	})
	return report, errors.Join(errs...)
}

// vouchFor refuses a column that the rule would now compare in another way than its author meant.
func (r *rule) vouchFor(table *catalog.Table, column *catalog.Column) error {
	name, was, now := query.ElementName(table.Name, column.Name), column.FieldAt(r.baseline).Type, column.Current().Type
	accepted := column.Change != nil && column.Change.Accepted >= column.Current().Since.Version
	widened := was.Integer() && now.Is(catalog.Int, catalog.BigInt, catalog.Decimal)
	switch {
	case r.baseline != 0 && was != now && !widened && !accepted:
		return fmt.Errorf("column %s has changed from %s to %s since the rule was written: edit the rule to confirm it", name, was, now)
	case r.export && column.Status == catalog.Restored:
		return fmt.Errorf("the source no longer has column %s", name)
	}
	return nil
}

// vouchForHolders refuses a table or column whose name has gone to another since the rule was written, with no proof that it is a copy.
// The rule's own table is for the warden to judge.
func (r *rule) vouchForHolders(p placed, scan *query.Scan) error {
	since := func(takeover *catalog.Takeover) bool {
		return takeover.Open() && !takeover.Copy && r.baseline != 0 && takeover.At.Version > r.baseline
	}
	use := repair.Use{Source: p.source, Table: p.table, Role: repair.Filter}
	replaced := p.table != r.table && since(p.table.Takeover)
	for _, read := range scan.Columns {
		if column := p.table.ColumnByID(read.Column); !replaced && column.Status != catalog.Restored && since(column.Takeover) {
			use.Column = column
			replaced = true
		}
	}
	if !replaced {
		return nil
	}
	reason := fmt.Errorf("%s has been replaced since the rule was written: accept that, or edit the rule", use.Element())
	r.waits = append(r.waits, Wait{use, reason})
	return reason
}
