package versioning

import (
	"errors"
	"fmt"
	"slices"

	"qis/catalog"
)

// Reveal lets decisions name some elements that their source does not export, since they wait for just such a decision.
func (d *Draft) Reveal(elements ...catalog.ID) { d.revealed = append(d.revealed, elements...) }

// RevealSuccessors reveals the columns that came just as an exported one went, of which one may be its new name.
func (d *Draft) RevealSuccessors(source, element string) {
	s, err := d.subject(source, element)
	if err != nil || s.column == nil || s.column.Status != catalog.Removed {
		return
	}
	for _, column := range liveColumns(s.before.Table(s.named.Def.Name)) {
		if arrival(&column.Element) == s.column.Left.Version {
			d.Reveal(column.ID)
		}
	}
}

// Accept takes a table or column as it is now: whatever waits for a decision about it stops waiting.
func (d *Draft) Accept(source, element string) error {
	if d.liftRestrictions(source, element) {
		return nil
	}
	s, err := d.subject(source, element)
	switch {
	case err != nil:
		return err
	case s.named == nil:
		return fmt.Errorf("name the table or column of %s to accept", source)
	case s.column == nil:
		err = s.acceptTable()
	default:
		err = s.acceptColumn()
	}
	if err != nil {
		return fmt.Errorf("cannot accept %s: %w", s.fullName(), err)
	}
	return s.rebind(Delta{Kind: Accepted, Message: fmt.Sprintf("A curator accepted %s as it is now.", s)})
}

// rebind commits a decision that changes what names stand for. Binding the source's last schema again does the rest.
func (s subject) rebind(delta Delta) error {
	if err := s.evolve(Captured(s.before)); err != nil {
		return err
	}
	s.decide(delta)
	return nil
}

func (s subject) acceptTable() error {
	version := s.draft.stamp.Version
	switch {
	case s.named.Status == catalog.Removed:
		return errors.New("the source no longer has it: confirm a rename, or retire it")
	case s.before.AwaitsRename(s.named):
		s.table(slices.Index(s.before.Tables, s.named)).RenameAccepted = version
		return nil
	}
	s.eachTable(func(table *catalog.Table) {
		table.Takeover = acceptedAt(table.Takeover, version)
		if table.Status == catalog.Live && (table.Admitted == 0 || table.AwaitsTrust()) {
			table.Admitted = version
		}
	})
	return nil
}

// eachTable visits, to write to, the table under each of its names.
func (s subject) eachTable(visit func(*catalog.Table)) {
	for i, table := range s.before.Tables {
		if table.Def.Name == s.named.Def.Name && table.Bound() {
			visit(s.table(i))
		}
	}
}

func (s subject) acceptColumn() error {
	column := s.column
	waits := column.Superseded() && !column.Bound()
	switch {
	case !s.named.Bound():
		return errors.New("its table was removed")
	case waits && !hasLive(s.named, column.Change.Column):
		return errors.New("the source no longer has it")
	case !waits && !column.Bound():
		return errors.New("it was removed: confirm a rename, restore it, or retire it")
	case column.Change == nil && column.Takeover == nil:
		return errors.New("it has not changed")
	}
	s.eachColumn(func(column *catalog.Column) {
		s.draft.accept(column)
		if waits {
			column.Retired = 0
		}
	})
	s.eachHeir(func(heir *catalog.Column) { heir.Takeover = acceptedAt(heir.Takeover, s.draft.stamp.Version) })
	return nil
}

func hasLive(table *catalog.Table, name string) bool {
	column := table.Holder(name)
	return column != nil && column.Bound()
}

// eachHeir visits, to write to, the element that has superseded the column, under each name of its table.
func (s subject) eachHeir(visit func(*catalog.Column)) {
	if !s.column.Superseded() {
		return
	}
	s.eachTable(func(table *catalog.Table) {
		if heir := table.Holder(s.column.Change.Column); heir != nil {
			visit(heir)
		}
	})
}

var errNoDecision = errors.New("no decision about it is in force")

