package versioning

import (
	"errors"
	"fmt"
	"slices"

	"qis/catalog"
)

// Retire takes something deprecated out of the schema: a table, a column with all its fields, one superseded
// field, or a lost relation. Each part of element may be the source's name or the published one.
// While a column that is not deprecated has a superseded field of the same name, the name means that field.
func (d *Draft) Retire(source, element string) error {
	s, field, err := d.retiree(source, element)
	if err != nil {
		return err
	}
	i := slices.Index(s.before.Tables, s.named)
	delta := Delta{Kind: Retired, Element: s.String()}
	switch {
	case field != "":
		if s.column == nil {
			delta.Element = columnElement(s.named.Name, field)
		}
		delta.From, err = field, retireField(s.table(i), field)
	case !deprecated(s.element()):
		err = errors.New("it is not deprecated")
	case s.element().Retired != 0 && !s.element().HasExpired():
	case s.column != nil:
		s.table(i).ColumnByID(s.column.ID).Retired = d.stamp.Version
	default:
		s.table(i).Retired = d.stamp.Version
	}
	if err != nil {
		return fmt.Errorf("cannot retire %s.%s: %w", source, element, err)
	}
	delta.Message = fmt.Sprintf("A curator retired %s.", element)
	s.decide(delta)
	if s.column == nil && field == "" && s.named.Status == catalog.Renamed {
		d.retarget(s.before, s.named)
	}
	return nil
}

func deprecated(element *catalog.Element) bool {
	return element.Status != catalog.Live || element.Deprecation != ""
}

// retiree finds what is to be retired. field is the name of a single field or relation, if that is what is meant.
func (d *Draft) retiree(source, element string) (s subject, field string, err error) {
	if s, err = d.subject(source, ""); err != nil {
		return s, "", err
	}
	f, parts := newFinder(s.before, refuseTies), catalog.SplitName(element)
	last := len(parts) - 1
	s.named = tableByEitherName(f, parts[:last])
	if s.named != nil {
		name := parts[last]
		if slices.ContainsFunc(s.named.Relations, func(r *catalog.Relation) bool { return r.Name == name }) && s.named.Column(name) == nil {
			return s, name, nil
		}
		s.column, field = columnByEitherName(f, s.named, name)
		if s.column != nil {
			return s, field, nil
		}
	}
	s.named = tableByEitherName(f, parts)
	if s.named == nil {
		_, _, err = f.element(parts)
	}
	return s, "", err
}

func tableByEitherName(f *finder, parts []string) *catalog.Table {
	if len(f.candidates(parts)) > 0 {
		table, _ := f.table(parts) // the caller reports a tie
		return table
	}
	for _, table := range f.source.Tables {
		if len(parts) == 1 && table.Published == parts[0] {
			return table
		}
	}
	return nil
}

func columnByEitherName(f *finder, table *catalog.Table, name string) (column *catalog.Column, field string) {
	column = table.Column(name)
	for _, other := range table.Columns {
		if column == nil && slices.ContainsFunc(other.Fields, func(f catalog.Field) bool { return f.Name == name }) {
			column, field = other, name
		}
	}
	if column == nil {
		column, _ = f.columnOf(table, name)
		if column == nil {
			return nil, ""
		}
	}
	if field == "" && !deprecated(&column.Element) {
		field = column.Fields[0].Name
	}
	if field == column.Current().Name {
		field = ""
	}
	return column, field
}

func retireField(table *catalog.Table, name string) error {
	for _, relation := range table.Relations {
		if relation.Name == name {
			if relation.Lost.Version == 0 {
				return errors.New("its foreign key or link still exists")
			}
			relation.Retired = true
		}
	}
	for _, column := range table.Columns {
		column.Fields = slices.Clone(column.Fields)
		for i := range column.Fields {
			if column.Fields[i].Name == name {
				column.Fields[i].Retired = true
			}
		}
	}
	return nil
}

// retarget points the relations that lead to a retired alias at the table's present name, so that they outlive it.
func (d *Draft) retarget(home *catalog.Source, alias *catalog.Table) {
	heir := home.Table(alias.Def.Name)
	for _, source := range d.sources {
		e := d.edit(source)
		for i, table := range source.Tables {
			for j, relation := range table.Relations {
				if relation.Target != alias.ID {
					continue
				}
				if to, ok := endByName(home.Name, heir, endByID(home.Name, alias, relation.TargetColumns).presentColumns()); ok {
					moved := e.table(i).Relations[j]
					moved.Target, moved.TargetColumns = heir.ID, to.ids()
				}
			}
		}
		e.commit()
	}
}
