package versioning

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"qis/catalog"
	"qis/versioning/repair"
)

// subject is the element that a curator named, within an edit of its source.
// Its table and column are as they were before the edit. The table is nil for the source itself.
type subject struct {
	*edit
	named  *catalog.Table
	column *catalog.Column
}

func (d *Draft) subject(source, element string) (subject, error) {
	found, err := findSource(d.sources, source)
	if err != nil {
		return subject{}, err
	}
	s := subject{edit: d.edit(found)}
	for _, table := range found.Tables {
		if slices.Contains(d.revealed, table.ID) && table.Name.String() == element {
			s.named = table
			return s, nil
		}
		for _, column := range table.Columns {
			if slices.Contains(d.revealed, column.ID) && columnElement(table.Name, column.Name) == element {
				s.named = table
				s.column = column
				return s, nil
			}
		}
	}
	if element != "" {
		s.named, s.column, err = newFinder(found, refuseTies).element(catalog.SplitName(element))
	}
	return s, err
}

func (s subject) String() string {
	switch {
	case s.named == nil:
		return ""
	case s.column == nil:
		return s.named.Name.String()
	}
	return columnElement(s.named.Name, s.column.Name)
}

func (s subject) fullName() string { return strings.TrimSuffix(s.source.Name+"."+s.String(), ".") }

func (s subject) element() *catalog.Element {
	switch {
	case s.named == nil:
		return &s.before.Element
	case s.column == nil:
		return &s.named.Element
	}
	return &s.column.Element
}

// eachColumn visits, to write to, the column and its aliases under every name of its table.
func (s subject) eachColumn(visit func(*catalog.Column)) {
	for i, table := range s.before.Tables {
		if table != s.named && (table.Def.Name != s.named.Def.Name || table.Bound() != s.named.Bound()) {
			continue
		}
		for _, column := range s.table(i).Columns {
			// Under an older name of the table, a namesake may stand for an earlier meaning of the column.
			sameMeaning := supersededAt(column) == supersededAt(s.column)
			twin := column.Name == s.column.Name && column.Def.Name == s.column.Def.Name
			if sameMeaning && (twin || column.Def.Name == s.column.SourceName()) {
				visit(column)
			}
		}
	}
}

// supersededAt tells apart the elements that stand for one column of the source in different meanings. It is 0 for the present one.
func supersededAt(column *catalog.Column) int {
	if !column.Superseded() {
		return 0
	}
	return column.Change.At.Version
}

// each visits, to write to, the element and its aliases.
func (s subject) each(visit func(*catalog.Element)) {
	switch {
	case s.named == nil:
		visit(&s.source.Element)
	case s.column != nil:
		s.eachColumn(func(column *catalog.Column) { visit(&column.Element) })
	default:
		for i, table := range s.before.Tables {
			if table == s.named || table.Def.Name == s.named.Name {
				visit(&s.table(i).Element)
			}
		}
	}
}

// decide commits the edit, and reports it if it changed anything.
func (s subject) decide(delta Delta) {
	s.commit()
	if s.draft.sources[s.draft.sourceIndex(s.source.Name)] == s.before {
		return
	}
	if delta.Element == "" {
		delta.Element = s.String()
	}
	if s.named != nil {
		delta.Table = s.named.ID
	}
	if s.column != nil {
		delta.Column = s.column.ID
	}
	s.draft.report(s.source.Name, delta)
}

// ConfirmRename makes a removed table or column an alias of a live one.
func (d *Draft) ConfirmRename(source, from, to string) error {
	old, err := d.subject(source, from)
	if err != nil {
		return err
	}
	heir, err := d.subject(source, to)
	if err != nil {
		return err
	}
	if err := checkRename(old, heir); err != nil {
		return fmt.Errorf("cannot rename %s to %s: %w", old.fullName(), heir.fullName(), err)
	}
	if old.column == nil {
		table := old.table(slices.Index(old.before.Tables, old.named))
		table.Def.Name = heir.named.Name
		table.Via = catalog.TableName{}
		table.RenameAccepted = d.stamp.Version
		table.RenameConfirmed = true
	} else {
		old.eachColumn(func(column *catalog.Column) {
			d.accept(column)
			column.Def.Name = heir.column.Def.Name
			if column.Superseded() {
				column.Change.Column = column.Def.Name
			}
		})
	}
	return old.rebind(Delta{
		Kind: Renamed, From: old.String(), To: heir.String(),
		Message: fmt.Sprintf("A curator confirmed that %s was renamed to %s.", old, heir),
	})
}

