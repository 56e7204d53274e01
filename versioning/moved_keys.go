package versioning

import (
	"regexp"
	"slices"
	"strings"

	"qis/catalog"
)

// A relation whose foreign key was merely dropped goes on joining its columns. Once those columns refer to
// something else, the same join would give unrelated rows, so the relation is marked as moved until its key returns.

// lostKey is a foreign key that a relation was published for, and that the source no longer has.
type lostKey struct {
	// from is the end that refers, and to the one that it referred to.
	from, to end
	// fromPlace and toPlace are the indexes of their tables.
	fromPlace, toPlace int
}

// markMoved finds the lost relations of a table whose columns now have another foreign key.
func (c *capture) markMoved(i int, edges map[catalog.TableName][]edge, places map[catalog.ID]int) {
	for j, relation := range c.source.Tables[i].Relations {
		if relation.Link || relation.Lost.Version == 0 || relation.Moved.Version != 0 {
			continue
		}
		lost, joinable := c.lostKeyOf(i, relation, places)
		if !joinable {
			continue
		}
		for _, key := range edges[lost.from.table.Def.Name] {
			switch {
			case key.reverse, !c.redirects(lost, key), slices.Equal(key.to.ids(), relation.Followed):
			case c.followed(lost, key):
				c.table(i).Relations[j].Followed = key.to.ids()
			default:
				c.table(i).Relations[j].Moved = c.draft.stamp
			}
		}
	}
}

// lostKeyOf is false where a table or column of the relation is gone, for which it fails anyway.
func (c *capture) lostKeyOf(i int, relation *catalog.Relation, places map[catalog.ID]int) (lostKey, bool) {
	place := places[relation.Target]
	own := endByID(c.source.Name, c.source.Tables[i], relation.Columns)
	other := endByID(c.source.Name, c.source.Tables[place], relation.TargetColumns)
	joinable := c.bindings[place] != nil && own.everyColumn((*catalog.Element).Bound) && other.everyColumn((*catalog.Element).Bound)
	if relation.Many {
		return lostKey{from: other, to: own, fromPlace: place, toPlace: i}, joinable
	}
	return lostKey{from: own, to: other, fromPlace: i, toPlace: place}, joinable
}

// redirects reports whether a key leads one of a lost key's columns to another table or column, going by their names.
func (c *capture) redirects(lost lostKey, key edge) bool {
	was, now := lost.from.presentColumns(), key.from.presentColumns()
	sameColumns := slices.Equal(slices.Sorted(slices.Values(was)), slices.Sorted(slices.Values(now)))
	// A column such as tenant_id is part of many keys. One that only overlaps must be new, and must not just pass the column along.
	if !sameColumns && c.hadKey(lost.fromPlace, key) {
		return false
	}
	for k, name := range was {
		at := slices.Index(now, name)
		if at < 0 {
			continue
		}
		target := key.to.columns[at].Def.Name
		unchanged := key.to.table.Def.Name == lost.to.table.Def.Name && target == lost.to.columns[k].Def.Name
		if !unchanged && (sameColumns || target != name) {
			return true
		}
	}
	return false
}

// hadKey reports whether a table had a key before this capture, though its target may have been renamed since.
func (c *capture) hadKey(place int, key edge) bool {
	return slices.ContainsFunc(c.before.Tables[place].Def.ForeignKeys, func(old catalog.ForeignKey) bool {
		target, known := c.index[old.Target]
		return known && c.source.Tables[target].Def.Name == key.to.table.Def.Name && slices.Equal(old.Columns, key.from.presentColumns())
	})
}

// followed reports whether a key refers to what the lost one did, which a rebuild has only put aside under another name.
func (c *capture) followed(lost lostKey, key edge) bool {
	if !slices.Equal(lost.from.presentColumns(), key.from.presentColumns()) {
		return false
	}
	before := c.before.Tables[lost.toPlace]
	provable := c.sameEpoch && before.Def.Origin != "" && key.to.table.Def.Origin != ""
	for k, column := range lost.to.columns {
		now := key.to.columns[k].Def
		if provable && before.ColumnByID(column.ID).Def.Origin != now.Origin || !provable && !standsIn(now.Name, column.Def.Name) {
			return false
		}
	}
	if provable {
		return before.Def.Origin == key.to.table.Def.Origin
	}
	return standsIn(key.to.table.Def.Name.Name, lost.to.table.Def.Name.Name)
}

// scratchAffixes matches what migration tools put around a name, with a star for the name: _*_old, *__dbt_backup, _alembic_tmp_*.
var scratchAffixes = regexp.MustCompile(`^(_*((alembic_)?tmp|temp|old)_+\*|new__\*|_\*_(new|gho)|_*\*_+(dbt_)?(old|del|bak|backup|tmp|temp)[_0-9]*|\*)$`)

// standsIn reports whether a name is another, or one that a rebuild uses for it. It is all the evidence in a source that has no ids.
func standsIn(name, original string) bool {
	return scratchAffixes.MatchString(strings.Replace(strings.ToLower(name), strings.ToLower(original), "*", 1))
}
