package versioning

import (
	"errors"
	"fmt"
	"slices"

	"qis/catalog"
)

// Rename is a rename that someone states. From and To are both "table" or both "table.column".
type Rename struct{ From, To string }

// statedRename is a Rename after look-up. Its column is nil for a table.
type statedRename struct {
	Rename
	table  *catalog.Table
	column *catalog.Column
}

// evolveAsStated is evolve, after pointing each renamed element at its new name.
func (e *edit) evolveAsStated(schema *catalog.Schema, renames []Rename) error {
	stated := make([]statedRename, len(renames))
	for i, rename := range renames {
		stated[i].Rename = rename
		if err := e.point(&stated[i]); err != nil {
			return fmt.Errorf("cannot rename %s to %s: %w", rename.From, rename.To, err)
		}
	}
	if err := e.evolve(schema); err != nil {
		return err
	}
	for _, rename := range stated {
		if err := e.verify(rename); err != nil {
			return fmt.Errorf("cannot rename %s to %s: %w", rename.From, rename.To, err)
		}
	}
	return nil
}

func (e *edit) point(r *statedRename) (err error) {
	if r.table, r.column, err = newFinder(e.before, refuseTies).element(catalog.SplitName(r.From)); err != nil {
		return err
	}
	to := catalog.SplitName(r.To)
	name, isTable := tableName(to)
	if r.column == nil && !isTable || r.column != nil && len(to) < 2 {
		return errors.New("name two tables, or two columns")
	}
	if r.column == nil {
		table := e.table(slices.Index(e.before.Tables, r.table))
		table.Def.Name = name
		table.RenameAccepted = e.draft.stamp.Version
		return nil
	}
	subject{e, r.table, r.column}.eachColumn(func(column *catalog.Column) { column.Def.Name = to[len(to)-1] })
	return nil
}

// verify refuses a rename that the schema does not bear out.
func (e *edit) verify(r statedRename) error {
	heirTable, heirColumn, err := newFinder(e.source, refuseTies).element(catalog.SplitName(r.To))
	if err != nil {
		return err
	}
	table := e.source.Table(r.table.Name)
	status, arrived := table.Status, table.Def.Name == heirTable.Def.Name && (heirColumn == nil) == (r.column == nil)
	if r.column != nil {
		column := table.ColumnByID(r.column.ID)
		status, arrived = column.Status, arrived && table.Bound() && column.Def.Name == heirColumn.Def.Name
	}
	switch {
	case status == catalog.Live && table.Bound():
		return fmt.Errorf("the source still has %s", r.From)
	case status != catalog.Renamed || !arrived:
		return fmt.Errorf("the source has no %s that could be its new name", r.To)
	}
	return nil
}
