package repair

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"qis/catalog"
	"qis/query"
)

// scan reads the table that an id stands for today, and computes from it the columns that the tree expects.
// more are scans of the same rows, perhaps under other names.
func (r *repairer) scan(n *query.Scan, more []*query.Scan) query.Node {
	source, table := r.catalog.Table(n.Table)
	use := Use{Source: source, Table: table, Role: Read}
	r.report.Uses = addUses(r.report.Uses, use)
	switch {
	case source.Detached:
		r.fail(use.Element(), fmt.Errorf("source %s is no longer configured", source.Name), true)
		return n
	case table.Status == catalog.Removed:
		r.fail(use.Element(), errors.New(removal(source, "table", use.Element(), table.Left)), true)
		return n
	case table.Status == catalog.Renamed:
		r.repaired("table %s is now %s", table.Name, table.Def.Name)
	}
	r.ask(use, false)
	scan := &query.Scan{Table: n.Table, Source: source.Name, Def: &table.Def}
	// A tree from another gateway has that gateway's former names.
	scan.FormerName = n.FormerName
	scan.FormerColumns = slices.Clone(n.FormerColumns)
	if table.Status == catalog.Renamed {
		scan.FormerName = &table.Name
	}
	r.call(scan, n, use)
	r.requireUnique(n, use)
	computed := r.columns(scan, use, n.Columns)
	r.ruling++
	for _, other := range more {
		_, use.Table = r.catalog.Table(other.Table)
		computed = append(computed, r.columns(scan, use, other.Columns)...)
	}
	r.ruling--
	return &query.Project{Input: scan, Columns: computed}
}

// columns adds wanted columns to a scan, and defines the slots that it cannot fill as they are.
func (r *repairer) columns(scan *query.Scan, table Use, wanted []query.ScanColumn) []query.Computed {
	var computed []query.Computed
	for _, want := range wanted {
		use := table
		use.Column, use.As = table.Table.ColumnByID(want.Column), want.Of
		r.provenance[want.Slot] = []Use{use}
		r.origins.name(want.Slot, use, nil)
		if want.KeyLost {
			r.fail(use.Element(), fmt.Errorf("table %s has lost the key that the query groups by, so a group has no single %s",
				table.Element(), catalog.QuoteName(use.Column.Name)), false)
		}
		if e := r.column(scan, use, want.Ref); e != query.Expr(want.Ref) {
			computed = append(computed, query.Computed{Ref: want.Ref, Expr: e})
		}
	}
	return computed
}

func (r *repairer) column(scan *query.Scan, use Use, want query.Ref) query.Expr {
	column := use.Column
	if column.Status != catalog.Live && !column.Superseded() {
		scan.FormerColumns = append(scan.FormerColumns, column.SourceName())
	}
	switch column.Status {
	case catalog.Removed:
		return query.Null(want.Of)
	case catalog.Restored:
		return r.restored(scan, use, want)
	case catalog.Renamed:
		r.repaired("column %s is now %s", use.Element(), catalog.QuoteName(use.Table.Holder(column.Def.Name).Name))
	}
	if current := column.Current().Type; want.Of != current {
		r.repaired("column %s is now %s, and is converted to %s", use.Element(), current, want.Of)
	}
	computed := column.Def.Routine != catalog.TableName{}
	read := want
	if want.Of != column.Def.Type || computed {
		read = r.slots.New(column.Def.Type)
	}
	scan.Columns = append(scan.Columns, query.ScanColumn{Ref: read, Column: column.ID, Def: &column.Def})
	if computed {
		return r.convert(query.Apply(query.OpOpaque, read.Of, read), want.Of, use)
	}
	return r.convert(read, want.Of, use)
}

func (r *repairer) restored(scan *query.Scan, use Use, want query.Ref) query.Expr {
	e, inputs, err := r.restore(use.Table, use.Column)
	if err != nil {
		r.fail(use.Element(), fmt.Errorf("the expression that restores %s no longer binds: %w", use.Element(), err), false)
		return query.Null(want.Of)
	}
	r.repaired("column %s is computed as %s", use.Element(), use.Column.Expression)
	computed := r.columns(scan, use, inputs)
	r.provenance[want.Slot] = addUses(r.provenance[want.Slot], r.provenance.of(e)...)
	e = query.Replace(r.value(e), func(part query.Expr) query.Expr {
		if i := slices.IndexFunc(computed, func(c query.Computed) bool { return part == query.Expr(c.Ref) }); i >= 0 {
			return computed[i].Expr
		}
		return nil
	})
	return r.convert(e, want.Of, use)
}

// convert gives no notice within a row rule, where one would tell of a hidden row.
func (r *repairer) convert(e query.Expr, to catalog.Type, use Use) query.Expr {
	if r.ruling > 0 {
		return query.Convert(e, to, "")
	}
	return query.Convert(e, to, use.Element())
}

func (r *repairer) repaired(format string, args ...any) {
	if repair := fmt.Sprintf(format, args...); !slices.Contains(r.report.Repairs, repair) {
		r.report.Repairs = append(r.report.Repairs, repair)
	}
}

func removal(source *catalog.Source, kind, element string, when catalog.Stamp) string {
	return fmt.Sprintf("%s %s was removed from source %s on %s", kind, element, source.Name, day(when))
}

// loss says why a column has no values.
func loss(use Use) (query.Code, string) {
	if change := use.Column.Change; use.Column.Superseded() && change.Accepted == 0 {
		return query.MeaningChanged, fmt.Sprintf("column %s changed meaning in source %s on %s", use.sourceElement(), use.Source.Name, day(change.At))
	}
	return query.ElementRemoved, removal(use.Source, "column", use.sourceElement(), use.Column.Left)
}

func day(when catalog.Stamp) string { return when.At.UTC().Format(time.DateOnly) }

// refuseMoved fails a field that reaches a table by a relation whose foreign key has moved.
func (r *repairer) refuseMoved(n *query.Scan) {
	if n.Moved == nil {
		return
	}
	source, table := r.catalog.Table(n.Table)
	use := Use{Source: source, Table: table, Role: Read, Doubted: true}
	r.report.Uses = addUses(r.report.Uses, use)
	r.fail(use.Element(), fmt.Errorf("the foreign key behind relation %s was changed on %s to refer to something else", n.Moved.Name, day(n.Moved.Moved)), false)
}
