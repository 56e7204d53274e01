package lower

import (
	"cmp"
	"slices"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
	"qis/query/scalar"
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
	// searches has the operands of each _search in its conditions.
	searches [][]query.Expr
}

func (l *lowerer) read(id catalog.ID) *rows {
	source, table := l.catalog.Table(id)
	return &rows{lowerer: l, source: source, table: table, scan: &query.Scan{Table: id}}
}

// call reads the table of a root field, with the values that the field gives its inputs.
func (l *lowerer) call(table *catalog.Table, s *selected) *rows {
	source, _ := l.catalog.Table(table.ID)
	r := l.read(source.RowsOf(table).ID)
	if r.table != table {
		r.scan.Routine = table.ID
	}
	if table.Arguments == nil {
		return r
	}
	args := l.argument(s, "args")
	for _, argument := range table.Arguments {
		value := args.member(argument.Published)
		// A sketch cannot see inside a variable, and takes it to hold all that the schema asks for.
		if !value.given && (!l.variables.placeholders || !argument.Required) {
			continue
		}
		if slices.ContainsFunc(r.scan.Args, func(other query.ScanArg) bool { return other.Name == argument.Input }) {
			l.fail(refuse(value.at, "the argument %s is given twice", argument.Input))
		}
		r.scan.Args = append(r.scan.Args, query.ScanArg{Name: argument.Input, Expr: l.operand(value, argument.Type)})
	}
	return r
}

// all is the node that gives the rows.
func (r *rows) all() query.Node { return cmp.Or(r.joined, query.Node(r.scan)) }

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
		_, ref := r.named(r.fieldOfEnum(r.table, item.word))
		refs = query.AddRefs(refs, ref)
	}
	return refs
}

// fieldOfEnum is the name of the field, among those of some columns, that an enum value stands for.
func (r *rows) fieldOfEnum(among *catalog.Table, value string) string {
	for _, reserved := range []string{"true", "false", "null"} {
		if column, _ := schema.ColumnField(among, reserved); column != nil && schema.EnumName(r.table, reserved) == value {
			return reserved
		}
	}
	return value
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
		column, ref := r.named(child.Name)
		link, isLink := r.api.Links[schema.FieldOf{Type: r.table.Published, Field: child.Name}]
		switch {
		case column != nil:
			field.Value = ref
			field.Element = query.ElementName(r.table.Name, column.Name)
			atPath(field, r.argument(child, "path"))
		case isLink:
			r.lookUp(link, child, field)
		case child.Name == catalog.NodeID && schema.IsNode(r.table):
			r.nodeID(field)
		default:
			r.relation(child, field)
		}
	})
}

// atPath narrows a JSON field to a part. JSON has a null of its own for a path that leads nowhere.
func atPath(field *query.Field, path input) {
	if !path.present() {
		return
	}
	steps := query.Apply(query.OpPath, catalog.Type{Kind: catalog.String, List: true}, path.expr)
	field.Value = query.Apply(query.OpAtPath, catalog.JSON.Type(), field.Value, steps)
	if field.NonNull {
		field.OrElse = scalar.Text("null")
	}
}

// relation lowers a field that leads to other rows.
func (r *rows) relation(s *selected, field *query.Field) {
	var way followed
	read := func() (*rows, []query.Expr) {
		way = r.follow(s.Name)
		return way.target, r.parentOfEach(way)
	}
	switch named, _ := schema.WayNamed(r.catalog, r.table, s.Name); {
	case !named.First.Many:
		way = r.follow(s.Name)
		field.Nest = &query.Nest{From: way.target.scan, ChildKeys: way.far, Match: way.match, Shape: query.One, Object: way.target.row(s)}
	case !named.Many:
		target, per := read()
		field.Nest = &query.Nest{From: target.all(), ChildKeys: per, Shape: query.One, Object: target.row(s)}
	case s.Name == named.Aggregate:
		field.Nest = r.summary(s, read)
	case s.Name == named.Connection:
		r.connection(s, read, field)
	default:
		target, per := read()
		field.Nest = target.list(s, s, per)
	}

	field.Element = way.target.table.Name.String()
	for nest := field.Nest; nest != nil; nest = nest.Total {
		nest.ParentKeys = way.near
	}
}

func (r *rows) byKey(s *selected) *query.Nest {
	condition := r.withKey(func(name string) input { return r.argument(s, name) })
	return &query.Nest{From: query.Where(r.scan, condition), Shape: query.One, Object: r.row(s)}
}

// withKey is the condition that a row has the key whose parts are given by name.
func (r *rows) withKey(argument func(name string) input) query.Expr {
	return query.And(query.Map(r.table.Key, func(part catalog.KeyPart) query.Expr {
		return r.hasKey(part, r.operand(argument(part.Name), part.Type))
	})...)
}

// hasKey is the condition that a part of the key is a value, as the source's key would have it.
func (r *rows) hasKey(part catalog.KeyPart, value query.Expr) query.Expr {
	column := r.column(part.Column, part.Type)
	if def := r.table.ColumnByID(part.Column).Def; def.Loose && def.Type == part.Type {
		return query.Test(query.OpKeyEq, value, column)
	}
	return query.Test(query.OpEq, column, value)
}

// list lowers a list of rows, by the arguments of one field and the selection of the same or another.
// On a relation, each value of per has a list, and so a limit, of its own.
func (r *rows) list(s, shown *selected, per []query.Expr) *query.Nest {
	nest := &query.Nest{ChildKeys: per}
	nest.From = r.choose(s, r.filtered(s), per, func() { nest.Object = r.row(shown) })
	return nest
}

// choose sorts and limits some rows. show, unless it is nil, reads the columns that will be shown.
func (r *rows) choose(s *selected, tree query.Node, per []query.Expr, show func()) query.Node {
	tree, order := r.order(tree, r.argument(s, "order_by"))
	count, offset := r.argument(s, "limit").expr, r.argument(s, "offset").expr
	distinct := r.listed(r.argument(s, "distinct_on"))
	inOwnOrder := r.scan.Routine != 0 && len(order)+len(distinct) == 0 // a routine's is part of its answer
	// To sort a service's rows would take all its pages, where a limit needs only the first.
	asServed := r.table.Def.Access == catalog.InPages && tree == query.Node(r.scan) && len(order)+len(distinct)+len(per) == 0
	if (count != nil || offset != nil || len(distinct) > 0) && !inOwnOrder && !asServed {
		// Ties would otherwise fall differently from one page to the next.
		order = r.thenBy(order, slices.Concat(distinct, r.tieBreakers()))
	}
	if show != nil {
		show()
	}
	order = r.settled(order)
	if len(distinct) > 0 {
		tree = &query.Limit{Input: sorted(tree, order), Count: one, Per: slices.Concat(per, query.AsExprs(distinct))}
	}
	return limited(sorted(tree, order), count, offset, per)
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
