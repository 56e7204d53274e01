package versioning

import (
	"cmp"
	"reflect"
	"slices"

	"qis/catalog"
)

// lineage is what the catalog knows of where a name leads.
type lineage[Name comparable] struct {
	last   Name   // the name of what it last stood for
	origin string // the source's id for that, if it can prove a rename
}

// binder applies the binding rule to the tables of a source, or to the columns of a table.
type binder[Name comparable] struct {
	present  func(Name) bool
	byOrigin map[string]Name
	// told holds the renames that the source itself states.
	told     map[Name]Name
	lineages map[Name]lineage[Name]
}

// follow gives the present name that an element stands for.
func (b binder[Name]) follow(name Name) (Name, bool) {
	for range len(b.lineages) + 1 { // names that are all gone may lead in a circle
		if b.present(name) {
			return name, true
		}
		if renamed, told := b.told[name]; told && b.present(renamed) {
			return renamed, true
		}
		known, ok := b.lineages[name]
		if renamed, proved := b.byOrigin[known.origin]; proved && known.origin != "" {
			return renamed, true
		}
		if !ok || known.last == name {
			break
		}
		name = known.last
	}
	return name, false
}

// replaced reports whether two origins that can be compared show a different thing.
func replaced(before, after string) bool { return before != "" && after != "" && before != after }

// statusOf is the status of an element after binding.
func statusOf(element *catalog.Element, found, ownName bool) catalog.Status {
	switch {
	case found && ownName:
		return catalog.Live
	case found:
		return catalog.Renamed
	case element.Status == catalog.Restored:
		return catalog.Restored
	}
	return catalog.Removed
}

// move gives an element another status.
func (d *Draft) move(element *catalog.Element, status catalog.Status) {
	if element.HasExpired() { // it is back, perhaps as an alias
		element.Retired, element.Expired = 0, 0
	}
	switch {
	case status == catalog.Live:
		element.Retired, element.Returned = 0, d.stamp.Version
	case element.Bound():
		element.Left = d.stamp
	}
	element.Status = status
}

func (c *capture) tableBinder() binder[catalog.TableName] {
	b := binder[catalog.TableName]{
		present:  func(name catalog.TableName) bool { return c.found[name] != nil || c.held[name] },
		byOrigin: make(map[string]catalog.TableName, len(c.found)),
		told:     map[catalog.TableName]catalog.TableName{},
		lineages: make(map[catalog.TableName]lineage[catalog.TableName], len(c.source.Tables)),
	}
	for name, captured := range c.found {
		b.byOrigin[captured.Origin] = name
		for _, former := range captured.Formerly {
			b.told[former] = name
		}
	}
	for _, table := range c.source.Tables {
		known := lineage[catalog.TableName]{last: cmp.Or(table.Via, table.Def.Name)}
		if c.sameEpoch && table.Status == catalog.Live {
			known.origin = table.Def.Origin
		}
		b.lineages[table.Name] = known
	}
	return b
}

// bindTables decides what each table element and its columns stand for, and adds elements for new names.
func (c *capture) bindTables() {
	b := c.tableBinder()
	c.index = make(map[catalog.TableName]int, len(c.found))
	c.bindings = make([]*catalog.CapturedTable, len(c.source.Tables))
	for i, table := range c.source.Tables {
		c.index[table.Name] = i
		name, found := b.follow(table.Name)
		if found && c.held[name] {
			c.hold(i)
			continue
		}
		traceable := c.sameEpoch && table.Bound()
		if status := statusOf(&table.Element, found, name == table.Name); status != table.Status {
			c.draft.move(&c.table(i).Element, status)
		}
		if found {
			captured := c.found[name]
			if table.RenameAccepted != 0 && name == table.Name {
				c.table(i).RenameAccepted = 0
				c.table(i).RenameConfirmed = false
			}
			if via := viaOf(table, name); via != table.Via {
				c.table(i).Via = via
			}
			c.bindings[i] = captured
			if traceable && replaced(table.Def.Origin, captured.Origin) {
				c.table(i).Version = c.draft.stamp.Version
			}
			c.bindColumns(i, traceable && table.Def.Origin == captured.Origin)
		}
	}
	for _, name := range unknownNames(c.found, c.index) {
		c.index[name] = len(c.source.Tables)
		c.source.Tables = append(c.source.Tables, &catalog.Table{Element: c.draft.newElement(), Name: name})
		c.bindings = append(c.bindings, c.found[name])
		c.bindColumns(c.index[name], false)
	}
	c.source.Unreadable = unknownNames(c.held, c.index)
}

// viaOf is the Via of a table element that is about to stand for a name.
func viaOf(table *catalog.Table, now catalog.TableName) catalog.TableName {
	first := cmp.Or(table.Via, table.Def.Name)
	if now == table.Name || now == first || first == table.Name {
		return catalog.TableName{}
	}
	return first
}

