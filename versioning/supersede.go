package versioning

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/versioning/evidence"
)

// record writes an examination's outcome into column j of table i.
func (c *capture) record(i, j int, e *examination, o outcome) {
	if o.Verdict != evidence.Changed && !o.unconfirmed && !o.vindicated && !o.takeover {
		return
	}
	table := c.table(i)
	old, column := e.was.Columns[j], table.Columns[j]
	if o.takeover {
		column.Takeover = c.columnTakeover(e.was, old, append(o.rivals, o.From))
	}
	switch {
	case o.Verdict == evidence.Changed:
		c.supersede(table, old, column, o.Finding)
	case o.unconfirmed && column.Superseded():
		// An old field that was pointed at the new column cannot hold a second doubt, so it waits for a curator again.
		c.supersede(table, old, column, evidence.Finding{Evidence: "show nothing either way after a further change"})
	case o.unconfirmed && !column.Unconfirmed():
		column.Change = &catalog.Change{At: c.draft.stamp}
	case o.vindicated && column.Superseded():
		position := e.position(column.Change.Column)
		c.draft.accept(column)
		define(column, e.now.Columns[position], position)
		column.Status = catalog.Renamed
		c.liftTakeover(table.Holder(column.Def.Name), column.Change.At)
	case o.vindicated:
		c.liftTakeover(column, column.Change.At)
		column.Change = nil
	}
}

// liftTakeover forgets a takeover that came with a change, once the column has proved to be a copy.
func (c *capture) liftTakeover(column *catalog.Column, with catalog.Stamp) {
	if column.Takeover.Open() && column.Takeover.At.Version >= with.Version {
		column.Takeover = nil
	}
}

// columnTakeover records that a name has gone to one of some columns, or else to an unknown one.
// What no admin has accepted of either is carried along, so that two steps hide no more than one.
func (c *capture) columnTakeover(table *catalog.Table, old *catalog.Column, from []string) *catalog.Takeover {
	takeover := &catalog.Takeover{At: c.draft.stamp, Unknown: cmp.Or(from...) == ""}
	carry(takeover, old.Takeover)
	for _, name := range from {
		if donor := table.Holder(name); donor != nil {
			takeover.From = addName(takeover.From, name)
			carry(takeover, donor.Takeover)
		}
	}
	return takeover
}

func carry(into, earlier *catalog.Takeover) {
	if !earlier.Open() {
		return
	}
	for _, name := range earlier.From {
		into.From = addName(into.From, name)
	}
	into.Unknown = into.Unknown || earlier.Unknown && !earlier.Copy
	into.Copy = into.Copy && earlier.Copy
}

func addName(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return appended(names, name)
}

// supersede takes a column that binding has just pointed at the source's, and has it act as dropped. A new element serves the source's column.
func (c *capture) supersede(table *catalog.Table, old, column *catalog.Column, finding evidence.Finding) {
	served := *column
	*column = *old
	column.Takeover = served.Takeover
	if column.Bound() {
		c.draft.move(&column.Element, catalog.Removed)
	}
	column.Change = &catalog.Change{
		At: c.draft.stamp, Proved: true, Column: served.Def.Name, Evidence: finding.Evidence, Other: cmp.Or(finding.To, finding.From),
		Sampled: finding.Sampled,
	}
	if finding.Restore != nil {
		column.Change.Restoring = finding.Restore(c.draft.witness.Spell)
	}
	if served.Status != catalog.Live {
		return // an alias, whose heir has an element of its own
	}
	// A field that came with the retype was made for the new column, though the values were rescaled only later.
	last := len(column.Fields) - 1
	rescaledLate := finding.Converted && !retyped(old.Def, served.Def) && c.draft.stamp.At.Sub(column.Current().Since.At) < evidence.Day
	if rescaledLate && last > 0 && !repeatsName(column.Fields) {
		column.Fields = column.Fields[:last:last]
	}
	table.Columns = append(table.Columns, &catalog.Column{
		Element: c.draft.newElement(), Name: nextName(table, served.Def.Name), Original: served.Def.Name,
		Def: served.Def, Position: served.Position, Takeover: served.Takeover,
	})
}

