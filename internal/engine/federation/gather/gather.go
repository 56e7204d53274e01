// Package gather runs a plan of package route. It sends the fetches in waves, one request to each subgraph in each,
// merges the answers without decoding their values, and writes the response, which it checks against the schema.
package gather

import (
	"context"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/execute"
	"qis/internal/engine/federation/route"
	"qis/internal/engine/federation/selection"
	"qis/internal/limits"
	"qis/query"
	"qis/sources"
)

// World is all that a run asks. Its methods may be called at once.
type World interface {
	// Call sends a request to a subgraph. Its errors are coded.
	Call(ctx context.Context, subgraph int, request *sources.ServiceRequest, buffer []byte) ([]byte, error)
	// Tables gives the JSON of the root fields that tables answer, or nil. It reports their errors itself.
	Tables(ctx context.Context) []byte
	// Rows runs the plan of a link, for a set of values of each part of its key.
	Rows(ctx context.Context, plan int, keys []query.Arg) ([]byte, gqlerror.List)
}

// Request is one run of a plan.
type Request struct {
	Plan      *route.Plan
	World     World
	Variables map[string]any
	Explain   bool
	// Event, for a subscription, is the answer to its root field.
	Event []byte
}

// Result is the outcome of a run.
type Result struct {
	// Data is the buffer that Run was given, with the JSON of the root object appended.
	Data     []byte
	Failures []Failure
	Notices  []query.Notice
	Steps    []execute.Step
	// Drifted says that some subgraph seems to have changed. The result stands only if none has.
	Drifted bool
	// Down lists the subgraphs that could not be reached.
	Down []int
	// Memory, which may be nil, is what Data counts for in the process's memory.
	Memory *limits.Loan
}

// Failure is an error at some place in the response. Err is a *query.Error, a *ServiceError, or a *gqlerror.Error from Rows.
type Failure struct {
	Path ast.Path
	Err  error

	// secondary marks a field that is null only since another in its fetch has failed.
	secondary bool
}

// run is the state of one request. Only its own goroutine touches it, but for account.
type run struct {
	Request
	ctx     context.Context
	limits  *limits.Limits
	account limits.Account
	result  Result
	// fatal, once it is set, ends the run with no data.
	fatal error

	tree
	// wave counts the rounds of fetches so far. due has, by wave, the jumps that are to be made.
	wave    int
	due     [][]*waiting
	waiting map[waitingKey]*waiting
	spare   []*batch
}

// waiting is the objects that are to make one jump in one wave.
type waiting struct {
	jump    *route.Jump
	objects []int32
}

type waitingKey struct {
	jump *route.Jump
	wave int
}

var runs = sync.Pool{New: func() any { return &run{waiting: map[waitingKey]*waiting{}} }}

// Run answers a request, and appends its data to dst.
func Run(ctx context.Context, request Request, dst []byte) Result {
	r := runs.Get().(*run)
	r.Request = request
	r.ctx = ctx
	r.limits = limits.From(ctx)
	defer r.release()

	root := r.start()
	fields := r.Plan.Root.Own.Fields
	for i, stage := range r.Plan.Stages {
		r.visit(root, stage)
		for r.wave < len(r.due) && r.fatal == nil {
			r.send()
		}
		// Once a mutation has made the whole response null, the rest would be made for nobody to see.
		if i+1 < len(r.Plan.Stages) && (r.fatal != nil || fields[i].Type != nil && fields[i].Type.NonNull && !r.writable(root, fields[i:i+1])) {
			fields = fields[:i+1]
			break
		}
	}
	r.write(dst, root, fields)
	return r.result
}

// start makes the root object.
func (r *run) start() int32 {
	r.nodes = append(r.nodes[:0], node{})
	r.problems = append(r.problems[:0], problem{})
	return r.newObject()
}

func (r *run) release() {
	r.account.Close()
	r.tree.release()
	clear(r.waiting)
	r.Request = Request{}
	r.result = Result{}
	r.ctx, r.fatal, r.due, r.wave = nil, nil, nil, 0
	runs.Put(r)
}

// hold counts bytes that the run keeps until it ends. It may be called from a fetch.
func (r *run) hold(bytes int) error {
	if r.account.Held()+bytes > r.limits.Memory {
		return limits.Exceeded("memory", "the query needs more than %s of the gateway's memory", limits.Size(r.limits.Memory))
	}
	return r.account.Take(r.ctx, bytes)
}

// visit schedules what a solution calls for, for an object that has just come and for those within it.
func (r *run) visit(object int32, s *route.Solution) {
	head := &r.nodes[object]
	if !s.Busy || head.visited() == s.ID {
		return
	}
	head.setVisited(s.ID)
	if s.Assumed != nil && head.typeID() == 0 {
		head.setTypeID(s.Assumed.ID)
	}
	b := s.Branch(head.typeID())
	if b == nil {
		return
	}
	for _, pick := range b.Picks {
		if pick.Sub != nil && pick.Sub.Busy {
			r.visitValue(r.member(object, pick.Field.Key), pick.Sub)
		}
	}
	for _, jump := range b.Jumps {
		r.schedule(object, jump, r.wave+jump.Wait)
	}
	for _, failure := range b.Failed {
		p := problem{notice: failure.Notice}
		if failure.Err != nil {
			p.err = failure.Err
		}
		r.fail(object, failure.Key, p)
	}
}

func (r *run) visitValue(at int32, s *route.Solution) {
	switch value := r.nodes[at]; value.kind {
	case isObject:
		r.visit(value.from, s)
	case isList:
		for item := value.from; item < value.to; item++ {
			r.visitValue(item, s)
		}
	default:
	}
}

func (r *run) schedule(object int32, jump *route.Jump, wave int) {
	key := waitingKey{jump, wave}
	w := r.waiting[key]
	if w == nil {
		w = &waiting{jump: jump}
		r.waiting[key] = w
		for len(r.due) <= wave {
			r.due = append(r.due, nil)
		}
		r.due[wave] = append(r.due[wave], w)
	}
	w.objects = append(w.objects, object)
}

// Subscription is the request that starts a plan's subscription, and the subgraph that takes it.
func Subscription(plan *route.Plan, variables map[string]any) (subgraph int, body []byte, _ *query.Error) {
	root := plan.Stages[0].Branches[0]
	if len(root.Jumps) == 0 {
		field := plan.Root.Own.Fields[0]
		if field.Err != nil {
			return 0, nil, field.Err
		}
		return 0, nil, selection.Obsolete(field.Binding.String(), "no subgraph can give %s any longer", field.Binding)
	}
	part := root.Jumps[0].Part
	return part.Subgraph, appendRootRequest(nil, ast.Subscription, part, variables), nil
}
