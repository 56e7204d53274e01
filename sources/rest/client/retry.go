package client

import (
	"context"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"qis/query"
	"qis/sources"
)

const (
	maxAttempts    = 3
	defaultBackoff = 100 * time.Millisecond
	// maxPauses is how many more times a request is sent where the service has said when to.
	maxPauses = 5
	// longestWait is how long a request waits where the service asks it to. If that is longer, it fails at once.
	longestWait = 30 * time.Second
	// longestPause bounds the time that a service can ask to be left alone for.
	longestPause = time.Hour
)

var passingStatuses = []int{
	http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
	http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// persist asks again after a fault that may pass.
func (c *Client) persist(ctx context.Context, address *url.URL) (*Answer, error) {
	renewed := false
	pauses := 0
	for attempt := 1; ; attempt++ {
		answer, err := c.attempt(ctx, address)
		last := attempt == maxAttempts
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case sources.FailureOf(err) != 0, query.CodeOf(err) != "":
			return nil, err
		case err != nil && last:
			return nil, sources.Unavailable.Wrap(err)
		case err != nil:
		case answer.Status == http.StatusUnauthorized && c.tokens != nil && !renewed && !last:
			renewed = true // the token may have been revoked
			continue
		case !mayPass(answer):
			return answer, nil
		case c.pause() > 0 && pauses < maxPauses:
			pauses++
			attempt--
			continue
		case last:
			return nil, sources.Unavailable.Errorf("it answered %d %s, %d times", answer.Status, http.StatusText(answer.Status), attempt+pauses)
		}
		backoff := c.backoff << (attempt - 1)
		if err := sleep(ctx, backoff/2+rand.N(backoff/2)); err != nil {
			return nil, err
		}
	}
}

func mayPass(answer *Answer) bool {
	return slices.Contains(passingStatuses, answer.Status) || answer.Status == http.StatusForbidden && !resumeTime(answer).IsZero()
}

// attempt sends one request when its turn has come.
func (c *Client) attempt(ctx context.Context, address *url.URL) (*Answer, error) {
	home := c.IsHome(address)
	if home {
		select {
		case c.turns <- struct{}{}:
			defer func() { <-c.turns }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if err := c.awaitTurn(ctx); err != nil {
			return nil, err
		}
	}
	request, err := c.request(ctx, address)
	if err != nil {
		return nil, err
	}
	key := address.String()
	kept := c.cache.get(key)
	if kept != nil {
		request.Header.Set("If-None-Match", kept.Header.Get("Etag"))
	}
	answer, err := c.exchange(ctx, request)
	if err != nil {
		return nil, err
	}
	answer.Address = address
	answer.cache = c.cache
	switch {
	case answer.Status == http.StatusNotModified && kept != nil:
		return revalidated(kept, answer), nil
	case answer.Status == http.StatusUnauthorized && c.tokens != nil:
		c.tokens.discard(request.Header.Get("Authorization"))
	case answer.Status >= http.StatusBadRequest && home:
		c.pauseUntil(resumeTime(answer))
	}
	c.cache.put(ctx, key, answer)
	return answer, nil
}

// awaitTurn keeps to the rate, and to any pause that the service has asked for, also while it waited.
func (c *Client) awaitTurn(ctx context.Context) error {
	for {
		pause := c.pause()
		deadline, timed := ctx.Deadline()
		if pause > longestWait || pause > 0 && timed && pause > time.Until(deadline) {
			return sources.Unavailable.Errorf("it has asked qis to wait for another %s (Retry-After)", pause.Round(time.Second))
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
		turn := c.limiter.Reserve()
		if err := sleep(ctx, turn.Delay()); err != nil {
			turn.Cancel()
			return err
		}
		if c.pause() == 0 {
			return nil
		}
	}
}

func (c *Client) pause() time.Duration { return max(0, time.Until(time.Unix(0, c.resumeAt.Load()))) }

func (c *Client) pauseUntil(until time.Time) {
	wait := min(time.Until(until), longestPause)
	if wait <= 0 {
		return
	}
	wanted := time.Now().Add(wait).UnixNano()
	for {
		current := c.resumeAt.Load()
		if current >= wanted || c.resumeAt.CompareAndSwap(current, wanted) {
			return
		}
	}
}

// resumeTime is when a service that has refused a request will take the next. It is zero if the answer does not say.
func resumeTime(answer *Answer) time.Time {
	after := answer.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second)
	}
	if date, err := http.ParseTime(after); err == nil {
		return date
	}
	reset, err := strconv.ParseInt(answer.Header.Get("X-Ratelimit-Reset"), 10, 64)
	if err == nil && answer.Header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Unix(reset, 0)
	}
	return time.Time{}
}

func sleep(ctx context.Context, wait time.Duration) error {
	if wait <= 0 {
		return ctx.Err()
	}
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
