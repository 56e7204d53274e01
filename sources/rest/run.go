package rest

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/files/format"
	"qis/sources/rest/client"
	"qis/sources/rest/endpoint"
	"qis/sources/rest/paging"
	"qis/sources/rest/shape"
)

// run is one run of a statement.
type run struct {
	*statement
	list      *list
	moment    *moment
	sink      sources.Sink
	arguments endpoint.Arguments
	tests     []*test
	// skip and keep are what is left of the limit.
	skip, keep int64

	readers []*shape.Reader
	// cells has, for each column, its place among the last level's cells, or else rowID or parentID.
	cells []int
	row   []scalar.Value
	// position counts the list's rows so far.
	position int
	seen     seenKeys
	// wantedKeys, unless it is nil, tests the key. awaited counts those that have not come yet.
	wantedKeys *test
	awaited    int
	scratch    []byte
}

const (
	rowID    = -1
	parentID = -2
)

// errEnough ends a run that has all that it needs.
var errEnough = errors.New("enough rows have been read")

// sinkError keeps a sink's error apart from the service's.
type sinkError struct{ error }

// Run implements sources.Statement.
func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if s.connector.current.Load().fingerprint != s.fingerprint {
		return errOutdated
	}
	r, err := s.start(ctx, args, sink)
	if err != nil || r.keep == 0 || slices.ContainsFunc(r.tests, (*test).isEmpty) {
		return err
	}
	err = r.read(ctx)
	if refused, ok := errors.AsType[sinkError](err); ok {
		return refused.error
	}
	if err == nil || errors.Is(err, errEnough) {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return r.classify(err)
}

func (s *statement) start(ctx context.Context, args []query.Arg, sink sources.Sink) (*run, error) {
	// A capture with the same fingerprint has the same tables, and yet may ask for them in another way.
	r := &run{statement: s, list: s.connector.current.Load().list(s.table.list.origin), sink: sink, keep: math.MaxInt64}
	if r.list == nil {
		return nil, errOutdated
	}
	r.moment = s.connector.momentOf(ctx)
	r.arguments = endpoint.Arguments{}
	for _, input := range s.inputs {
		if value := valueOf(input.Expr, args).Value; value != nil {
			r.arguments[input.Name] = endpoint.Spell(input.Expr.Type(), value)
		}
	}
	if _, err := s.connector.addressOf(r.list, r.arguments, nil); err != nil {
		return nil, query.BadInput("the argument %v", err)
	}
	if count := valueOf(s.count, args).Value; count != nil {
		r.keep = count.Int64()
	}
	if offset := valueOf(s.offset, args).Value; offset != nil {
		r.skip = offset.Int64()
	}
	for _, c := range s.conditions {
		r.tests = append(r.tests, s.testOf(c, args))
	}
	for _, l := range s.levels {
		r.readers = append(r.readers, shape.NewReader(l.row, l.paths))
	}
	last := s.levels[len(s.levels)-1]
	for _, name := range s.columns {
		switch name {
		case format.RowColumn:
			r.cells = append(r.cells, rowID)
		case format.ParentColumn:
			r.cells = append(r.cells, parentID)
		default:
			r.cells = append(r.cells, last.cell(last.table.paths[name]))
		}
	}
	r.row = make([]scalar.Value, len(s.columns))
	return r, nil
}

// classify gives an error the class that makes the gateway do the right thing.
func (r *run) classify(err error) error {
	missing := errors.Is(err, client.ErrNotFound)
	switch {
	case query.CodeOf(err) != "":
		return err
	case missing && len(r.list.Inputs) > 0:
		return &query.Error{Code: query.DataError, Message: "the service has no list for these arguments: it answered 404", Cause: r.list.explain(client.ErrNotFound)}
	case (missing || errors.Is(err, paging.ErrNoRows)) && r.list.trouble == nil:
		r.connector.doubts.add(r.list.origin, doubt{moved: true})
		return sources.Drift.Wrap(r.list.explain(err))
	case sources.FailureOf(err) != 0:
		return sources.FailureOf(err).Wrap(r.list.explain(err))
	case isMisfit(err):
		return sources.Drift.Wrap(r.list.explain(err))
	}
	return sources.Unavailable.Wrap(r.list.explain(err))
}

func isMisfit(err error) bool {
	return errors.Is(err, shape.ErrRetyped) || errors.Is(err, shape.ErrMissing)
}

