package site

import (
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/sources/wire"
)

// bindFormerNames refuses a scan whose sender takes a name for given up, where the offer has it again.
// It leaves the names that the source once had in the scan, for the connector to look out for.
func (o offer) bindFormerNames(scan *query.Scan, table *catalog.Table) error {
	whole := o.policy.Catalog().Whole().Source(o.Name)
	named := []*catalog.Table{whole.Table(table.Name)}
	if name := scan.FormerName; name != nil {
		taker := o.Table(*name)
		if taker != nil && taker.Status == catalog.Live && slices.ContainsFunc(taker.Columns, offered) {
			return query.Errorf(wire.SchemaChanged, "there is a table %s again", name)
		}
		if alias := whole.Table(*name); alias != nil {
			named = append(named, alias) // a column that was renamed before its table was has its old name only there
		} else {
			scan.FormerName = nil
		}
	}
	var known []string
	for _, name := range scan.FormerColumns {
		if taker := table.Column(name); taker != nil && offered(taker) {
			return query.Errorf(wire.SchemaChanged, "there is a column %s again", query.ElementName(table.Name, name))
		}
		if slices.ContainsFunc(named, func(t *catalog.Table) bool { return t.Column(name) != nil }) {
			known = append(known, name)
		}
	}
	scan.FormerColumns = known
	return nil
}
