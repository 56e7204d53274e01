package lower

import (
	"slices"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
)

// rows is one reading of a table. Its scan gains columns as the fields and arguments ask for them.
type rows struct {
	*lowerer
	source *catalog.Source
	table  *catalog.Table
	scan   *query.Scan
	// joined, if it is set, stands for scan where the rows are read.
	joined query.Node
	// hops counts the relations between it and the root field, in selections, conditions and orders alike.
	hops int
	// orderedAcrossSources is set once its order goes through a link to another source.
	orderedAcrossSources bool
}

func (l *lowerer) read(id catalog.ID) *rows {
	source, table := l.catalog.Table(id)
	return &rows{lowerer: l, source: source, table: table, scan: &query.Scan{Table: id}}
}

func (r *rows) column(id catalog.ID, as catalog.Type) query.Ref {
	for _, column := range r.scan.Columns {
		if column.Column == id && column.Of == as {
			return column.Ref
		}
	}
	ref := r.Slots.New(as)
	r.scan.Columns = append(r.scan.Columns, query.ScanColumn{Ref: ref, Column: id})
	r.defs[ref.Slot] = &r.table.ColumnByID(id).Def
	return ref
}

// named reads the column behind a field of the table's type. The column is nil if the field is a relation.
func (r *rows) named(name string) (*catalog.Column, query.Ref) {
	column, field := schema.ColumnField(r.table, name)
	if column == nil {
		return nil, query.Ref{}
	}
	if schema.ColumnDeprecation(r.source, r.table, column, field.Type) != "" {
		r.deprecated(r.table.Published, name)
	}
	return column, r.column(column.ID, field.Type)
}

// listed reads the columns that a list of enum values names.
func (r *rows) listed(names input) []query.Ref {
	var refs []query.Ref
	for _, item := range names.items {
		name := item.word
		for _, reserved := range []string{"true", "false", "null"} {
			if column, _ := schema.ColumnField(r.table, reserved); column != nil && schema.EnumName(r.table, reserved) == name {
				name = reserved
			}
		}
		_, ref := r.named(name)
		refs = query.AddRefs(refs, ref)
	}
	return refs
}

// key reads the columns that identify a row today, if any do.
func (r *rows) key() []query.Ref {
	var refs []query.Ref
	for _, name := range r.table.Def.Key {
		if column := r.table.Holder(name); column != nil && column.Def.Type.Ordered() {
			refs = append(refs, r.column(column.ID, column.Def.Type))
		}
	}
	return refs
}

// tieBreakers reads the key. Where that is hidden from the caller, whose answers must not depend on it, it reads all that is not.
func (r *rows) tieBreakers() []query.Ref {
	if !r.table.KeyHidden {
		return r.key()
	}
	var refs []query.Ref
	for _, column := range r.table.Columns {
		if column.Status == catalog.Live && column.Def.Type.Ordered() {
			refs = append(refs, r.column(column.ID, column.Def.Type))
		}
	}
	return refs
}

// row lowers a selection on the table's type.
func (r *rows) row(s *selected) *query.Object {
	return r.object(s, func(child *selected, field *query.Field) {
		field.Source = r.source.Name
		if column, ref := r.named(child.Name); column != nil {
			field.Value, field.Element = ref, query.ElementName(r.table.Name, column.Name)
			return
		}
		if link, isLink := r.api.Links[schema.FieldOf{Type: r.table.Published, Field: child.Name}]; isLink {
			r.lookUp(link, child, field)
			return
		}
		way := r.follow(child.Name)
		target := way.target
		switch {
		case !way.Many:
			field.Nest = &query.Nest{From: target.scan, ChildKeys: way.far, Match: way.match, Shape: query.One, Object: target.row(child)}
		case child.Name == way.Aggregate:
			field.Nest = target.summary(child, r.parentOfEach(way))
		default:
			field.Nest = target.list(child, r.parentOfEach(way))
		}
		field.Nest.ParentKeys = way.near
		field.Element = target.table.Name.String()
	})
}

func (r *rows) byKey(s *selected) *query.Nest {
	var conditions []query.Expr
	for _, part := range r.table.Key {
		conditions = append(conditions, r.hasKey(part, r.operand(r.argument(s, part.Name), part.Type)))
	}
	return &query.Nest{From: query.Where(r.scan, conditions...), Shape: query.One, Object: r.row(s)}
}

// hasKey is the condition that a part of the key is a value, as the source's key would have it.
func (r *rows) hasKey(part catalog.KeyPart, value query.Expr) query.Expr {
	column := r.column(part.Column, part.Type)
	if def := r.table.ColumnByID(part.Column).Def; def.Loose && def.Type == part.Type {
		return query.Test(query.OpKeyEq, value, column)
	}
	return query.Test(query.OpEq, column, value)
}

// list lowers a list of rows. On a relation, each value of per has a list, and so a limit, of its own.
func (r *rows) list(s *selected, per []query.Expr) *query.Nest {
	tree, order := r.order(r.filtered(s), r.argument(s, "order_by"))
	count, offset := r.argument(s, "limit").expr, r.argument(s, "offset").expr
	distinct := r.listed(r.argument(s, "distinct_on"))
	// To sort a service's rows would take all its pages, where a limit needs only the first.
	asServed := r.table.Def.Access == catalog.InPages && tree == query.Node(r.scan) && len(order)+len(distinct)+len(per) == 0
	if !asServed && (count != nil || offset != nil || len(distinct) > 0) {
		// Ties would otherwise fall differently from one page to the next.
		order = r.thenBy(order, slices.Concat(distinct, r.tieBreakers()))
	}
	object := r.row(s)
	order = r.settled(order)
	if len(distinct) > 0 {
		tree = &query.Limit{Input: sorted(tree, order), Count: one, Per: slices.Concat(per, query.AsExprs(distinct))}
	}
	return &query.Nest{From: limited(sorted(tree, order), count, offset, per), ChildKeys: per, Object: object}
}

// settled completes an order where columns are hidden from the caller, since the source's own order may follow one of them.
// Without a key it goes by all that has been read: rows that agree on that look alike.
func (r *rows) settled(order []query.SortKey) []query.SortKey {
	if !r.table.ColumnsHidden {
		return order
	}
	if key := r.key(); len(key) > 0 {
		return r.thenBy(order, key)
	}
	for _, read := range slices.Clone(r.scan.Columns) {
		column := r.table.ColumnByID(read.Column)
		if column.Status == catalog.Removed {
			continue
		}
		order = append(order, ByValue(r.column(column.ID, column.Current().Type)))
	}
	return order
}

// ByValue is a sort key that ties only equal values of a column, whatever its type and collation.
func ByValue(column query.Ref) query.SortKey {
	if !column.Of.Ordered() {
		return query.SortKey{Expr: query.Cast(column, catalog.String.Type()), CodePoint: true}
	}
	return query.SortKey{Expr: column, CodePoint: true}
}

var one = query.Literal(catalog.Int.Type(), "1")

func limited(tree query.Node, count, offset query.Expr, per []query.Expr) query.Node {
	if count == nil && offset == nil {
		return tree
	}
	return &query.Limit{Input: tree, Count: count, Offset: offset, Per: per}
}
