package site

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"qis/internal/limits"
	"qis/query"
	"qis/sources"
	"qis/sources/wire"
)

func (s *Site) serveWrite(w http.ResponseWriter, r *http.Request, source string) error {
	var sent wire.Transaction
	if err := readBody(w, r, &sent); err != nil {
		return err
	}
	written, err := s.transact(r.Context(), source, &sent)
	if err == nil {
		reply(w, http.StatusOK, wire.EncodeWritten(written))
		return nil
	}
	refusal := s.worded(err)
	if failed, ok := errors.AsType[*sources.WriteError](err); ok {
		refusal.Extensions.Reason = failed.Reason
		refusal.Extensions.Table = failed.Table
		refusal.Extensions.Constraint = failed.Constraint
		refusal.Extensions.Columns = failed.Columns
		if failed.Index != sources.AtCommit {
			refusal.Extensions.Write = &failed.Index
		}
	} else if sources.FailureOf(err) == sources.Drift {
		refusal.Extensions.Code = wire.SchemaChanged
	}
	return refusal
}

// transact makes another gateway's writes to one source, under the caller's rules. Its errors are as those of Mutate.
func (s *Site) transact(ctx context.Context, source string, sent *wire.Transaction) ([]sources.Written, error) {
	view, denied := s.Gateway.ViewFor(ctx)
	switch {
	case denied != nil:
		return nil, denied
	case view.Persisted.Only:
		return nil, errPersistedOnlyKey
	case len(sent.Writes) == 0:
		return nil, query.BadInput("the transaction has no writes")
	}
	offer, err := offerOf(view, source)
	if err != nil {
		return nil, err
	}
	slots := &query.Slots{}
	bounds := view.Limits()
	mutations := make([]*query.Mutation, len(sent.Writes))
	for i, write := range sent.Writes {
		if mutations[i], err = write.Bind(offer.bind, slots); err != nil {
			return nil, err
		}
		mutations[i].MostReturned = max(write.MostReturned, 0)
	}
	if timeout := cmp.Or(bounds.Timeout, view.Config.Timeout); timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	return s.Gateway.Mutate(limits.With(ctx, bounds), mutations, slots)
}
