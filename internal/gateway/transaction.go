package gateway

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"qis/internal/engine/access"
	"qis/internal/engine/execute"
	"qis/internal/engine/plan"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/internal/limits"
	"qis/internal/store"
	"qis/query"
	"qis/sources"
)

// maxReturned bounds the rows of one `returning`, which are all held until the commit.
const maxReturned = 100_000

// transaction is writes to one source, which are made together or not at all.
type transaction struct {
	source string
	writes []plannedWrite
	// readers, which may be nil, read within it.
	readers []sources.Reader
	// refusal, if set, is why it cannot start.
	refusal *rollback
}

type plannedWrite struct {
	*plan.Write
	authorized *access.Write
	binder     *execute.Binder
}

// rollback is a transaction that has changed nothing, unless its code is OutcomeUnknown.
type rollback struct {
	err *query.Error
	// at is the index of the write that failed, or sources.AtCommit.
	at        int
	violation violation
	// suspects and stale are those of an attempt.
	suspects []string
	stale    bool
}

// addWrite plans one more write, of which shown will be read.
func (g *Gateway) addWrite(t *transaction, view *generation.View, m *query.Mutation, shown *query.Object, slots *query.Slots, args int) {
	if t.refusal != nil {
		return
	}
	authorized, err := view.Policy.AuthorizeMutation(m, shown, slots, args)
	if authorized != nil {
		g.Usage.Elements.Note(authorized.Report().Uses)
	}
	refusal := &rollback{at: len(t.writes)}
	if err == nil && t.source != "" && t.source != authorized.Source.Name {
		err = query.BadInput("a request is one transaction, so it cannot write to two sources: send a request for each")
	}
	var planned *plan.Write
	if err == nil {
		view.GiveMeanings(authorized.Report().Mapped)
		planned, err = plan.NewWrite(authorized, view.Planning)
	} else if authorized != nil {
		for _, use := range authorized.Report().Uses {
			if (use.Mendable() || use.Source.AwaitsRename(use.Table)) && !use.Source.HoldsViews() { // it may be back
				refusal.suspects = query.AppendNew(refusal.suspects, use.Source.Name)
			}
		}
	}
	if err != nil {
		refusal.err = err
		t.refusal = refusal
		return
	}
	t.source = planned.Source
	t.writes = append(t.writes, plannedWrite{planned, authorized, execute.CompileWrite(planned)})
}

// commitWrites makes the writes, once.
func (g *Gateway) commitWrites(ctx context.Context, view *generation.View, t *transaction, args []query.Arg) ([]sources.Written, *rollback) {
	if t.refusal != nil {
		return nil, t.refusal
	}
	writer, refusal := writerOf(view, t.source)
	if refusal != nil {
		return nil, refusal
	}
	// A value that is written after a rescaling would be in the wrong unit for good, so this look comes first.
	for _, planned := range t.writes {
		if g.glanceAt(ctx, view, g.tablesRead(view, planned.authorized.Report().Uses), true) {
			return nil, rollbackOf(t.source, &sources.Error{Failure: sources.Drift, Err: errors.New("its rows have changed meaning")})
		}
	}
	writes, actions := make([]*query.Write, len(t.writes)), make([]*store.Action, len(t.writes))
	for i, planned := range t.writes {
		all, err := planned.authorized.Args(args, access.CallerOf(ctx))
		var drifted []string
		if err == nil {
			writes[i], drifted, err = planned.binder.Bind(ctx, all)
		}
		if err != nil {
			return nil, &rollback{err: err, at: i, suspects: drifted}
		}
		writes[i].MostReturned = min(cmp.Or(writes[i].MostReturned, maxReturned), maxReturned, limits.From(ctx).Rows)
		actions[i] = actionOf(t.source, writes[i])
	}
	var written []sources.Written
	err := g.audited(ctx, actions, func() (err error) {
		written, err = view.Sources.Find(t.source).Write(sources.WithReaders(ctx, t.readers), writer, writes, view.Fingerprints[t.source])
		if err != nil {
			refusal = rollbackOf(t.source, err)
			refusal.explain(view, t, err)
			return refusal.err
		}
		for i, action := range actions {
			action.Rows = &written[i].Count
		}
		return nil
	})
	if coded, ok := errors.AsType[*query.Error](err); ok && refusal == nil {
		refusal = &rollback{err: coded, at: sources.AtCommit}
	}
	return written, refusal
}

