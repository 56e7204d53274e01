package remote

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"slices"

	"qis/catalog"
	"qis/query"
	"qis/sources"
	"qis/sources/wire"
)

type statement struct {
	connector           *Connector
	source, fingerprint string
	tree                json.RawMessage
	params              []query.Param
	types               []catalog.Type
}

// Compile implements sources.Connector. It declines just what the site would refuse, by making the same checks.
func (c *Connector) Compile(root query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	captured := c.captured.Load()
	tree, params, err := wire.EncodeTree(root, columns)
	if err != nil {
		return nil, sources.ErrDeclined
	}
	bound, err := tree.Bind(captured.isRuled)
	if err != nil || !slices.EqualFunc(bound.Columns, columns, func(a, b query.Ref) bool { return a.Of == b.Of }) {
		return nil, sources.ErrDeclined
	}
	s := &statement{connector: c, source: captured.source, fingerprint: fingerprint, params: params}
	for _, column := range columns {
		s.types = append(s.types, column.Of)
	}
	s.tree, err = json.Marshal(tree)
	return s, err
}

func (c *capture) isRuled(scan *query.Scan) (bool, error) { return c.ruled[scan.Def.Name], nil }

func (s *statement) Text() string { return string(s.tree) }

func (s *statement) Run(ctx context.Context, args []query.Arg, sink sources.Sink) error {
	login, err := s.connector.loginOf(ctx)
	if err != nil {
		return err
	}
	sent, err := wire.EncodeArgs(s.params, args)
	if err != nil {
		return &sources.Error{Failure: sources.Invalid, Err: err}
	}
	request, _ := json.Marshal(wire.Query{Tree: s.tree, Args: sent}) // it holds only strings
	stream, err := s.connector.site.ask(ctx, login.key, wire.RowsRoute, url.Values{"source": {s.source}}, request, wire.MediaRows)
	if err != nil {
		return s.connector.explain(ctx, err, s.fingerprint)
	}
	defer stream.Close()
	end, err := wire.ReadRows(stream, s.types, sink)
	switch {
	case errors.Is(err, wire.ErrStream):
		return classify(ctx, err)
	case err != nil:
		return err
	}
	_, _ = io.CopyN(io.Discard, stream, 1) // a body that has met its end leaves its connection open
	if end.Error != nil {
		return s.connector.explain(ctx, end.Error, s.fingerprint)
	}
	if told, ok := sink.(sources.NoticeSink); ok {
		for _, notice := range end.Notices {
			// The site's own words may name what a role here cannot see.
			told.Notice(query.Notice{Code: query.ValueUnconvertible, Element: notice.Element, Message: "a value at the site does not fit its type, so it counts as null"})
		}
	}
	return nil
}

// explain is classify for a statement, which a site may also refuse by its own rules and limits.
func (c *Connector) explain(ctx context.Context, err error, fingerprint string) error {
	code := codeOf(err)
	if code == wire.SchemaChanged && len(c.logins) > 1 {
		// A site says the same of what a key may not see as of what is gone. If nothing has changed, it is the former.
		if now, failed := c.Fingerprint(ctx); failed == nil && now == fingerprint {
			code = query.Forbidden
		}
	}
	switch code {
	case query.Forbidden:
		return &query.Error{Code: code, Message: "the site that holds these rows denies them to your role", Cause: err}
	case query.LimitExceeded:
		return &query.Error{Code: code, Message: "the query passes a limit of the site that holds these rows", Cause: err}
	}
	return classify(ctx, err)
}
