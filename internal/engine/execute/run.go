// Package execute runs plans, and appends the JSON of their rows straight from the sources' values.
package execute

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vektah/gqlparser/v2/ast"

	"qis/catalog"
	"qis/internal/engine/plan"
	"qis/internal/limits"
	"qis/internal/panics"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
)

// Program is a plan made ready to run. It is safe for concurrent use.
type Program struct {
	root                     *object
	nests                    []*nest // those directly in root
	slots, args, sets, count int
	bundle                   *bundle
	// OneMoment, if it is set, gives a context in which all statements see each source at one moment. leave ends
	// that, and names the sources that may have changed meanwhile. A run that needs only its bundle does not call it.
	OneMoment func(ctx context.Context) (_ context.Context, leave func() (drifted []string))
}

// Result is the outcome of one run.
type Result struct {
	// Data is the buffer that Run was given, with the JSON of the root object appended.
	Data     []byte
	Failures []Failure
	Notices  []query.Notice
	// Drifted names the sources that seem to have changed. The result stands only if they have not.
	Drifted []string
	Steps   []Step
	// Memory, which may be nil, is what Data counts for in the process's memory.
	Memory *limits.Loan
}

// Failure is the error of one field.
type Failure struct {
	Path ast.Path
	Err  *query.Error
}

// compiler turns a plan into closures.
type compiler struct {
	sets, nests, depth int
	// subqueries give the rows of each subquery that earlier steps have prepared, for the current row.
	subqueries map[*query.Exists]operator
	// perRow is set inside a subquery that runs for each row, whose steps are too many to explain.
	perRow bool
	// parts numbers the fetches that are in the bundle.
	parts map[*plan.Fetch]int
}

// Compile prepares a plan.
func Compile(p *plan.Plan) *Program {
	c := &compiler{subqueries: map[*query.Exists]operator{}, parts: map[*plan.Fetch]int{}}
	program := &Program{slots: p.Slots, args: p.Args}
	if p.Bundle != nil {
		program.bundle = c.bundle(p.Bundle)
	}
	program.root = c.object(p.Root, &program.nests)
	program.sets, program.count = c.sets, c.nests
	return program
}

// run is the state that the concurrent parts of one run share. It implements query.Run.
type run struct {
	ctx     context.Context
	limits  *limits.Limits
	started time.Time
	explain bool
	// held is the bytes that count against limits.Memory. account has those, and the response's, in the process's memory.
	held    atomic.Int64
	account limits.Account
	loaded  []loaded // by nest
	// parts is set where the bundle has given the rows.
	parts *parts

	mu     sync.Mutex
	result Result
}

// frame is the state of one goroutine of a run: the current row, and the arguments.
type frame struct {
	*run
	slots    []scalar.Value
	args     []query.Arg
	sets     []*groups // hash tables for IN and EXISTS
	key      []byte
	kept     []byte
	operands []scalar.Value
	// doubtful is the sink whose row has bad cells, on its way to the filter that screens it.
	doubtful *sink
	// unreadable holds the slots of the last fetched row's bad cells, for query.OpUnreadable.
	unreadable []query.Slot
}

func (r *run) newFrame(slots, args, sets int, given []query.Arg) *frame {
	f := &frame{run: r, slots: make([]scalar.Value, slots), args: make([]query.Arg, args), sets: make([]*groups, sets)}
	copy(f.args, given)
	return f
}

func (f *frame) fork() *frame {
	return &frame{run: f.run, slots: slices.Clone(f.slots), args: slices.Clone(f.args), sets: slices.Clone(f.sets)}
}

// Run answers one request, and appends its data to dst.
func (p *Program) Run(ctx context.Context, dst []byte, args []query.Arg, explain bool) *Result {
	r := &run{ctx: ctx, limits: limits.From(ctx), started: time.Now(), explain: explain, loaded: make([]loaded, p.count)}
	f := r.newFrame(p.slots, p.args, p.sets, args)

	defer r.account.Close()

	w := writer{frame: f, out: dst, nextLook: rowsBetweenLooks, nextGrowth: min(uncountedResponse, r.limits.Result)}
	if p.bundle != nil && !sources.InMoment(ctx) {
		r.parts = p.bundle.load(f)
	}
	var written bool
	if len(p.nests) == 1 && p.nests[0].streamable() {
		w.streamed = p.nests[0]
		p.atOneMoment(r, func() { written = w.object(p.root) })
	} else {
		p.atOneMoment(r, func() { loadAll(f, p.nests, nil) })
		r.parts.release()
		written = w.object(p.root)
	}
	if !written {
		w.out = append(w.out[:len(dst)], "null"...)
	}
	for i := range r.loaded {
		r.loaded[i].release()
	}
	clear(r.loaded)
	r.result.Data, r.result.Memory = w.finish()
	return &r.result
}

