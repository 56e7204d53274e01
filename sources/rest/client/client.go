// Package client sends the GET requests of one REST source, as a good client does: within its rate, never before the
// time that Retry-After names, with ETags, and with a bound on time and retries. It never leaves the origin that it was sent to.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"
	"golang.org/x/time/rate"

	"qis/sources"
	"qis/sources/webclient"
)

const (
	// DefaultConcurrency is how many requests a service is sent at once.
	DefaultConcurrency = 8
	// DefaultTimeout bounds one request, with the reading of its answer.
	DefaultTimeout = 15 * time.Second
	// MaxBody bounds one answer, once it is unzipped.
	MaxBody = 64 << 20

	maxRedirects = 5
)

// Options say how a service is asked. The zero value of each is its default.
type Options struct {
	Headers map[string]string
	OAuth   *OAuth
	// Interval is the least time between the starts of two requests.
	Interval    time.Duration
	Concurrency int
	Timeout     time.Duration
	// Backoff is the longest wait before the first retry. It doubles for the next.
	Backoff time.Duration
	// CacheSize bounds the bytes of the answers that are kept by their ETag.
	CacheSize int
	// NewAccount opens a share of the process's memory. Without it, nothing is counted.
	NewAccount func() Account
}

// Client is safe for concurrent use.
type Client struct {
	// Concurrency is how many requests it sends at once.
	Concurrency int
	// CacheSize and NewAccount are as in Options, and always set.
	CacheSize  int
	NewAccount func() Account

	base *url.URL
	// login and parameters go with every request to the origin of base, and with no other.
	login      http.Header
	parameters url.Values
	tokens     *tokens

	transport *http.Transport
	timeout   time.Duration
	backoff   time.Duration
	turns     chan struct{}
	limiter   *rate.Limiter
	// resumeAt is the time, in Unix nanoseconds, before which the service has asked not to be called.
	resumeAt atomic.Int64
	// unreachable says that the last attempt to connect has failed.
	unreachable atomic.Bool
	cache       *cache
}

// New takes the address of a service, whose user, password and query count as credentials.
func New(address *url.URL, options Options) (*Client, error) {
	if err := webclient.CheckHeaders(options.Headers, nil, "Accept"); err != nil {
		return nil, err
	}
	c := &Client{
		Concurrency: cmp.Or(options.Concurrency, DefaultConcurrency),
		base:        &url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path, RawPath: address.RawPath},
		login:       http.Header{},
		parameters:  address.Query(),
		transport:   webclient.NewTransport(),
		timeout:     cmp.Or(options.Timeout, DefaultTimeout),
		backoff:     cmp.Or(options.Backoff, defaultBackoff),
		limiter:     rate.NewLimiter(rate.Every(options.Interval), 1),
		CacheSize:   cmp.Or(options.CacheSize, DefaultCacheSize),
		NewAccount:  options.NewAccount,
	}
	if c.NewAccount == nil {
		c.NewAccount = func() Account { return uncounted{} }
	}
	c.cache = newCache(c.CacheSize, c.NewAccount())
	c.transport.DisableCompression = false
	c.turns = make(chan struct{}, c.Concurrency)
	setBasicAuth(c.login, address.User)
	for name, value := range options.Headers {
		c.login.Set(name, value)
	}
	if options.OAuth != nil {
		if c.login.Get("Authorization") != "" {
			return nil, errors.New("oauth sets the header Authorization, and so does headers or the URL: give one login")
		}
		c.tokens = newTokens(options.OAuth, c.transport, c.timeout)
	}
	return c, nil
}

func setBasicAuth(header http.Header, user *url.Userinfo) {
	if user != nil {
		password, _ := user.Password()
		(&http.Request{Header: header}).SetBasicAuth(user.Username(), password)
	}
}

// Close ends the idle connections, and empties the cache.
func (c *Client) Close() {
	c.transport.CloseIdleConnections()
	c.cache.close()
}

// Address is that of a path, which is escaped already, under the service's own.
func (c *Client) Address(path string, parameters url.Values) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSuffix(c.base.String(), "/") + path)
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid path", path)
	}
	address.RawQuery = Encode(parameters)
	return address, nil
}

// Encode writes a query. A space is %20, which every server reads as one.
func Encode(parameters url.Values) string { return strings.ReplaceAll(parameters.Encode(), "+", "%20") }

// Supplies reports whether every request has a header or a query parameter of the name.
func (c *Client) Supplies(name string) bool {
	return c.parameters.Has(name) || c.login.Get(name) != "" || c.tokens != nil && strings.EqualFold(name, "Authorization")
}

// IsHome reports whether an address has the service's origin.
func (c *Client) IsHome(address *url.URL) bool { return SameOrigin(c.base, address) }

// SameOrigin compares the schemes, hosts and ports of two addresses.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && portOf(a) == portOf(b)
}

func portOf(address *url.URL) string {
	if address.Scheme == "https" {
		return cmp.Or(address.Port(), "443")
	}
	return cmp.Or(address.Port(), "80")
}

