package lower

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strconv"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
)

// connection lowers a Relay connection. A cursor holds its row's values in the order, which ends
// with the key, so a page starts in the right place whatever has been inserted or deleted since.
func (l *lowerer) connection(s *selected, read reading, root *query.Field) {
	r, per := read()
	first, last, after, before := r.argument(s, "first"), r.argument(s, "last"), r.argument(s, "after"), r.argument(s, "before")
	if first.present() && last.present() {
		r.fail(refuse(s.Position, "give first or last, not both"))
	}
	terms := r.argument(s, "order_by")
	tree, order := r.order(r.filtered(s), terms)
	key := r.key()
	if len(key) == 0 {
		root.Err = query.Errorf(query.QueryObsolete, "%s has lost the key that its cursors go by", r.table.Published)
		return
	}
	order = r.thenBy(order, key)
	tag := query.Literal(catalog.String.Type(), r.orderTag(terms, order))
	if after.present() {
		tree = query.Where(tree, r.beyond(order, after.expr, tag))
	}
	if before.present() {
		tree = query.Where(tree, r.beyond(reversed(order), before.expr, tag))
	}

	cursor := query.Apply(query.OpCursor, catalog.String.Type(), tag)
	for _, term := range order {
		cursor.Args = append(cursor.Args, term.Expr)
	}
	page := &query.Nest{ChildKeys: per, Shape: query.Page, Size: query.Literal(catalog.BigInt.Type(), strconv.Itoa(math.MaxInt32)), Backward: last.present()}
	if page.Backward {
		order, first = reversed(order), last
	}
	page.From = sorted(tree, order)
	if first.present() {
		page.Size = query.Apply(query.OpRowCount, catalog.Int.Type(), first.expr)
		page.From = limited(page.From, query.Apply(query.OpAdd, catalog.BigInt.Type(), page.Size, one), nil, per)
	}
	page.Object = r.object(s, func(child *selected, field *query.Field) {
		switch child.Name {
		case schema.TotalCount:
			field.Page = query.TotalCount
			field.Value = query.Null(catalog.Int.Type())
			page.Total = total(s, read)
		case schema.NodesField:
			field.Page, field.Object = query.EachRow, r.row(child)
		case "edges":
			field.Page, field.Object = query.EachRow, r.edge(child, cursor)
		default:
			field.Object = r.pageInfo(child, cursor, page.Backward, after.present(), before.present())
		}
	})
	root.Nest = page
}

// total counts the rows of all the pages of a connection.
func total(s *selected, read reading) *query.Nest {
	r, per := read()
	g := r.groupBy(r.filtered(s), per)
	count := query.Field{Name: schema.TotalCount}
	showCount(&count, g.call(query.Count, nil))
	return g.summary(&query.Object{Fields: []query.Field{count}})
}

func (r *rows) edge(s *selected, cursor query.Expr) *query.Object {
	return r.object(s, func(child *selected, field *query.Field) {
		if child.Name == "cursor" {
			field.Value = cursor
		} else {
			field.Object = r.row(child)
		}
	})
}

func (r *rows) pageInfo(s *selected, cursor query.Expr, backward, hasAfter, hasBefore bool) *query.Object {
	return r.object(s, func(child *selected, field *query.Field) {
		switch {
		case child.Name == "startCursor":
			field.Page, field.Value = query.FirstRow, cursor
		case child.Name == "endCursor":
			field.Page, field.Value = query.LastRow, cursor
		case (child.Name == "hasPreviousPage") == backward:
			field.Page, field.Value = query.HasMore, query.Bool(false)
		default:
			field.Value = query.Bool(backward && hasBefore || !backward && hasAfter)
		}
	})
}

// orderTag stands for the table and order, so that a cursor from another is refused and not misread.
func (r *rows) orderTag(terms input, order []query.SortKey) string {
	text := fmt.Appendf(nil, "%s %d", r.table.Published, len(r.table.Def.Key))
	var describe func(in input)
	describe = func(in input) {
		text = fmt.Append(text, in.names, in.word)
		for _, item := range in.items {
			describe(item)
		}
	}
	for _, term := range terms.items {
		describe(term)
	}
	// A column that comes to be sorted in another way has other rows after the same value.
	for i, term := range order {
		switch def := r.defOf(term.Expr); {
		case def == nil || term.CodePoint:
		case def.Enum != "":
			text = fmt.Appendf(text, " %d by label", i)
		case def.ComparedAs != "":
			text = fmt.Appendf(text, " %d as %s", i, def.ComparedAs)
		case def.Collation != "" && r.orderedAcrossSources && !r.source.CodePoint:
			text = fmt.Appendf(text, " %d collated", i)
		}
	}
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(text))
}

func reversed(order []query.SortKey) []query.SortKey {
	order = slices.Clone(order)
	for i := range order {
		order[i].Desc, order[i].NullsFirst = !order[i].Desc, !order[i].NullsFirst
	}
	return order
}

// beyond is the condition that a row comes after a cursor's in an order.
func (r *rows) beyond(order []query.SortKey, cursor, tag query.Expr) query.Expr {
	var condition query.Expr
	for i, term := range slices.Backward(order) {
		at := query.Apply(query.OpFromCursor, term.Expr.Type(), cursor, tag, query.Literal(catalog.Int.Type(), strconv.Itoa(i)))
		past, reached := query.OpGt, query.OpGe
		if term.Desc {
			past, reached = query.OpLt, query.OpLe
		}
		// Ties are found by order and not by equality, since a collation can tie texts that differ.
		compared := func(op query.Op) query.Expr {
			test := query.Test(op, term.Expr, at)
			test.CodePoint = term.CodePoint
			return test
		}
		isPast, isReached := compared(past), compared(reached)
		if !r.alwaysKeyed(term.Expr) {
			earlier, later := query.Test(query.OpIsNull, at), query.Test(query.OpIsNull, term.Expr)
			if term.NullsFirst {
				earlier, later = later, earlier
			}
			isPast = query.Or(isPast, query.And(later, query.Not(earlier)))
			isReached = query.Or(isReached, later)
		}
		if condition == nil {
			condition = isPast
		} else {
			condition = query.And(isReached, query.Or(isPast, condition))
		}
	}
	return condition
}

// alwaysKeyed reports whether e is a column of the key that cannot be null.
func (r *rows) alwaysKeyed(e query.Expr) bool {
	return slices.ContainsFunc(r.scan.Columns, func(read query.ScanColumn) bool {
		column := r.table.ColumnByID(read.Column)
		return e == query.Expr(read.Ref) && column.NonNull(read.Of) && slices.Contains(r.table.Def.Key, column.Def.Name)
	})
}