// writerOf goes by this process's own configuration, which may be ahead of the catalog or behind it.
func writerOf(view *generation.View, name string) (sources.Writer, *rollback) {
	source := view.Sources.Find(name)
	if _, captured := view.Fingerprints[name]; source == nil || !captured {
		refusal := rollbackOf(name, &sources.Error{Failure: sources.Unavailable, Err: upstream.ErrUnreached})
		refusal.suspects = []string{name}
		return nil, refusal
	}
	writer, ok := source.Connector.(sources.Writer)
	if !ok || !source.Options.Writable {
		return nil, &rollback{err: query.Errorf(query.Forbidden, "source %s is read-only", name), at: sources.AtCommit}
	}
	return writer, nil
}

// refusals words each reason for clients, who do not see the source's own text.
var refusals = map[sources.Reason]query.Error{
	sources.ViolatesUnique:     {Code: query.ConstraintViolation, Message: "a row would repeat a value that must be unique"},
	sources.ViolatesForeignKey: {Code: query.ConstraintViolation, Message: "a row would refer to one that does not exist"},
	sources.ViolatesNotNull:    {Code: query.ConstraintViolation, Message: "a column that needs a value would have none"},
	sources.ViolatesCheck:      {Code: query.ConstraintViolation, Message: "a row would break a rule of its source"},
	sources.ValueRefused:       {Code: query.BadUserInput, Message: "a column cannot take the value that it was given"},
	sources.RepeatedRow:        {Code: query.BadUserInput, Message: "an upsert has two rows with the same values in its constraint"},
	sources.ParentUntouched:    {Code: query.BadUserInput, Message: "an upsert would leave a row as it is, and so cannot insert the rows nested in it: give update_columns"},
	sources.NotAlone:           {Code: query.BadUserInput, Message: "a procedure of this source may commit, so it must be the only field of its mutation"},
	sources.CheckFailed:        {Code: query.Forbidden, Message: "a row would be outside those that you may write"},
	sources.TooManyReturned:    {Code: query.LimitExceeded, Message: "`returning` would have too many rows: leave it out, or write fewer"},
	sources.Unsupported:        {Code: query.BadUserInput, Message: "the source cannot do this write as it is asked"},
	sources.NotPermitted:       {Code: query.Forbidden, Message: "the source does not let qis make this write"},
	sources.Contended:          {Code: query.SourceUnavailable, Message: "another transaction holds the rows"},
}

func rollbackOf(source string, err error) *rollback {
	r := &rollback{at: sources.AtCommit, err: &query.Error{Code: query.SourceUnavailable, Message: "source " + source + " is unavailable"}}
	refusal, refused := errors.AsType[*sources.WriteError](err)
	switch failure := sources.FailureOf(err); {
	case refused && refusal.Reason == sources.OutcomeUnknown:
		r.err = &query.Error{Code: query.OutcomeUnknown, Element: source, Cause: err,
			Message: "source " + source + " did not answer the commit, so all of the writes were made or none: read the rows before you try again"}
		return r
	case refused && refusal.Reason == sources.PartlyCommitted:
		r.err = &query.Error{Code: query.OutcomeUnknown, Element: source, Cause: err,
			Message: "the procedure failed, and may have committed part of its work: read the rows before you try again"}
		return r
	case refused:
		if worded, known := refusals[refusal.Reason]; known {
			r.err = &worded
		}
		r.at, r.stale = refusal.Index, refusal.Reason == sources.Contended
		if slices.Contains([]sources.Reason{sources.ValueRefused, sources.Unsupported}, refusal.Reason) {
			r.suspects = []string{source} // the column may have another type by now
		}
	case failure == sources.Drift:
		r.err.Message, r.suspects, r.stale = "source "+source+" is not as it was last captured", []string{source}, true
	case failure == sources.Denied:
		r.err.Message, r.suspects = "qis has lost a privilege in source "+source, []string{source}
	case failure == sources.Invalid:
		r.err.Code, r.err.Message, r.suspects = query.DataError, "source "+source+" cannot run the write on these values", []string{source}
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		r.err.Code, r.err.Message = query.Timeout, "the request took longer than its time limit, or was cancelled"
	}
	r.err.Message, r.err.Element, r.err.Cause = r.err.Message+"; nothing was written", source, err
	return r
}

// explain adds what the catalog knows of a write that its source has refused.
func (r *rollback) explain(view *generation.View, t *transaction, err error) {
	refusal, refused := errors.AsType[*sources.WriteError](err)
	if !refused {
		return
	}
	r.violation = violationOf(view, t.source, refusal)
	if refusal.Reason == sources.TooManyReturned && r.at != sources.AtCommit && t.writes[r.at].Template.MostReturned == 1 {
		r.err.Code = query.DataError
		r.err.Message = "several rows have the key; nothing was written"
	}
}
