package rest

import (
	"context"
	"errors"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"qis/catalog"
	"qis/query"
	"qis/query/scalar"
	"qis/sources/rest/client"
	"qis/sources/rest/endpoint"
	"qis/sources/rest/paging"
	"qis/sources/rest/shape"
)

// canLookUp reports whether asking for each key would give what the list has, at a fair price.
func (r *run) canLookUp(keys *test) bool {
	lookup := r.list.Lookup
	if lookup == nil || r.numbered || len(keys.tuples) > maxRequests || slices.ContainsFunc(keys.types, func(t catalog.Type) bool { return !hasOneSpelling(t) }) {
		return false
	}
	for _, path := range r.levels[0].paths {
		if lookup.Shape != nil && lookup.Shape.At(path) == nil && r.list.Shape.At(path) != nil {
			return false
		}
	}
	for _, key := range keys.tuples {
		// Many servers cannot route an escaped slash, and would answer 404 for a row that is there.
		if address, err := r.lookupAddress(keys, key); err != nil || strings.Contains(address.EscapedPath(), "%2F") {
			return false
		}
	}
	return true
}

func (r *run) lookupAddress(keys *test, key []scalar.Value) (*url.URL, error) {
	arguments := maps.Clone(r.arguments)
	for i, name := range r.list.Lookup.Holes {
		arguments[name] = endpoint.Spell(keys.types[i], key[i])
	}
	path, err := arguments.Fill(r.list.Lookup.Path)
	if err != nil {
		return nil, query.BadInput("%v", err)
	}
	return r.connector.client.Address(path, nil)
}

// lookUp asks for each key. The list has the last word on a row that comes in another shape or with another key.
func (r *run) lookUp(ctx context.Context, keys *test) error {
	requests := make([]request, len(keys.tuples))
	for i, key := range keys.tuples {
		address, err := r.lookupAddress(keys, key)
		if err != nil {
			return err
		}
		only := newTest(keys.places, keys.types)
		only.add(key...)
		requests[i] = request{only: only, pages: func(ctx context.Context) iter.Seq2[[][]byte, error] { return r.fetchRow(ctx, address) }}
	}
	if r.list.Unlisted {
		return r.send(ctx, requests, r.take)
	}
	unsettled := newTest(keys.places, keys.types)
	err := r.send(ctx, requests, func(rows [][]byte, only *test) error {
		page, err := r.decode(rows)
		if err == nil && only.passes(page[0].cells) {
			return r.give(rows, page, only)
		}
		unsettled.add(only.tuples[0]...)
		return nil
	})
	if err != nil || unsettled.isEmpty() {
		return err
	}
	for _, reader := range r.readers {
		reader.Novel = false
	}
	r.wantedKeys = unsettled
	r.awaited = len(unsettled.tuples)
	return r.readList(ctx)
}

// fetchRow gives a page of one row, or none if the service has no such row.
func (r *run) fetchRow(ctx context.Context, address *url.URL) iter.Seq2[[][]byte, error] {
	return func(yield func([][]byte, error) bool) {
		ctx, release := r.connector.client.Hold(ctx)
		defer release()
		answer, err := r.fetch(ctx, address)
		if errors.Is(err, client.ErrNotFound) || err == nil && answer.Status == http.StatusNoContent {
			return
		}
		var body []byte
		if err == nil {
			body, err = paging.JSON(answer)
		}
		switch {
		case err != nil:
			yield(nil, err)
		case string(body) != "null":
			yield(r.unwrap(body))
		}
	}
}

// unwrap takes a row out of its envelope, if it has one.
func (r *run) unwrap(body []byte) ([][]byte, error) {
	key := r.levels[0].paths[0]
	if shape.Find(body, key) != nil {
		return [][]byte{body}, nil
	}
	var rows [][]byte
	if body[0] == '{' {
		for name, member := range shape.Members(body) {
			if shape.Find(member, key) != nil && (rows == nil || string(name) == `"data"`) {
				rows = [][]byte{member}
			}
		}
	}
	switch {
	case rows != nil:
		return rows, nil
	case r.list.Unlisted:
		return nil, errors.New("its answer for a key has no such key")
	}
	return [][]byte{body}, nil
}
