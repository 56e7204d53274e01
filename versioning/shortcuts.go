package versioning

import (
	"slices"
	"strings"

	"qis/catalog"
)

// publishShortcuts gives a table a list through each table that only joins it to another, and a to-one field for each one-to-one key.
func (c *capture) publishShortcuts(i int, places map[catalog.ID]int, words inflector) {
	for _, first := range c.source.Tables[i].Relations {
		if !first.Many || !isCurrent(first) {
			continue
		}
		near := c.source.Tables[places[first.Target]]
		columns := endByID(c.source.Name, near, first.TargetColumns).presentColumns()
		switch then := otherEnd(near, first); {
		case near.Status != catalog.Live:
		case near.Def.Unique(columns):
			name := c.word(near)
			c.addShortcut(i, catalog.Shortcut{First: first.Name}, words.inflect(name, false), words.inflect(name, false)+"_by_"+strings.Join(columns, "_"))
		case then != nil:
			name := words.inflect(c.word(c.source.Tables[places[then.Target]]), true)
			c.addShortcut(i, catalog.Shortcut{First: first.Name, Then: then.Name}, name, words.inflect(then.Name, true), name+"_via_"+first.Name)
		}
	}
}

func isCurrent(relation *catalog.Relation) bool {
	return !relation.Link && !relation.Retired && relation.Lost.Version == 0
}

// otherEnd is the relation that leads on from a table which only joins two others: it has two foreign keys, which together are unique.
func otherEnd(junction *catalog.Table, into *catalog.Relation) *catalog.Relation {
	keys := junction.Def.ForeignKeys
	if len(keys) != 2 || !junction.Def.Unique(slices.Concat(keys[0].Columns, keys[1].Columns)) {
		return nil
	}
	if junction.Def.Unique(keys[0].Columns) || junction.Def.Unique(keys[1].Columns) {
		return nil
	}
	for _, relation := range junction.Relations {
		ends := endByID("", junction, relation.Columns)
		if !relation.Many && isCurrent(relation) && ends.everyColumn(live) && !slices.Equal(relation.Columns, into.TargetColumns) {
			return relation
		}
	}
	return nil
}

// addShortcut publishes one that the table lacks, under the first of some names that is free.
func (c *capture) addShortcut(i int, shortcut catalog.Shortcut, wanted ...string) {
	known := func(other catalog.Shortcut) bool { return other.First == shortcut.First && other.Then == shortcut.Then }
	if slices.ContainsFunc(c.source.Tables[i].Shortcuts, known) {
		return
	}
	table := c.table(i)
	names := fieldNamesOf(table)
	isFree := func(name string) bool {
		return catalog.Legal(name) && !names.taken(name) && !names.taken(name+catalog.SuffixAggregate)
	}
	free := slices.IndexFunc(wanted, isFree)
	if free < 0 {
		free = len(wanted) - 1
	}
	shortcut.Name = names.claim(wanted[free], shortcut.First+"."+shortcut.Then)
	table.Shortcuts = appended(table.Shortcuts, shortcut)
}
