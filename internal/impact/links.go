package impact

import (
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/versioning/repair"
)

// linkDependents lists each direction of each link. A curator's link stays, broken, while one of its sources is away.
func linkDependents(c *catalog.Catalog) (graded []*Dependent) {
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			for _, link := range table.ServiceLinks {
				if !source.Detached && table.Retired == 0 && !table.Withheld {
					graded = append(graded, gradeServiceLink(c, source, table, link))
				}
			}
			for _, relation := range table.Relations {
				if !relation.Link || table.Retired != 0 || table.Withheld {
					continue
				}
				targetSource, _ := c.Table(relation.Target)
				if source.Detached && (!relation.Curated || targetSource.Detached) {
					continue
				}
				graded = append(graded, gradeLink(c, table, relation))
			}
		}
	}
	return graded
}

func gradeLink(c *catalog.Catalog, table *catalog.Table, link *catalog.Relation) *Dependent {
	report := examineLink(c, table, link)
	d := &Dependent{Kind: LinkDependent, Name: table.Published + "." + link.Name, Uses: report.Uses}
	d.Grade, d.Reasons = report.Grade()
	if slices.ContainsFunc(d.Uses, isWithheld) {
		// The reasons of the report might name it.
		d.Grade, d.Reasons = repair.Broken, []string{"its source does not export what it joins on"}
	}
	return d
}

func isWithheld(use repair.Use) bool {
	return use.Table.Withheld || use.Column != nil && use.Column.Withheld
}

// examineLink repairs the join that a link stands for.
func examineLink(c *catalog.Catalog, table *catalog.Table, link *catalog.Relation) *repair.Report {
	slots := &query.Slots{}
	from, to := &query.Scan{Table: table.ID}, &query.Scan{Table: link.Target}
	related := &query.Nest{From: to, Object: &query.Object{}}
	read := func(scan *query.Scan, column catalog.ID, as catalog.Type) query.Expr {
		ref := slots.New(as)
		scan.Columns = append(scan.Columns, query.ScanColumn{Ref: ref, Column: column})
		return ref
	}
	_, target := c.Table(link.Target)
	for i, published := range link.KeyTypes {
		near, far := table.ColumnByID(link.Columns[i]).Current().Type, target.ColumnByID(link.TargetColumns[i]).Current().Type
		if _, ok := catalog.Common(near, far); !ok && !link.Cast {
			near, far = published, published
		}
		related.ParentKeys = append(related.ParentKeys, read(from, link.Columns[i], near))
		related.ChildKeys = append(related.ChildKeys, read(to, link.TargetColumns[i], far))
	}
	rows := &query.Nest{From: from, Object: &query.Object{Fields: []query.Field{{Nest: related}}}}
	_, report := Assess(c, &query.Object{Fields: []query.Field{{Nest: rows}}}, slots)
	return report
}
