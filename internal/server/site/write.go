package site

import (
	"errors"
	"net/http"

	"qis/sources"
	"qis/sources/wire"
)

func (s *Site) serveWrite(w http.ResponseWriter, r *http.Request, source string) error {
	var sent wire.Transaction
	if err := readBody(w, r, &sent); err != nil {
		return err
	}
	written, err := s.Gateway.Transact(r.Context(), source, &sent)
	if err == nil {
		reply(w, http.StatusOK, wire.EncodeWritten(written))
		return nil
	}
	refusal := s.worded(err)
	if failed, ok := errors.AsType[*sources.WriteError](err); ok {
		if refusal.Extensions.Reason = failed.Reason; failed.Index != sources.AtCommit {
			refusal.Extensions.Write = &failed.Index
		}
	} else if sources.FailureOf(err) == sources.Drift {
		refusal.Extensions.Code = wire.SchemaChanged
	}
	return refusal
}
