package catalogtest

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"qis/catalog"
	"qis/versioning"
)

// Replay applies one source's deltas to a copy of a schema. The result has
// the same Outline as the schema whose capture gave the last of them.
func Replay(old *catalog.Schema, deltas []versioning.Delta) *catalog.Schema {
	schema := &catalog.Schema{}
	for _, table := range old.Tables {
		schema.Tables = append(schema.Tables, clone(table))
	}
	for _, delta := range deltas {
		if delta.Patch == nil {
			continue
		}
		switch i := tableIndex(schema, delta.Patch.Table); {
		case delta.Kind == versioning.Added && delta.Patch.Column == nil:
			schema.Tables = append(schema.Tables, clone(delta.Patch.NewTable))
		case i < 0:
		case delta.Patch.Column == nil:
			applyToTable(schema, i, delta)
		default:
			applyToColumn(schema, schema.Tables[i], delta)
		}
	}
	return schema
}

func tableIndex(schema *catalog.Schema, name catalog.TableName) int {
	return slices.IndexFunc(schema.Tables, func(t *catalog.CapturedTable) bool { return t.Name == name })
}

func applyToTable(schema *catalog.Schema, i int, delta versioning.Delta) {
	table, patch := schema.Tables[i], delta.Patch
	switch delta.Kind {
	case versioning.Removed:
		schema.Tables = slices.Delete(schema.Tables, i, i+1)
	case versioning.Renamed:
		// Where the new name was in use, other deltas turn that table into this one.
		if to := patch.NewTable.Name; tableIndex(schema, to) >= 0 {
			schema.Tables = slices.Delete(schema.Tables, i, i+1)
		} else {
			table.Name = to
		}
		renameTarget(schema, patch.Table, patch.NewTable.Name)
	case versioning.Replaced:
		table.View = patch.NewTable.View
	case versioning.Commented:
		table.Comment = delta.To
	case versioning.Key:
		def := clone(patch.NewTable)
		table.Key, table.KeyAssumed, table.Uniques = def.Key, def.KeyAssumed, def.Uniques
	case versioning.ForeignKey:
		table.ForeignKeys = slices.DeleteFunc(table.ForeignKeys, func(key catalog.ForeignKey) bool { return reflect.DeepEqual(key, *patch.ForeignKey) })
		if delta.To != "" {
			table.ForeignKeys = append(table.ForeignKeys, clone(*patch.ForeignKey))
		}
	}
}

func applyToColumn(schema *catalog.Schema, table *catalog.CapturedTable, delta versioning.Delta) {
	index := func(name string) int {
		return slices.IndexFunc(table.Columns, func(c catalog.ColumnDef) bool { return c.Name == name })
	}
	name, def := *delta.Patch.Column, *delta.Patch.NewColumn
	i := index(name)
	switch {
	case delta.Kind == versioning.Added:
		table.Columns = append(table.Columns, def)
	case i < 0:
	case delta.Kind == versioning.Removed:
		table.Columns = slices.Delete(table.Columns, i, i+1)
	case delta.Kind == versioning.MeaningChanged:
		table.Columns[i] = def
	case delta.Kind == versioning.Renamed:
		if index(def.Name) >= 0 {
			table.Columns = slices.Delete(table.Columns, i, i+1)
		} else {
			table.Columns[i].Name = def.Name
		}
		renameInKeys(schema, table, name, def.Name)
	case delta.Kind == versioning.Retyped || delta.Kind == versioning.Resized:
		table.Columns[i].Type, table.Columns[i].Native = def.Type, def.Native
	case delta.Kind == versioning.Nullability:
		table.Columns[i].NotNull = def.NotNull
	case delta.Kind == versioning.Commented:
		table.Columns[i].Comment = def.Comment
	}
}

func renameTarget(schema *catalog.Schema, from, to catalog.TableName) {
	for _, table := range schema.Tables {
		for i, key := range table.ForeignKeys {
			if key.Target == from {
				table.ForeignKeys[i].Target = to
			}
		}
	}
}

// renameInKeys rewrites the constraints that name a column, as a source does when it renames one.
func renameInKeys(schema *catalog.Schema, table *catalog.CapturedTable, from, to string) {
	lists := append([][]string{table.Key}, table.Uniques...)
	for _, other := range schema.Tables {
		for _, key := range other.ForeignKeys {
			if other == table {
				lists = append(lists, key.Columns)
			}
			if key.Target == table.Name {
				lists = append(lists, key.TargetColumns)
			}
		}
	}
	for _, names := range lists {
		for i, name := range names {
			if name == from {
				names[i] = to
			}
		}
	}
}

// clone copies deeply, by way of JSON, which is how the store keeps these values.
func clone[T any](value T) (copied T) {
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &copied)
	}
	if err != nil {
		panic(err)
	}
	return copied
}

// Outline describes all that deltas keep track of in a schema, as sorted lines. It leaves out
// the order of tables and columns, assumed keys, and the notes that connectors keep for themselves.
func Outline(schema *catalog.Schema) []string {
	var lines []string
	for _, table := range schema.Tables {
		key := table.Key
		if table.KeyAssumed {
			key = nil
		}
		lines = append(lines, fmt.Sprintf("%s: view %t, key %q, comment %q", table.Name, table.View, key, table.Comment))
		for _, unique := range table.Uniques {
			lines = append(lines, fmt.Sprintf("%s: unique %q", table.Name, unique))
		}
		for _, key := range table.ForeignKeys {
			lines = append(lines, fmt.Sprintf("%s: foreign key %q to %s %q, enforced %t", table.Name, key.Columns, key.Target, key.TargetColumns, key.Enforced))
		}
		for _, c := range table.Columns {
			lines = append(lines, fmt.Sprintf("%s.%q: %s %q, not null %t, comment %q", table.Name, c.Name, c.Type, c.Native, c.NotNull, c.Comment))
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