// atOneMoment does all the reading of a run.
func (p *Program) atOneMoment(r *run, read func()) {
	if p.OneMoment == nil || r.parts != nil {
		read()
		return
	}
	outer := r.ctx
	var leave func() []string
	r.ctx, leave = p.OneMoment(outer)
	defer func() {
		r.ctx = outer
		for _, source := range leave() {
			r.Drifted(source)
		}
	}()
	read()
}

// together runs a task for each index, at once, each on a frame of its own.
func together(f *frame, count int, task func(f *frame, i int)) {
	// maxAtOnce bounds the frames, and the turns at the sources, that one step of one request takes.
	const maxAtOnce = 32
	// A panic must reach the request's goroutine, where it ends one request and not the process.
	var wait panics.Group
	var started atomic.Int32
	started.Store(int32(min(count, maxAtOnce)))
	pristine := f
	if count > maxAtOnce {
		pristine = f.fork()
	}
	rest := func() {
		for next := int(started.Add(1)); next <= count; next = int(started.Add(1)) {
			task(pristine.fork(), next-1)
		}
	}
	for i := 1; i < min(count, maxAtOnce); i++ {
		own := f.fork()
		wait.Go(func() {
			task(own, i)
			rest()
		})
	}
	if count > 0 {
		task(f, 0)
	}
	wait.Wait()
}

// hold counts bytes that the run keeps, until it frees them or ends. It is called often enough to be where a long run notices
// that its time is up. Bytes that it refuses are not counted.
func (r *run) hold(bytes int) error {
	if r.held.Load()+int64(bytes) > int64(r.limits.Memory) {
		return limits.Exceeded("memory", "the query needs more than %s of the gateway's memory", limits.Size(r.limits.Memory))
	}
	if err := r.ctx.Err(); err != nil {
		return err
	}
	if err := r.account.Take(r.ctx, withSlack(bytes)); err != nil {
		return err
	}
	r.held.Add(int64(bytes))
	return nil
}

func (r *run) free(bytes int) {
	if bytes > 0 {
		r.held.Add(-int64(bytes))
		r.account.Give(withSlack(bytes))
	}
}

// withSlack allows for the unused part of an array that grows, and for its copy while it does.
func withSlack(bytes int) int { return 2 * bytes }

func (r *run) notice(notice query.Notice) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(r.result.Notices, notice) {
		r.result.Notices = append(r.result.Notices, notice)
	}
}

func (r *run) Started() time.Time { return r.started }

func (r *run) CheckLength(bytes int) error {
	const share = 4 // the operands are in memory too
	if bytes > r.limits.Memory/share {
		return limits.Exceeded("memory", "the query makes a text of more than %s", limits.Size(r.limits.Memory/share))
	}
	return r.ctx.Err()
}

func (r *run) Unconvertible(element string, t catalog.Type) {
	r.notice(Unconvertible(element, t))
}

// Unconvertible is the notice for a value that is null since its type cannot show it.
func Unconvertible(element string, t fmt.Stringer) query.Notice {
	return query.Notice{
		Code: query.ValueUnconvertible, Element: element,
		Message: fmt.Sprintf("%s holds a value that %s cannot show", element, t),
	}
}

func (r *run) Drifted(source string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if source != "" && !slices.Contains(r.result.Drifted, source) {
		r.result.Drifted = append(r.result.Drifted, source)
	}
}

// sourceError words a source's failure for clients, who do not see its own text.
func (r *run) sourceError(source string, err error) error {
	coded := &query.Error{Code: query.SourceUnavailable, Element: source, Cause: err}
	switch sources.FailureOf(err) {
	case sources.Unavailable:
		coded.Message = "source " + source + " is unavailable"
	case sources.Drift:
		r.Drifted(source)
		coded.Message = "source " + source + " cannot be read as it was last captured"
	case sources.Denied:
		r.Drifted(source)
		coded.Message = "qis has lost the privilege to read this from source " + source
	case sources.Invalid:
		r.Drifted(source) // a cast can hide a changed type until a value does not fit
		coded.Code, coded.Message = query.DataError, "source "+source+" cannot run the query on these values"
	default:
		return err
	}
	return coded
}

// coded gives any error of a run its code.
func (r *run) coded(err error) *query.Error {
	if r.ctx.Err() != nil {
		message := "the request was cancelled"
		if errors.Is(r.ctx.Err(), context.DeadlineExceeded) {
			message = "the request took longer than its time limit"
		}
		return query.Errorf(query.Timeout, "%s", message)
	}
	if coded, ok := errors.AsType[*query.Error](err); ok {
		return coded
	}
	return query.Errorf(query.DataError, "%v", err)
}
