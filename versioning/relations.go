package versioning

import (
	"slices"
	"strings"

	"qis/catalog"
)

// end is one side of a relation: some columns of a table element.
type end struct {
	source  string
	table   *catalog.Table
	columns []*catalog.Column
}

// endKey identifies an end by what it stands for in its source, so that a rename does not change the match.
type endKey struct {
	source  string
	table   catalog.TableName
	columns string
}

func (e end) key() endKey {
	return endKey{e.source, e.table.Def.Name, strings.Join(e.presentColumns(), "\x00")}
}

func (e end) presentColumns() []string {
	names := make([]string, len(e.columns))
	for i, column := range e.columns {
		names[i] = column.Def.Name
	}
	return names
}

func (e end) ids() []catalog.ID {
	ids := make([]catalog.ID, len(e.columns))
	for i, column := range e.columns {
		ids[i] = column.ID
	}
	return ids
}

func (e end) everyColumn(test func(*catalog.Element) bool) bool {
	return !slices.ContainsFunc(e.columns, func(c *catalog.Column) bool { return !test(&c.Element) })
}

func live(element *catalog.Element) bool { return element.Status == catalog.Live }

func endByID(source string, table *catalog.Table, ids []catalog.ID) end {
	e := end{source, table, make([]*catalog.Column, len(ids))}
	for i, id := range ids {
		e.columns[i] = table.ColumnByID(id)
	}
	return e
}

// endByName is false unless the table has every column.
func endByName(source string, table *catalog.Table, names []string) (end, bool) {
	e := end{source, table, make([]*catalog.Column, len(names))}
	for i, name := range names {
		e.columns[i] = table.Holder(name)
		if e.columns[i] == nil {
			return end{}, false
		}
	}
	return e, len(names) > 0
}

// edge is a relation that a table should have.
type edge struct {
	from, to end
	reverse  bool // from is the side that is referred to
	many     bool
	enforced bool
}

type edgeKey struct {
	from, to endKey
	many     bool
}

func (e edge) key() edgeKey { return edgeKey{e.from.key(), e.to.key(), e.many} }

func (e edge) reversed() edge { return edge{from: e.to, to: e.from, reverse: true, many: true} }

// relation is the edge as published. Keys of types that have nothing in common are compared as text.
func (e edge) relation(name string) *catalog.Relation {
	relation := &catalog.Relation{
		Name: name, Many: e.many, Enforced: e.enforced,
		Columns: e.from.ids(), Target: e.to.table.ID, TargetColumns: e.to.ids(),
	}
	for i, column := range e.from.columns {
		common, ok := catalog.Common(column.Current().Type, e.to.columns[i].Current().Type)
		if !ok {
			common, relation.Cast = catalog.String.Type(), true
		}
		relation.KeyTypes = append(relation.KeyTypes, common)
	}
	return relation
}

// publishRelations matches the relations of every bound table with the foreign keys that the source has now.
func (c *capture) publishRelations() {
	edges := map[catalog.TableName][]edge{}
	places := make(map[catalog.ID]int, len(c.source.Tables))
	for i, table := range c.source.Tables {
		places[table.ID] = i
		if c.bindings[i] == nil || table.Status != catalog.Live {
			continue
		}
		for _, key := range table.Def.ForeignKeys {
			if forward, ok := c.edgeOf(table, key); ok {
				edges[table.Name] = append(edges[table.Name], forward)
				edges[key.Target] = append(edges[key.Target], forward.reversed())
			}
		}
	}
	words := inflector{}
	for i, captured := range c.bindings {
		if captured != nil {
			wanted := c.wantedEdges(i, edges[captured.Name])
			c.matchRelations(i, wanted, places)
			c.markMoved(i, edges, places)
			c.addRelations(i, wanted, words)
		}
	}
	for i, captured := range c.bindings {
		if captured != nil {
			c.publishShortcuts(i, places, words)
		}
	}
}