func checkRename(old, heir subject) error {
	switch {
	case old.named == nil || heir.named == nil || (old.column == nil) != (heir.column == nil):
		return errors.New("name two tables, or two columns")
	case old.source.Service != nil && (old.column == nil || !old.named.IsField(old.column) || !heir.named.IsField(heir.column)):
		return errors.New("in a GraphQL service, only a field can be renamed")
	case old.element().Status == catalog.Renamed:
		return fmt.Errorf("%s is already an alias", old)
	case old.element().Status == catalog.Live:
		return fmt.Errorf("the source had %s at its last capture", old)
	case heir.element().Status != catalog.Live || !heir.named.Bound():
		return fmt.Errorf("the source had no %s at its last capture", heir)
	case old.column != nil && (old.named.Def.Name != heir.named.Def.Name || !old.named.Bound()):
		return errors.New("the columns are not in one table")
	}
	return nil
}

// Restore revives a removed column from an expression over its table's
// other columns, which the caller has checked. Empty SQL removes it again.
func (d *Draft) Restore(source, element, sql string) error {
	s, err := d.subject(source, element)
	switch {
	case err != nil:
		return err
	case s.source.Service != nil:
		return fmt.Errorf("cannot restore %s: SQL cannot compute a field of a GraphQL service", s.fullName())
	case s.column == nil:
		return fmt.Errorf("cannot restore %s: only a column can be restored, written table.column", s.fullName())
	case !s.named.Bound():
		return fmt.Errorf("cannot restore %s: its table was removed", s.fullName())
	case s.column.Bound():
		return fmt.Errorf("cannot restore %s: it has not been removed, and has not changed meaning", s.fullName())
	}
	s.eachColumn(func(column *catalog.Column) {
		switch {
		case column.Bound() || column.Expression == sql && column.Retired == 0:
		case sql == "":
			unrestore(column)
		default:
			column.Status, column.Expression, column.ExpressionAt, column.Retired = catalog.Restored, sql, d.stamp.Version, 0
		}
	})
	delta := Delta{Kind: Restored, From: s.column.Expression, To: sql, Message: fmt.Sprintf("A curator restored %s as %s.", s, sql)}
	if sql == "" {
		delta.Kind, delta.Message = Removed, fmt.Sprintf("A curator took back the expression that restored %s.", s)
	}
	s.decide(delta)
	return nil
}

// Deprecate gives a curator's reason not to use an element, or its aliases. An empty reason undoes that.
func (d *Draft) Deprecate(source, element, reason string) error {
	s, err := d.subject(source, element)
	if err != nil {
		return err
	}
	if s.named == nil {
		return fmt.Errorf("name the table or column of %s to deprecate", source)
	}
	s.each(func(element *catalog.Element) { element.Deprecation = reason })
	message := fmt.Sprintf("A curator deprecated %s: %s", s, reason)
	if reason == "" {
		message = fmt.Sprintf("A curator took back the deprecation of %s.", s)
	}
	s.decide(Delta{Kind: Deprecated, From: s.element().Deprecation, To: reason, Message: message})
	return nil
}

// SetInputLost records whether the expression of a restored column reads a column that has been removed.
func (d *Draft) SetInputLost(restored repair.Use, lost bool) {
	e := d.editSource(restored.Source.Name)
	i := slices.IndexFunc(e.before.Tables, func(t *catalog.Table) bool { return t.ID == restored.Table.ID })
	e.table(i).ColumnByID(restored.Column.ID).InputLost = lost
	e.commit()
}
