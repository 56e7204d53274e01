package gather

import (
	"errors"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/selection"
	"qis/internal/limits"
	"qis/query"
)

// writer writes the response. Paths are made only for errors, from the inside out, as each level ends.
type writer struct {
	*run
	out      []byte
	failures []Failure
	// raised counts the errors so far, with those beyond maxErrors.
	raised int
	items  int
	// charged is the size of out that the account has been charged for, and nextLook the size at which to look again.
	charged, nextLook int
}

// uncounted is the size below which a response is not worth counting in the process's memory.
const uncounted = 128 << 10

func (r *run) write(dst []byte, root int32, fields []*selection.Field) {
	w := writer{run: r, out: dst, nextLook: min(uncounted, r.limits.Result)}
	if r.fatal != nil || !w.fields(root, r.Plan.Root.Own, fields) || !w.look() {
		w.out = append(w.out[:len(dst)], "null"...)
	}
	switch {
	case errors.Is(r.fatal, errNoTables):
	case r.fatal != nil:
		r.result.Failures = append(r.result.Failures, Failure{Err: Coded(r.ctx, r.fatal)})
	default:
		for _, failure := range w.failures {
			slices.Reverse(failure.Path)
		}
		r.result.Failures = append(w.failures, r.result.Failures...)
		if w.raised > maxErrors && len(w.failures) > 0 {
			more := query.Errorf(query.LimitExceeded, "there are more errors than the %d that a response lists: any null may be one", maxErrors)
			r.result.Failures = append(r.result.Failures, Failure{Err: more})
		}
	}
	r.result.Data = w.out
	if w.charged > 0 {
		r.result.Memory = r.account.Detach(w.charged)
	}
}

// writable reports whether some root fields would leave the response any data.
func (r *run) writable(root int32, fields []*selection.Field) bool {
	trial := writer{run: r, nextLook: min(uncounted, r.limits.Result)}
	defer func() { r.account.Give(trial.charged) }()
	return trial.fields(root, r.Plan.Root.Own, fields)
}

// look holds the response to its limits. It is false once the run has ended.
func (w *writer) look() bool {
	switch {
	case w.fatal != nil:
	case w.items > w.limits.Rows:
		w.fatal = limits.Exceeded("rows", "the result has more than %d items in its lists", w.limits.Rows)
	case len(w.out) <= w.nextLook:
	case len(w.out) > w.limits.Result:
		w.fatal = limits.Exceeded("result", "the result is larger than %s", limits.Size(w.limits.Result))
	case w.ctx.Err() != nil:
		w.fatal = w.ctx.Err()
	default:
		size := min(2*len(w.out), w.limits.Result)
		if w.fatal = w.account.Take(w.ctx, size-w.charged); w.fatal == nil {
			w.out = slices.Grow(w.out, size-len(w.out))
			w.charged = size
			w.nextLook = min(size-size/16, w.limits.Result)
			if size == w.limits.Result {
				w.nextLook = size
			}
		}
	}
	return w.fatal == nil
}

func (w *writer) raise(failure Failure) {
	if w.raised++; len(w.failures) < maxErrors {
		w.failures = append(w.failures, failure)
	}
}

// under says that the errors since some point arose under a member or an item.
func (w *writer) under(since int, element ast.PathElement) {
	for i := since; i < len(w.failures); i++ {
		w.failures[i].Path = append(w.failures[i].Path, element)
	}
}

func (w *writer) notice(notice query.Notice) {
	if !slices.Contains(w.result.Notices, notice) {
		w.result.Notices = append(w.result.Notices, notice)
	}
}

// fields writes an object. It is false if a field that may not be null is, and the caller must then take back what was written.
func (w *writer) fields(object int32, of *selection.Case, fields []*selection.Field) bool {
	whole, first := true, len(w.failures)
	start := len(w.out)
	next := w.nodes[object].from
	for _, field := range fields {
		w.out = append(w.out, field.Label...)
		since := len(w.failures)
		if field.Asked() {
			// Members mostly come in the order in which they are wanted.
			at := next
			if at == 0 || w.nodes[at].key != field.Key {
				at = w.member(object, field.Key)
			}
			value := &w.nodes[at]
			next = value.next
			if value.kind == isText && value.problem == 0 && isPlain(w.textOf(value), field.Plain) {
				w.out = append(w.out, w.textOf(value)...)
				continue
			}
			whole = w.value(at, field, field.Type) && whole
		} else {
			whole = w.constant(of, field) && whole
		}
		if len(w.failures) > since {
			w.under(since, ast.PathName(field.Alias))
		}
	}
	if len(fields) == 0 {
		w.out = append(w.out, '{')
	}
	w.out[start] = '{' // in the place of the first label's comma
	w.out = append(w.out, '}')
	if !whole {
		w.dropSecondary(first)
	}
	return whole
}

// dropSecondary takes back the errors of an object that has become null, which only echo another of its errors.
func (w *writer) dropSecondary(since int) {
	own := w.failures[since:]
	if slices.ContainsFunc(own, func(f Failure) bool { return !f.secondary }) {
		kept := slices.DeleteFunc(own, func(f Failure) bool { return f.secondary })
		w.raised -= len(own) - len(kept)
		w.failures = w.failures[:since+len(kept)]
	}
}

