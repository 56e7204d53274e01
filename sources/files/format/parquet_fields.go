package format

import (
	"strings"

	"github.com/parquet-go/parquet-go"
)

type parquetField struct {
	*parquet.Column
	shape *shape
	// inline is set for the levels that only wrap a list or its items, and so have their parent's shape.
	inline   bool
	children []*parquetField
	// The field's leaf columns run from first up to end.
	first, end int
	spell      speller
}

// plan makes the shapes of a column, so that one with no values is served too.
func (r *parquetReader) plan(column *parquet.Column, parent *shape, name string, inline bool) (*parquetField, error) {
	err := r.in.Limits.checkDepth(0, column.Depth())
	field := &parquetField{Column: column, shape: parent, inline: inline || wrapsList(column), first: len(r.values)}
	if err == nil && !field.inline {
		field.shape, err = r.child(parent, tag{identity: identity{name: name}, listed: column.Repeated()}, 0)
	}
	if err != nil {
		return nil, err
	}
	if column.Leaf() {
		field.shape.stated, field.spell = spellerOf(column.Type())
		r.values = append(r.values, &leafValues{})
	}
	for _, child := range column.Columns() {
		childName, isItem := child.Name(), holdsItem(column, name)
		if wrapsList(column) {
			childName = name
		} else if isItem {
			childName = itemTag.name
		}
		planned, err := r.plan(child, field.shape, childName, isItem)
		if err != nil {
			return nil, err
		}
		field.children = append(field.children, planned)
	}
	field.end = len(r.values)
	return field, nil
}

// wrapsList is true of the outer level of a list or a map.
func wrapsList(column *parquet.Column) bool {
	children := column.Columns()
	return !column.Repeated() && len(children) == 1 && children[0].Repeated() && column.Type().LogicalType() != nil
}

// holdsItem is true of the middle level of a list, whose only field is the item itself. Old writers have no such level.
func holdsItem(column *parquet.Column, list string) bool {
	children := column.Columns()
	return column.Repeated() && column.Name() != list && len(children) == 1 && !children[0].Repeated() &&
		column.Name() != "array" && !strings.HasSuffix(column.Name(), "_tuple")
}

// leafValues reads one leaf column of a row group. The library's reader of whole rows
// seeks to an offset that early versions of DuckDB wrote wrong.
type leafValues struct {
	reader parquet.ColumnChunkValueReader
	buffer [128]parquet.Value
	// rest is empty only after err, which is io.EOF at the end.
	rest []parquet.Value
	err  error
}

func (v *leafValues) start(chunk parquet.ColumnChunk) {
	v.reader, v.rest, v.err = parquet.NewColumnChunkValueReader(chunk), nil, nil
	v.refill()
}

func (v *leafValues) next() {
	v.rest = v.rest[1:]
	v.refill()
}

func (v *leafValues) refill() {
	for len(v.rest) == 0 && v.err == nil {
		var n int
		n, v.err = v.reader.ReadValues(v.buffer[:])
		v.rest = v.buffer[:n]
	}
}
