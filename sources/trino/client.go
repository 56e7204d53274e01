package trino

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"qis/internal/panics"
	"qis/query/scalar"
)

// client speaks Trino's HTTP protocol itself, so that each value keeps the digits that the server sent.
type client struct {
	transport *http.Transport
	origin    string
	header    http.Header
}

func newClient(s *settings) *client {
	c := &client{origin: "http://" + s.address, transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: s.connectTimeout}).DialContext,
		TLSClientConfig: s.tls, TLSHandshakeTimeout: s.connectTimeout, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute,
	}}
	if s.tls != nil {
		c.origin = "https://" + s.address
	}
	c.header = http.Header{
		"X-Trino-User": {s.user}, "X-Trino-Source": {"qis"}, "X-Trino-Time-Zone": {"UTC"},
		"X-Trino-Client-Capabilities": {"PARAMETRIC_DATETIME"}, // or times are rounded to milliseconds
	}
	if s.isToken {
		c.header.Set("Authorization", "Bearer "+s.password)
	} else if s.password != "" {
		(&http.Request{Header: c.header}).SetBasicAuth(s.user, s.password)
	}
	return c
}

// page is one answer of the server. Any may have rows, and the last has no NextURI.
type page struct {
	ID      string
	NextURI string
	Columns []resultColumn
	Data    [][]json.RawMessage
	Error   *refusal
}

type resultColumn struct {
	Type          string
	TypeSignature signature
}

// query gives each page with columns to take, whose error it returns unchanged. A query that is left early is cancelled.
func (c *client) query(ctx context.Context, sql string, take func(*page) error) error {
	method, path := http.MethodPost, "/v1/statement"
	for {
		p, err := c.fetch(ctx, method, path, sql)
		switch {
		case err != nil:
			err = classify(ctx, err)
		case p.Error != nil:
			return classify(ctx, p.Error)
		case p.Columns != nil:
			err = take(p)
		}
		if err != nil && method == http.MethodGet {
			go panics.Run(nil, "the end of a Trino query", func() { c.cancel(context.WithoutCancel(ctx), path) })
		}
		if err != nil || p.NextURI == "" {
			return err
		}
		// Only the path is followed, so that the password goes to no host but the URL's.
		next, err := url.Parse(p.NextURI)
		if err != nil {
			return classify(ctx, err)
		}
		method, path, sql = http.MethodGet, next.RequestURI(), ""
	}
}

// rows runs a query whose columns are all text. A null is "".
func (c *client) rows(ctx context.Context, sql string) (rows [][]string, err error) {
	err = c.query(ctx, sql, func(p *page) error {
		for _, cells := range p.Data {
			row := make([]string, len(cells))
			for i, cell := range cells {
				if !isNull(cell) {
					row[i] = string(unquote(cell))
				}
			}
			rows = append(rows, row)
		}
		return nil
	})
	return rows, err
}

func (c *client) fetch(ctx context.Context, method, path, body string) (*page, error) {
	retries := newRetries(method)
	for {
		answer, err := c.send(ctx, method, path, body)
		if err != nil {
			return nil, err
		}
		pause, again := retries.after(answer)
		if !again {
			return c.pageOf(answer)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *client) pageOf(answer reply) (*page, error) {
	if answer.status != http.StatusOK {
		return nil, fmt.Errorf("%s answered %d %s: %s", c.origin, answer.status, http.StatusText(answer.status), scalar.Excerpt(string(answer.body)))
	}
	p := &page{}
	if json.Unmarshal(answer.body, p) != nil || p.ID == "" {
		return nil, fmt.Errorf("%s does not answer as Trino does: %s", c.origin, scalar.Excerpt(string(answer.body)))
	}
	return p, nil
}

func (c *client) cancel(ctx context.Context, path string) {
	ctx, stop := context.WithTimeout(ctx, 10*time.Second)
	defer stop()
	_, _ = c.send(ctx, http.MethodDelete, path, "") // failing that, the server gives up on a client that stops asking
}

// reply is an answer over HTTP, which may be that of a proxy.
type reply struct {
	status     int
	retryAfter string
	body       []byte
}

func (c *client) send(ctx context.Context, method, path, body string) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.origin+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header = c.header
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	answer := reply{status: response.StatusCode, retryAfter: response.Header.Get("Retry-After")}
	answer.body, err = io.ReadAll(response.Body)
	return answer, err
}