// repeatsName reports whether the last field is an earlier one that has come back.
func repeatsName(fields []catalog.Field) bool {
	last := len(fields) - 1
	return slices.ContainsFunc(fields[:last], func(f catalog.Field) bool { return f.Name == fields[last].Name })
}

// nextName is the first of NAME_v2, NAME_v3... that no element or field of a table has.
func nextName(table *catalog.Table, name string) string {
	fields := fieldNamesOf(table)
	for n := 2; ; n++ {
		next := fmt.Sprintf("%s_v%d", name, n)
		if table.Column(next) == nil && !fields.taken(successorField(table, name, next)) {
			return next
		}
	}
}

// successorField is the field for an element that follows the one of a name, which may have been published under another.
func successorField(table *catalog.Table, original, name string) string {
	first := table.Column(original)
	if first == nil || len(first.Fields) == 0 {
		return name
	}
	return first.Fields[0].Name + strings.TrimPrefix(name, original)
}

// accept marks a column's change and takeover as accepted. Binding then makes a superseded element an alias.
func (d *Draft) accept(column *catalog.Column) {
	if column.Change != nil {
		column.Change = new(*column.Change)
		column.Change.Accepted = cmp.Or(column.Change.Accepted, d.stamp.Version)
	}
	column.Takeover = acceptedAt(column.Takeover, d.stamp.Version)
}

// acceptedAt is a takeover as accepted in a version, or for 0 as not accepted.
func acceptedAt(takeover *catalog.Takeover, version int) *catalog.Takeover {
	if takeover == nil || takeover.Open() == (version == 0) {
		return takeover
	}
	accepted := *takeover
	accepted.Accepted = version
	return &accepted
}

// meaningDeltas reports the columns that a capture has superseded, or has found to hold their old values again.
func meaningDeltas(before, after *catalog.Source, version int) (deltas []Delta) {
	for i, was := range before.Tables {
		table := after.Tables[i]
		if table == was {
			continue
		}
		for _, column := range table.Columns[:len(was.Columns)] {
			if !column.Superseded() || reportedUnderHeir(after, table, column) {
				continue
			}
			element := columnElement(table.Name, column.Name)
			delta := Delta{Element: element, Table: table.ID, Column: column.ID}
			switch version {
			case column.Change.At.Version:
				delta.Kind = MeaningChanged
				delta.Message = describeChange(table, column, after.Export == nil || column.Change.Other == "")
				if heir := table.Holder(column.Change.Column); heir != nil {
					delta.To = columnElement(table.Name, heir.Name)
					delta.Patch = &Patch{Table: table.Def.Name, Column: &heir.Def.Name, NewColumn: &heir.Def}
				}
			case column.Change.Accepted:
				delta.Kind = Accepted
				delta.Message = "Column " + element + " holds its old values again, and is served as before."
			default:
				continue
			}
			deltas = append(deltas, delta)
		}
	}
	return deltas
}

// reportedUnderHeir reports whether a column of a table's alias has a twin with the same change under the table's present name.
func reportedUnderHeir(source *catalog.Source, table *catalog.Table, column *catalog.Column) bool {
	if table.Status != catalog.Renamed {
		return false
	}
	twin := source.Table(table.Def.Name).Column(column.Name)
	return twin != nil && twin.Change != nil && twin.Change.At.Version == column.Change.At.Version
}

// describeChange tells a curator of a change of meaning. inFull adds the evidence and the proposal, which may name another column.
func describeChange(table *catalog.Table, column *catalog.Column, inFull bool) string {
	message := "Column " + columnElement(table.Name, column.Name) + " changed meaning"
	if !inFull {
		return message + "."
	}
	message += ": its values " + column.Change.Evidence + "."
	if column.Change.Restoring != "" {
		message += " To restore the old ones, try: " + column.Change.Restoring
	}
	return message
}
