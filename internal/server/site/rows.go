package site

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/internal/gateway"
	"qis/internal/gateway/generation"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/wire"
)

func (s *Site) serveRows(w http.ResponseWriter, r *http.Request, source string) error {
	var sent wire.Query
	if err := readBody(w, r, &sent); err != nil {
		return err
	}
	ctx := r.Context()
	var at *moment
	if id := r.URL.Query().Get("moment"); id != "" {
		if at = s.moments.use(id, s.Gateway.Rights(ctx)); at == nil {
			return query.Errorf(wire.UnknownMoment, "there is no such moment")
		}
		defer at.rest()
		ctx = at.Bind(ctx)
	}
	w.Header().Set("Content-Type", wire.MediaRows)
	rows := wire.NewRowWriter(impatient{w})
	notices, err := s.stream(ctx, source, &sent, at, &watchedSink{Sink: rows})
	var failure *wire.Error
	if err != nil {
		failure = s.worded(err)
		if !rows.Started() {
			return failure
		}
	}
	_ = rows.End(notices, failure) // without it, the gateway knows that the stream was cut
	return nil
}

// stream runs another gateway's query on one source, under the caller's rules. at may be nil.
func (s *Site) stream(ctx context.Context, source string, sent *wire.Query, at *moment, sink *watchedSink) ([]query.Notice, error) {
	response := s.Gateway.Stream(ctx, func(view *generation.View) (gateway.Statement, error) {
		switch {
		case view.Persisted.Only:
			return gateway.Statement{}, errPersistedOnlyKey
		case sink.used:
			// What has been sent cannot be taken back, so it is the sender who must run it again.
			return gateway.Statement{}, query.Errorf(wire.SchemaChanged, "the source changed during the query")
		}
		tree, err := s.prepared(view, source, sent.Tree)
		if err == nil && at != nil && at.catalogVersion != view.Catalog.Version {
			err = query.Errorf(wire.SchemaChanged, "the source has changed since the moment began")
		}
		if err != nil {
			return gateway.Statement{}, err
		}
		args, err := tree.bound.Args(sent.Args)
		return gateway.Statement{Plan: tree.plan, Args: args}, err
	}, sink)

	// The sender may filter, negate or add up these rows, so it must have all of them, and all their columns.
	i := slices.IndexFunc(response.Notices, func(n query.Notice) bool {
		return n.Lacks() && n.Code != query.ValueUnconvertible && n.Code != query.SourceStale && n.Code != query.DataAmbiguous
	})
	if i < 0 || response.Errors != nil {
		return response.Notices, response.Err()
	}
	partial := query.Errorf(query.SourceUnavailable, "the site has only part of the answer")
	if access.Curates(access.CallerOf(ctx).Role) {
		partial.Message += ": " + response.Notices[i].Message
	}
	return nil, partial
}

// sentTree is another gateway's tree, ready to run.
type sentTree struct {
	plan  *gateway.Plan
	bound *wire.Bound
}

// Size is for the cache.
func (t sentTree) Size() int { return t.plan.Size() }

// prepared is prepare through the cache.
func (s *Site) prepared(view *generation.View, source string, text json.RawMessage) (_ sentTree, err error) {
	key := slices.Concat([]byte{generation.SentKey}, []byte(strconv.Quote(source)), text)
	tree := generation.Cached(view, key, func() (tree sentTree, keep bool) {
		tree, err = s.prepare(view, source, text)
		return tree, err == nil
	})
	return tree, err
}

func (s *Site) prepare(view *generation.View, source string, text json.RawMessage) (sentTree, error) {
	offer, err := offerOf(view, source)
	if err != nil {
		return sentTree{}, err
	}
	var tree wire.Tree
	if err := wire.Decode(text, &tree); err != nil {
		return sentTree{}, err
	}
	bound, err := tree.Bind(offer.bind)
	if err != nil {
		return sentTree{}, err
	}
	elements := scannedElements(view, bound.Root)
	row := &query.Object{}
	for _, column := range bound.Columns {
		row.Fields = append(row.Fields, query.Field{Value: column, Element: elements[column.Slot]})
	}
	rows := sentOrder{view.Policy.Catalog(), bound.Slots}.settle(bound.Root)
	root := &query.Object{Fields: []query.Field{{Nest: &query.Nest{From: rows, Object: row}}}}
	return sentTree{s.Gateway.Prepare(view, &lower.Lowered{Root: root, Slots: bound.Slots}, len(bound.Params)), bound}, nil
}

func scannedElements(view *generation.View, root query.Node) map[query.Slot]string {
	elements := map[query.Slot]string{}
	query.Walk(root, func(n query.Node) {
		if scan, ok := n.(*query.Scan); ok {
			_, table := view.Catalog.Table(scan.Table)
			for _, column := range scan.Columns {
				elements[column.Slot] = query.ElementName(table.Name, table.ColumnByID(column.Column).Name)
			}
		}
	})
	return elements
}

type watchedSink struct {
	sources.Sink
	used bool
}

func (s *watchedSink) Row(values []scalar.Value) error {
	s.used = true
	return s.Sink.Row(values)
}
