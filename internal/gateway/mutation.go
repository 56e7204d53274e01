package gateway

import (
	"context"
	"errors"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/execute"
	"qis/internal/engine/lower"
	"qis/internal/gateway/generation"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/versioning/repair"
)

// mutate commits the writes of an operation, and then reads what it selects of their rows.
func (g *Gateway) mutate(ctx context.Context, view *generation.View, op operation) attempt {
	t, slots := &transaction{}, new(*op.Slots)
	for _, write := range op.Writes {
		g.addWrite(t, view, &write.Mutation, write.Shown, slots, len(op.args))
	}
	written, refusal := g.commitWrites(ctx, view, t, op.args)
	if refusal != nil {
		return g.rolledBack(ctx, view, op, refusal)
	}
	var notices []query.Notice
	answer := &lower.Lowered{Root: &query.Object{Fields: slices.Clone(op.Root.Fields)}, Slots: slots, Deprecated: op.Deprecated}
	for i, write := range op.Writes {
		planned, count := t.writes[i], query.Literal(catalog.Int.Type(), string(scalar.Integer(written[i].Count)))
		field := &answer.Root.Fields[write.Field]
		*field = write.Answer(*field, count, planned.returned(written[i], len(write.Shown.Fields) > 0))
		notices = union(notices, planned.notices(written[i]))
		notices = union(notices, repair.Doubts(planned.authorized.Report().Uses))
	}
	a := g.Prepare(view, answer, len(op.args)).run(ctx, op.args, op.request.Explain)
	// Whatever has gone wrong since the commit, the request must not run again.
	a = attempt{Response: a.Response, deprecated: a.deprecated}
	a.Outcome = Answered
	a.Notices = union(notices, a.Notices)
	if op.request.DenyPartial {
		a.denyPartial()
	}
	for _, err := range a.Errors {
		err.Extensions["committed"] = true
	}
	return a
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

// rolledBack gives each write null, and an error. That of the one that failed comes first.
func (g *Gateway) rolledBack(ctx context.Context, view *generation.View, op operation, refusal *rollback) attempt {
	answer := &lower.Lowered{Root: &query.Object{Fields: slices.Clone(op.Root.Fields)}, Slots: &query.Slots{}}
	for _, write := range op.Writes {
		answer.Root.Fields[write.Field] = query.Field{Name: op.Root.Fields[write.Field].Name, Value: query.Null(catalog.JSON.Type())}
	}
	a := g.Prepare(view, answer, 0).run(context.WithoutCancel(ctx), nil, false)
	cause, _ := errors.AsType[*sources.WriteError](refusal.err)
	var others gqlerror.List
	for i, write := range op.Writes {
		path := ast.Path{ast.PathName(op.Root.Fields[write.Field].Name)}
		if i != refusal.at && refusal.at != sources.AtCommit {
			failed := op.Root.Fields[op.Writes[refusal.at].Field].Name
			others = append(others, present(query.Errorf(refusal.err.Code, "this was not written, since %s failed", failed), path))
			continue
		}
		presented := present(refusal.err, path)
		if refusal.err.Code == query.ConstraintViolation && cause != nil {
			presented.Extensions["constraint"] = cause.Reason
		}
		a.Errors = append(a.Errors, presented)
	}
	a.Errors = append(a.Errors, others...)
	if code := refusal.err.Code; code == query.SourceUnavailable || code == query.QueryObsolete || code == query.OutcomeUnknown {
		a.Outcome = SourceFailed
	}
	a.suspects, a.stale, a.deprecated = refusal.suspects, refusal.stale, op.Deprecated
	return a
}

// Mutate makes writes to one source as one transaction, under the caller's role. Their Returning must be stored columns.
// Its error is a *query.Error, which wraps the source's own where there is one. It never tries twice.
func (g *Gateway) Mutate(ctx context.Context, mutations []*query.Mutation, slots *query.Slots) ([]sources.Written, error) {
	view, denied := g.ViewFor(ctx)
	if denied != nil {
		return nil, denied
	}
	t := &transaction{}
	for _, m := range mutations {
		g.addWrite(t, view, m, nil, slots, 0)
	}
	for _, planned := range t.writes {
		planned.Template.Returning = nil
		for _, column := range planned.Returned {
			stored, plain := column.Expr.(query.Ref)
			if call, ok := column.Expr.(*query.Call); ok && (call.Op == query.OpCast || call.Op == query.OpConvert) {
				stored, plain = call.Args[0].(query.Ref)
				plain = plain && (call.Op == query.OpConvert || stored.Of.Integer())
			}
			if !plain {
				return nil, query.BadInput("a column that is computed here cannot be returned to another gateway")
			}
			planned.Template.Returning = append(planned.Template.Returning, stored)
		}
	}
	written, refusal := g.commitWrites(ctx, view, t, nil)
	if refusal != nil {
		g.Recheck(ctx, view.Generation, refusal.suspects...)
		return nil, refusal.err
	}
	for i, planned := range t.writes {
		planned.convert(&written[i])
	}
	return written, nil
}

// convert gives returned values the types under which their columns are served.
func (w plannedWrite) convert(written *sources.Written) {
	for i, column := range w.Returned {
		from, to := w.Template.Returning[i].Of, column.Expr.Type()
		if from == to || from.Integer() && to.Integer() {
			continue
		}
		for _, row := range written.Rows {
			if row[i] == nil {
				continue
			}
			var fits bool
			if row[i], fits = scalar.Convert(from, to, row[i]); !fits {
				row[i] = nil
				written.MarkUnreadable(i)
			}
		}
	}
}
