package versioning

import (
	"fmt"
	"slices"

	"qis/catalog"
)

// Apply replays one source's deltas on a copy of a schema. The result has
// the same Outline as the schema whose capture gave the last of them.
func Apply(old *catalog.Schema, deltas []Delta) *catalog.Schema {
	schema := &catalog.Schema{}
	for _, table := range old.Tables {
		schema.Tables = append(schema.Tables, cloneTable(table))
	}
	for _, delta := range deltas {
		if delta.Patch == nil {
			continue
		}
		switch i := tableIndex(schema, delta.Patch.Table); {
		case delta.Kind == Added && delta.Patch.Column == nil:
			schema.Tables = append(schema.Tables, cloneTable(delta.Patch.NewTable))
		case i < 0:
		case delta.Patch.Column == nil:
			applyToTable(schema, i, delta)
		default:
			applyToColumn(schema, schema.Tables[i], delta)
		}
	}
	return schema
}

// Outline describes all that deltas keep track of in a schema, as sorted lines. It leaves out
// the order of tables and columns, assumed keys, and the notes that connectors keep for themselves.
func Outline(schema *catalog.Schema) []string {
	var lines []string
	for _, table := range schema.Tables {
		def := table.TableDef
		if def.KeyAssumed {
			def.Key, def.KeyAssumed = nil, false
		}
		lines = append(lines, fmt.Sprintf("%s: view %t, %s, comment %q", def.Name, def.View, describeKeys(def), def.Comment))
		for _, key := range def.ForeignKeys {
			lines = append(lines, fmt.Sprintf("%s: foreign key %s", def.Name, describeForeignKey(key)))
		}
		for _, column := range table.Columns {
			lines = append(lines, fmt.Sprintf("%s: %s %q %s, comment %q",
				columnElement(def.Name, column.Name), column.Type, column.Native, nullability(column), column.Comment))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func cloneTable(table *catalog.CapturedTable) *catalog.CapturedTable {
	return &catalog.CapturedTable{TableDef: cloneDef(table.TableDef), Columns: slices.Clone(table.Columns)}
}

func tableIndex(schema *catalog.Schema, name catalog.TableName) int {
	return slices.IndexFunc(schema.Tables, func(t *catalog.CapturedTable) bool { return t.Name == name })
}

func applyToTable(schema *catalog.Schema, i int, delta Delta) {
	table, patch := schema.Tables[i], delta.Patch
	switch delta.Kind {
	case Removed:
		schema.Tables = slices.Delete(schema.Tables, i, i+1)
	case Renamed:
		// Where the new name was in use, other deltas turn that table into this one.
		if to := patch.NewTable.Name; tableIndex(schema, to) >= 0 {
			schema.Tables = slices.Delete(schema.Tables, i, i+1)
		} else {
			table.Name = to
		}
		renames{tables: map[catalog.TableName]catalog.TableName{patch.Table: patch.NewTable.Name}}.applyAll(schema)
	case Replaced:
		table.View = patch.NewTable.View
	case Commented:
		table.Comment = delta.To
	case Key:
		def := cloneDef(patch.NewTable.TableDef)
		table.Key, table.KeyAssumed, table.Uniques = def.Key, def.KeyAssumed, def.Uniques
	case ForeignKey:
		table.ForeignKeys = foreignKeysNotIn(table.ForeignKeys, []catalog.ForeignKey{*patch.ForeignKey})
		if delta.To != "" {
			table.ForeignKeys = append(table.ForeignKeys, *patch.ForeignKey)
		}
	}
}

func applyToColumn(schema *catalog.Schema, table *catalog.CapturedTable, delta Delta) {
	index := func(name string) int {
		return slices.IndexFunc(table.Columns, func(c catalog.ColumnDef) bool { return c.Name == name })
	}
	name, def := *delta.Patch.Column, *delta.Patch.NewColumn
	i := index(name)
	switch {
	case delta.Kind == Added:
		table.Columns = append(table.Columns, def)
	case i < 0:
	case delta.Kind == Removed:
		table.Columns = slices.Delete(table.Columns, i, i+1)
	case delta.Kind == MeaningChanged:
		table.Columns[i] = def
	case delta.Kind == Renamed:
		if index(def.Name) >= 0 {
			table.Columns = slices.Delete(table.Columns, i, i+1)
		} else {
			table.Columns[i].Name = def.Name
		}
		renames{columns: map[columnName]string{{table.Name, name}: def.Name}}.applyAll(schema)
	case delta.Kind == Retyped || delta.Kind == Resized:
		table.Columns[i].Type, table.Columns[i].Native = def.Type, def.Native
	case delta.Kind == Nullability:
		table.Columns[i].NotNull = def.NotNull
	case delta.Kind == Commented:
		table.Columns[i].Comment = def.Comment
	}
}

// renames maps old names to new ones. Columns are filed under their table's new name.
type renames struct {
	tables  map[catalog.TableName]catalog.TableName
	columns map[columnName]string
}

func newRenames() renames {
	return renames{map[catalog.TableName]catalog.TableName{}, map[columnName]string{}}
}

// apply rewrites the constraints of a table as the source does when it renames what they refer to.
func (r renames) apply(table catalog.TableName, def catalog.TableDef) catalog.TableDef {
	def = cloneDef(def)
	r.rename(table, def.Key)
	for _, unique := range def.Uniques {
		r.rename(table, unique)
	}
	for i := range def.ForeignKeys {
		key := &def.ForeignKeys[i]
		if target, ok := r.tables[key.Target]; ok {
			key.Target = target
		}
		r.rename(table, key.Columns)
		r.rename(key.Target, key.TargetColumns)
	}
	return def
}

func (r renames) applyAll(schema *catalog.Schema) {
	for _, table := range schema.Tables {
		table.TableDef = r.apply(table.Name, table.TableDef)
	}
}

func (r renames) rename(table catalog.TableName, columns []string) {
	for i, column := range columns {
		if to, ok := r.columns[columnName{table, column}]; ok {
			columns[i] = to
		}
	}
}
