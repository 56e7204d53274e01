package access

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"qis/catalog"
	"qis/internal/engine/sqltext"
	"qis/query"
	"qis/versioning/repair"
)

// Write is a mutation that its role may make. Its selection has one nest: the rows under their rules, filtered by
// the Visible of the mutation's Conflict, by its Check, and then by its Where.
type Write struct {
	*Authorized
	Kind query.WriteKind
	// Source and Table hold the rows, also where the mutation is of a view.
	Source *catalog.Source
	Table  *catalog.Table
	// Set lists the columns of Table that get values, and Rows has those in the columns' own types.
	Set  []*catalog.Column
	Rows [][]query.Expr
	// Edits has one for each of Set.
	Edits           []query.Edit
	Returning, Keys []query.Ref
	// Conflict is set on an upsert.
	Conflict     *Conflict
	MostReturned int
	// baseline is that of the mutation's scan, and says how to read the labels among the values.
	baseline int
}

// Conflict has the columns of Table that an upsert goes by and that it updates, by their names in the source.
type Conflict struct{ Columns, Update []string }

// base follows views to the table that holds the rows of one. It is false where no write can reach such a table.
func (ps *Policies) base(id catalog.ID, kind query.WriteKind) (table placed, through []*sqltext.Conduit, writable bool) {
	const deepest = 32 // drift can leave views that read each other
	for range deepest {
		table.source, table.table = ps.catalog.Table(id)
		if table.table == nil {
			break
		}
		if !table.source.HoldsViews() {
			return table, through, table.source.Writable && takes(&table.table.Def, kind)
		}
		conduit := sqltext.BindConduit(table.table.Definition, ps.catalog)
		if conduit == nil {
			break
		}
		id = conduit.Table
		through = append(through, conduit)
	}
	return placed{}, nil, false
}

// takes reports whether a source can make a kind of write to one of its tables.
func takes(def *catalog.TableDef, kind query.WriteKind) bool {
	ofView := map[query.WriteKind]bool{query.Insert: def.Takes.Insert, query.Update: def.Takes.Update, query.Delete: def.Takes.Delete}
	return !def.IsCalled() && (!def.View || ofView[kind])
}

// Settable lists the columns of a table that the role may set by a kind of write.
// It is false where the role, the table's source or the table's form allows no such write.
func (p *Policy) Settable(id catalog.ID, kind query.WriteKind) ([]*catalog.Column, bool) {
	if kind == query.Invoke {
		source, routine := p.all.catalog.Table(id)
		return nil, routine != nil && routine.Def.Routine.Kind == catalog.MutationRoutine && p.of(placed{source, routine}) != nil
	}
	if _, _, writable := p.all.base(id, kind); !writable {
		return nil, false
	}
	source, table := p.all.catalog.Table(id)
	write := p.write(placed{source, table}, kind)
	if write == nil || p.SeenColumns(source, table) == nil {
		return nil, false
	}
	return without(table.Columns, func(c *catalog.Column) bool {
		return c.Withheld || c.Def.Generated || write.presetsColumn(c) || !write.hasColumn(c) || c.Original != "" && p.bars(placed{source, table}, c) != nil
	}), true
}

// Writes reports whether the role may write to anything.
func (p *Policy) Writes() bool {
	return p.Role.Name == Admin || slices.ContainsFunc(p.lineage, func(r *Role) bool {
		return len(r.Routines) > 0 || slices.ContainsFunc(r.Tables, func(g Grant) bool { return len(g.Write) > 0 })
	})
}

func (p *Policy) write(table placed, operation query.WriteKind) *holding {
	if p.Role.Name == Admin {
		return everything
	}
	if h := p.of(table); h != nil && h.writes[operation] != nil && !h.writes[operation].hidden {
		return h.writes[operation]
	}
	return nil
}

