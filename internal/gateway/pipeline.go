package gateway

import (
	"cmp"
	"context"
	"math"
	"slices"

	"qis/internal/engine/access"
	"qis/internal/engine/execute"
	"qis/internal/engine/lower"
	"qis/internal/engine/plan"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/telemetry"
	"qis/query"
	"qis/sources"
)

// maxAttempts bounds the runs of one request while its sources keep changing under it.
const maxAttempts = 20

// Plan is an operation that is ready to run with any arguments of one shape.
type Plan struct {
	*lower.Lowered
	authorized *access.Authorized
	program    *execute.Program
	notices    []query.Notice
	questions  []ambiguity
	// toRecheck are the sources to check whenever it runs, since it fails without asking them: those that
	// have been down since the start, and those that had lost what it needs, which may be back.
	toRecheck []string
	// read are all the sources that it reads.
	read   []string
	tables []tableRead
	// statements are those that it can send, and most how many one run can need of each source.
	statements []sources.Statement
	most       map[string]int
	size       int
	// services is set where an operation selects something of GraphQL services.
	services *servicePlan
	// readsService says that some of its SQL reads a root field of one.
	readsService bool
}

// Size estimates the bytes that a plan takes in a cache.
func (p *Plan) Size() int { return p.size + p.services.size() }

// OpenMoment fixes one moment of each source for any runs of some plans, in a context that the moment is bound to.
// It is nil where no source needs one. The caller must close it.
func OpenMoment(ctx context.Context, plans ...*Plan) *upstream.Moment {
	var statements []sources.Statement
	most := map[string]int{}
	for _, p := range plans {
		statements = append(statements, p.statements...)
		for source := range p.most {
			most[source] = math.MaxInt
		}
	}
	if reads := upstream.NewReads(statements, most); reads != nil {
		return reads.Open(ctx)
	}
	return nil
}

// oneMoment is the OneMoment of a program. A run that is part of a larger request keeps to that one's moment.
func oneMoment(reads *upstream.Reads) func(context.Context) (context.Context, func() []string) {
	if reads == nil {
		return nil
	}
	return func(ctx context.Context) (context.Context, func() []string) {
		if sources.InMoment(ctx) {
			return ctx, func() []string { return nil }
		}
		moment := reads.Open(ctx)
		return moment.Bind(ctx), func() []string { return moment.Close(ctx) }
	}
}

// Prepare repairs, authorizes, plans and compiles a lowered operation that takes some number of arguments.
func (g *Gateway) Prepare(view *generation.View, lowered *lower.Lowered, args int) *Plan {
	authorized := view.Policy.Authorize(lowered.Root, lowered.Slots, args+len(lowered.StaticNames))
	report := authorized.Report()
	view.GiveMeanings(report.Mapped)
	g.Usage.Elements.Note(report.Uses)
	p := &Plan{Lowered: lowered, authorized: authorized, notices: report.Notices, tables: g.tablesRead(view, report.Uses)}
	p.questions = ambiguities(view, report.Questioned)
	planned := plan.New(authorized, view.Planning)
	p.statements, p.most = planned.Statements()
	p.size = planned.Size()
	p.program = execute.Compile(planned)
	p.program.OneMoment = oneMoment(upstream.NewReads(p.statements, p.most))
	for _, use := range report.Uses {
		name := use.Source.Name
		p.readsService = p.readsService || use.Source.Service != nil
		if !slices.Contains(p.read, name) {
			p.read = append(p.read, name)
		}
		_, captured := view.Fingerprints[name]
		if (!captured || len(report.Errors) > 0 && use.Mendable()) && !use.Source.Detached && !use.Source.HoldsViews() && !slices.Contains(p.toRecheck, name) {
			p.toRecheck = append(p.toRecheck, name)
		}
	}
	return p
}

// attempt is the outcome of running a request on one generation.
type attempt struct {
	*Response
	// suspects are the sources that may have changed since the generation was made.
	suspects []string
	// stale says that a source refused a statement as out of date, which a second try may cure by itself.
	stale bool
	// deprecated lists the deprecated fields that the request used.
	deprecated []string
	// tables are those that it read.
	tables []tableRead
	// committed says that it has written to tables.
	committed bool
}