func unknownNames[V any](tables map[catalog.TableName]V, known map[catalog.TableName]int) []catalog.TableName {
	var names []catalog.TableName
	for name := range tables {
		if _, ok := known[name]; !ok {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, compareTableNames)
	return names
}

// hold leaves a table as it was, except that origins must not outlive their epoch.
func (c *capture) hold(i int) {
	if c.sameEpoch || c.source.Epoch == "" {
		return
	}
	table := c.table(i)
	table.Def.Origin = ""
	for _, column := range table.Columns {
		column.Def.Origin = ""
	}
}

// bindColumns does for a table's columns what bindTables does for tables. New columns have no fields yet.
func (c *capture) bindColumns(i int, sameTable bool) {
	defs, told := c.bindings[i].Columns, c.bindings[i].RenamedColumns
	if len(told) == 0 && columnsUnchanged(c.source.Tables[i].Columns, defs) {
		return
	}
	table := c.table(i)
	positions := make(map[string]int, len(defs))
	b := binder[string]{told: told, present: func(name string) bool { _, ok := positions[name]; return ok }}
	if len(table.Columns) > 0 {
		b.byOrigin, b.lineages = map[string]string{}, map[string]lineage[string]{}
		for position := range defs {
			positions[defs[position].Name], b.byOrigin[defs[position].Origin] = position, defs[position].Name
		}
	}
	for _, column := range table.Columns {
		known := lineage[string]{last: column.Def.Name}
		if sameTable && column.Status == catalog.Live {
			known.origin = column.Def.Origin
		}
		if !column.Superseded() {
			b.lineages[column.SourceName()] = known
		}
	}
	for _, column := range table.Columns {
		name, found, ownName := followColumn(b, column)
		if found {
			def := defs[positions[name]]
			if sameTable && column.Bound() && replaced(column.Def.Origin, def.Origin) {
				column.Version = c.draft.stamp.Version
			}
			takeFirstType(table, column, def.Type)
			define(column, def, positions[name])
		}
		if status := statusOf(&column.Element, found, ownName); status != column.Status {
			c.draft.move(&column.Element, status)
		}
	}
	for position, def := range defs {
		if _, known := b.lineages[def.Name]; known {
			continue
		}
		column := &catalog.Column{Element: c.draft.newElement(), Name: def.Name, Def: def, Position: position}
		if len(b.lineages) > 0 && table.Column(def.Name) != nil {
			column.Name = nextName(table, def.Name)
			column.Original = def.Name
		}
		table.Columns = append(table.Columns, column)
	}
}

// followColumn applies the binding rule to a column. One that is superseded stands for nothing until it is accepted, and then is an alias.
func followColumn(b binder[string], column *catalog.Column) (name string, found, ownName bool) {
	switch {
	case !column.Superseded():
		name, found = b.follow(column.SourceName())
		return name, found, name == column.SourceName()
	case column.Change.Accepted == 0:
		return "", false, false
	}
	name, found = b.follow(column.Change.Column)
	return name, found, false
}

// define gives a bound column its definition. A new sample is taken only along with another change.
func define(column *catalog.Column, def catalog.ColumnDef, position int) {
	if !column.Bound() || !sameColumn(column.Def, def) {
		column.Def = def
	}
	column.Position, column.Expression, column.ExpressionAt = position, "", 0
}

// columnsUnchanged reports whether the live columns are exactly defs, in which case binding would change nothing.
func columnsUnchanged(columns []*catalog.Column, defs []catalog.ColumnDef) bool {
	live := 0
	for _, column := range columns {
		switch {
		case column.Status == catalog.Live:
			if column.Position >= len(defs) || column.SourceName() != column.Def.Name || !sameColumn(column.Def, defs[column.Position]) {
				return false
			}
			live++
		case !column.Bound() && (column.Def.Name != column.SourceName() || column.Superseded() && column.Change.Accepted != 0):
			return false // a rename may just have been confirmed, or a change accepted
		}
	}
	return live == len(defs)
}

func sameColumn(a, b catalog.ColumnDef) bool {
	a.Sample = b.Sample
	return a == b
}

// defineTable gives a bound table its definition, with the key that qis.yaml assumes for it.
func (c *capture) defineTable(i int) {
	def := c.bindings[i].TableDef
	if key := c.keys[def.Name]; key != nil && (len(def.Key) == 0 || def.KeyAssumed) {
		def.Key, def.KeyAssumed = key, true
	}
	def = cloneDef(def)
	if none := (catalog.TableName{}); c.source.Tables[i].Def.Routine.Returns != none && def.Routine.Returns == none {
		c.table(i).Unruled = c.draft.stamp.Version
	}
	if !reflect.DeepEqual(&c.source.Tables[i].Def, &def) {
		c.table(i).Def = def
	}
}

func sameForeignKey(a, b catalog.ForeignKey) bool {
	return a.Target == b.Target && a.Enforced == b.Enforced && a.Period == b.Period &&
		slices.Equal(a.Columns, b.Columns) && slices.Equal(a.TargetColumns, b.TargetColumns)
}

// cloneDef copies a definition deeply. Empty lists become nil, as they do in the store.
func cloneDef(def catalog.TableDef) catalog.TableDef {
	clone := def
	clone.Key = append([]string(nil), def.Key...)
	clone.Searched = append([]string(nil), def.Searched...)
	clone.Inputs = append([]catalog.Input(nil), def.Inputs...)
	clone.Constraints = nil
	for _, constraint := range def.Constraints {
		constraint.Columns = append([]string(nil), constraint.Columns...)
		clone.Constraints = append(clone.Constraints, constraint)
	}
	clone.Uniques = nil
	clone.ForeignKeys = nil
	for _, unique := range def.Uniques {
		clone.Uniques = append(clone.Uniques, slices.Clone(unique))
	}
	for _, key := range def.ForeignKeys {
		key.Columns, key.TargetColumns = slices.Clone(key.Columns), slices.Clone(key.TargetColumns)
		clone.ForeignKeys = append(clone.ForeignKeys, key)
	}
	return clone
}
