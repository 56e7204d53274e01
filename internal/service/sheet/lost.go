package sheet

import (
	"slices"

	"qis/query"
)

// MarkLost sets Lost on the columns that hold a field or lie within it. It is given by its path in the response.
func (l *Layout) MarkLost(field []string) {
	for i, column := range l.Columns {
		path := slices.Concat(l.Path, column.Path)
		shared := min(len(path), len(field))
		if slices.Equal(path[:shared], field[:shared]) {
			l.Columns[i].Lost = true
		}
	}
}

// IsLost reports whether the layout has a column of that name, and it is Lost.
func (l Layout) IsLost(name string) bool {
	i := l.Index(name)
	return i >= 0 && l.Columns[i].Lost
}

// Need refuses to have anything worked out from a lost column, since its nulls would pass for values.
func (l Layout) Need(names ...string) error {
	if i := slices.IndexFunc(names, l.IsLost); i >= 0 {
		return query.Errorf(query.QueryObsolete, "the column %s of %s has no values, since its source has dropped or changed it", names[i], l.Name)
	}
	return nil
}

// RefuseLost is Need for the columns that some sound SQL names: those without which it would not bind.
func RefuseLost(sql string, sheets []Sheet) error {
	for _, s := range sheets {
		for _, column := range s.Columns {
			if column.Lost && !binds(sql, without(sheets, column.Name)) {
				return s.Need(column.Name)
			}
		}
	}
	return nil
}

func binds(sql string, sheets []Sheet) bool {
	_, err := bind(sql, sheets, &query.Slots{})
	return err == nil
}

// without gives sheets that have no rows, and no lost column of a name.
func without(sheets []Sheet, name string) []Sheet {
	rest := make([]Sheet, len(sheets))
	for i, s := range sheets {
		rest[i].Name = s.Name
		rest[i].Columns = slices.DeleteFunc(slices.Clone(s.Columns), func(c Column) bool { return c.Lost && c.Name == name })
	}
	return rest
}
