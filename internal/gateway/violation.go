package gateway

import (
	"slices"

	"qis/catalog"
	"qis/internal/gateway/generation"
	"qis/query"
	"qis/sources"
)

// violation is the constraint and the columns that a write has failed on, in the API's names.
type violation struct {
	table, constraint string
	columns           []string
}

// violationOf completes a refusal from the catalog, and leaves in it only what the role may know.
func violationOf(view *generation.View, sourceName string, refusal *sources.WriteError) violation {
	name, columns := refusal.Constraint, refusal.Columns
	refusal.Constraint = ""
	refusal.Columns = nil
	source := view.Catalog.Source(sourceName)
	table := source.Table(refusal.Table)
	if table == nil || view.Policy.SeenColumns(source, table) == nil {
		refusal.Table = catalog.TableName{}
		return violation{}
	}
	for _, constraint := range table.Def.Constraints {
		onColumns := name == "" && string(constraint.Kind) == string(refusal.Reason) && slices.Equal(constraint.Columns, columns)
		if onColumns || constraint.Name == name {
			name = constraint.Name
			columns = constraint.Columns
		}
	}
	found := violation{table: table.Published, constraint: name}
	for _, stored := range columns {
		column := table.Holder(stored)
		if column == nil || !mayKnow(view, source, table, column) {
			return violation{table: table.Published}
		}
		found.columns = append(found.columns, column.Current().Name)
	}
	// With no columns to go by, the name may tell of a hidden one.
	if columns == nil && slices.ContainsFunc(table.Columns, func(c *catalog.Column) bool { return !mayKnow(view, source, table, c) }) {
		return violation{table: table.Published}
	}
	refusal.Constraint = name
	refusal.Columns = columns
	return found
}

// mayKnow reports whether a role reads or writes a column.
func mayKnow(view *generation.View, source *catalog.Source, table *catalog.Table, column *catalog.Column) bool {
	sets := func(kind query.WriteKind) bool {
		settable, _ := view.Policy.Settable(table.ID, kind)
		return slices.Contains(settable, column)
	}
	return view.Policy.SeenColumns(source, table)(column) || sets(query.Insert) || sets(query.Update)
}

func (v violation) addTo(extensions map[string]any) {
	if v.constraint != "" {
		extensions["constraintName"] = v.constraint
	}
	if v.columns != nil {
		extensions["table"] = v.table
		extensions["columns"] = v.columns
	}
}
