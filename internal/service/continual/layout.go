package continual

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/lower"
	"qis/internal/engine/schema"
	"qis/internal/impact"
	"qis/internal/service/sheet"
)

// layoutsOf gives the tables that a reading's data makes.
func layoutsOf(api *schema.Schema, bound *impact.BoundReading) (layouts []sheet.Layout) {
	if bound.Stored != nil {
		return []sheet.Layout{storedLayout(bound.Stored)}
	}
	for _, field := range bound.Fields {
		layouts = append(layouts, layoutOf(api, field))
	}
	return layouts
}

// storedLayout is that of all the columns of a stored query.
func storedLayout(stored *schema.Stored) sheet.Layout {
	layout := sheet.Layout{Name: stored.Name, Path: []string{stored.Name}, Ordered: stored.Ordered}
	for _, column := range stored.Columns {
		layout.Add(column.Name, column.Type, column.Name)
	}
	return layout
}

// layoutOf makes a table of a root field: a row for each item, and a column for each value that is not inside a further list.
func layoutOf(schema *schema.Schema, field lower.Outline) sheet.Layout {
	root := schema.Roots[field.Name]
	ordered := field.Arguments.ForName("order_by") != nil || root.Stored != nil && root.Stored.Ordered
	layout := sheet.Layout{Name: field.Alias, Path: []string{field.Alias}, Ordered: ordered}
	if root.Suffix == catalog.SuffixConnection {
		if i := slices.IndexFunc(field.Children, func(f lower.Outline) bool { return f.Definition.Type.Elem != nil }); i >= 0 {
			field = field.Children[i]
			layout.Path = append(layout.Path, field.Alias)
		}
	}
	layout.Single = field.Definition.Type.Elem == nil
	if isNested := !layout.Single && field.Definition.Type.Elem.Elem != nil; isNested { // a service's list of lists has no rows
		return sheet.Layout{Name: field.Alias, Path: layout.Path, Single: true, Columns: []sheet.Column{{Name: field.Alias, Type: cellType(field)}}}
	}
	if len(field.Children) == 0 {
		layout.Single = true
		layout.Add(field.Alias, cellType(field))
	}
	f := flattener{&layout, root}
	f.flatten(field.Children, nil, "")
	if root.Table != nil && root.Suffix != catalog.SuffixGroups && len(layout.Key) < len(root.Table.Key) {
		layout.Key = nil
	}
	return layout
}

type flattener struct {
	*sheet.Layout
	root schema.Root
}

// flatten names a column by the fields that lead to it, less those that only wrap the row's own values.
func (f flattener) flatten(fields []lower.Outline, path []string, prefix string) {
	for _, field := range fields {
		here := append(slices.Clip(path), field.Alias)
		switch {
		case len(field.Children) == 0 || field.Definition.Type.Elem != nil:
			name := f.Add(prefix+field.Alias, cellType(field), here...).Name
			if prefix == "" {
				f.noteRole(field, name)
			}
		case len(path) == 0 && f.wraps(field):
			f.flatten(field.Children, here, prefix)
		default:
			f.flatten(field.Children, here, prefix+field.Alias+"_")
		}
	}
}

func (f flattener) wraps(field lower.Outline) bool {
	switch f.root.Suffix {
	case catalog.SuffixAggregate, catalog.SuffixGroups:
		return true
	case catalog.SuffixConnection:
		return field.ObjectDefinition.Name == f.root.Table.NameWith(catalog.SuffixEdge)
	}
	return false
}

// noteRole finds the columns of the key, and the one that counts rows.
func (f flattener) noteRole(field lower.Outline, column string) {
	table := f.root.Table
	if table == nil {
		return
	}
	switch field.ObjectDefinition.Name {
	case table.NameWith(catalog.SuffixGroupKey):
		f.Key = append(f.Key, column)
	case table.NameWith(catalog.SuffixAggregateFields):
		if field.Name == "count" && len(field.Arguments) == 0 {
			f.Count = column
		}
	case table.Published:
		for _, part := range table.Key {
			if part.Name == field.Name {
				f.Key = append(f.Key, column)
			}
		}
	}
}

func cellType(field lower.Outline) catalog.Type {
	declared := field.Definition.Type
	t, err := catalog.ParseType(declared.Name())
	switch {
	case len(field.Children) > 0 || declared.Elem != nil && declared.Elem.Elem != nil:
		return catalog.JSON.Type()
	case err != nil:
		t = catalog.String.Type() // an enum
	}
	t.List = declared.Elem != nil
	return t
}
