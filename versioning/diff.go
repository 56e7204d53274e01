package versioning

import (
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
)

// differ finds the deltas between two states of a source, one capture apart.
type differ struct {
	before, after *catalog.Source
	sameEpoch     bool
	places        map[catalog.TableName]int
	renames       renames
	deltas        []Delta
}

// succession is a table that the source had, and still has under the same name or a new one.
type succession struct {
	old     *catalog.Table // the element before
	evolved *catalog.Table // the same element now, perhaps an alias
	live    *catalog.Table // the element of the table's present name
}

func diff(before, after *catalog.Source) []Delta {
	d := differ{
		before: before, after: after, sameEpoch: before.Epoch != "" && before.Epoch == after.Epoch,
		places:  make(map[catalog.TableName]int, len(after.Tables)),
		renames: renames{map[catalog.TableName]catalog.TableName{}, map[columnName]string{}},
	}
	for i, table := range after.Tables {
		d.places[table.Name] = i
	}
	if from, to := before.Overrides.Prefix, after.Overrides.Prefix; from != to {
		d.deltas = append(d.deltas, Delta{Kind: Reconfigured, From: from, To: to, Message: fmt.Sprintf(
			"The prefix changed from %q to %q. Only new tables take it: a published name never changes.", from, to)})
	}
	successions := d.tables()
	for _, s := range successions {
		d.columns(s)
	}
	for _, s := range successions {
		d.keys(s)
	}
	return d.deltas
}

// tableDelta adds a delta whose message is the table's name and then what happened.
func (d *differ) tableDelta(kind DeltaKind, table *catalog.Table, from, to, happened string) *Patch {
	patch := &Patch{Table: table.Name}
	d.deltas = append(d.deltas, Delta{
		Kind: kind, Element: table.Name.String(), Table: table.ID, From: from, To: to, Patch: patch,
		Message: fmt.Sprintf("%s %s %s.", tableNoun(table), table.Name, happened),
	})
	return patch
}

func tableNoun(table *catalog.Table) string {
	if table.Def.Kind != "" {
		return "Type"
	}
	if table.Def.IsRoutine() {
		return "Routine"
	}
	return "Table"
}

func columnNoun(table *catalog.Table, column *catalog.Column) string {
	switch {
	case table.Def.Kind == "":
		return "Column"
	case strings.HasSuffix(column.Name, ":)"):
		return "Argument"
	case column.Current().GraphQL != "":
		return "Field"
	}
	return "Member"
}

// typeOf is the type of a column, or of a service's member, for people to read.
func typeOf(table *catalog.Table, column *catalog.Column) string {
	if table.Def.Kind != "" {
		return column.Def.Native
	}
	return column.Current().Type.String()
}

func (d *differ) wasLive(i int) bool {
	return i < len(d.before.Tables) && d.before.Tables[i].Status == catalog.Live
}

// tables reports the tables that left and came, and returns those that changed and go on.
func (d *differ) tables() []succession {
	var successions []succession
	inherited := map[int]bool{}
	for i, old := range d.before.Tables {
		table := d.after.Tables[i]
		if table == old || old.Status != catalog.Live {
			continue
		}
		switch table.Status {
		case catalog.Live:
			successions = append(successions, succession{old, table, table})
		case catalog.Renamed:
			to := table.Def.Name
			d.renames.tables[table.Name] = to
			d.tableDelta(Renamed, table, table.Name.String(), to.String(), "was renamed to "+to.String()).
				NewTable = &catalog.CapturedTable{TableDef: catalog.TableDef{Name: to}}
			if heir := d.places[to]; !d.wasLive(heir) {
				inherited[heir] = true
				successions = append(successions, succession{old, table, d.after.Tables[heir]})
			}
		default:
			d.tableDelta(Removed, table, "", "", "was removed")
		}
	}
	for i, table := range d.after.Tables {
		if table.Status == catalog.Live && !d.wasLive(i) && !inherited[i] {
			d.tableDelta(Added, table, "", "", "was added").NewTable = capturedTable(table)
		}
	}
	for _, s := range successions {
		old, now := s.old.Def, s.live.Def
		if old.View != now.View || old.Kind != now.Kind || returnsTable(old) != returnsTable(now) || d.sameEpoch && replaced(old.Origin, now.Origin) {
			d.tableDelta(Replaced, s.live, "", "", "was replaced by another of the same name").
				NewTable = &catalog.CapturedTable{TableDef: now}
		}
		d.inputDeltas(s)
		if old.Comment != now.Comment {
			d.tableDelta(Commented, s.live, old.Comment, now.Comment, "has another comment")
		}
	}
	return successions
}

// columnDelta is tableDelta for a column, given as the evolved table has it.
func (d *differ) columnDelta(kind DeltaKind, s succession, column *catalog.Column, from, to, happened string) {
	table := s.evolved
	if twin := s.live.Column(column.Name); twin != nil && twin.Status == column.Status {
		table, column = s.live, twin
	}
	element := columnElement(s.live.Name, column.Name)
	d.deltas = append(d.deltas, Delta{
		Kind: kind, Element: element, Table: table.ID, Column: column.ID, From: from, To: to,
		Patch:   &Patch{Table: s.live.Name, Column: new(column.SourceName()), NewColumn: new(column.Def)},
		Message: fmt.Sprintf("%s %s %s.", columnNoun(table, column), element, happened),
	})
}

