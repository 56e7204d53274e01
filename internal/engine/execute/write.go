package execute

import (
	"bytes"
	"errors"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/plan"
	"qis/internal/limits"
	"qis/query"
	"qis/query/scalar"
)

// maxFailures bounds the errors in one response, where one cause can fail a field in every row.
const maxFailures = 100

// rowsBetweenLooks is large, so that what some sources gave in time is still written after another has used the time up.
const rowsBetweenLooks = 1 << 18

// uncountedResponse is the size up to which a response takes none of the process's memory, so that a small request is never refused.
const uncountedResponse = 128 << 10

type object struct {
	fields  []field
	present *query.Ref
}

type field struct {
	// prefix is all that comes before the value: `{"name":` or `,"name":`.
	prefix string
	// slot is that of a value that needs no evaluating, or -1.
	slot query.Slot
	// verbatim marks a value whose canonical text is its JSON.
	verbatim bool
	encode   scalar.Encoder
	value    evaluator
	object   *object
	nest     *nest
	*plan.Field
}

// object compiles an object, and appends to nests those that hang from its row.
func (c *compiler) object(planned *plan.Object, nests *[]*nest) *object {
	o := &object{present: planned.Present}
	opening := "{"
	for i := range planned.Fields {
		f := field{Field: &planned.Fields[i], slot: -1}
		f.prefix, opening = opening+`"`+f.Name+`":`, ","
		switch {
		case f.Value != nil:
			f.value, f.encode = c.expr(f.Value), scalar.EncoderFor(f.Value.Type())
			if ref, ok := f.Value.(query.Ref); ok && f.Page == 0 {
				f.slot, f.verbatim = ref.Slot, ref.Of.Is(catalog.Int)
			}
		case f.Object != nil:
			f.object = c.object(f.Object, nests)
		case f.Nest != nil:
			f.nest = c.nest(f.Nest)
			*nests = append(*nests, f.nest)
			if f.Nest.Total != nil {
				f.nest.total = c.nest(f.Nest.Total)
				*nests = append(*nests, f.nest.total)
			}
		}
		o.fields = append(o.fields, f)
	}
	return o
}

// writer appends JSON. Its methods are false where what they wrote must be replaced by null,
// having reported why: the nearest nullable field does that, as GraphQL prescribes.
type writer struct {
	*frame
	out      []byte
	path     []step
	streamed *nest
	page     page
	// rows counts the items of lists so far.
	rows int
	// nextLook is the count at which to see whether the time is up.
	nextLook int
	// nextGrowth is the length at which out needs more room, and charged how much of the process's memory it counts for.
	nextGrowth, charged int
	// stopped is the limit that the result has passed. It fails whole root fields, since a null further in would only let the rest pass it again.
	stopped error
}

// step is a part of a path: a field, and the position in it if it is a list.
type step struct {
	name     string
	position int
}

func (w *writer) fail(f *field, err error) bool {
	if len(w.result.Failures) == maxFailures {
		return false
	}
	var path ast.Path
	for _, step := range w.path {
		path = append(path, ast.PathName(step.name))
		if step.position >= 0 {
			path = append(path, ast.PathIndex(step.position))
		}
	}
	w.result.Failures = append(w.result.Failures, Failure{append(path, ast.PathName(f.Name)), w.coded(err)})
	return false
}

func (w *writer) object(o *object) bool {
	out, slots := w.out, w.slots // in registers, for the loop that every cell goes through
	if len(o.fields) == 0 {
		out = append(out, '{')
	}
	for i := range o.fields {
		f := &o.fields[i]
		out = append(out, f.prefix...)
		var v scalar.Value
		if f.slot >= 0 {
			v = slots[f.slot]
		}
		switch {
		case v != nil && f.verbatim:
			out = append(out, v...)
		case v != nil:
			var shown bool
			out, shown = f.encode(out, v)
			if !shown && !w.unshown(f, out) {
				return false
			}
		default:
			start := len(out)
			w.out = out
			written := w.field(f)
			if !written && (f.NonNull || w.stopped != nil && len(w.path) > 0) {
				return false
			}
			out = w.out
			if !written {
				out = append(out[:start], "null"...)
			}
		}
	}
	out = append(out, '}')
	w.out = out
	return true
}

func (w *writer) field(f *field) bool {
	switch {
	case f.Err != nil:
		return w.fail(f, f.Err)
	case f.Page != 0:
		return w.pagePart(f)
	case f.value != nil:
		return w.value(f)
	case f.nest != nil && f.nest == w.streamed:
		return w.stream(f)
	case f.nest != nil:
		return w.nest(f)
	case f.object.present != nil && w.slots[f.object.present.Slot] == nil:
		return w.null(f)
	}
	return w.inside(f, -1, f.object)
}

func (w *writer) value(f *field) bool {
	v, err := f.value(w.frame)
	if err != nil {
		return w.fail(f, err)
	}
	if v == nil {
		v = f.OrElse
	}
	if v == nil {
		return w.null(f)
	}
	var shown bool
	w.out, shown = f.encode(w.out, v)
	return shown || w.unshown(f, w.out)
}

