package remote

import (
	"context"
	"encoding/json"
	"errors"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"

	"qis/query"
	"qis/sources"
	"qis/sources/wire"
)

var _ sources.Writer = (*Connector)(nil)

// Write implements sources.Writer.
func (c *Connector) Write(ctx context.Context, writes []*query.Write, fingerprint string) ([]sources.Written, error) {
	login, err := c.loginOf(ctx)
	if err != nil {
		return nil, &sources.WriteError{Reason: sources.NotPermitted, Index: sources.AtCommit, Err: err}
	}
	captured := c.captured.Load()
	request, err := captured.encode(writes)
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	body, err := c.site.ask(traced, login.key, wire.WriteRoute, url.Values{"source": {captured.source}}, request, wire.MediaJSON)
	var answer wire.Committed
	if err == nil {
		err = decode(body, &answer)
	}
	switch refusal, refused := errors.AsType[*wire.Error](err); {
	case refused:
		return nil, c.rollback(ctx, refusal, len(writes), fingerprint)
	case !connected.Load():
		return nil, classify(ctx, err)
	case err != nil:
		return nil, outcomeUnknown(err)
	}
	if results, ok := answer.Results(writes); ok {
		return results, nil
	}
	return nil, outcomeUnknown(errors.New("the site's answer does not fit the writes"))
}

func (c *capture) encode(writes []*query.Write) ([]byte, error) {
	var transaction wire.Transaction
	for i, write := range writes {
		sent, err := wire.EncodeWrite(write)
		if err == nil {
			_, err = sent.Bind(c.isRuled, &query.Slots{})
		}
		if err != nil {
			return nil, &sources.WriteError{Reason: sources.Unsupported, Index: i, Err: err}
		}
		transaction.Writes = append(transaction.Writes, sent)
	}
	return json.Marshal(transaction)
}

func outcomeUnknown(cause error) error {
	return &sources.WriteError{Reason: sources.OutcomeUnknown, Index: sources.AtCommit, Err: cause}
}

// rollback reads the site's word on a transaction that failed.
func (c *Connector) rollback(ctx context.Context, refusal *wire.Error, writes int, fingerprint string) error {
	said := refusal.Extensions
	failed := &sources.WriteError{Reason: said.Reason, Index: sources.AtCommit, Err: refusal, Table: said.Table, Constraint: said.Constraint, Columns: said.Columns}
	if said.Write != nil && 0 <= *said.Write && *said.Write < writes {
		failed.Index = *said.Write
	}
	if said.Reason != "" {
		return failed
	}
	switch said.Code {
	case query.Forbidden:
		failed.Reason = sources.NotPermitted
	case query.BadUserInput, query.LimitExceeded:
		failed.Reason = sources.Unsupported
	case wire.SchemaChanged:
		if !c.isHidden(ctx, fingerprint) {
			return classify(ctx, refusal)
		}
		failed.Reason = sources.NotPermitted
	case query.Unauthenticated, query.SourceUnavailable, query.CatalogUnavailable, query.QueryObsolete, query.DataError, query.Timeout, wire.UnsupportedVersion:
		return classify(ctx, refusal)
	default:
		failed.Reason = sources.OutcomeUnknown // a fault at the site may have come after its commit
	}
	return failed
}
