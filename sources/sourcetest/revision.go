package sourcetest

import "qis/query"

// FirstByKey is the first 10 rows of a table in the order of its key, with all its columns.
func (c *Captured) FirstByKey(name string, desc bool) (query.Node, []query.Ref) {
	c.t.Helper()
	scan, column := c.Scan(name)
	sort := &query.Sort{Input: scan}
	for _, part := range scan.Def.Key {
		sort.Keys = append(sort.Keys, query.SortKey{Expr: column(part), Desc: desc, NullsFirst: desc})
	}
	return &query.Limit{Input: sort, Count: query.Literal(intType, "10")}, query.Outputs(scan)
}

// ExpectRevised makes a change and captures again. It checks whether a table has a new revision, and that the fingerprint follows.
func (c *Captured) ExpectRevised(name string, want bool, change string, execute func(string)) {
	c.t.Helper()
	revision := c.Table(name).Revision
	fingerprint := c.Schema.Fingerprint
	execute(change)
	c.Recapture()
	revised := c.Table(name).Revision != revision
	if revised != want {
		c.t.Errorf("%s: revised is %v", change, revised)
	}
	if revised && c.Schema.Fingerprint == fingerprint {
		c.t.Errorf("%s: the fingerprint is as it was", change)
	}
}
