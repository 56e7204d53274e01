package lower

import (
	"slices"
	"strconv"

	"qis/catalog"
	"qis/internal/engine/schema"
	"qis/query"
)

// Result is a generated field of a mutation: which writes it makes, and how it shows them.
type Result struct {
	// Field is its place among the fields of Root. Until Answer, its nests are from the table.
	Field int
	// Its writes are those from First up to End. Own lists the ones whose rows it shows, which all return the same slots.
	First, End int
	Own        []int
	// Shown is all that is read of those rows.
	Shown *query.Object
	// Part is the slot for the index in Own of the write that has returned a row.
	Part query.Ref

	// each, in a field that has a response for each of Own, has the slots for that index and for the count.
	each []query.Ref
	// order sorts the returned rows, where the source's own order may follow a hidden column.
	order []query.SortKey
}

// unknownCount stands for affected_rows.
var unknownCount = query.Null(catalog.Int.Type())

// result lowers the selection of a write's field.
func (r *rows) result(target schema.WriteRoot, s *selected, field *query.Field) *Result {
	number := catalog.Int.Type()
	result := &Result{Shown: &query.Object{}, Part: r.Slots.New(number)}
	show := func(s *selected, shape query.Shape) *query.Nest {
		nest := &query.Nest{From: r.scan, Shape: shape, Object: r.row(s)}
		result.Shown.Fields = append(result.Shown.Fields, query.Field{Object: nest.Object})
		return nest
	}

	switch {
	case target.Kind == query.Invoke:
		field.Nest = show(s, query.Many)
	case target.Suffix == catalog.SuffixOne:
		field.Nest = show(s, query.One)
	case target.Suffix == catalog.SuffixByKey:
		field.Nest = show(s, query.One)
		r.keyColumn(r.table.Key[0]) // a source counts the rows that it returns only if they have a column
	default:
		field.Object = r.object(s, func(child *selected, part *query.Field) {
			if child.Name == schema.AffectedRows {
				part.Value = unknownCount
			} else {
				part.Nest = show(child, query.Many)
			}
		})
	}
	if target.Suffix == catalog.SuffixMany {
		result.each = []query.Ref{r.Slots.New(number), r.Slots.New(number)}
	}
	if r.table.ColumnsHidden && target.Kind != query.Insert {
		result.order = query.Map(query.Outputs(r.scan), ByValue)
	}
	return result
}

// Answer is the field, given how many rows each of its writes has changed, and those that Own have returned.
func (r *Result) Answer(field query.Field, counts []int64, returned query.Node) query.Field {
	returned = sorted(returned, r.order)
	switch {
	case field.Nest != nil:
		field.Nest = &query.Nest{From: returned, Shape: field.Nest.Shape, Object: field.Nest.Object}
	case r.each == nil:
		var sum int64
		for _, count := range counts {
			sum += count
		}
		field.Object = response(field.Object, integer(sum), query.Nest{From: returned})
	default:
		parts := &query.Values{Columns: r.each}
		for i, count := range counts {
			parts.Rows = append(parts.Rows, []query.Expr{integer(int64(i)), integer(count)})
		}
		rows := query.Nest{From: returned, ParentKeys: []query.Expr{r.each[0]}, ChildKeys: []query.Expr{r.Part}}
		field.Nest = &query.Nest{From: parts, Object: response(field.Object, r.each[1], rows)}
		field.Object = nil
	}
	return field
}

// response fills in affected_rows and returning.
func response(selected *query.Object, count query.Expr, rows query.Nest) *query.Object {
	object := &query.Object{Fields: slices.Clone(selected.Fields)}
	for i := range object.Fields {
		switch part := &object.Fields[i]; {
		case part.Value == query.Expr(unknownCount):
			part.Value = count
		case part.Nest != nil:
			rows.Object = part.Nest.Object
			part.Nest = new(rows)
		}
	}
	return object
}

func integer(n int64) query.Expr { return query.Literal(catalog.Int.Type(), strconv.FormatInt(n, 10)) }