func (p *Plan) run(ctx context.Context, args []query.Arg, explain bool) attempt {
	args, denied := p.authorized.Args(args, access.CallerOf(ctx))
	if denied != nil {
		return attempt{Response: refusal(Answered, present(denied, nil))}
	}
	response := newResponse()
	result := p.program.Run(ctx, *response.buffer, args, explain)
	response.fill(result.Data)
	response.memory = result.Memory
	return p.attemptOf(response, result)
}

// noticesWith lists the notices that every run has now, and those of one run.
func (p *Plan) noticesWith(ofRun []query.Notice) []query.Notice {
	notices := slices.Concat(p.notices, ofRun, p.staleNotices())
	for _, question := range p.questions {
		notice := question.notice()
		// A source server tells of its questions too, in fewer words.
		notices = slices.DeleteFunc(notices, func(n query.Notice) bool { return n.Code == notice.Code && n.Element == notice.Element })
		notices = append(notices, notice)
	}
	return notices
}

// attemptOf completes a response with what a run has found.
func (p *Plan) attemptOf(response *Response, result *execute.Result) attempt {
	response.Notices = p.noticesWith(result.Notices)
	response.Steps = result.Steps
	a := attempt{Response: response, suspects: append(result.Drifted, p.toRecheck...), deprecated: p.Deprecated, tables: p.tables}
	failedRoots := 0
	overloaded := false
	for _, failure := range result.Failures {
		response.Errors = append(response.Errors, present(failure.Err, failure.Path))
		a.stale = a.stale || sources.FailureOf(failure.Err) == sources.Drift
		if code := failure.Err.Code; len(failure.Path) == 1 && (code == query.SourceUnavailable || code == query.QueryObsolete) {
			failedRoots++
		}
		overloaded = overloaded || failure.Err.Code == query.Overloaded
	}
	if slices.ContainsFunc(result.Failures, func(f execute.Failure) bool { return f.Err.Code == query.DataError }) {
		a.suspects = append(a.suspects, p.read...) // a null or a second row may be the first sign of a lifted constraint
	}
	if failedRoots > 0 && failedRoots == len(p.Root.Fields) {
		response.Outcome = SourceFailed
	}
	if overloaded && !response.HasData() {
		response.Outcome = Overloaded
	}
	return a
}

// serve runs a request on the current generation, as its caller sees that. If it meets a change that the watcher has not,
// it has the source captured and runs again, from the start, on the generation that follows.
func (g *Gateway) serve(ctx context.Context, options Options, run func(context.Context, *generation.View) attempt) (response *Response) {
	role := access.CallerOf(ctx).Role
	if !g.HasRole(role) {
		role = "" // a token can claim any, and the metrics are labelled by it
	}
	config := g.Current().Config
	most := config.Limits.Of(role)
	ctx, span := telemetry.Start(limits.With(ctx, most), "operation")
	if most.Timeout > 0 && most.Timeout < config.Timeout {
		options.Timeout = 0 // a role that is kept short gets no longer by running in the background
	}
	if timeout := cmp.Or(options.Timeout, most.Timeout, config.Timeout); timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	defer func() {
		if reason := recover(); reason != nil {
			fault := panics.Log(ctx, g.log, "a request", reason)
			response = refusal(Answered, present(query.Errorf(query.Internal, "%v", fault), nil))
		}
		observe(ctx, span, role, response)
	}()
	for tries, staleTries := 1, 0; ; tries++ {
		view, denied := g.ViewFor(ctx)
		if denied != nil {
			return refusal(Answered, present(denied, nil))
		}
		a := run(g.withServices(ctx, view.Generation, options.Header), view)
		again := len(a.suspects) > 0 && tries < maxAttempts && g.Recheck(ctx, view.Generation, a.suspects...)
		again = again || tries < maxAttempts && g.glanceAt(ctx, view, a.tables, false)
		if !again && a.stale && staleTries < 2 && ctx.Err() == nil {
			again = true
			staleTries++
		}
		if !again {
			return g.finish(view, a, options)
		}
		a.Release()
	}
}

func (g *Gateway) finish(view *generation.View, a attempt, options Options) *Response {
	g.Usage.Count(a.deprecated, options.Client)
	if options.DenyPartial {
		a.denyPartial()
	}
	disclose(view, a.Response)
	if !options.Operator && !view.Curates() {
		a.Steps = nil // they name hidden columns, and may count hidden rows
	}
	return a.Response
}
