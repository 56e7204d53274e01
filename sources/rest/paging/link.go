package paging

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"qis/internal/panics"
	"qis/sources/rest/client"
)

// nextLink is the address that the Link headers of RFC 8288 give for the relation next, or "".
func nextLink(header http.Header) string {
	for _, line := range header.Values("Link") {
		for {
			_, rest, opened := strings.Cut(line, "<")
			target, rest, closed := strings.Cut(rest, ">")
			if !opened || !closed {
				break
			}
			var parameters string
			parameters, line = cutUnquoted(rest, ',')
			if isNext(parameters) {
				return target
			}
		}
	}
	return ""
}

func isNext(parameters string) bool {
	for parameters != "" {
		var parameter string
		parameter, parameters = cutUnquoted(parameters, ';')
		name, value, _ := strings.Cut(parameter, "=")
		if !strings.EqualFold(strings.TrimSpace(name), "rel") {
			continue
		}
		for relation := range strings.FieldsSeq(strings.Trim(value, ` "'`)) {
			if strings.EqualFold(relation, "next") {
				return true
			}
		}
	}
	return false
}

// cutUnquoted cuts text at the first separator that is not within double quotes.
func cutUnquoted(text string, separator byte) (before, after string) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && quoted:
			i++
		case text[i] == '"':
			quoted = !quoted
		case text[i] == separator && !quoted:
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

// Eager is a Fetch for one walk that will go to the end. Where a Link header names the next page, it asks for that
// at once, while the body is still being taken apart. stop must be called when the walk is over.
func (p Paging) Eager(ctx context.Context, fetch Fetch) (eager Fetch, stop func()) {
	if p.Style != Link && p.Style != Unstated {
		return fetch, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	e := &eagerFetch{fetch: fetch}
	eager = func(_ context.Context, address *url.URL) (*client.Answer, error) { return e.get(ctx, address) }
	return eager, func() {
		cancel()
		e.running.Wait()
	}
}

type eagerFetch struct {
	fetch   Fetch
	running panics.Group
	// address is that of the page which is being fetched ahead, or "". Once running has ended, the rest is its outcome.
	address string
	answer  *client.Answer
	err     error
}

func (e *eagerFetch) get(ctx context.Context, address *url.URL) (*client.Answer, error) {
	e.running.Wait()
	if e.address != address.String() {
		e.answer, e.err = e.fetch(ctx, address)
	}
	e.address = ""
	answer := e.answer
	if e.err != nil {
		return nil, e.err
	}
	target := nextLink(answer.Header)
	if target == "" {
		return answer, nil
	}
	if next, err := addressIn(answer, target); err == nil && client.SameOrigin(address, next) {
		e.address = next.String()
		e.running.Go(func() { e.answer, e.err = e.fetch(ctx, next) })
	}
	return answer, nil
}
