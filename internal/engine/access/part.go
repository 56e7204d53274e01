package access

import (
	"slices"

	"qis/catalog"
)

func (p *Policy) cut() *catalog.Catalog {
	c := p.all.catalog
	if Curates(p.Role.Name) && !slices.ContainsFunc(c.Sources, func(s *catalog.Source) bool { return s.Export != nil }) {
		return c
	}
	queries := without(c.Queries, func(q *catalog.Query) bool { return !p.HasQuery(q.Name) })
	operations := without(c.Operations, func(o *catalog.Operation) bool { return !p.HasOperation(o) })
	part := c.Part(p.cutSources(c, p.sees), queries, operations)
	part.Grants = p.grants()
	return part
}

// Earlier is what the role may see of an earlier catalog version: no more than it sees of the present one.
// exported is the same for a curator, and is what the stored queries of that version are to be read against.
func (p *Policy) Earlier(old *catalog.Catalog) (part, exported *catalog.Catalog) {
	now, curator := p.all.catalog, p.all.Of(Curator)
	asNow := func(viewer *Policy) sight {
		return func(then placed) (func(*catalog.Column) bool, bool) {
			source, table := now.Table(then.table.ID)
			if table == nil || source.Detached {
				// With the source went the word on what it exports, so the last one stands.
				return func(c *catalog.Column) bool {
					return Curates(viewer.Role.Name) && !c.Withheld && (table == nil || !table.ColumnByID(c.ID).Withheld)
				}, true
			}
			columns, allRows := viewer.sees(placed{source, table})
			return func(c *catalog.Column) bool {
				present := table.ColumnByID(c.ID)
				return columns != nil && present != nil && !c.Withheld && columns(present)
			}, allRows
		}
	}
	queries := without(old.Queries, func(q *catalog.Query) bool {
		return !Curates(p.Role.Name) && (!p.HasQuery(q.Name) || now.Query(q.Name) == nil || now.Query(q.Name).SQL != q.SQL)
	})
	exported = &catalog.Catalog{Stamp: old.Stamp, Sources: curator.cutSources(old, asNow(curator)), Queries: old.Queries}
	part = old.Part(p.cutSources(old, asNow(p)), queries, nil)
	part.Grants = p.grants()
	return part, exported
}

// seenTable is a table of which something is seen.
type seenTable struct {
	columns []*catalog.Column
	allRows bool
}

func (s seenTable) has(id catalog.ID) bool {
	return slices.ContainsFunc(s.columns, func(c *catalog.Column) bool { return c.ID == id })
}

func (s seenTable) hasAll(ids []catalog.ID) bool {
	return !slices.ContainsFunc(ids, func(id catalog.ID) bool { return !s.has(id) })
}

func (s seenTable) hasNamed(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(s.columns, func(c *catalog.Column) bool { return c.Def.Name == name })
	})
}

// cutSources shares with c each table that is seen as it is.
func (p *Policy) cutSources(c *catalog.Catalog, sees sight) (sources []*catalog.Source) {
	seen := map[catalog.ID]seenTable{}
	for _, source := range c.Sources {
		for _, table := range source.Tables {
			if has, allRows := sees(placed{source, table}); has != nil {
				columns := without(table.Columns, func(c *catalog.Column) bool { return !has(c) })
				if slices.ContainsFunc(columns, func(c *catalog.Column) bool { return c.Retired == 0 }) || len(columns) == len(table.Columns) {
					seen[table.ID] = seenTable{columns, allRows}
				}
			}
		}
	}
	for _, source := range c.Sources {
		cut := *source
		cut.Tables = nil
		for _, table := range source.Tables {
			if _, ok := seen[table.ID]; ok && (!table.Def.IsRoutine() || seesRowsOf(source, table, seen)) {
				cut.Tables = append(cut.Tables, p.cutTable(c, table, seen))
			}
		}
		if !Curates(p.Role.Name) {
			cut.Overrides = catalog.Overrides{}
			cut.Unreadable = nil
			cut.Export = nil
			cut.RuleBaselines = nil
		}
		if cut.Tables != nil || Curates(p.Role.Name) || source.HoldsViews() {
			sources = append(sources, &cut)
		}
	}
	return sources
}