// constant writes a field that nothing has been asked for.
func (w *writer) constant(of *selection.Case, field *selection.Field) bool {
	switch {
	case field.Err != nil:
		w.raise(Failure{Err: field.Err})
	case field.Kind == selection.Typename && of.Type != nil:
		w.out = append(append(append(w.out, '"'), of.Type.Name...), '"')
		return true
	case field.Kind == selection.Typename:
		w.out = append(w.out, `"Query"`...)
		return true
	default:
		w.notice(*field.Notice)
	}
	w.out = append(w.out, "null"...)
	return !field.Type.NonNull
}

// value writes that of a field, or an item of it, as some type. It is false for a null that the type does not allow.
func (w *writer) value(at int32, field *selection.Field, t *ast.Type) bool {
	value := w.nodes[at]
	start, raised := len(w.out), w.raised
	if value.problem != 0 {
		w.explainValue(value.problem, field)
	}
	written := false
	switch {
	case value.kind == isMissing:
		w.misfit(errOmitted)
	case value.kind == isNull || value.kind == isAbsent:
	case value.kind == isText && (t == nil || field.Kind == selection.Rows):
		w.out = append(w.out, w.textOf(&value)...)
		written = true
	case value.kind == isText && field.Sub == nil:
		written = w.scalars(w.textOf(&value), field, t)
	case value.kind == isList && (t == nil || t.Elem != nil):
		written = w.list(value, field, t)
	case value.kind == isObject && (t == nil || t.Elem == nil):
		written = w.object(value.from, field.Sub)
	default:
		w.misfit(errMisshapen)
	}
	if written {
		return true
	}
	w.out = append(w.out[:start], "null"...)
	if t != nil && t.NonNull && w.raised == raised && w.fatal == nil {
		w.raise(Failure{Err: errNull})
		w.result.Drifted = w.result.Drifted || value.kind == isNull && value.problem == 0
	}
	return t == nil || !t.NonNull
}

var errNull = query.Errorf(query.DataError, "the service has no value for this field, which cannot be null")

// misfit reports a value that the service's schema rules out, as it was last captured.
func (w *writer) misfit(err error) {
	w.result.Drifted = true
	w.raise(Failure{Err: err})
}

func (w *writer) explainValue(problems int32, field *selection.Field) {
	var found []Failure
	for at := problems; at != 0; at = w.problems[at].next {
		if p := &w.problems[at]; p.notice != nil {
			w.notice(*p.notice)
		} else {
			found = append(found, Failure{Err: p.err, Path: clientPath(p.within, field), secondary: p.secondary})
		}
	}
	for _, failure := range slices.Backward(found) { // a chain has the last first
		w.raise(failure)
	}
}

// clientPath is as much of a path within a field as the client has selected, from the inside out.
func clientPath(steps []step, field *selection.Field) (path ast.Path) {
	for _, s := range steps {
		if s.name == "" {
			path = append(path, ast.PathIndex(s.index))
			continue
		}
		name := s.name
		if field.Kind == selection.Served || field.Kind == selection.Lookup {
			if field = selectedIn(field.Sub, s.key); field == nil {
				break
			}
			name = field.Alias
		}
		path = append(path, ast.PathName(name))
	}
	slices.Reverse(path)
	return path
}

func selectedIn(set *selection.Set, key int32) *selection.Field {
	if set == nil {
		return nil
	}
	for _, c := range set.Cases {
		if i := slices.IndexFunc(c.Fields, func(f *selection.Field) bool { return f.Key == key }); i >= 0 {
			return c.Fields[i]
		}
	}
	return nil
}

func (w *writer) list(list node, field *selection.Field, t *ast.Type) bool {
	if t != nil {
		t = t.Elem
	}
	w.items += int(list.to - list.from)
	whole, first := true, len(w.failures)
	w.out = append(w.out, '[')
	for at := list.from; at < list.to && w.fatal == nil; at++ {
		if at > list.from {
			w.out = append(w.out, ',')
		}
		since := len(w.failures)
		whole = w.value(at, field, t) && whole
		if len(w.failures) > since {
			w.under(since, ast.PathIndex(at-list.from))
		}
	}
	w.out = append(w.out, ']')
	if !whole {
		w.dropSecondary(first)
	}
	return whole
}

func (w *writer) object(object int32, set *selection.Set) bool {
	if (len(w.out) > w.nextLook || w.items > w.limits.Rows) && !w.look() {
		return false
	}
	wanted := w.caseOf(object, set)
	if wanted == nil {
		why := w.whyUntyped(object)
		w.raise(Failure{Err: why.err})
		return false
	}
	return w.fields(object, wanted, wanted.Fields)
}

// caseOf is nil for an object whose type is unknown, or is not one that may be given.
func (r *run) caseOf(object int32, set *selection.Set) *selection.Case {
	id := r.nodes[object].typeID()
	if !set.Abstract() || id == set.Type.ID {
		return set.Own
	}
	return set.Case(id)
}

var (
	errUntyped    = query.Errorf(query.DataError, "no service has said which of its possible types this object has")
	errHiddenType = query.Errorf(query.Forbidden, "the object is of a type that is not in your schema")
)

func (r *run) whyUntyped(object int32) problem {
	switch failed := r.nodes[r.member(object, selection.TypenameKey)].problem; {
	case failed != 0:
		return problem{err: r.problems[failed].err}
	case r.nodes[object].typeID() > 0:
		return problem{err: errHiddenType}
	case r.nodes[object].typeID() == unknownType:
		r.result.Drifted = true
	}
	return problem{err: errUntyped}
}
