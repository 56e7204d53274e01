package trino

import (
	"net/http"
	"strconv"
	"time"
)

// Trino's protocol has a client ask again after 502, 503 or 504, in 50 to 100 ms, and after 429 when Retry-After says.
const (
	shortPause = 75 * time.Millisecond
	// A source that is down should be known as such soon, but a query that is under way is worth more patience.
	patienceToStart = 2 * time.Second
	patienceToGoOn  = 30 * time.Second
	// patienceWhenTold bounds the waits that the server itself asks for. A request's own time limit may end them sooner.
	patienceWhenTold = 2 * time.Minute
)

// retries decides whether to repeat one HTTP request.
type retries struct {
	patience, waited time.Duration
}

func newRetries(method string) *retries {
	if method == http.MethodPost {
		return &retries{patience: patienceToStart}
	}
	return &retries{patience: patienceToGoOn}
}

// after says how long to wait before asking again. It is false if the answer is final.
func (r *retries) after(answer reply) (pause time.Duration, again bool) {
	switch answer.status {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		pause = shortPause
	case http.StatusTooManyRequests:
		pause = max(shortPause, r.waited) // with no Retry-After, each pause doubles the wait
	default:
		return 0, false
	}
	patience := r.patience
	if told, ok := parseRetryAfter(answer.retryAfter); ok && answer.status == http.StatusTooManyRequests {
		pause = max(told, shortPause)
		patience = patienceWhenTold
	}
	r.waited += pause
	return pause, r.waited <= patience
}

// parseRetryAfter reads a number of seconds, or a date.
func parseRetryAfter(header string) (time.Duration, bool) {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	at, err := http.ParseTime(header)
	return time.Until(at), err == nil
}
