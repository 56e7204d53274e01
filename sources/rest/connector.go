// Package rest is the connector for REST services. Each GET that gives a list of objects is a table.
//
// Package openapi reads a service's document, and endpoint works out from that and from qis.yaml how each list is asked for.
// Package client sends the requests, paging follows the pages, and shape reads their rows and learns from them.
package rest

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"qis/sources/rest/client"
	"qis/sources/rest/endpoint"
)

// Scheme goes before http or https in the URL of a service.
const Scheme = "rest+"

// Options are what qis.yaml says of a service.
type Options struct {
	// OpenAPI is the address or the path of the service's document, if it has one.
	OpenAPI   string
	Endpoints endpoint.Choice
	Client    client.Options
}

// Connector implements sources.Connector.
type Connector struct {
	client *client.Client
	choice endpoint.Choice
	// current is what the last capture found.
	current atomic.Pointer[capture]
	doubts  doubts
	// keptBytes counts what all moments hold.
	keptBytes atomic.Int64
	// fromZero has the paging.Service.FromZero of each list, by its origin.
	fromZero sync.Map

	// mutex is held during a check or a capture, and guards the rest.
	mutex sync.Mutex
	// document is nil for a service that has none.
	document *document
	// checked says that the last check has called for a capture, which then reads only what is in doubt.
	checked bool
	// retryAt is when the lists that could not be read are tried again. It is zero if there are none.
	retryAt    time.Time
	retryPause time.Duration
}

// New takes a URL with the Scheme.
func New(location string, options Options) (*Connector, error) {
	address, err := url.Parse(strings.TrimPrefix(location, Scheme))
	switch {
	case err != nil || address.Host == "":
		return nil, errors.New("the URL must be of the form rest+https://HOST/PATH, with its special characters percent-encoded")
	case options.OpenAPI == "" && len(options.Endpoints.Declared) == 0:
		return nil, errors.New("a REST service needs openapi, the address or path of its document, or endpoints in qis.yaml")
	case options.OpenAPI == "" && len(options.Endpoints.Include) > 0:
		return nil, errors.New("include chooses among the paths of a document, and there is no openapi")
	}
	if err := options.Endpoints.Check(); err != nil {
		return nil, err
	}
	c := &Connector{choice: options.Endpoints}
	c.client, err = client.New(address, options.Client)
	if err != nil {
		return nil, err
	}
	c.choice.Supplied = c.client.Supplies
	if options.OpenAPI != "" {
		c.document, err = newDocument(options.OpenAPI, c.client)
	}
	return c, err
}

// Fingerprint asks for the document, if that has not been done lately, and for no rows: only reads show a change in those.
func (c *Connector) Fingerprint(ctx context.Context) (string, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	doubted, moved := c.doubts.pending()
	changed := c.document != nil && c.document.check(ctx, moved)
	if err := c.client.Check(ctx); err != nil {
		return "", err
	}
	current := c.current.Load()
	c.checked = current != nil && (changed || doubted || c.retryIsDue())
	if current == nil || c.checked {
		return "changed", ctx.Err()
	}
	return current.fingerprint, ctx.Err()
}

func (c *Connector) retryIsDue() bool { return !c.retryAt.IsZero() && time.Now().After(c.retryAt) }

// Close implements sources.Connector.
func (c *Connector) Close() error {
	c.client.Close()
	return nil
}
