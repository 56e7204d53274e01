package versioning

import (
	"fmt"
	"slices"

	"qis/catalog"
)

// KeepViews sets the functions, and takes every view that is not named out of the schema.
// A named view that PutView has never published counts as an unreadable table, so what names it waits.
func (d *Draft) KeepViews(names []string, functions map[string]catalog.Function) error {
	if d.sourceIndex(catalog.ViewSource) < 0 && len(names) == 0 && len(functions) == 0 {
		return nil
	}
	e := d.editSource(catalog.ViewSource)
	e.source.Functions = cloneOrNil(functions)
	schema := &catalog.Schema{}
	for _, name := range names {
		schema.Problems = append(schema.Problems, catalog.Problem{Table: catalog.TableName{Name: name}})
	}
	if err := e.evolve(schema); err != nil {
		return err
	}
	for i, table := range e.source.Tables {
		if table.Status == catalog.Removed && table.Retired == 0 {
			e.table(i).Retired = d.stamp.Version
		}
	}
	e.commit()
	return nil
}

// PutView publishes a view that KeepViews named, with the columns that it has now. They evolve as a
// table's do, but give no deltas: what changed in a source has been reported there.
func (d *Draft) PutView(view catalog.View, table *catalog.CapturedTable) error {
	e := d.editSource(catalog.ViewSource)
	if e.source.Table(table.Name) == nil && (!catalog.Legal(view.Name) || d.rootNames().taken(view.Name)) {
		return fmt.Errorf("the name %s is taken or reserved in the schema: choose another", view.Name)
	}
	schema := &catalog.Schema{Tables: []*catalog.CapturedTable{table}}
	for _, name := range e.source.Unreadable {
		schema.Problems = append(schema.Problems, catalog.Problem{Table: name})
	}
	for _, other := range e.source.Tables {
		if other.Status == catalog.Live {
			schema.Problems = append(schema.Problems, catalog.Problem{Table: other.Name})
		}
	}
	if err := e.evolve(schema); err != nil {
		return err
	}
	e.table(slices.Index(e.source.Tables, e.source.Table(table.Name))).Definition = &view
	e.commit()
	return nil
}

func (d *Draft) hasPatterns() bool {
	return slices.ContainsFunc(d.Catalog().Views(), func(view *catalog.Table) bool { return view.Definition.Tables != nil })
}
