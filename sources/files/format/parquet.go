package format

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"qis/catalog"
	"qis/sources/files/fault"
	"qis/sources/files/infer"
)

// readParquet reads groups as JSON's objects are read, and lists and maps as its arrays. A row's line is its number.
func readParquet(ctx context.Context, in *Input) ([]*Table, error) {
	r := &parquetReader{recorder: &recorder{in: in}, records: &shape{}}
	err := in.readAt(ctx, func(content *io.SectionReader) error { return r.read(ctx, content) })
	if err != nil && !explained(ctx, err) {
		err = fault.At(0, "this is no Parquet file, or is damaged or cut short (%v)", err)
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
	values  []*leafValues
}

func (r *parquetReader) read(ctx context.Context, content *io.SectionReader) (err error) {
	defer func() {
		if recover() != nil { // the library indexes by numbers that it reads from the file
			err = errors.New("its pages do not fit its schema")
		}
	}()
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
		parquet.FileCompressionCodecs(allowingEmpty{&parquet.Snappy}, allowingEmpty{&parquet.Gzip}, allowingEmpty{&parquet.Brotli}, allowingEmpty{&parquet.Lz4Raw}))
	if err != nil {
		return err
	}
	if err := r.checkSize(file.Metadata()); err != nil {
		return err
	}
	if err := r.checkPages(content, file.Metadata()); err != nil {
		return err
	}
	if len(file.Root().Columns()) == 0 {
		return fault.At(0, "the file has no columns")
	}
	for _, column := range file.Root().Columns() {
		field, err := r.plan(column, r.records, column.Name(), false)
		if err != nil {
			return err
		}
		r.fields = append(r.fields, field)
	}
	r.in.Progress.begin(file.NumRows())
	for _, group := range file.RowGroups() {
		if err := r.readGroup(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

// allowingEmpty is a codec that takes no bytes for no data, which is what Spark writes for a page of nulls.
type allowingEmpty struct{ compress.Codec }

func (c allowingEmpty) Decode(into, compressed []byte) ([]byte, error) {
	if len(compressed) == 0 {
		return into[:0], nil
	}
	return c.Codec.Decode(into, compressed)
}

// checkSize counts a byte for each value too, since a run of equal values takes next to no room.
func (r *parquetReader) checkSize(file *parquetformat.FileMetaData) error {
	var size int64
	for _, group := range file.RowGroups {
		for _, chunk := range group.Columns {
			size += min(max(chunk.MetaData.TotalUncompressedSize, chunk.MetaData.NumValues, 0), 1<<62)
			if err := r.in.Limits.checkUnzipped(size, r.in.File.Size); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkPages reads the header of each page, since the library allocates whatever size one claims.
func (r *parquetReader) checkPages(content *io.SectionReader, file *parquetformat.FileMetaData) error {
	buffered := bufio.NewReader(nil)
	for _, group := range file.RowGroups {
		for _, chunk := range group.Columns {
			start := cmp.Or(chunk.MetaData.DictionaryPageOffset, chunk.MetaData.DataPageOffset)
			buffered.Reset(io.NewSectionReader(content, start, chunk.MetaData.TotalCompressedSize))
			headers := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered))
			// What is wrong with a header in any other way is for the library to say.
			for page := new(parquetformat.PageHeader); headers.Decode(page) == nil; *page = (parquetformat.PageHeader{}) {
				if page.CompressedPageSize < 0 || int64(page.CompressedPageSize) > content.Size() {
					return errors.New("a page is larger than the file")
				}
				values := max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, page.DictionaryPageHeader.V.NumValues)
				if err := r.in.Limits.checkUnzipped(int64(max(page.UncompressedPageSize, values)), r.in.File.Size); err != nil {
					return err
				}
				_, _ = buffered.Discard(int(page.CompressedPageSize)) // the next header then fails
			}
		}
	}
	return nil
}

func (r *parquetReader) readGroup(ctx context.Context, group parquet.RowGroup) error {
	for i, chunk := range group.ColumnChunks() {
		r.values[i].start(chunk)
		defer r.values[i].reader.Close()
	}
	for range group.NumRows() {
		r.row++
		r.in.Progress.reach(int64(r.row))
		err := cmp.Or(ctx.Err(), r.enter(r.records, r.row))
		if err == nil {
			err = r.readFields(r.fields)
		}
		if err = cmp.Or(err, r.close()); err != nil {
			return err
		}
	}
	for _, values := range r.values {
		if !errors.Is(values.err, io.EOF) || len(values.rest) > 0 {
			return errors.New("it has more values than rows")
		}
	}
	return nil
}

// readFields goes by the levels of each field's first leaf: definition says whether it is there, and repetition whether it comes again.
func (r *parquetReader) readFields(fields []*parquetField) error {
	for _, field := range fields {
		first := r.values[field.first]
		if len(first.rest) == 0 {
			return first.err
		}
		if first.rest[0].DefinitionLevel() < field.MaxDefinitionLevel() {
			for _, values := range r.values[field.first:field.end] {
				values.next()
			}
			continue
		}
		for more := true; more; more = field.Repeated() && len(first.rest) > 0 && first.rest[0].RepetitionLevel() == field.MaxRepetitionLevel() {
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
	values := r.values[field.first]
	defer values.next()
	if values.rest[0].IsNull() {
		return nil
	}
	text, fits := field.spell(values.rest[0])
	if !fits {
		field.shape.stated = catalog.String.Type()
	}
	switch stated := field.shape.stated; {
	case !utf8.ValidString(text):
		return fault.At(r.row, "column %q has a string that is not UTF-8", field.shape.name)
	case stated.Is(catalog.String):
		return r.text(text, infer.StringLiteral)
	case stated.Numeric():
		return r.text(text, infer.NumberLiteral)
	}
	return r.text(text, 0)
}