func (d *differ) columns(s succession) {
	sameTable := d.sameEpoch && s.old.Def.Origin == s.live.Def.Origin
	accounted := map[string]bool{}
	for _, old := range s.old.Columns {
		if old.Status == catalog.Live {
			accounted[old.Def.Name] = true
		}
	}
	for i, old := range s.old.Columns {
		if old.Status != catalog.Live {
			continue
		}
		switch column := s.evolved.Columns[i]; {
		case column.Superseded() && column.Change.Column == old.Def.Name: // meaningDeltas reports it
		case column.Status == catalog.Live:
			if sameTable && replaced(old.Def.Origin, column.Def.Origin) {
				d.columnDelta(Replaced, s, column, "", "", "was replaced by another of the same name")
			}
			d.column(s, old, column)
		case column.Status == catalog.Renamed:
			to := column.Def.Name
			d.renames.columns[columnName{s.live.Name, old.Def.Name}] = to
			d.columnDelta(Renamed, s, column, columnElement(s.live.Name, old.Name), columnElement(s.live.Name, to), "was renamed to "+to)
			if !accounted[to] {
				accounted[to] = true
				d.column(s, old, s.evolved.Holder(to))
			}
		default:
			d.columnDelta(Removed, s, column, typeOf(s.old, old), "", "was removed")
		}
	}
	for _, column := range s.evolved.Columns {
		if column.Status == catalog.Live && !accounted[column.Def.Name] {
			d.columnDelta(Added, s, column, "", typeOf(s.live, column), "was added")
		}
	}
}

func (d *differ) column(s succession, old, column *catalog.Column) {
	changed := func(kind DeltaKind, from, to string) {
		d.columnDelta(kind, s, column, from, to, fmt.Sprintf("changed from %s to %s", from, to))
	}
	switch was, now := old.Def, column.Def; {
	case s.live.Def.Kind != "" && catalog.Shape(was.Native) != catalog.Shape(now.Native):
		changed(Retyped, was.Native, now.Native)
	case s.live.Def.Kind != "" && was.Native != now.Native:
		changed(Nullability, was.Native, now.Native)
	case old.Current().Type != column.Current().Type:
		changed(Retyped, old.Current().Type.String(), column.Current().Type.String())
	case was.Type != now.Type:
		changed(Retyped, was.Type.String(), now.Type.String())
	case was.Native != now.Native:
		changed(Resized, was.Native, now.Native)
	}
	d.labels(s, old, column)
	if old.Def.NotNull != column.Def.NotNull {
		changed(Nullability, nullability(old.Def), nullability(column.Def))
	}
	if old.Def.Comment != column.Def.Comment {
		d.columnDelta(Commented, s, column, old.Def.Comment, column.Def.Comment, "has another comment")
	}
}

func nullability(def catalog.ColumnDef) string {
	if def.NotNull {
		return "NOT NULL"
	}
	return "NULL"
}

// keys reports the changes to a table's constraints that renames do not explain.
func (d *differ) keys(s succession) {
	old, now := d.renames.apply(s.live.Name, s.old.Def), s.live.Def
	if from, to := describeKeys(old), describeKeys(now); from != to {
		d.tableDelta(Key, s.live, from, to, fmt.Sprintf("had %s, and now has %s", from, to)).
			NewTable = &catalog.CapturedTable{TableDef: now}
	}
	for _, key := range foreignKeysNotIn(old.ForeignKeys, now.ForeignKeys) {
		text := describeForeignKey(key)
		d.tableDelta(ForeignKey, s.live, text, "", "lost the foreign key "+text).ForeignKey = &key
	}
	for _, key := range foreignKeysNotIn(now.ForeignKeys, old.ForeignKeys) {
		text := describeForeignKey(key)
		d.tableDelta(ForeignKey, s.live, "", text, "gained the foreign key "+text).ForeignKey = &key
	}
}

func foreignKeysNotIn(keys, others []catalog.ForeignKey) []catalog.ForeignKey {
	return slices.DeleteFunc(slices.Clone(keys), func(key catalog.ForeignKey) bool {
		return slices.ContainsFunc(others, func(other catalog.ForeignKey) bool { return sameForeignKey(key, other) })
	})
}

func describeKeys(def catalog.TableDef) string {
	key := "no key"
	if len(def.Key) > 0 {
		key = "key " + describeColumns(def.Key)
	}
	if def.KeyAssumed {
		key = "assumed " + key
	}
	uniques := make([]string, len(def.Uniques))
	for i, unique := range def.Uniques {
		uniques[i] = ", unique " + describeColumns(unique)
	}
	slices.Sort(uniques)
	return key + strings.Join(slices.Compact(uniques), "")
}

func describeForeignKey(key catalog.ForeignKey) string {
	text := fmt.Sprintf("%s to %s %s", describeColumns(key.Columns), key.Target, describeColumns(key.TargetColumns))
	if !key.Enforced {
		text += ", not enforced"
	}
	return text
}

func describeColumns(names []string) string { return "(" + strings.Join(names, ", ") + ")" }

// renames maps old names to new ones. Columns are filed under their table's new name.
type renames struct {
	tables  map[catalog.TableName]catalog.TableName
	columns map[columnName]string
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

func (r renames) rename(table catalog.TableName, columns []string) {
	for i, column := range columns {
		if to, ok := r.columns[columnName{table, column}]; ok {
			columns[i] = to
		}
	}
}