// unshown declares a value that its type cannot show, with which out ends. A non-null field cannot stand a null for it.
func (w *writer) unshown(f *field, out []byte) bool {
	w.Unconvertible(f.Element, f.Value.Type())
	if f.NonNull && bytes.HasSuffix(out, []byte("null")) {
		return w.null(f)
	}
	return true
}

func (w *writer) null(f *field) bool {
	if f.NonNull {
		// The source may have lifted the constraint that the field's type rests on.
		w.Drifted(f.Source)
		return w.fail(f, &query.Error{Code: query.DataError, Element: f.Element, Message: "the source has no value for this non-null field"})
	}
	w.out = append(w.out, "null"...)
	return true
}

// inside writes the current row as the value of a field, or as the item at a position in its list.
func (w *writer) inside(f *field, position int, o *object) bool {
	if position >= 0 {
		w.rows++
	}
	if position > 0 {
		w.out = append(w.out, ',')
	}
	w.path = append(w.path, step{f.Name, position})
	ok := w.object(o)
	w.path = w.path[:len(w.path)-1]
	if ok && (w.rows > w.limits.Rows || len(w.out) > w.nextGrowth || w.rows >= w.nextLook) {
		return w.goOn(f)
	}
	return ok
}

// goOn is false once the result has passed a limit, and for each row after.
func (w *writer) goOn(f *field) bool {
	switch {
	case w.stopped != nil:
	case w.rows > w.limits.Rows:
		w.stopped = limits.Exceeded("rows", "the result has more than %d rows", w.limits.Rows)
	case len(w.out) > w.limits.Result:
		w.stopped = limits.Exceeded("result", "the result is larger than %s", limits.Size(w.limits.Result))
	case len(w.out) > w.nextGrowth:
		w.stopped = w.grow()
	default:
		w.stopped = w.ctx.Err()
		w.nextLook += rowsBetweenLooks
	}
	if w.stopped == nil {
		return true
	}
	w.nextLook = 0
	return w.fail(f, w.stopped)
}

// grow makes room for more of the response, once the process's memory has allowed it.
func (w *writer) grow() error {
	const margin = 64 << 10 // for the row that passes nextGrowth, and for the end of the response
	size := max(cap(w.out), min(len(w.out)+len(w.out)/2, w.limits.Result)+2*margin)
	if err := w.account.Take(w.ctx, size); err != nil {
		return err
	}
	if size > cap(w.out) {
		w.out = append(make([]byte, 0, size), w.out...)
	}
	w.account.Give(w.charged)
	w.charged = size
	w.nextGrowth = min(size-margin, w.limits.Result)
	return nil
}

// finish gives the response, with the memory that it counts for. One that has failed leaves its large buffer behind.
func (w *writer) finish() ([]byte, *limits.Loan) {
	switch {
	case w.charged == 0:
		return w.out, nil
	case len(w.out) <= uncountedResponse && w.stopped != nil:
		return slices.Clone(w.out), nil
	}
	return w.out, w.account.Detach(w.charged)
}

func errManyRows(f *field) error {
	return &query.Error{
		Code: query.DataError, Element: f.Element,
		Message: "more than one row of " + f.Element + " matches, where the key should be unique",
	}
}

var errReported = errors.New("a failure that has been reported")

// stream writes the rows of a root field as the source sends them.
func (w *writer) stream(f *field) bool {
	n, count := f.nest, 0
	if n.Shape == query.Many {
		w.out = append(w.out, '[')
	}
	err := n.rows(w.frame, func() error {
		position := count
		count++
		if n.Shape == query.One {
			position = -1
			if count > 1 {
				return errManyRows(f)
			}
		}
		if !w.inside(f, position, n.object) {
			return errReported
		}
		return nil
	})
	switch {
	case errors.Is(err, errReported):
		return false
	case err != nil:
		return w.fail(f, err)
	case n.Shape == query.Many:
		w.out = append(w.out, ']')
	case count == 0:
		return w.null(f)
	}
	return true
}

func (w *writer) nest(f *field) bool {
	n, held := f.nest, w.loaded[f.nest.id]
	key, _ := n.parentKey.matching(w.frame) // slots cannot fail
	if held.err != nil && key != nil {
		return w.fail(f, held.err)
	}
	row := held.firstRow(key)
	switch {
	case n.Shape == query.Many:
		w.out = append(w.out, '[')
		for position := 0; row >= 0; row, position = held.next[row], position+1 {
			held.rows.load(w.frame, int(row), n.Columns)
			if !w.inside(f, position, n.object) {
				return false
			}
		}
		w.out = append(w.out, ']')
		return true
	case n.Shape == query.Page:
		return w.wholePage(f, held, row)
	case row < 0 && n.Shape == query.One:
		return w.null(f)
	case row < 0:
		clearSlots(w.frame, n.Columns)
	case held.next[row] >= 0:
		return w.fail(f, errManyRows(f))
	default:
		held.rows.load(w.frame, int(row), n.Columns)
	}
	return w.inside(f, -1, n.object)
}
