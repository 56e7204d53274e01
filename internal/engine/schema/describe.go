package schema

import (
	"fmt"
	"slices"
	"time"

	"qis/catalog"
)

func on(stamp catalog.Stamp) string {
	return fmt.Sprintf("on %s (version %d)", stamp.At.UTC().Format(time.DateOnly), stamp.Version)
}

// TableDeprecation says why a table should no longer be used, or is empty.
func TableDeprecation(source *catalog.Source, table *catalog.Table) string {
	switch table.Status {
	case catalog.Removed:
		return fmt.Sprintf("Table %s was removed from source %s %s.", table.Name, source.Name, on(table.Left))
	case catalog.Renamed:
		reason := fmt.Sprintf("Table %s was renamed to %s %s.", table.Name, table.Def.Name, on(table.Left))
		if successor := source.Table(table.Def.Name); successor != nil {
			reason += " Use `" + successor.Published + "`."
		}
		return reason
	}
	return table.Deprecation
}

// ColumnDeprecation says why a column should no longer be read as a type, or is empty.
func ColumnDeprecation(source *catalog.Source, table *catalog.Table, column *catalog.Column, as catalog.Type) string {
	name := catalog.QuoteName(column.Name)
	switch current := column.Current(); {
	case table.Status == catalog.Removed:
		return TableDeprecation(source, table)
	case column.Superseded():
		return supersession(source, table, column)
	case column.Status == catalog.Removed && source.HoldsViews():
		return fmt.Sprintf("Column %s, or one that it is made from, was removed %s, and it is always null.", name, on(column.Left))
	case column.Status == catalog.Removed:
		return fmt.Sprintf("Column %s was removed from source %s %s, and is always null.", name, source.Name, on(column.Left))
	case column.Status == catalog.Restored && column.InputLost:
		return fmt.Sprintf("Column %s was removed from source %s %s. A column that it was then computed from has been removed too, so it is always null.",
			name, source.Name, on(column.Left))
	case column.Status == catalog.Restored && column.Expression == "":
		return fmt.Sprintf("Column %s was removed from source %s %s, and is now computed from others.", name, source.Name, on(column.Left))
	case column.Status == catalog.Restored:
		return fmt.Sprintf("Column %s was removed from source %s %s, and is now computed as: %s", name, source.Name, on(column.Left), column.Expression)
	case column.Status == catalog.Renamed:
		reason := fmt.Sprintf("Column %s was renamed to %s %s.", name, catalog.QuoteName(column.Def.Name), on(column.Left))
		if successor := table.Holder(column.Def.Name); successor != nil {
			reason += " Use `" + successor.Current().Name + "`."
		}
		return reason
	case as != current.Type:
		return fmt.Sprintf("Column %s changed to %s %s, and is converted to %s. Use `%s`.", name, current.Type, on(current.Since), as, current.Name)
	}
	return column.Deprecation
}

// supersession is the deprecation of a column whose source has given its name another meaning.
func supersession(source *catalog.Source, table *catalog.Table, column *catalog.Column) string {
	reason := fmt.Sprintf("Column %s changed meaning in source %s %s", catalog.QuoteName(column.Name), source.Name, on(column.Change.At))
	switch {
	case column.Status == catalog.Removed:
		reason += ", and this field is always null."
	case column.Status == catalog.Renamed:
		reason += ", and a curator or its rows have since vouched for this field."
	case column.InputLost:
		reason += ". A column that this field was then computed from has been lost, so it is always null."
	case column.Expression == "":
		reason += ", and this field is computed to keep the old one."
	default:
		reason += ", and this field keeps the old one, computed as: " + column.Expression + "."
	}
	if successor := table.Holder(column.Change.Column); successor != nil && successor.Status == catalog.Live {
		reason += " The new column is `" + successor.Current().Name + "`."
	}
	return reason
}

// keyDeprecation is that of what goes by a table's key.
func keyDeprecation(table *catalog.Table) string {
	if table.KeyLost.Version == 0 {
		return ""
	}
	return "The key that it goes by stopped being unique " + on(table.KeyLost) + "."
}

// relationState says why a relation should no longer be used, and whether it can still be followed.
func relationState(c *catalog.Catalog, table *catalog.Table, relation *catalog.Relation) (deprecation string, works bool) {
	source, target := c.Table(relation.Target)
	if target.Status == catalog.Removed {
		return TableDeprecation(source, target), false
	}
	for i := range relation.Columns {
		for _, column := range []*catalog.Column{table.ColumnByID(relation.Columns[i]), target.ColumnByID(relation.TargetColumns[i])} {
			if column.Status == catalog.Removed && column.Superseded() {
				return fmt.Sprintf("Column %s, which it joins on, changed meaning %s.", catalog.QuoteName(column.Name), on(column.Change.At)), false
			}
			if column.Status == catalog.Removed {
				return fmt.Sprintf("Column %s, which it joins on, was removed %s.", catalog.QuoteName(column.Name), on(column.Left)), false
			}
		}
	}
	if relation.Moved.Version > 0 {
		return movedDeprecation(table, relation), false
	}
	if relation.Lost.Version > 0 {
		return "Its foreign key was dropped " + on(relation.Lost) + ".", true
	}
	return "", true
}

// movedDeprecation names the relation that the key gives now, if the reader's catalog has it.
func movedDeprecation(table *catalog.Table, moved *catalog.Relation) string {
	reason := "Its foreign key was changed to refer to something else " + on(moved.Moved) + ", so it can no longer be followed."
	for _, heir := range table.Relations {
		if !moved.Many && !heir.Many && !heir.Link && heir.Lost.Version == 0 && slices.Equal(heir.Columns, moved.Columns) {
			return reason + " The key now gives `" + heir.Name + "`."
		}
	}
	return reason
}

// ColumnDescription is the source's comment, the curators' notes, any open question, and the source's name where published differs.
func ColumnDescription(column *catalog.Column, published string) string {
	if column.SourceName() == published && len(column.Annotations) == 0 && column.Def.Question.Message == "" {
		return column.Def.Comment
	}
	origin := ""
	if column.SourceName() != published {
		origin = "Column `" + column.SourceName() + "`."
	}
	return paragraphs(column.Def.Comment, notes(column.Annotations), openQuestion("column", column.Def.Question), origin)
}

func tableDescription(source *catalog.Source, table *catalog.Table) string {
	kind := "Table"
	switch {
	case table.Def.IsRoutine():
		kind = "Routine"
	case table.Def.View:
		kind = "View"
	}
	origin := fmt.Sprintf("%s `%s` of source %s.", kind, table.Name, source.Name)
	if source.HoldsViews() {
		origin = "An integrated view."
	}
	return paragraphs(table.Def.Comment, notes(table.Annotations), openQuestion("table", table.Def.Question), origin, notes(source.Annotations))
}

func openQuestion(kind string, question catalog.Question) string {
	if question.Message == "" {
		return ""
	}
	return "**Open question:** this " + kind + " " + question.Message + "."
}

func notes(annotations []catalog.Annotation) string {
	texts := make([]string, len(annotations))
	for i, note := range annotations {
		texts[i] = note.Markdown()
	}
	return paragraphs(texts...)
}