// Answer is a whole response. It is immutable.
type Answer struct {
	// Address is where it came from, after any redirects.
	Address *url.URL
	Status  int
	Header  http.Header
	Body    []byte
	// cache is where it is kept, if it is.
	cache *cache
}

// ErrNotFound is within the error for the status 404 or 410.
var ErrNotFound = errors.New("the service has nothing at this address")

// Get gives an answer whose status is 2xx. Its error is a *sources.Error or that of ctx, and shows no part of the address.
func (c *Client) Get(ctx context.Context, address *url.URL) (*Answer, error) {
	for range maxRedirects + 1 {
		answer, err := c.persist(ctx, address)
		if err != nil {
			return nil, err
		}
		location := answer.Header.Get("Location")
		if answer.Status/100 != 3 || location == "" {
			return answer, refusal(answer)
		}
		target, err := address.Parse(location)
		if err != nil || !SameOrigin(address, target) {
			return nil, sources.Unavailable.Errorf("it redirects to another origin, where qis does not follow: give the final address")
		}
		address = target
	}
	return nil, sources.Unavailable.Errorf("it redirects more than %d times", maxRedirects)
}

// Try is Get with no retry and no redirect, for an answer that can be done without.
func (c *Client) Try(ctx context.Context, address *url.URL) (*Answer, error) {
	answer, err := c.attempt(ctx, address)
	if err != nil {
		return nil, err
	}
	return answer, refusal(answer)
}

func refusal(answer *Answer) error {
	status := answer.Status
	said := fmt.Sprintf("it answered %d %s", status, http.StatusText(status))
	switch status {
	case http.StatusOK, http.StatusNonAuthoritativeInfo, http.StatusNoContent, http.StatusPartialContent:
		return nil
	case http.StatusNotFound, http.StatusGone:
		return sources.Unavailable.Errorf("%s: %w", said, ErrNotFound)
	case http.StatusUnauthorized, http.StatusForbidden:
		return sources.Denied.Errorf("%s", said)
	case http.StatusBadRequest, http.StatusConflict, http.StatusRequestURITooLong, http.StatusUnprocessableEntity:
		return sources.Invalid.Errorf("%s", said)
	}
	return sources.Unavailable.Errorf("%s", said)
}

// Check sends nothing unless the service could not be reached when it was last tried. Any answer then shows that it is back.
func (c *Client) Check(ctx context.Context) error {
	if !c.unreachable.Load() {
		return nil
	}
	_, err := c.attempt(ctx, c.base)
	if err != nil && c.unreachable.Load() {
		return cmp.Or(ctx.Err(), sources.Unavailable.Wrap(err))
	}
	return nil
}

func (c *Client) request(ctx context.Context, address *url.URL) (*http.Request, error) {
	header := http.Header{"Accept": {"application/json, */*;q=0.1"}, "User-Agent": {"qis"}}
	request := &http.Request{Method: http.MethodGet, URL: address, Host: address.Host, Header: header}
	if !c.IsHome(address) {
		setBasicAuth(header, address.User)
		return request, nil
	}
	for name, values := range c.login {
		header[name] = values
	}
	if len(c.parameters) > 0 {
		request.URL = withParameters(*address, c.parameters)
	}
	otel.GetTextMapPropagator().Inject(ctx, propagation.HeaderCarrier(header))
	if c.tokens == nil {
		return request, nil
	}
	token, err := c.tokens.get(ctx)
	header.Set("Authorization", token)
	return request, err
}

// withParameters adds those that an address lacks, and leaves the rest of its query as the service wrote it.
func withParameters(address url.URL, parameters url.Values) *url.URL {
	present := address.Query()
	lacking := url.Values{}
	for name, values := range parameters {
		if !present.Has(name) {
			lacking[name] = values
		}
	}
	address.RawQuery = strings.Trim(address.RawQuery+"&"+Encode(lacking), "&")
	return &address
}

// exchange sends one request. An error that has no class is one of the network, and may pass.
func (c *Client) exchange(ctx context.Context, request *http.Request) (*Answer, error) {
	timed, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	response, err := c.transport.RoundTrip(request.WithContext(timed))
	if ctx.Err() == nil && c.IsHome(request.URL) {
		c.unreachable.Store(errors.Is(err, sources.ErrNotSent))
	}
	var body []byte
	if err == nil {
		defer response.Body.Close()
		body, err = readBody(ctx, response)
	}
	if err != nil && strings.Contains(err.Error(), "malformed") {
		return nil, errors.New("its answer is not valid HTTP") // net/http quotes it, and it may echo a credential
	}
	if err != nil && timed.Err() != nil {
		return nil, fmt.Errorf("it did not answer within %s (request_timeout)", c.timeout)
	}
	if err != nil {
		return nil, err
	}
	return &Answer{Status: response.StatusCode, Header: response.Header, Body: body}, nil
}