// AuthorizeMutation puts a mutation that takes some arguments under its rules. shown is what will be read of the
// returned rows, or nil. The uses in the report of a refusal are those that it may be cured by.
func (p *Policy) AuthorizeMutation(m *query.Mutation, shown *query.Object, slots *query.Slots, args int) (*Write, *query.Error) {
	if !p.allows(m) {
		return nil, query.Errorf(query.Forbidden, "role %s may not make this %s", p.Role.Name, m.Kind)
	}
	var table placed
	table.source, table.table = p.all.catalog.Table(m.Table.Table)
	base := table
	var through []*sqltext.Conduit
	if m.Kind != query.Invoke {
		base, through, _ = p.all.base(m.Table.Table, m.Kind)
	}
	w := &Write{
		Authorized: p.authorizeWrite(operationsOf(m), m.Table, selectionOf(m, shown), slots, args),
		Kind:       m.Kind, Source: base.source, Table: base.table, Returning: m.Returning, Keys: m.Keys, MostReturned: m.MostReturned,
		baseline: m.Table.Baseline,
	}
	if err := cmp.Or(BeyondRenames(w.report), AwaitedRename(base.source, base.table), p.barsWrite(m)); err != nil || m.Kind == query.Invoke {
		return w, err
	}
	m = w.withPresets(m, table.table, p.write(table, m.Kind))
	w.Rows = make([][]query.Expr, len(m.Rows))
	for i, set := range m.Set {
		values := make([]query.Expr, len(m.Rows))
		for j, given := range m.Rows {
			values[j] = given[i]
		}
		if err := w.assign(p.all.catalog, m.Table.Table, set, values, through); err != nil {
			return w, err
		}
	}
	return w, w.resolveConflict(m, table)
}

// operationsOf lists the kinds of write whose rules a mutation is under. A call has none.
func operationsOf(m *query.Mutation) []query.WriteKind {
	switch {
	case m.Kind == query.Invoke:
		return nil
	case m.Conflict != nil:
		return []query.WriteKind{query.Insert, query.Update}
	}
	return []query.WriteKind{m.Kind}
}

// selectionOf is the selection that Write describes.
func selectionOf(m *query.Mutation, shown *query.Object) *query.Object {
	row := &query.Object{}
	for _, ref := range slices.Concat(m.Returning, m.Keys) {
		row.Fields = append(row.Fields, query.Field{Value: ref})
	}
	if shown != nil {
		row.Fields = append(row.Fields, query.Field{Object: shown})
	}
	visible := query.And()
	if m.Conflict != nil {
		visible = query.And(m.Conflict.Visible)
	}
	var rows query.Node = m.Table
	for _, condition := range []query.Expr{visible, m.Check, m.Where} {
		rows = &query.Filter{Input: rows, Cond: query.And(condition)}
	}
	return &query.Object{Fields: []query.Field{{Nest: &query.Nest{From: rows, Object: row}}}}
}

// allows checks the role's right to each column that a mutation sets. An edit shows something of the old value, so the role must read that too.
func (p *Policy) allows(m *query.Mutation) bool {
	maySet := func(kind query.WriteKind, ids []catalog.ID) bool {
		settable, allowed := p.Settable(cmp.Or(m.Table.Routine, m.Table.Table), kind)
		isOther := func(id catalog.ID) bool {
			return !slices.ContainsFunc(settable, func(c *catalog.Column) bool { return c.ID == id })
		}
		return allowed && !slices.ContainsFunc(ids, isOther)
	}
	if !maySet(m.Kind, query.Map(m.Set, func(set query.Assigned) catalog.ID { return set.Column })) {
		return false
	}
	source, table := p.all.catalog.Table(m.Table.Table)
	mayRead := func(id catalog.ID) bool {
		return !source.HoldsViews() && p.SeenColumns(source, table)(table.ColumnByID(id))
	}
	if slices.ContainsFunc(m.Set, func(set query.Assigned) bool { return set.Edit != "" && !mayRead(set.Column) }) {
		return false
	}
	if m.Conflict == nil {
		return true
	}
	if !maySet(query.Update, m.Conflict.Update) || slices.ContainsFunc(m.Table.Unique, func(id catalog.ID) bool { return !mayRead(id) }) {
		return false
	}
	return samePresets(p.write(placed{source, table}, query.Insert), p.write(placed{source, table}, query.Update))
}

func (w *Write) resolveConflict(m *query.Mutation, p placed) *query.Error {
	if m.Conflict == nil {
		return nil
	}
	w.Conflict = &Conflict{Columns: p.table.ConstraintOf(catalog.Arbiter{Columns: m.Table.Unique}).Columns}
	for _, id := range m.Conflict.Update {
		column := p.table.ColumnByID(id)
		use := repair.Use{Source: p.source, Table: p.table, Column: column, As: column.Current().Type, Role: repair.Filter}
		w.report.Uses = append(w.report.Uses, use)
		if err := outdated(use); err != nil {
			return err
		}
		w.Conflict.Update = query.AppendNew(w.Conflict.Update, column.Def.Name)
	}
	return nil
}

// AwaitedRename refuses a write to a table by a name that it has given up. Another table may be about to take the name.
func AwaitedRename(source *catalog.Source, table *catalog.Table) *query.Error {
	if !source.AwaitsRename(table) {
		return nil
	}
	return obsolete(table.Name.String(), fmt.Errorf("table %s is now %s: write to that, or have a curator accept the rename", table.Name, table.Def.Name))
}