// take gives the sink what it wants of a page. only, which may be nil, keeps the rows that the page was asked for.
func (r *run) take(rows [][]byte, only *test) error {
	page, err := r.decode(rows)
	if isMisfit(err) {
		r.connector.doubts.add(r.list.origin, doubt{misfits: rows})
	}
	if err != nil {
		return err
	}
	for _, reader := range r.readers {
		if reader.Novel {
			reader.Novel = false
			r.connector.doubts.add(r.list.origin, doubt{news: rows})
		}
	}
	return r.give(rows, page, only)
}

// decoded is one level of a page.
type decoded struct {
	cells []scalar.Value
	// starts has, for each row, the index in the next level of its first item, and then the number of all items.
	starts []int
}

// decode reads a whole page before any of it is given, since only all its rows show that a member has gone.
func (r *run) decode(rows [][]byte) ([]decoded, error) {
	if !areObjects(rows) {
		return nil, errNotObjects
	}
	page := make([]decoded, len(r.levels))
	for depth, l := range r.levels {
		cells, err := r.readers[depth].Read(rows)
		if err != nil {
			return nil, err
		}
		page[depth].cells = cells
		if depth == len(r.levels)-1 {
			break
		}
		var items [][]byte
		for i := range rows {
			page[depth].starts = append(page[depth].starts, len(items))
			if nested := cells[i*len(l.paths)+l.nested]; nested != nil {
				items = shape.AppendItems(items, nested)
			}
		}
		page[depth].starts = append(page[depth].starts, len(items))
		rows = items
	}
	return page, nil
}

func (r *run) give(rows [][]byte, page []decoded, only *test) error {
	root := r.levels[0]
	width := len(root.paths)
	for i, raw := range rows {
		cells := page[0].cells[i*width : (i+1)*width]
		r.position++
		if only != nil && !only.passes(cells) || r.wantedKeys != nil && !r.wantedKeys.passes(cells) {
			continue
		}
		if err := r.noteKey(cells, raw); err != nil {
			return err
		}
		var id scalar.Value
		if r.numbered {
			id = scalar.Integer(int64(r.position))
		} else if len(r.levels) > 1 {
			id = cells[0]
		}
		if err := r.descend(page, 0, i, nil, id); err != nil {
			return err
		}
		r.awaited--
		if r.wantedKeys != nil && r.awaited == 0 {
			return errEnough
		}
	}
	return nil
}

// noteKey fails on a key that has come before, as when rows move between pages during a read.
func (r *run) noteKey(cells []scalar.Value, raw []byte) error {
	root := r.levels[0]
	if len(root.Key) == 0 {
		return nil
	}
	r.scratch = r.scratch[:0]
	for _, part := range cells[:len(root.Key)] {
		if part == nil {
			return errors.New("a row has no value in its key")
		}
		r.scratch = scalar.AppendKey(r.scratch, catalog.String.Type(), part)
	}
	if !r.seen.add(r.scratch) {
		return errors.New("two rows have one key: the list has changed while it was read, or its key or paging is wrong")
	}
	r.moment.keepRow(r, r.scratch, raw)
	return nil
}

// descend gives a row of the last level, or those below a row of another.
func (r *run) descend(page []decoded, depth, index int, parent, id scalar.Value) error {
	if depth == len(r.levels)-1 {
		width := len(r.levels[depth].paths)
		return r.emit(page[depth].cells[index*width:(index+1)*width], parent, id)
	}
	first := page[depth].starts[index]
	for item := first; item < page[depth].starts[index+1]; item++ {
		itemID := strconv.AppendInt(append(slices.Clip(id), idSeparator), int64(item-first+1), 10)
		if err := r.descend(page, depth+1, item, id, itemID); err != nil {
			return err
		}
	}
	return nil
}

// idSeparator goes between the id of a row and the place of an item in its list, to make the item's id.
const idSeparator = '/'

func (r *run) emit(cells []scalar.Value, parent, id scalar.Value) error {
	for i, cell := range r.cells {
		switch cell {
		case rowID:
			r.row[i] = id
		case parentID:
			r.row[i] = parent
		default:
			r.row[i] = cells[cell]
		}
	}
	for _, t := range r.tests {
		if !t.passes(r.row) {
			return nil
		}
	}
	if r.skip > 0 {
		r.skip--
		return nil
	}
	if err := r.sink.Row(r.row[:r.given]); err != nil {
		return sinkError{err}
	}
	r.keep--
	if r.keep == 0 {
		return errEnough
	}
	return nil
}
