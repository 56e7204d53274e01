// Package graphql is the connector for GraphQL services: a subgraph or a plain service at an address, or a supergraph file.
package graphql

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qis/catalog"
	"qis/query"
	"qis/sources"
	"qis/sources/webclient"
)

// Options are what qis.yaml says of how a service is asked.
type Options struct {
	// Headers go with every request. Forward names those of a client's that go with its requests.
	Headers map[string]string
	Forward []string
	// Subscriptions is the address for them, if that is not the service's own.
	Subscriptions string
	// SchemaOnly lets a file hold the SDL of one service, which can be captured and not asked.
	SchemaOnly bool
}

// Connector implements sources.Service.
type Connector struct {
	Options
	// One of address and path is set.
	address   *url.URL
	path      string
	transport *http.Transport
	// addresses holds those of a supergraph's subgraphs, once they have been parsed.
	addresses sync.Map

	mutex sync.Mutex
	// plain says that the service was no subgraph when it was last read.
	plain bool
}

// Scheme goes before http or https in the URL of a service.
const Scheme = "graphql+"

// IsFile reports whether a path is that of a schema.
func IsFile(path string) bool {
	return slices.Contains([]string{".graphql", ".graphqls", ".gql"}, strings.ToLower(filepath.Ext(path)))
}

// New takes a URL with the Scheme, or the path of a file.
func New(location string, options Options) (*Connector, error) {
	c := &Connector{Options: options, transport: webclient.NewTransport()}
	if err := webclient.CheckHeaders(options.Headers, options.Forward); err != nil {
		return nil, err
	}
	c.Forward = query.Map(options.Forward, http.CanonicalHeaderKey)
	rest, isAddress := strings.CutPrefix(location, Scheme)
	if !isAddress {
		c.path = location
		return c, nil
	}
	var err error
	if c.address, err = url.Parse(rest); err != nil || c.address.Host == "" {
		return nil, errors.New("the URL must be of the form graphql+https://HOST/PATH, with its special characters percent-encoded")
	}
	return c, nil
}

// Fingerprint has to read the whole schema, since GraphQL has nothing cheaper.
func (c *Connector) Fingerprint(ctx context.Context) (string, error) {
	schema, err := c.Capture(ctx, nil)
	if err != nil {
		return "", err
	}
	return schema.Fingerprint, nil
}

// Capture implements sources.Connector.
func (c *Connector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	var found catalog.ServiceSchema
	var err error
	if c.path != "" {
		found, err = c.readFile(previous)
	} else {
		found, err = c.readService(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &catalog.Schema{Fingerprint: fmt.Sprintf("%x", sha256.Sum256([]byte(found.SDL))), Service: &found, Costly: true}, nil
}

var joinGraph = regexp.MustCompile(`\benum\s+join__Graph\b`)

func (c *Connector) readFile(previous *catalog.Schema) (catalog.ServiceSchema, error) {
	text, err := os.ReadFile(c.path)
	schema := catalog.ServiceSchema{Dialect: catalog.Supergraph, SDL: string(text)}
	switch {
	case err != nil:
		return schema, sources.Unavailable.Wrap(err)
	case joinGraph.Match(text):
	case !c.SchemaOnly:
		return schema, sources.Unavailable.Errorf("%s is not a composed supergraph, and so has no addresses: give a service as graphql+https://HOST/PATH", c.path)
	case previous != nil && previous.Service != nil && previous.Service.Dialect == catalog.Plain:
		schema.Dialect = catalog.Plain
	default:
		schema.Dialect = catalog.Subgraph
	}
	return schema, nil
}

// Compile implements sources.Connector. No tree can read a service.
func (c *Connector) Compile(query.Node, []query.Ref, string) (sources.Statement, error) {
	return nil, sources.ErrDeclined
}

// Forwarded implements sources.Service.
func (c *Connector) Forwarded() []string { return c.Forward }

// Close implements sources.Connector.
func (c *Connector) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}