// Undo takes back the last decision about an element: a retirement, a restoring expression, an acceptance, a rename or an answer.
func (d *Draft) Undo(source, element string) error {
	s, field, err := d.retiree(source, element)
	if err != nil {
		return err
	}
	decision := "retirement"
	switch {
	case s.unretire(field):
	case s.column != nil:
		decision, err = s.undoColumn()
	case field == "":
		decision, err = s.undoTable()
	default:
		err = errNoDecision
	}
	if errors.Is(err, errNoDecision) && s.withdrawAnswer() {
		decision, err = "answer to the question", nil
	}
	if err != nil {
		return fmt.Errorf("cannot undo anything about %s.%s: %w", source, element, err)
	}
	return s.rebind(Delta{Kind: Undone, Message: fmt.Sprintf("A curator took back the %s of %s.", decision, element)})
}

// unretire serves a retired element again, or else one field or relation. It is false if neither was retired.
func (s subject) unretire(field string) (found bool) {
	table := s.table(slices.Index(s.before.Tables, s.named))
	element := &table.Element
	if s.column != nil {
		element = &table.ColumnByID(s.column.ID).Element
	}
	if element.Retired != 0 && (s.column != nil || field == "") {
		element.Retired = 0
		element.Expired = 0
		return true
	}
	for _, relation := range table.Relations {
		if relation.Name == field && relation.Retired {
			relation.Retired = false
			found = true
		}
	}
	for _, column := range table.Columns {
		column.Fields = slices.Clone(column.Fields)
		for i, published := range column.Fields {
			if published.Name == field && published.Retired {
				column.Fields[i].Retired = false
				found = true
			}
		}
	}
	return found
}

func (s subject) undoColumn() (decision string, _ error) {
	switch columnDecision(s.column) {
	case DecidedExpression:
		s.eachColumn(unrestore)
		return "restoring expression", nil
	case DecidedAcceptance:
		s.eachColumn(s.unaccept)
		s.eachHeir(func(heir *catalog.Column) { heir.Takeover = acceptedAt(heir.Takeover, 0) })
		return "acceptance", nil
	case DecidedRename:
		s.eachColumn(unalias)
		return "rename", nil
	default:
		return "", errNoDecision
	}
}

func unrestore(column *catalog.Column) {
	if column.Status == catalog.Restored {
		column.Status = catalog.Removed
		column.Expression = ""
		column.ExpressionAt = 0
	}
}

func (s subject) unaccept(column *catalog.Column) {
	column.Takeover = acceptedAt(column.Takeover, 0)
	if column.Change == nil {
		return
	}
	column.Change = new(*column.Change)
	column.Change.Accepted = 0
	column.Change.Undone = true
	if !column.Superseded() {
		return
	}
	unalias(column)
	if s.named.Holder(column.SourceName()) != nil {
		column.Change.Column = column.SourceName() // a confirmed rename may have pointed it elsewhere
	}
}

// unalias keeps the version in which the column left, by which its rename is proposed again.
func unalias(column *catalog.Column) {
	column.Status = catalog.Removed
	column.Def.Name = column.SourceName()
	column.Def.Origin = ""
	column.Def.Sample = ""
}

func (s subject) undoTable() (decision string, _ error) {
	table := s.table(slices.Index(s.before.Tables, s.named))
	switch decided := tableDecision(s.source, table); {
	case decided == DecidedRename:
		table.Status = catalog.Removed
		table.Def.Name = table.Name
		table.Via = catalog.TableName{}
		table.Def.Origin = ""
		table.RenameAccepted = 0
		table.RenameConfirmed = false
		return "rename", nil
	case decided == DecidedAcceptance && table.Status == catalog.Renamed:
		table.RenameAccepted = 0
		return "acceptance", nil
	case decided == DecidedAcceptance:
		s.eachTable(func(table *catalog.Table) {
			table.Takeover = acceptedAt(table.Takeover, 0)
			table.Admitted = 0
		})
		return "acceptance", nil
	}
	return "", errNoDecision
}