// seesRowsOf is false for a routine that returns the rows of a hidden table.
func seesRowsOf(source *catalog.Source, table *catalog.Table, seen map[catalog.ID]seenTable) bool {
	rows := source.RowsOf(table)
	return rows != nil && seen[rows.ID].columns != nil
}

// cutTable also takes out the keys and relations that would give away the values of a hidden column.
func (p *Policy) cutTable(c *catalog.Catalog, table *catalog.Table, seen map[catalog.ID]seenTable) *catalog.Table {
	own, cut := seen[table.ID], *table
	cut.Relations = nil
	for _, relation := range table.Relations {
		target, ok := seen[relation.Target]
		if !ok || !own.hasAll(relation.Columns) || !target.hasAll(relation.TargetColumns) {
			continue
		}
		if relation.Enforced && !target.allRows {
			relation = new(*relation)
			relation.Enforced = false // the row that it leads to may be hidden
		}
		cut.Relations = append(cut.Relations, relation)
	}
	cut.ServiceLinks = without(table.ServiceLinks, func(link catalog.ServiceLink) bool { return !own.hasAll(link.Columns) })
	allColumns := len(own.columns) == len(table.Columns)
	if allColumns && own.allRows && slices.Equal(cut.Relations, table.Relations) {
		return table
	}
	cut.ColumnsHidden = !allColumns
	cut.RowsHidden = !own.allRows
	cut.Arbiters = without(table.Arbiters, func(a catalog.Arbiter) bool { return !own.hasAll(a.Columns) })
	cut.Def.Constraints = without(table.Def.Constraints, func(c catalog.Constraint) bool {
		return !allColumns && (c.Columns == nil || !own.hasNamed(c.Columns))
	})
	if !own.hasNamed(table.Def.Searched) {
		cut.Def.Searched = nil
	}
	cut.Columns = make([]*catalog.Column, len(own.columns))
	for i, column := range own.columns {
		cut.Columns[i] = withoutWithheldNames(table, column)
		if !Curates(p.Role.Name) {
			cut.Columns[i] = cutColumn(column, allColumns, own.allRows)
		}
	}
	if slices.ContainsFunc(table.Key, func(part catalog.KeyPart) bool { return !own.has(part.Column) }) {
		cut.Key = nil
	}
	if !own.hasNamed(table.Def.Key) {
		cut.Def.Key, cut.Def.KeyAssumed, cut.KeyHidden = nil, false, true
	}
	cut.Def.Uniques = without(table.Def.Uniques, func(names []string) bool { return !own.hasNamed(names) })
	cut.Def.ForeignKeys = nil
	for _, key := range table.Def.ForeignKeys {
		if i := slices.IndexFunc(cut.Relations, func(r *catalog.Relation) bool { return follows(c, table, r, key) }); i >= 0 {
			key.Enforced = key.Enforced && cut.Relations[i].Enforced
			cut.Def.ForeignKeys = append(cut.Def.ForeignKeys, key)
		}
	}
	return &cut
}

// follows reports whether a relation of a table is the to-one field of a foreign key.
func follows(c *catalog.Catalog, table *catalog.Table, relation *catalog.Relation, key catalog.ForeignKey) bool {
	_, target := c.Table(relation.Target)
	return !relation.Many && !relation.Link && target.Def.Name == key.Target &&
		slices.EqualFunc(relation.Columns, key.Columns, func(id catalog.ID, name string) bool { return table.ColumnByID(id).Def.Name == name })
}

// cutColumn leaves out what a column's description would tell of hidden columns and rows.
func cutColumn(column *catalog.Column, allColumns, allRows bool) *catalog.Column {
	if (allColumns || column.Expression == "") && (allRows || len(column.Annotations) == 0 && column.Def.Sample == "") {
		return column
	}
	cut := *column
	if !allColumns {
		cut.Expression = ""
	}
	if !allRows {
		cut.Def.Sample = ""
		cut.Annotations = without(column.Annotations, func(a catalog.Annotation) bool { return a.Value != nil })
	}
	return &cut
}

// without never writes to items, and returns them as they are where none is dropped.
func without[T any](items []T, drop func(T) bool) []T {
	if !slices.ContainsFunc(items, drop) {
		return items
	}
	return slices.DeleteFunc(slices.Clone(items), drop)
}
