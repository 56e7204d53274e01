package files

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"qis/catalog"
)

// readParquet reads groups as JSON's objects are read, and lists and maps as its arrays. A row's line is its number.
func readParquet(ctx context.Context, in *input) ([]*textTable, error) {
	r := &parquetReader{recorder: &recorder{in: in}, records: &shape{}}
	err := in.readAt(ctx, func(content *io.SectionReader) error { return r.read(ctx, content) })
	if err != nil && !explained(ctx, err) {
		err = faultf(0, "this is no Parquet file, or is damaged or cut short (%v)", err)
	}
	if err != nil {
		return nil, err
	}
	plan := newNesting(in, false)
	plan.addRecords(r.records, in.names.wholeFile())
	return plan.textTables()
}

type parquetReader struct {
	*recorder
	records *shape
	fields  []*parquetField
	row     int
	// values holds what is left of the row, for each leaf column.
	values [][]parquet.Value
}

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

func (r *parquetReader) read(ctx context.Context, content *io.SectionReader) (err error) {
	defer func() {
		if recover() != nil { // the library indexes by numbers that it reads from the file
			err = errors.New("its pages do not fit its schema")
		}
	}()
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	if err := r.checkSize(file.Metadata()); err != nil {
		return err
	}
	if len(file.Root().Columns()) == 0 {
		return faultf(0, "the file has no columns")
	}
	for _, column := range file.Root().Columns() {
		field, err := r.plan(column, r.records, column.Name(), false)
		if err != nil {
			return err
		}
		r.fields = append(r.fields, field)
	}
	r.in.progress.begin(file.NumRows())
	for _, group := range file.RowGroups() {
		if err := r.readGroup(ctx, group); err != nil {
			return err
		}
	}
	if int64(r.row) != file.NumRows() && file.NumRows() != 0 { // some writers leave the count out
		return errors.New("it has another number of rows than it says")
	}
	return nil
}

// checkSize counts a byte for each value too, since a run of equal values takes next to no room.
func (r *parquetReader) checkSize(file *parquetformat.FileMetaData) error {
	var size int64
	for _, group := range file.RowGroups {
		for _, chunk := range group.Columns {
			size += min(max(chunk.MetaData.TotalUncompressedSize, chunk.MetaData.NumValues, 0), 1<<62)
			if err := r.in.Limits.checkUnzipped(size, r.in.file.size); err != nil {
				return err
			}
		}
	}
	return nil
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
		r.values = append(r.values, nil)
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

func (r *parquetReader) readGroup(ctx context.Context, group parquet.RowGroup) error {
	rows, batch := group.Rows(), make([]parquet.Row, 64)
	defer rows.Close()
	for ctx.Err() == nil {
		n, err := rows.ReadRows(batch)
		for _, row := range batch[:n] {
			if err := r.readRow(row); err != nil {
				return err
			}
		}
		if r.in.progress.reach(int64(r.row)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (r *parquetReader) readRow(row parquet.Row) error {
	r.row++
	row.Range(func(column int, values []parquet.Value) bool {
		r.values[column] = values
		return true
	})
	if err := r.enter(r.records, r.row); err != nil {
		return err
	}
	if err := r.readFields(r.fields); err != nil {
		return err
	}
	return r.close()
}

// readFields goes by the levels of each field's first leaf: definition says whether it is there, and repetition whether it comes again.
func (r *parquetReader) readFields(fields []*parquetField) error {
	for _, field := range fields {
		next := &r.values[field.first]
		if (*next)[0].DefinitionLevel() < field.MaxDefinitionLevel() {
			for i := field.first; i < field.end; i++ {
				r.values[i] = r.values[i][1:]
			}
			continue
		}
		for more := true; more; more = field.Repeated() && len(*next) > 0 && (*next)[0].RepetitionLevel() == field.MaxRepetitionLevel() {
			if err := r.readOne(field); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *parquetReader) readOne(field *parquetField) (err error) {
	if !field.inline {
		if err := r.enter(field.shape, r.row); err != nil {
			return err
		}
	}
	if field.spell != nil {
		err = r.readValue(field)
	} else {
		err = r.readFields(field.children)
	}
	if err != nil || field.inline {
		return err
	}
	return r.close()
}

func (r *parquetReader) readValue(field *parquetField) error {
	value := r.values[field.first][0]
	if r.values[field.first] = r.values[field.first][1:]; value.IsNull() {
		return nil
	}
	text, fits := field.spell(value)
	if !fits {
		field.shape.stated = catalog.String.Type()
	}
	switch stated := field.shape.stated; {
	case !utf8.ValidString(text):
		return faultf(r.row, "column %q has a string that is not UTF-8", field.shape.name)
	case stated.Is(catalog.String):
		return r.text(text, stringLiteral)
	case stated.Numeric():
		return r.text(text, numberLiteral)
	}
	return r.text(text, 0)
}
