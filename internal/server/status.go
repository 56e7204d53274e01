package server

import (
	"fmt"
	"net/http"

	"qis/internal/gateway"
	"qis/query"
)

// failureStatus is the status of a response that cannot count as an answer. It sets the headers that the status calls for.
func failureStatus(w http.ResponseWriter, response *gateway.Response) int {
	switch response.Outcome {
	case gateway.Invalid:
		return http.StatusBadRequest
	case gateway.NotFound:
		return http.StatusNotFound
	case gateway.MutationRefused:
		w.Header().Set("Allow", http.MethodPost)
		return http.StatusMethodNotAllowed
	case gateway.SourceFailed:
		return http.StatusBadGateway
	case gateway.Overloaded:
		return http.StatusServiceUnavailable
	}
	if len(response.Errors) == 0 {
		return http.StatusInternalServerError
	}
	code := response.Errors[0].Extensions["code"]
	status := statusOf(query.Code(fmt.Sprint(code)))
	if _, isServices := code.(string); isServices && status == http.StatusInternalServerError {
		return http.StatusBadGateway
	}
	return status
}

func statusOf(code query.Code) int {
	switch code {
	case query.BadUserInput:
		return http.StatusBadRequest
	case query.Unauthenticated:
		return http.StatusUnauthorized
	case query.Forbidden:
		return http.StatusForbidden
	case query.LimitExceeded, query.DataError, query.Unsupported:
		return http.StatusUnprocessableEntity
	case query.ConstraintViolation, query.Conflict:
		return http.StatusConflict
	case query.CatalogUnavailable, query.Overloaded:
		return http.StatusServiceUnavailable
	case query.Timeout:
		return http.StatusGatewayTimeout
	case query.ServiceError, query.OutcomeUnknown,
		query.QueryObsolete, query.SourceUnavailable, query.ElementRemoved, query.ValueUnconvertible, query.SourceSkipped, query.SourceStale, query.DataAmbiguous:
		return http.StatusBadGateway
	}
	return http.StatusInternalServerError
}
