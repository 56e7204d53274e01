package schema

import (
	"cmp"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
)

// Way is a field that leads to other rows: by a relation, or by a shortcut over one or two.
type Way struct {
	Name string
	// Many is false for a to-one relation, and for the reverse of a one-to-one key.
	Many bool
	// Aggregate and Connection name the fields beside a list. Either is empty where there is no such field.
	Aggregate, Connection string
	// Then, unless it is nil, leads on from the table that First leads to.
	First, Then *catalog.Relation
	Target      *catalog.Table
}

// Ways lists those of a table that are in the schema.
func Ways(c *catalog.Catalog, table *catalog.Table) []Way {
	ways := make([]Way, 0, len(table.Relations)+len(table.Shortcuts))
	for _, relation := range table.Relations {
		if target := servedTarget(c, relation); target != nil {
			ways = append(ways, Way{Name: relation.Name, Many: relation.Many, Aggregate: relation.Aggregate, First: relation, Target: target})
		}
	}
	for _, shortcut := range table.Shortcuts {
		way := Way{Name: shortcut.Name, First: table.Relation(shortcut.First)}
		way.Target = servedTarget(c, way.First)
		if way.Target != nil && shortcut.Then != "" {
			way.Many = true
			way.Aggregate = way.Name + catalog.SuffixAggregate
			way.Then = way.Target.Relation(shortcut.Then)
			way.Target = servedTarget(c, way.Then)
		}
		if way.Target != nil {
			ways = append(ways, way)
		}
	}
	for i, way := range ways {
		if name := way.Name + catalog.SuffixConnection; way.Many && hasCursors(way.Target) && !table.HasField(name) {
			ways[i].Connection = name
		}
	}
	return ways
}

// WayNamed finds the way that a field of a table belongs to.
func WayNamed(c *catalog.Catalog, table *catalog.Table, name string) (Way, bool) {
	for _, way := range Ways(c, table) {
		if name == way.Name || name == way.Aggregate || name == way.Connection {
			return way, true
		}
	}
	return Way{}, false
}

func servedTarget(c *catalog.Catalog, relation *catalog.Relation) *catalog.Table {
	if relation == nil || relation.Retired {
		return nil
	}
	if source, target := c.Table(relation.Target); Served(source, target) {
		return target
	}
	return nil
}

// state says why a way should no longer be used, and whether it can still be followed.
func (way Way) state(c *catalog.Catalog, table *catalog.Table) (deprecation string, works bool) {
	deprecation, works = relationState(c, table, way.First)
	_, next := c.Table(way.First.Target)
	switch {
	case deprecation != "" && !works:
	case way.Then != nil:
		further, goesOn := relationState(c, next, way.Then)
		return cmp.Or(further, deprecation), goesOn
	case way.First.Many && !way.Many && !next.Def.Unique(next.SourceNames(way.First.TargetColumns)):
		return "Its key is no longer unique, so it fails where there are several rows. Use `" + way.First.Name + "`.", true
	}
	return deprecation, works
}

func (b *builder) way(types *tableTypes, source *catalog.Source, table *catalog.Table, way Way) {
	target := way.Target
	targetSource, _ := b.Catalog.Table(target.ID)
	reason, works := way.state(b.Catalog, table)
	output := func(name string, t *ast.Type, arguments ast.ArgumentDefinitionList) {
		types.row.Fields = append(types.row.Fields, &ast.FieldDefinition{Name: name, Type: t, Arguments: arguments, Directives: deprecated(reason)})
	}
	// Across sources a relation is nullable, so that one source's failure nulls only its own part.
	nonNull := works && targetSource == source && table.Status != catalog.Removed && !source.AllNullable
	types.filter.Fields = append(types.filter.Fields, field(way.Name, named(target.NameWith(catalog.SuffixFilter)), ""))

	if !way.Many {
		output(way.Name, &ast.Type{NamedType: target.Published, NonNull: nonNull && reason == "" && alwaysFinds(table, way)}, nil)
		if sortable(target) {
			types.order.Fields = append(types.order.Fields, field(way.Name, named(target.NameWith(catalog.SuffixOrder)), ""))
		}
		return
	}

	output(way.Name, listOf(target.Published, nonNull), b.listArguments(target))
	output(way.Aggregate, &ast.Type{NamedType: target.NameWith(catalog.SuffixAggregate), NonNull: nonNull}, b.listArguments(target))
	if way.Connection != "" {
		output(way.Connection, &ast.Type{NamedType: target.NameWith(catalog.SuffixConnection), NonNull: nonNull}, b.pageArguments(target))
	}
	types.filter.Fields = append(types.filter.Fields, field(way.Aggregate, named(b.nameWith(target, catalog.SuffixAggregateFilter)), ""))
	types.order.Fields = append(types.order.Fields, field(way.Aggregate, named(b.nameWith(target, catalog.SuffixAggregateOrder)), ""))
}

// alwaysFinds reports whether each row of a table has one at the end of a to-one way.
func alwaysFinds(table *catalog.Table, way Way) bool {
	for i, id := range way.First.Columns {
		column := table.ColumnByID(id)
		referred := way.Target.ColumnByID(way.First.TargetColumns[i])
		if !column.Def.NotNull || column.Status == catalog.Restored || referred.Status == catalog.Restored {
			return false
		}
	}
	return way.First.Enforced && !way.First.Many
}
