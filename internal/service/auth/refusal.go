package auth

import (
	"encoding/json"
	"net/http"

	"github.com/vektah/gqlparser/v2/gqlerror"

	"qis/query"
)

// Refuse answers with an error of Login, in the shape of a GraphQL response.
func Refuse(w http.ResponseWriter, err *query.Error) {
	status := http.StatusBadRequest
	switch err.Code {
	case query.Unauthenticated:
		status = http.StatusUnauthorized
		w.Header().Set("WWW-Authenticate", `Bearer realm="qis"`)
	case query.Forbidden:
		status = http.StatusForbidden
	case query.SourceUnavailable:
		status = http.StatusServiceUnavailable
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	errs := gqlerror.List{{Message: err.Message, Extensions: map[string]any{"code": err.Code}}}
	_ = json.NewEncoder(w).Encode(map[string]any{"errors": errs}) // A client that has left cannot be told.
}
