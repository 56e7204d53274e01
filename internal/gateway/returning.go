package gateway

import (
	"context"
	"slices"
	"strconv"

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
	// early has the answers from within the transaction, by the index of their Result.
	early map[int]*Response
}

// open gives the writes their readers. It takes the moment's tickets now, since none may be awaited in a transaction.
func (r *returning) open(ctx context.Context, source *upstream.Source) []sources.Reader {
	r.early = map[int]*Response{}
	readers := make([]sources.Reader, len(r.writes))
	var trials []*Plan
	for i, result := range r.op.Results {
		if !followsRelation(result.Shown) {
			continue
		}
		blank := make([]scalar.Value, len(r.writes[result.Own[0]].Template.Returning))
		trials = append(trials, r.plan(r.field(result, slices.Repeat([]sources.Written{{Count: 1, Rows: [][]scalar.Value{blank}}}, result.End))))
		readers[result.End-1] = func(ctx context.Context, written []sources.Written) {
			r.early[i] = r.run(source.InTransaction(ctx), r.field(result, written))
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

// field is a root field, given the results of all writes up to its last.
func (r *returning) field(result *lower.Result, written []sources.Written) query.Field {
	counts := query.Map(written[result.First:result.End], func(w sources.Written) int64 { return w.Count })
	return result.Answer(r.op.Root.Fields[result.Field], counts, r.writes[result.Own[0]].returned(result, written))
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
		before.Notices = query.AppendNew(before.Notices, planned.notices(written[i])...)
		before.Notices = query.AppendNew(before.Notices, repair.Doubts(planned.authorized.Report().Uses)...)
	}
	for i, result := range r.op.Results {
		field := &fields[result.Field]
		early := r.early[i]
		if early == nil {
			*field = r.field(result, written)
			continue
		}
		*field = query.Field{Name: field.Name, Value: onlyValue(early.Data, field.Name)}
		before.Errors = append(before.Errors, early.Errors...)
		before.Notices = query.AppendNew(before.Notices, early.Notices...)
		before.Steps = append(before.Steps, early.Steps...)
	}
	response := r.run(ctx, fields...)
	response.Errors = append(before.Errors, response.Errors...)
	response.Notices = query.AppendNew(before.Notices, response.Notices...)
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

// returned is the rows that a field's own writes, of which w is the first, have given back, in the slots that were asked for.
func (w plannedWrite) returned(result *lower.Result, written []sources.Written) query.Node {
	values := &query.Values{Columns: append(slices.Clip(w.Template.Returning), result.Part)}
	for part, i := range result.Own {
		rows := written[i].Rows
		if len(result.Shown.Fields) > 0 && len(w.Template.Returning) == 0 {
			rows = make([][]scalar.Value, written[i].Count)
		}
		index := query.Literal(result.Part.Of, strconv.Itoa(part))
		for _, row := range rows {
			cells := make([]query.Expr, len(row), len(row)+1)
			for j, value := range row {
				cells[j] = &query.Const{Arg: query.Arg{Value: value}, Of: values.Columns[j].Of}
			}
			values.Rows = append(values.Rows, append(cells, index))
		}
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
