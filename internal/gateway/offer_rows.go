package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"qis/internal/engine/access"
	"qis/internal/engine/lower"
	"qis/query"
	"qis/query/scalar"
	"qis/sources"
	"qis/sources/wire"
)

// sentTree is another gateway's tree, ready to run.
type sentTree struct {
	*prepared
	bound *wire.Bound
	err   error
}

func (gen *generation) prepareSent(source string, text json.RawMessage) sentTree {
	return cached(gen, slices.Concat([]byte("\x00tree\x00"+strconv.Quote(source)), text), func() (sentTree, bool) {
		offer, err := gen.offer(source)
		if err != nil {
			return sentTree{err: err}, false
		}
		var tree wire.Tree
		if err := wire.Decode(text, &tree); err != nil {
			return sentTree{err: err}, false
		}
		bound, err := tree.Bind(offer.bind)
		if err != nil {
			return sentTree{err: err}, false
		}
		elements := gen.scannedElements(bound.Root)
		row := &query.Object{}
		for _, column := range bound.Columns {
			row.Fields = append(row.Fields, query.Field{Value: column, Element: elements[column.Slot]})
		}
		rows := sentOrder{gen.policy.Catalog(), bound.Slots}.settle(bound.Root)
		root := &query.Object{Fields: []query.Field{{Nest: &query.Nest{From: rows, Object: row}}}}
		return sentTree{prepared: gen.prepare(&lower.Lowered{Root: root, Slots: bound.Slots}, len(bound.Params)), bound: bound}, true
	})
}

func (gen *generation) scannedElements(root query.Node) map[query.Slot]string {
	elements := map[query.Slot]string{}
	query.Walk(root, func(n query.Node) {
		if scan, ok := n.(*query.Scan); ok {
			_, table := gen.catalog.Table(scan.Table)
			for _, column := range scan.Columns {
				elements[column.Slot] = query.ElementName(table.Name, table.ColumnByID(column.Column).Name)
			}
		}
	})
	return elements
}

// Rows runs another gateway's query on one source, under the caller's rules. The response has no data.
func (g *Gateway) Rows(ctx context.Context, source string, sent *wire.Query, sink sources.Sink) *Response {
	rows := &watchedSink{Sink: sink}
	return g.serve(ctx, Options{}, func(ctx context.Context, gen *generation) attempt {
		switch {
		case g.persistedOnly(gen, gen.policy):
			return failedAttempt(errPersistedOnlyKey)
		case rows.used:
			// What has been sent cannot be taken back, so it is the sender who must run it again.
			return failedAttempt(query.Errorf(wire.SchemaChanged, "the source changed during the query"))
		}
		tree := gen.prepareSent(source, sent.Tree)
		if tree.err != nil {
			return failedAttempt(tree.err)
		}
		return tree.stream(ctx, sent.Args, rows)
	})
}

func failedAttempt(err error) attempt { return attempt{Response: refusal(Answered, present(err, nil))} }

func (t sentTree) stream(ctx context.Context, sent []wire.Arg, sink *watchedSink) attempt {
	args, err := t.bound.Args(sent)
	if err != nil {
		return failedAttempt(err)
	}
	args, denied := t.authorized.Args(args, access.CallerOf(ctx))
	if denied != nil {
		return failedAttempt(denied)
	}
	result := t.program.Stream(ctx, args, sink)
	a := attempt{Response: &Response{Notices: slices.Concat(t.notices, result.Notices, t.staleNotices())}, suspects: append(result.Drifted, t.doubted...)}
	a.tables = t.tables
	for _, failure := range result.Failures {
		a.Errors, a.stale = append(a.Errors, present(failure.Err, nil)), sources.FailureOf(failure.Err) == sources.Drift
		if failure.Err.Code == query.DataError {
			a.suspects = append(a.suspects, t.read...)
		}
	}
	// The sender may filter, negate or add up these rows, so it must have all of them, and all their columns.
	lacking := func(n query.Notice) bool {
		return n.Lacks() && n.Code != query.ValueUnconvertible && n.Code != query.SourceStale
	}
	if i := slices.IndexFunc(a.Notices, lacking); i >= 0 && a.Errors == nil {
		partial := &query.Error{Code: query.SourceUnavailable, Message: "the site has only part of the answer", Cause: errors.New(a.Notices[i].Message)}
		a.Errors, a.Notices = append(a.Errors, present(partial, nil)), nil
	}
	return a
}

type watchedSink struct {
	sources.Sink
	used bool
}

func (s *watchedSink) Row(values []scalar.Value) error {
	s.used = true
	return s.Sink.Row(values)
}
