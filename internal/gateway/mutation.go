package gateway

import (
	"context"
	"errors"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/catalog"
	"qis/internal/engine/lower"
	"qis/internal/gateway/generation"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// mutate commits the writes of an operation, and answers with what it selects of their rows.
func (g *Gateway) mutate(ctx context.Context, view *generation.View, op operation) attempt {
	t, slots := &transaction{}, new(*op.Slots)
	for _, write := range op.Writes {
		g.addWrite(t, view, &write.Mutation, write.Shown, slots, len(op.args))
	}
	r := &returning{gateway: g, view: view, op: op, writes: t.writes, slots: slots}
	defer r.close(ctx)
	if t.refusal == nil {
		t.readers = r.open(ctx, view.Sources.Find(t.source))
	}
	written, refusal := g.commitWrites(ctx, view, t, op.args)
	if refusal != nil {
		return g.rolledBack(ctx, view, op, refusal)
	}
	// Whatever has gone wrong since the commit, the request must not run again.
	a := attempt{Response: r.answer(ctx, written), deprecated: op.Deprecated, committed: true}
	a.Outcome = Answered
	if op.request.DenyPartial {
		a.denyPartial()
	}
	for _, err := range a.Errors {
		err.Extensions["committed"] = true
	}
	return a
}

// rolledBack gives each write null, and an error. That of the one that failed comes first.
func (g *Gateway) rolledBack(ctx context.Context, view *generation.View, op operation, refusal *rollback) attempt {
	answer := &lower.Lowered{Root: &query.Object{Fields: slices.Clone(op.Root.Fields)}, Slots: &query.Slots{}}
	for _, result := range op.Results {
		answer.Root.Fields[result.Field] = query.Field{Name: op.Root.Fields[result.Field].Name, Value: query.Null(catalog.JSON.Type())}
	}
	a := g.Prepare(view, answer, 0).run(context.WithoutCancel(ctx), nil, false)
	cause, _ := errors.AsType[*sources.WriteError](refusal.err)
	var others gqlerror.List
	for _, result := range op.Results {
		path := ast.Path{ast.PathName(op.Root.Fields[result.Field].Name)}
		if refusal.at != sources.AtCommit && op.Writes[refusal.at].Field != result.Field {
			failed := op.Root.Fields[op.Writes[refusal.at].Field].Name
			others = append(others, present(query.Errorf(refusal.err.Code, "this was not written, since %s failed", failed), path))
			continue
		}
		presented := present(refusal.err, path)
		if refusal.err.Code == query.ConstraintViolation && cause != nil {
			presented.Extensions["constraint"] = cause.Reason
			refusal.violation.addTo(presented.Extensions)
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
