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

// eager is a Fetch for one walk that will go to the end. Where a Link header names the next page, it asks for that
// at once, while the body is still being taken apart. stop must be called when the walk is over.
func (p Paging) eager(ctx context.Context, fetch Fetch) (ahead Fetch, stop func()) {
	if p.Style != Link && p.Style != Unstated {
		return fetch, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	e := &eagerFetch{fetch: fetch}
	ahead = func(_ context.Context, address *url.URL) (*client.Answer, error) { return e.get(ctx, address) }
	return ahead, func() {
		cancel()
		e.follower.Wait()
	}
}

type eagerFetch struct {
	fetch    Fetch
	follower panics.Group
	// ahead gives the pages that links lead to, from the one at expected on. It is nil until there has been a link.
	ahead    chan linkedPage
	expected *url.URL
}

type linkedPage struct {
	answer *client.Answer
	err    error
	// next is nil where no link leads on within the origin.
	next *url.URL
}

func (e *eagerFetch) get(ctx context.Context, address *url.URL) (*client.Answer, error) {
	if e.expected != nil && e.expected.String() == address.String() {
		page, sent := <-e.ahead
		if !sent {
			return nil, context.Canceled
		}
		e.expected = page.next
		return page.answer, page.err
	}
	page := e.read(ctx, address)
	if e.ahead == nil && page.next != nil {
		e.ahead = make(chan linkedPage)
		e.expected = page.next
		e.follower.Go(func() { e.follow(ctx, page.next) })
	}
	return page.answer, page.err
}

func (e *eagerFetch) follow(ctx context.Context, address *url.URL) {
	defer close(e.ahead)
	for address != nil {
		page := e.read(ctx, address)
		select {
		case e.ahead <- page:
			address = page.next
		case <-ctx.Done():
			return
		}
	}
}

func (e *eagerFetch) read(ctx context.Context, address *url.URL) linkedPage {
	answer, err := e.fetch(ctx, address)
	if err != nil {
		return linkedPage{err: err}
	}
	next, err := addressIn(answer, nextLink(answer.Header))
	if err != nil || !client.SameOrigin(address, next) {
		return linkedPage{answer: answer}
	}
	return linkedPage{answer: answer, next: next}
}
