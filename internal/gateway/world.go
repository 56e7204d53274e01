package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/internal/engine/federation/gather"
	"qis/internal/engine/federation/subgraph"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/upstream"
	"qis/internal/limits"
	"qis/internal/store"
	"qis/query"
	"qis/sources"
)

// world is the services and tables of one run of package gather.
type world struct {
	gateway *Gateway
	view    *generation.View
	op      operation
	// moment, which may be nil, holds each source of tables at one moment from its first read on.
	moment  *upstream.Moment
	opening sync.Once

	// tables is the answer to the root fields that are not a service's, and links those to the links to tables.
	tables attempt
	mutex  sync.Mutex
	links  []attempt
}

// atOneMoment opens the moment as late as it can, so that a slow service holds no connection of a database before that.
func (w *world) atOneMoment(ctx context.Context) context.Context {
	w.opening.Do(func() {
		if rows := w.op.services.rows; len(rows) > 0 && w.op.definition.Operation != ast.Mutation {
			w.moment = OpenMoment(ctx, append(slices.Clip(rows), w.op.Plan)...)
		}
	})
	if w.moment == nil {
		return ctx
	}
	return w.moment.Bind(ctx)
}

func (w *world) Tables(ctx context.Context) []byte {
	w.tables = w.gateway.answerOwn(w.atOneMoment(ctx), w.view, w.op)
	return w.tables.Data
}

func (w *world) Rows(ctx context.Context, plan int, keys []query.Arg) ([]byte, gqlerror.List) {
	a := w.op.services.rows[plan].run(w.atOneMoment(ctx), slices.Concat(w.op.args, keys), w.op.request.Explain)
	errs := a.Errors
	a.Errors = nil // they come back in their places
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.links = append(w.links, a)
	return a.Data, errs
}

func (w *world) takeTables() (tables attempt) {
	tables, w.tables = w.tables, attempt{}
	return tables
}

// takeLinks is all that the reads of links have found, but for their rows. It ends the moment.
func (w *world) takeLinks(ctx context.Context) attempt {
	all := attempt{Response: &Response{}}
	for _, link := range w.links {
		all.absorb(link)
	}
	if w.moment != nil {
		all.suspects = query.AppendNew(all.suspects, w.moment.Close(ctx)...)
	}
	w.links, w.moment = nil, nil
	return all
}

func (w *world) close(ctx context.Context) {
	if w.links != nil || w.moment != nil {
		w.takeLinks(ctx)
	}
}

func (w *world) Call(ctx context.Context, index int, request *sources.ServiceRequest, buffer []byte) (answer []byte, err error) {
	to, source := w.op.services.API.Graph.Subgraphs[index], w.op.services.sources[index]
	if source == nil {
		return nil, unconfigured(to)
	}
	w.op.address(request, to)
	if !request.Mutation {
		answer, err = source.Call(ctx, request, buffer)
		return answer, callError(ctx, to, request, err)
	}
	if !source.Options.Writable { // this replica's configuration may be ahead of the catalog
		return nil, query.Errorf(query.Forbidden, "source %s is read-only", to.Source)
	}
	err = w.gateway.audited(ctx, []*store.Action{{Name: "mutation", Source: to.Source, Element: request.Field}}, func() (err error) {
		if answer, err = source.Call(ctx, request, buffer); err != nil {
			return callError(ctx, to, request, err)
		}
		return failureIn(answer)
	})
	if errors.Is(err, errReported) {
		return answer, nil
	}
	return answer, err
}

// address completes a request with where it goes and what it passes on.
func (op operation) address(request *sources.ServiceRequest, to *subgraph.Subgraph) {
	request.Address = to.Address
	if op.request.Header != nil {
		request.Header = *op.request.Header
	}
}

func unconfigured(to *subgraph.Subgraph) *query.Error {
	cause := errors.New("it is not in the configuration of this replica")
	return &query.Error{Code: query.SourceUnavailable, Element: to.Source, Message: "source " + to.Name + " is unavailable", Cause: cause}
}

var errReported = query.Errorf(query.ServiceError, "the service has reported an error")

// failureIn is errReported for the answer to a mutation that has errors and no result.
func failureIn(answer []byte) error {
	var read struct {
		Data   map[string]json.RawMessage
		Errors []json.RawMessage
	}
	if json.Unmarshal(answer, &read) != nil {
		return nil
	}
	for _, result := range read.Data {
		if string(result) != "null" {
			return nil
		}
	}
	if len(read.Errors) == 0 {
		return nil
	}
	return errReported
}

// callError words the failure of a request to a subgraph, for clients. It is nil for nil.
func callError(ctx context.Context, to *subgraph.Subgraph, request *sources.ServiceRequest, err error) error {
	if err == nil {
		return nil
	}
	coded := gather.Coded(ctx, err)
	switch {
	case errors.Is(err, sources.ErrAnswerTooLarge):
		coded = limits.Exceeded("result", "the answer of source %s is larger than %s", to.Name, limits.Size(request.MaxBytes))
	case sources.FailureOf(err) == sources.Invalid:
		return &query.Error{Code: query.ServiceError, Element: to.Source, Message: "source " + to.Name + " has refused the request", Cause: err}
	case coded == nil:
		coded = &query.Error{Code: query.SourceUnavailable, Element: to.Source, Message: "source " + to.Name + " is unavailable", Cause: err}
	}
	refused := slices.Contains([]query.Code{query.BadUserInput, query.Unauthenticated, query.Forbidden}, coded.Code)
	if !request.Mutation || refused || errors.Is(err, sources.ErrNotSent) {
		return coded
	}
	message := "the answer of source " + to.Name + " did not come, so the mutation may or may not have been made: check before you try again"
	return &query.Error{Code: query.OutcomeUnknown, Element: to.Source, Message: message, Cause: err}
}

// presentGathered words an error of package gather. A service's own keeps its message and its extensions.
func presentGathered(failure gather.Failure) *gqlerror.Error {
	switch err := failure.Err.(type) { //nolint:errorlint // a service's error as the cause of another is for curators alone
	case *gqlerror.Error:
		moved := *err
		moved.Path = failure.Path
		moved.Extensions = maps.Clone(err.Extensions)
		return &moved
	case *gather.ServiceError:
		extensions := map[string]any{"code": query.ServiceError}
		maps.Copy(extensions, err.Extensions)
		delete(extensions, "stacktrace") // servers in development mode send these
		delete(extensions, "exception")
		return &gqlerror.Error{Message: err.Message, Path: failure.Path, Extensions: extensions}
	}
	return present(failure.Err, failure.Path)
}