// barsWrite refuses a value for a column whose name has gone to a hidden one.
func (p *Policy) barsWrite(m *query.Mutation) *query.Error {
	source, table := p.all.catalog.Table(m.Table.Table)
	for _, set := range m.Set {
		if reason := p.bars(placed{source, table}, table.ColumnByID(set.Column)); reason != nil {
			return forbidden(placed{source, table}, reason)
		}
	}
	return nil
}

// assign takes the values of one column down through views to the column that stores them.
func (w *Write) assign(c *catalog.Catalog, id catalog.ID, set query.Assigned, values []query.Expr, through []*sqltext.Conduit) *query.Error {
	use := repair.Use{As: set.Of, Role: repair.Filter}
	use.Source, use.Table = c.Table(id)
	use.Column = use.Table.ColumnByID(set.Column)
	w.report.Uses = append(w.report.Uses, use)
	if err := outdated(use); err != nil {
		return err
	}
	if len(through) == 0 {
		return w.store(use, set.Edit, values)
	}
	inner, _, ok := through[0].Undo(use.Column.Def.Name, query.Null(set.Of))
	if !ok {
		return obsolete(use.Element(), fmt.Errorf("view %s has no way back from its column %s", use.Table.Name, use.Column.Name))
	}
	for i, value := range values {
		if value != nil {
			_, values[i], _ = through[0].Undo(use.Column.Def.Name, value)
		}
	}
	return w.assign(c, through[0].Table, inner, values, through[1:])
}

func (w *Write) store(use repair.Use, edit query.Edit, values []query.Expr) *query.Error {
	def := use.Column.Def
	stored, applies := edit.Operand(def.Type)
	if !applies {
		return obsolete(use.Element(), fmt.Errorf("%s is a %s, which takes no %s", use.Element(), def.Type, edit))
	}
	// After a rename, some rows may use the old name and some the new.
	at := slices.IndexFunc(w.Set, func(c *catalog.Column) bool { return c.Def.Name == def.Name })
	if at < 0 {
		at = len(w.Set)
		w.Set = append(w.Set, use.Column)
		w.Edits = append(w.Edits, edit)
		for i := range w.Rows {
			w.Rows[i] = append(w.Rows[i], nil)
		}
	}
	spell := repair.WrittenLabels(use, w.baseline)
	for i, value := range values {
		_, isEarlier := value.(query.EarlierValue)
		switch {
		case value == nil:
		case w.Rows[i][at] != nil:
			return query.BadInput("%s is given a value twice", use.Element())
		case isEarlier:
			w.Rows[i][at] = value
		case value.Type().Integer() && def.Type.Integer():
			w.Rows[i][at] = value // the source knows its range
		default:
			w.Rows[i][at] = spell(query.Convert(value, stored, use.Element()))
		}
	}
	return nil
}

// BeyondRenames is the error of a mutation that would need a repair other than for a rename or a widening, or nil.
func BeyondRenames(report *repair.Report) *query.Error {
	if len(report.Errors) > 0 {
		return report.Errors[0]
	}
	for _, use := range report.Uses {
		if err := outdated(use); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(report.Notices, query.Notice.Lacks); i >= 0 {
		return obsolete(report.Notices[i].Element, errors.New(report.Notices[i].Message))
	}
	return nil
}

func outdated(use repair.Use) *query.Error {
	switch column := use.Column; {
	case column != nil && column.Superseded() && column.Status != catalog.Renamed:
		return obsolete(use.Element(), fmt.Errorf("%s has changed meaning", use.Element()))
	case use.Lost() || column != nil && column.Status == catalog.Restored:
		return obsolete(use.Element(), fmt.Errorf("%s was removed", use.Element()))
	case column != nil && widens(use.As, column.Current().Type):
		return nil
	case column != nil && use.As != column.Current().Type && slices.ContainsFunc(column.Fields, func(f catalog.Field) bool { return f.Type == use.As }):
		return obsolete(use.Element(), fmt.Errorf("%s is now %s: use %s", use.Element(), column.Current().Type, column.Current().Name))
	}
	return nil
}

// widens reports whether every value of one type is a value of another, so that an old write still says what it did.
func widens(old, now catalog.Type) bool {
	return old.Integer() && now.Is(catalog.BigInt, catalog.Decimal) ||
		old.Is(catalog.Int) && now.Is(catalog.Float) ||
		old.Is(catalog.Date) && now.Is(catalog.LocalDateTime, catalog.DateTime)
}

func obsolete(element string, cause error) *query.Error {
	return &query.Error{Code: query.QueryObsolete, Element: element, Cause: cause, Message: "the mutation is obsolete since its source changed, and nothing was written"}
}
