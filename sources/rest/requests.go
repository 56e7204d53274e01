package rest

import (
	"context"
	"iter"
	"maps"
	"net/url"
	"slices"

	"qis/catalog"
	"qis/internal/panics"
	"qis/query"
	"qis/query/scalar"
	"qis/sources/rest/endpoint"
)

const (
	// maxRequests is how many requests may stand in for one reading of the whole list.
	maxRequests = 1000
	// maxBatchBytes keeps a batch of values, escaped, within the length of address that every server takes.
	maxBatchBytes = 1800
)

// request is the pages of one address.
type request struct {
	pages func(context.Context) iter.Seq2[[][]byte, error]
	// only keeps the rows that it asks for. A service may give more, which another request gives too.
	only *test
}

// read asks for as little as the conditions allow.
func (r *run) read(ctx context.Context) error {
	keys := r.allowedKeys()
	if keys == nil {
		return r.readList(ctx)
	}
	r.wantedKeys = keys
	r.awaited = len(keys.tuples)
	if rows, kept := r.moment.rowsOf(r, keys); kept {
		return r.take(rows, nil)
	}
	_, batched := r.batches(r.levels[0].Key[0], keys)
	canBatch := batched && len(keys.tuples) > 1 && r.list.Filters[r.levels[0].Key[0]].Most > 1
	if r.list.Unlisted || !canBatch && r.canLookUp(keys) {
		return r.lookUp(ctx, keys)
	}
	return r.readList(ctx)
}

// readList reads the list, with each filter that takes one request, and one that takes several.
func (r *run) readList(ctx context.Context) error {
	if r.list.Unlisted {
		return query.Errorf(query.Unsupported, "the service has no list of these rows: ask for them by their key")
	}
	common := url.Values{}
	var split string
	var batches []*test
	for _, column := range slices.Sorted(maps.Keys(r.list.Filters)) {
		switch parts, sendable := r.batches(column, r.allowedIn(column)); {
		case !sendable:
		case len(parts) == 1:
			r.addFilter(common, column, parts[0])
		case batches == nil || len(parts) < len(batches):
			split = column
			batches = parts
		}
	}
	if batches == nil {
		batches = []*test{nil}
	}
	requests := make([]request, len(batches))
	for i, batch := range batches {
		filters := maps.Clone(common)
		if batch != nil {
			r.addFilter(filters, split, batch)
		}
		address, err := r.connector.addressOf(r.list, r.arguments, filters)
		if err != nil {
			return err
		}
		requests[i] = request{only: batch, pages: func(ctx context.Context) iter.Seq2[[][]byte, error] { return r.walk(ctx, address) }}
	}
	return r.send(ctx, requests, r.take)
}

func (r *run) walk(ctx context.Context, address *url.URL) iter.Seq2[[][]byte, error] {
	service := r.connector.serviceOf(r.list, r.fetch)
	service.Fresh = r.connector.client.Get
	service.Try = r.connector.client.Try
	service.ToTheEnd = !r.mayEndEarly()
	for _, column := range r.levels[0].Key {
		service.Key = append(service.Key, r.levels[0].table.paths[column])
	}
	return func(yield func([][]byte, error) bool) {
		ctx, release := r.connector.client.Hold(ctx)
		defer release()
		r.list.Paging.Walk(ctx, service, address)(yield)
	}
}

func (r *run) mayEndEarly() bool { return r.count != nil || r.wantedKeys != nil }

// allowedIn is allowed for one column, whatever level the statement reads.
func (r *run) allowedIn(column string) *test {
	if r.wantedKeys != nil && slices.Equal(r.levels[0].Key, []string{column}) {
		return r.wantedKeys
	}
	if len(r.levels) > 1 {
		return nil
	}
	return r.allowed(column)
}

// hasOneSpelling is true of the types whose equal values a service cannot take for different ones, as it might 1.5 and 1.50.
func hasOneSpelling(t catalog.Type) bool {
	return t.Is(catalog.Int, catalog.BigInt, catalog.String, catalog.UUID, catalog.Boolean, catalog.Date)
}

// batches divides a column's values among requests. It is false where a filter cannot be sent, or might lose a row.
func (r *run) batches(column string, values *test) ([]*test, bool) {
	filter, exists := r.list.Filters[column]
	if !exists || values == nil || len(values.types) > 1 || r.numbered || !hasOneSpelling(values.types[0]) || r.list.Fixes(filter.Parameter) {
		return nil, false
	}
	var batches []*test
	size := 0
	for _, tuple := range values.tuples {
		texts := endpoint.Spell(values.types[0], tuple[0])
		if texts[0] == "" || !endpoint.CanJoin(texts, filter.Separator) || filter.Labels != nil && !slices.Contains(filter.Labels, texts[0]) {
			return nil, false
		}
		length := len(filter.Parameter) + len(url.QueryEscape(texts[0])) + len("=&")
		size += length
		if batches == nil || len(batches[len(batches)-1].tuples) >= filter.Most || size > maxBatchBytes {
			batches = append(batches, newTest(values.places, values.types))
			size = length
		}
		if len(batches) > maxRequests || length > maxBatchBytes {
			return nil, false
		}
		batches[len(batches)-1].add(tuple...)
	}
	return batches, batches != nil
}

func (r *run) addFilter(filters url.Values, column string, values *test) {
	filter := r.list.Filters[column]
	texts := query.Map(values.tuples, func(tuple []scalar.Value) string { return endpoint.Spell(values.types[0], tuple[0])[0] })
	filters[filter.Parameter] = endpoint.Join(texts, filter.Separator)
}

// send gives take the pages of some requests, in their order. Unless the run may end early, the next page is fetched meanwhile.
func (r *run) send(ctx context.Context, requests []request, take func(rows [][]byte, only *test) error) error {
	if len(requests) > 1 || !r.mayEndEarly() {
		return r.sendAhead(ctx, requests, take)
	}
	for _, sent := range requests {
		for rows, err := range sent.pages(ctx) {
			if err == nil {
				err = take(rows, sent.only)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

type fetched struct {
	rows [][]byte
	err  error
}

func (r *run) sendAhead(ctx context.Context, requests []request, take func(rows [][]byte, only *test) error) error {
	var fetchers panics.Group
	defer fetchers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var queues []chan fetched
	for i, sent := range requests {
		for _, ahead := range requests[len(queues):min(i+r.connector.client.Concurrency, len(requests))] {
			queue := make(chan fetched)
			queues = append(queues, queue)
			fetchers.Go(func() { ahead.fetchInto(ctx, queue) })
		}
		for page := range queues[i] {
			err := page.err
			if err == nil {
				err = take(page.rows, sent.only)
			}
			if err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err // the queue may have been cut short
		}
	}
	return nil
}

func (sent request) fetchInto(ctx context.Context, queue chan<- fetched) {
	defer close(queue)
	for rows, err := range sent.pages(ctx) {
		select {
		case queue <- fetched{rows, err}:
		case <-ctx.Done():
			return
		}
	}
}
