package remote

import (
	"reflect"
	"slices"
	"strings"

	"qis/catalog"
	"qis/sources/wire"
)

// unite makes one schema of all that several keys see. ruled has each table, and says whether any key lacks rows of it.
func unite(seen []*wire.Schema) (_ *catalog.Schema, ruled map[catalog.TableName]bool) {
	schema, ruled := &catalog.Schema{Epoch: seen[0].Epoch}, map[catalog.TableName]bool{}
	tables, mapped := map[catalog.TableName]*catalog.CapturedTable{}, map[mappingKey]bool{}
	for _, part := range seen {
		for _, sent := range part.Tables {
			table := tables[sent.Name]
			if table == nil {
				table = &catalog.CapturedTable{TableDef: apartFromColumns(sent.TableDef)}
				table.Comment = describe(sent.Comment, sent.Notes, part.Notes)
				tables[sent.Name] = table
				schema.Tables = append(schema.Tables, table)
			}
			addColumns(table, sent)
			addKeys(table, sent)
			table.Formerly, ruled[sent.Name] = addNew(table.Formerly, sent.Formerly...), ruled[sent.Name] || sent.Ruled
		}
		for _, mapping := range part.Mappings {
			if key := keyOf(mapping); !mapped[key] {
				mapped[key] = true
				schema.Mappings = append(schema.Mappings, mapping)
			}
		}
	}
	for _, table := range schema.Tables {
		table.ForeignKeys = slices.DeleteFunc(table.ForeignKeys, func(key catalog.ForeignKey) bool {
			return len(key.Columns) != len(key.TargetColumns) || !hasColumns(table, key.Columns) || !hasColumns(tables[key.Target], key.TargetColumns)
		})
	}
	return schema, ruled
}

// apartFromColumns is what is true of a table whichever of its columns a key sees.
func apartFromColumns(def catalog.TableDef) catalog.TableDef {
	return catalog.TableDef{
		Name: def.Name, View: def.View, Origin: def.Origin, Question: def.Question,
		Takes: def.Takes, WholeJSON: def.WholeJSON, RanksByAllRows: def.RanksByAllRows, Inputs: def.Inputs, Routine: def.Routine,
	}
}

type mappingKey struct {
	catalog.Mapping
	value   string
	ofValue bool
}

func keyOf(mapping catalog.Mapping) mappingKey {
	key := mappingKey{Mapping: mapping}
	if mapping.Value != nil {
		key.Value, key.value, key.ofValue = nil, *mapping.Value, true
	}
	return key
}

func addColumns(table *catalog.CapturedTable, sent *wire.Table) {
	had := table.Columns
	for _, column := range sent.Columns {
		if slices.ContainsFunc(had, func(c catalog.ColumnDef) bool { return c.Name == column.Name }) {
			continue
		}
		def := column.ColumnDef
		def.Comment, def.Reading, def.Sample = describe(def.Comment, column.Notes), "", ""
		table.Columns = append(table.Columns, def)
		for _, name := range column.Formerly {
			if table.RenamedColumns == nil {
				table.RenamedColumns = map[string]string{}
			}
			table.RenamedColumns[name] = column.Name
		}
	}
}

// addKeys counts a foreign key as enforced only if it is for every key that has it, since a row rule can hide its target.
func addKeys(table *catalog.CapturedTable, sent *wire.Table) {
	if table.Key == nil && hasColumns(table, sent.Key) {
		table.Key, table.KeyAssumed = sent.Key, sent.KeyAssumed
	}
	for _, unique := range sent.Uniques {
		if hasColumns(table, unique) {
			table.Uniques = addNew(table.Uniques, unique)
		}
	}
	for _, constraint := range sent.Constraints {
		if constraint.Columns == nil && !constraint.Arbiter || hasColumns(table, constraint.Columns) {
			table.Constraints = addNew(table.Constraints, constraint)
		}
	}
	if hasColumns(table, sent.Searched) {
		table.Searched = sent.Searched
	}
	for _, key := range sent.ForeignKeys {
		i := slices.IndexFunc(table.ForeignKeys, func(had catalog.ForeignKey) bool {
			return had.Target == key.Target && slices.Equal(had.Columns, key.Columns) && slices.Equal(had.TargetColumns, key.TargetColumns)
		})
		if i < 0 {
			table.ForeignKeys = append(table.ForeignKeys, key)
		} else if !key.Enforced {
			table.ForeignKeys[i].Enforced = false
		}
	}
}

func hasColumns(table *catalog.CapturedTable, names []string) bool {
	return table != nil && len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return table.Column(name) == nil })
}

func addNew[T any](items []T, more ...T) []T {
	for _, item := range more {
		if !slices.ContainsFunc(items, func(had T) bool { return reflect.DeepEqual(had, item) }) {
			items = append(items, item)
		}
	}
	return items
}

// describe adds the notes of the site's curators to a comment. They stay the site's, so no curator here can edit them.
func describe(comment string, notes ...wire.Notes) string {
	paragraphs := []string{comment}
	for _, n := range notes {
		if n.Deprecation != "" {
			paragraphs = append(paragraphs, "Deprecated at its site: "+n.Deprecation)
		}
		for _, a := range n.Annotations {
			paragraphs = append(paragraphs, catalog.Annotation{Value: a.Value, Caption: a.Caption, Text: a.Text, Links: a.Links}.Markdown())
		}
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")
}
