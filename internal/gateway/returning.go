package gateway

import (
	"context"
	"slices"

	"qis/catalog"
	"qis/internal/engine/execute"
	"qis/internal/engine/lower"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/versioning/repair"
)

// returning makes the answer to an operation's writes. One whose rows have relations is answered within the
// transaction, so that they show the moment just after it. The others need only the rows that they gave back.
type returning struct {
	gateway *Gateway
	view    *generation.View
	op      operation
	writes  []plannedWrite
	slots   *query.Slots
	// moment is nil unless a relation needs one.
	moment *upstream.Moment
	// early has the answers from within the transaction, by write.
	early map[int]*Response
}

// open gives the writes their readers. It takes the moment's tickets now, since none may be awaited in a transaction.
func (r *returning) open(ctx context.Context, source *upstream.Source) []sources.Reader {
	r.early = map[int]*Response{}
	readers := make([]sources.Reader, len(r.writes))
	var trials []*Plan
	for i, planned := range r.writes {
		if !followsRelation(r.op.Writes[i].Shown) {
			continue
		}
		blank := make([]scalar.Value, len(planned.Template.Returning))
		trials = append(trials, r.plan(r.field(i, sources.Written{Count: 1, Rows: [][]scalar.Value{blank}})))
		readers[i] = func(ctx context.Context, written sources.Written) {
			r.early[i] = r.run(source.InTransaction(ctx), r.field(i, written))
		}
	}
	r.moment = OpenMoment(ctx, trials...)
	return readers
}

func followsRelation(object *query.Object) bool {
	return slices.ContainsFunc(object.Fields, func(field query.Field) bool {
		return field.Nest != nil || field.Object != nil && followsRelation(field.Object)
	})
}

func (r *returning) close(ctx context.Context) {
	if r.moment != nil {
		r.moment.Close(ctx)
	}
	for _, response := range r.early {
		response.Release()
	}
}

// field is the root field of a write, given its result.
func (r *returning) field(i int, written sources.Written) query.Field {
	write := r.op.Writes[i]
	count := query.Literal(catalog.Int.Type(), string(scalar.Integer(written.Count)))
	return write.Answer(r.op.Root.Fields[write.Field], count, r.writes[i].returned(written, len(write.Shown.Fields) > 0))
}

func (r *returning) plan(fields ...query.Field) *Plan {
	return r.gateway.Prepare(r.view, &lower.Lowered{Root: &query.Object{Fields: fields}, Slots: r.slots}, len(r.op.args))
}

func (r *returning) run(ctx context.Context, fields ...query.Field) *Response {
	if r.moment != nil {
		ctx = r.moment.Bind(ctx)
	}
	return r.plan(fields...).run(ctx, r.op.args, r.op.request.Explain).Response
}

// answer is the response once the writes have been committed.
func (r *returning) answer(ctx context.Context, written []sources.Written) *Response {
	fields := slices.Clone(r.op.Root.Fields)
	var before Response
	for i, planned := range r.writes {
		before.Notices = union(before.Notices, planned.notices(written[i]))
		before.Notices = union(before.Notices, repair.Doubts(planned.authorized.Report().Uses))
		field := &fields[r.op.Writes[i].Field]
		early := r.early[i]
		if early == nil {
			*field = r.field(i, written[i])
			continue
		}
		*field = query.Field{Name: field.Name, Value: onlyValue(early.Data, field.Name)}
		before.Errors = append(before.Errors, early.Errors...)
		before.Notices = union(before.Notices, early.Notices)
		before.Steps = append(before.Steps, early.Steps...)
	}
	response := r.run(ctx, fields...)
	response.Errors = append(before.Errors, response.Errors...)
	response.Notices = union(before.Notices, response.Notices)
	response.Steps = append(before.Steps, response.Steps...)
	return response
}

// onlyValue is the value in a JSON object that has one member, of a name that needs no escapes. It is null if there is no object.
func onlyValue(object []byte, name string) query.Expr {
	start := len(`{"":`) + len(name)
	if len(object) <= start {
		return query.Null(catalog.JSON.Type())
	}
	return query.Literal(catalog.JSON.Type(), string(object[start:len(object)-1]))
}

// returned is the rows that a write has given back, in the slots that were asked for.
func (w plannedWrite) returned(written sources.Written, listed bool) query.Node {
	values := &query.Values{Columns: w.Template.Returning}
	if listed && len(values.Columns) == 0 {
		values.Rows = make([][]query.Expr, written.Count)
	}
	for _, row := range written.Rows {
		cells := make([]query.Expr, len(row))
		for i, value := range row {
			cells[i] = &query.Const{Arg: query.Arg{Value: value}, Of: values.Columns[i].Of}
		}
		values.Rows = append(values.Rows, cells)
	}
	computed := slices.DeleteFunc(slices.Clone(w.Returned), func(c query.Computed) bool { return c.Expr == query.Expr(c.Ref) })
	return &query.Project{Input: values, Columns: computed}
}

func (w plannedWrite) notices(written sources.Written) (notices []query.Notice) {
	for _, column := range w.Template.Table.Columns {
		if slices.ContainsFunc(written.Unreadable, func(i int) bool { return w.Template.Returning[i] == column.Ref }) {
			element := query.ElementName(w.Template.Table.Def.Name, column.Def.Name)
			notices = append(notices, execute.Unconvertible(element, column.Of))
		}
	}
	return notices
}
