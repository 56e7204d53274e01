package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"qis/internal/engine/access"
	"qis/internal/gateway/generation"
	"qis/internal/gateway/live"
)

const defaultLiveInterval = time.Second

// liveKey is equal for subscribers who must get the same answers.
type liveKey struct {
	rights, query, operation, variables string
	// forwarded stands for the headers that services are passed.
	forwarded string
	reference Reference
	options   Options
}

// polled is one answer to a live query. It is immutable.
type polled struct {
	// response has no buffer, and is nil where the poller's rights have changed.
	response *Response
	// content is all of the response but its timings.
	content []byte
	gen     *generation.Generation
}

// isLive reports whether a subscription reads data, and is not one of the static API's.
func (op operation) isLive() bool { return len(op.Static) == 0 }

// follow answers a live query, and again whenever the answer changes.
func (g *Gateway) follow(ctx context.Context, op operation, yield func(*Response) bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.Life, cancel)()
	g.Usage.Count(op.Deprecated, op.request.Client)

	request := op.request
	request.Client = ""
	variables, _ := json.Marshal(request.Variables) // they came as JSON
	key := liveKey{query: request.Query, operation: request.OperationName, variables: string(variables), options: request.Options}
	key.options.Header = nil
	if request.Reference != nil {
		key.reference = *request.Reference
	}
	interval := cmp.Or(g.Current().Config.LiveInterval, defaultLiveInterval)
	// Each turn lasts for as long as the subscriber's rights stay what they were.
	for sent := []byte(nil); ctx.Err() == nil; {
		if _, err := g.Current().PolicyFor(ctx); err != nil {
			yield(refusal(Answered, present(err, nil)))
			return
		}
		key.rights = g.Rights(ctx)
		if op.asksServices() {
			key.forwarded = g.forwarded(request.Header)
		}
		for answer := range g.live.Follow(ctx, key, interval, g.poll(request, key.rights)) {
			if answer.response == nil || g.Rights(ctx) != key.rights || op.asksServices() && g.forwarded(request.Header) != key.forwarded {
				break
			}
			if bytes.Equal(answer.content, sent) {
				continue
			}
			sent = answer.content
			if !yield(answer.response.clone()) || answer.response.Data == nil {
				return
			}
		}
	}
}

// poll reads for all who have some rights, as the first of them.
func (g *Gateway) poll(request Request, rights string) live.Poll[polled] {
	return func(ctx context.Context, before *polled) (*polled, bool) {
		lasting := *access.CallerOf(ctx)
		lasting.Expires = time.Time{} // the others' streams outlive the first's token
		ctx = access.With(ctx, &lasting)
		gen := g.Current()
		held := g.Rights(ctx) == rights
		response := g.serve(ctx, request.Options, func(ctx context.Context, view *generation.View) attempt {
			op, refused := g.operation(view, request)
			if refused != nil {
				return attempt{Response: refused}
			}
			a := g.answer(ctx, view, op)
			a.deprecated = nil // it is counted once for each subscriber
			return a
		})
		defer response.Release()
		if !held || g.Rights(ctx) != rights {
			return &polled{}, true
		}
		steps := response.Steps
		response.Steps = nil
		content := response.JSON()
		// A new generation wakes the subscribers even so, since it may have changed their rights.
		if before != nil && before.gen == gen && bytes.Equal(content, before.content) {
			return before, false
		}
		kept := &Response{Errors: slices.Clip(response.Errors), Notices: response.Notices, Steps: steps, Outcome: response.Outcome}
		content = bytes.Clone(content)
		if response.Data != nil {
			kept.Data = content[len(dataPrefix):][:len(response.Data)]
		}
		return &polled{kept, content, gen}, kept.Data == nil
	}
}

// clone gives a response a buffer of its own.
func (r *Response) clone() *Response {
	if r.Data == nil {
		return refusal(r.Outcome, r.Errors...)
	}
	own := newResponse()
	own.fill(append(*own.buffer, r.Data...))
	own.Errors, own.Notices, own.Steps, own.Outcome = r.Errors, r.Notices, r.Steps, r.Outcome
	return own
}
