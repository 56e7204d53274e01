package gateway

import (
	"context"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/internal/engine/federation/gather"
	"qis/internal/engine/federation/route"
	"qis/internal/engine/lower"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/query"
)

// servicePlan is the part of a Plan that is about GraphQL services.
type servicePlan struct {
	*route.Plan
	// sources has that of each subgraph. One is nil where only another replica has it.
	sources []*upstream.Source
	// rows are the plans of the links from objects to tables.
	rows []*Plan

	mutex sync.Mutex
	// detours has the plans for when some subgraphs are down. One is the usual plan where there is no way round.
	detours map[string]*route.Plan
}

// prepareServices authorizes and plans what an operation, which takes some number of arguments, selects of services.
func (g *Gateway) prepareServices(view *generation.View, lowered *lower.Lowered, args int) (*servicePlan, *query.Error) {
	view.Policy.AuthorizeServices(lowered.Services)
	g.Usage.Elements.Note(lowered.Services.Report().Uses)
	routed, err := route.New(lowered.Services, nil)
	if err != nil {
		return nil, err
	}
	p := &servicePlan{Plan: routed}
	for _, s := range routed.API.Graph.Subgraphs {
		source := view.Sources.Find(s.Source)
		if source != nil && source.Service() == nil {
			source = nil
		}
		p.sources = append(p.sources, source)
	}
	for _, rows := range lowered.LinkedRows {
		p.rows = append(p.rows, g.Prepare(view, rows, args+rows.KeySets))
	}
	return p, nil
}

func (p *servicePlan) size() (bytes int) {
	if p == nil {
		return 0
	}
	for _, rows := range p.rows {
		bytes += rows.Size()
	}
	return bytes + p.Size
}

// avoiding is the plan that keeps away from the subgraphs that are known to be down, and from some more.
func (p *servicePlan) avoiding(more []int) *route.Plan {
	var down []bool
	var key []byte
	for i, source := range p.sources {
		if source == nil || source.Health().Err != nil || slices.Contains(more, i) {
			down = append(append(down, make([]bool, i-len(down))...), true)
			key = append(key, byte(i), byte(i>>8))
		}
	}
	if down == nil {
		return p.Plan
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	const maxDetours = 8
	if p.detours[string(key)] == nil {
		if p.detours == nil || len(p.detours) == maxDetours {
			p.detours = map[string]*route.Plan{}
		}
		p.detours[string(key)] = p.Plan
		if detour, err := route.New(p.Operation, down); err == nil && detour.Digest != p.Digest {
			p.detours[string(key)] = detour
		}
	}
	return p.detours[string(key)]
}

// federate answers an operation that selects something of services.
func (g *Gateway) federate(ctx context.Context, view *generation.View, op operation) attempt {
	plan := op.services.avoiding(nil)
	a, down := g.gather(ctx, view, op, plan, nil)
	// Each turn knows of one more subgraph that is down, so there are no more turns than subgraphs.
	for known := 0; len(down) > known && op.definition.Operation != ast.Mutation && ctx.Err() == nil; {
		detour := op.services.avoiding(down)
		if detour.Digest == plan.Digest {
			break
		}
		a.Release()
		known, plan = len(down), detour
		var more []int
		a, more = g.gather(ctx, view, op, plan, nil)
		down = query.AppendNew(down, more...)
	}
	return a
}

// gather runs a plan once, and names the subgraphs that it has found down. event is that of a subscription, or nil.
func (g *Gateway) gather(ctx context.Context, view *generation.View, op operation, plan *route.Plan, event []byte) (_ attempt, down []int) {
	isMutation := op.definition.Operation == ast.Mutation
	w := &world{gateway: g, view: view, op: op}
	defer w.close(ctx)
	response := newResponse()
	result := gather.Run(ctx, gather.Request{Plan: plan, World: w, Variables: op.variables.Plain(), Explain: op.request.Explain, Event: event}, *response.buffer)
	response.fill(result.Data)
	response.memory = result.Memory
	if w.tables.Response != nil && w.tables.Data == nil { // the request was refused as a whole
		response.Release()
		return w.takeTables(), nil
	}

	a := attempt{Response: response, deprecated: op.Deprecated}
	response.Notices = result.Notices
	tables := w.takeTables()
	outcome := Answered
	if tables.Response != nil {
		outcome = tables.Outcome
		a.absorb(tables)
	}
	a.absorb(w.takeLinks(ctx))
	a.Steps = append(a.Steps, result.Steps...)
	committed := len(op.Writes) > 0 && tables.committed
	for _, failure := range result.Failures {
		a.Errors = append(a.Errors, presentGathered(failure))
		if committed {
			a.Errors[len(a.Errors)-1].Extensions["committed"] = true
		}
	}
	a.Outcome = outcomeOf(response, outcome)

	suspects := op.services.suspects(view, result)
	if isMutation && (committed || len(op.Writes) == 0) {
		// What has been sent is never sent again. The next request finds the change.
		g.Recheck(ctx, view.Generation, query.AppendNew(a.suspects, suspects...)...)
		a.suspects, a.stale, a.tables = nil, false, nil
		return a, nil
	}
	a.suspects = query.AppendNew(a.suspects, suspects...)
	return a, result.Down
}

// suspects lists the services to check after a run. A field that one has dropped may have moved to any other.
func (p *servicePlan) suspects(view *generation.View, result gather.Result) (names []string) {
	for i, source := range p.sources {
		if source == nil || slices.Contains(result.Down, i) {
			continue
		}
		_, captured := view.Fingerprints[source.Name]
		if isUp := source.Health().Err == nil; isUp && (result.Drifted || !captured) {
			names = query.AppendNew(names, source.Name)
		}
	}
	return names
}

// outcomeOf says whether the sources have left a response no data. ofTables is the outcome of that part by itself.
func outcomeOf(response *Response, ofTables Outcome) Outcome {
	if len(response.Errors) == 0 || response.HasData() {
		return Answered
	}
	outcome := SourceFailed
	for _, err := range response.Errors {
		switch code := lower.Coded(err).Code; code {
		case query.Overloaded:
			return Overloaded
		case query.SourceUnavailable, query.QueryObsolete, query.OutcomeUnknown:
		default:
			outcome = ofTables
		}
	}
	return outcome
}