// edgeOf is false for a foreign key to something that was not captured.
func (c *capture) edgeOf(table *catalog.Table, key catalog.ForeignKey) (edge, bool) {
	if c.found[key.Target] == nil || len(key.Columns) != len(key.TargetColumns) {
		return edge{}, false
	}
	from, hasFrom := endByName(c.source.Name, table, key.Columns)
	to, hasTo := endByName(c.source.Name, c.source.Tables[c.index[key.Target]], key.TargetColumns)
	return edge{from: from, to: to, enforced: key.Enforced}, hasFrom && hasTo && from.everyColumn(live) && to.everyColumn(live)
}

// wantedEdge is an edge, and what the table already has for it.
type wantedEdge struct {
	edge
	served  bool // by some relation
	current bool // by a relation that goes through no alias
}

// wantedEdges moves the edges of a live table onto the element at an index, which may be an alias of it.
func (c *capture) wantedEdges(i int, edges []edge) map[edgeKey]*wantedEdge {
	wanted := make(map[edgeKey]*wantedEdge, len(edges))
	for _, e := range edges {
		if table := c.source.Tables[i]; table.Status != catalog.Live {
			e.from, _ = endByName(c.source.Name, table, e.from.presentColumns())
		}
		key := e.key()
		if twin := wanted[key]; twin == nil || e.enforced {
			wanted[key] = &wantedEdge{edge: e}
		}
	}
	return wanted
}

func (c *capture) matchRelations(i int, wanted map[edgeKey]*wantedEdge, places map[catalog.ID]int) {
	table := c.source.Tables[i]
	for j, relation := range table.Relations {
		if relation.Link {
			continue
		}
		place := places[relation.Target]
		target := c.source.Tables[place]
		if c.bindings[place] == nil && target.Bound() {
			continue // nothing is known of a table that cannot be read
		}
		from, to := endByID(c.source.Name, table, relation.Columns), endByID(c.source.Name, target, relation.TargetColumns)
		match := wanted[edge{from: from, to: to, many: relation.Many}.key()]
		if match == nil || !target.Bound() || !from.everyColumn((*catalog.Element).Bound) || !to.everyColumn((*catalog.Element).Bound) {
			if relation.Lost.Version == 0 {
				lost := c.table(i).Relations[j]
				lost.Lost, lost.Enforced = c.draft.stamp, false
			}
			continue
		}
		match.served = true
		match.current = match.current || live(&target.Element) && from.everyColumn(live) && to.everyColumn(live)
		if relation.Lost.Version != 0 || relation.Enforced != match.enforced {
			kept := c.table(i).Relations[j]
			kept.Lost, kept.Retired, kept.Enforced = catalog.Stamp{}, false, match.enforced
			kept.Moved = catalog.Stamp{}
			kept.Followed = nil
		}
	}
}

// addRelations publishes the edges that no relation serves. One that is served only under
// the names from before a rename gets its new name too, if that is free.
func (c *capture) addRelations(i int, wanted map[edgeKey]*wantedEdge, words inflector) {
	type candidate struct {
		*wantedEdge
		relationNames
	}
	var candidates []candidate
	for _, e := range wanted {
		if !e.current {
			candidates = append(candidates, candidate{e, words.names(e.edge, c.word(e.to.table))})
		}
	}
	if len(candidates) == 0 {
		return
	}
	rivals := map[string]int{}
	for _, e := range wanted {
		rivals[words.names(e.edge, c.word(e.to.table)).natural]++
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return strings.Compare(a.original, b.original) })
	names := fieldNamesOf(c.source.Tables[i])
	var added []*catalog.Relation
	for _, e := range candidates {
		name := e.natural
		if rivals[name] > 1 || !catalog.Legal(name) || !e.served && names.taken(name) {
			name = e.qualified
		}
		if !e.served || catalog.Legal(name) && !names.taken(name) {
			added = append(added, e.relation(names.claim(name, e.original)))
		}
	}
	for _, relation := range added {
		nameAggregate(relation, names)
		c.table(i).Relations = append(c.table(i).Relations, relation)
	}
}

func (c *capture) word(table *catalog.Table) string {
	if given, ok := c.tableNames[table.Name]; ok {
		return given.name
	}
	return table.Name.Name
}

func nameAggregate(relation *catalog.Relation, names fieldNames) {
	if relation.Many {
		wanted := relation.Name + catalog.SuffixAggregate
		relation.Aggregate = names.claim(wanted, wanted)
	}
}
