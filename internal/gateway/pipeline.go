package gateway

import (
	"cmp"
	"context"
	"slices"
	"time"

	"qis/internal/engine/access"
	"qis/internal/engine/execute"
	"qis/internal/engine/lower"
	"qis/internal/engine/plan"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/internal/telemetry"
	"qis/query"
	"qis/sources"
)

// mostAttempts bounds the runs of one request while its sources keep changing under it.
const mostAttempts = 20

// prepared is an operation that is ready to run with any arguments of one shape.
type prepared struct {
	*lower.Lowered
	authorized *access.Authorized
	program    *execute.Program
	notices    []query.Notice
	// doubted are the sources to check whenever it runs, since it fails without asking them: those that
	// have been down since the start, and those that had lost what it needs, which may be back.
	doubted []string
	// read are all the sources that it reads.
	read   []string
	tables []tableRead
}

// prepare repairs, authorizes, plans and compiles a lowered operation that takes some number of arguments.
func (gen *generation) prepare(lowered *lower.Lowered, args int) *prepared {
	authorized := gen.policy.Authorize(lowered.Root, lowered.Slots, args+len(lowered.StaticNames))
	report := authorized.Report()
	gen.giveMeanings(report.Mapped)
	gen.declared.gateway.used.note(report.Uses)
	p := &prepared{Lowered: lowered, authorized: authorized, notices: report.Notices, tables: gen.tablesRead(report.Uses)}
	p.program = execute.Compile(plan.New(authorized, gen.planning))
	for _, use := range report.Uses {
		name := use.Source.Name
		if !slices.Contains(p.read, name) {
			p.read = append(p.read, name)
		}
		_, captured := gen.fingerprints[name]
		if (!captured || len(report.Errors) > 0 && use.Mendable()) && !use.Source.Detached && !use.Source.HoldsViews() && !slices.Contains(p.doubted, name) {
			p.doubted = append(p.doubted, name)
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
}

func (p *prepared) run(ctx context.Context, args []query.Arg, explain bool) attempt {
	args, denied := p.authorized.Args(args, access.CallerOf(ctx))
	if denied != nil {
		return attempt{Response: refusal(Answered, present(denied, nil))}
	}
	response := newResponse()
	result := p.program.Run(ctx, *response.buffer, args, explain)
	response.fill(result.Data)
	response.Notices, response.Steps = slices.Concat(p.notices, result.Notices, p.staleNotices()), result.Steps
	a := attempt{Response: response, suspects: append(result.Drifted, p.doubted...), deprecated: p.Deprecated, tables: p.tables}
	failedRoots := 0
	for _, failure := range result.Failures {
		response.Errors = append(response.Errors, present(failure.Err, failure.Path))
		a.stale = a.stale || sources.FailureOf(failure.Err) == sources.Drift
		if code := failure.Err.Code; len(failure.Path) == 1 && (code == query.SourceUnavailable || code == query.QueryObsolete) {
			failedRoots++
		}
	}
	if slices.ContainsFunc(result.Failures, func(f execute.Failure) bool { return f.Err.Code == query.DataError }) {
		a.suspects = append(a.suspects, p.read...) // a null or a second row may be the first sign of a lifted constraint
	}
	if failedRoots > 0 && failedRoots == len(p.Root.Fields) {
		response.Outcome = SourceFailed
	}
	return a
}

// serve runs a request on the current generation, as its caller sees that. If it meets a change that the watcher has not,
// it has the source captured and runs again, from the start, on the generation that follows.
func (g *Gateway) serve(ctx context.Context, options Options, run func(context.Context, *generation) attempt) (response *Response) {
	role, declared := g.roleOf(ctx), g.declared()
	most := declared.Limits.Of(role)
	ctx, span := telemetry.Start(limits.With(ctx, most), "operation")
	if most.Timeout > 0 && most.Timeout < declared.Timeout {
		options.Timeout = 0 // a role that is kept short gets no longer by running in the background
	}
	if timeout := cmp.Or(options.Timeout, most.Timeout, declared.Timeout); timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	defer func() {
		if reason := recover(); reason != nil {
			fault := panics.Log(ctx, g.config.Log, "a request", reason)
			response = refusal(Answered, present(query.Errorf(query.Internal, "%v", fault), nil))
		}
		observe(ctx, span, role, response)
	}()
	for tries, staleTries := 1, 0; ; tries++ {
		gen, denied := g.generationFor(ctx)
		if denied != nil {
			return refusal(Answered, present(denied, nil))
		}
		a := run(ctx, gen)
		again := len(a.suspects) > 0 && tries < mostAttempts && g.catchUp(ctx, gen, a.suspects)
		again = again || tries < mostAttempts && g.glanceAt(ctx, gen, a.tables)
		if !again && a.stale && staleTries < 2 && ctx.Err() == nil {
			again, staleTries = true, staleTries+1
		}
		if !again {
			return g.finish(gen, a, options)
		}
		a.Release()
	}
}

// catchUp checks sources, and reports whether one has been captured since a generation was made.
func (g *Gateway) catchUp(ctx context.Context, gen *generation, suspects []string) bool {
	since := time.Now()
	moved := func(name string) bool {
		now, captured := g.current.Load().fingerprints[name]
		then, wasCaptured := gen.fingerprints[name]
		return now != then || captured != wasCaptured
	}
	for _, name := range suspects {
		if source, err := g.source(name); err == nil && !moved(name) {
			ctx, cancel := source.gate.Within(ctx)
			_ = g.check(ctx, source, since, false) // if it fails, the request's own error stands
			cancel()
		}
	}
	return slices.ContainsFunc(suspects, moved)
}

func (g *Gateway) finish(gen *generation, a attempt, options Options) *Response {
	g.countUsage(a.deprecated, options.Client)
	if options.DenyPartial {
		a.denyPartial()
	}
	gen.disclose(a.Response)
	if !options.Operator && !access.Curates(gen.policy.Role.Name) {
		a.Steps = nil // they name hidden columns, and may count hidden rows
	}
	return a.Response
}
