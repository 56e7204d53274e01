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
		return sources.Invalid.Wrap(err)
	}
	request, _ := json.Marshal(wire.Query{Tree: s.tree, Args: sent}) // it holds only strings
	parameters := url.Values{"source": {s.source}}
	if held, ok := ctx.Value(s.connector).(*snapshot); ok && held.id != "" {
		parameters.Set("moment", held.id)
	}
	stream, err := s.connector.site.ask(ctx, login.key, wire.RowsRoute, parameters, request, wire.MediaRows)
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
	return tell(sink, end.Notices)
}

// tell passes on a site's notices, though not its words, which may name what a role here cannot see.
func tell(sink sources.Sink, notices []query.Notice) error {
	told, listens := sink.(sources.NoticeSink)
	for _, notice := range notices {
		switch {
		case notice.Code == query.ValueUnconvertible:
			notice.Message = "a value at the site does not fit its type, so it counts as null"
		case notice.Code == query.MeaningUnconfirmed:
			notice.Message = "a column at the site was retyped or replaced, and may mean something else"
		case notice.Code == query.DataAmbiguous:
			notice.Message = "a file at the site can be read in two ways, and a curator there has yet to say which is right"
		case notice.Code == query.SourceStale && listens:
			notice.Message = "the site cannot read the latest version of a file, so the rows are those of the last that it could"
		default:
			return sources.Unavailable.Errorf("the site's answer is not whole: %s", notice.Message)
		}
		if listens {
			told.Notice(notice)
		}
	}
	return nil
}

// isHidden tells what one key may not see from what is gone, of which a site says the same: nothing has changed.
func (c *Connector) isHidden(ctx context.Context, fingerprint string) bool {
	if len(c.logins) == 1 {
		return false
	}
	now, err := c.Fingerprint(ctx)
	return err == nil && now == fingerprint
}

// explain is classify for a statement, which a site may also refuse by its own rules and limits.
func (c *Connector) explain(ctx context.Context, err error, fingerprint string) error {
	code := codeOf(err)
	if code == wire.SchemaChanged && c.isHidden(ctx, fingerprint) {
		code = query.Forbidden
	}
	switch code {
	case wire.UnknownMoment:
		c.doWithoutMoments()
		return sources.ErrSnapshotLost
	case query.Overloaded:
		return &query.Error{Code: code, Message: "the site that holds these rows has too little memory free: try again", Cause: err}
	case query.Forbidden:
		return &query.Error{Code: code, Message: "the site that holds these rows denies them to your role", Cause: err}
	case query.LimitExceeded:
		return &query.Error{Code: code, Message: "the query passes a limit of the site that holds these rows", Cause: err}
	case query.Unsupported:
		return &query.Error{Code: code, Message: "the site that holds these rows cannot compare their values in this way", Cause: err}
	}
	return classify(ctx, err)
}
