// Package download serves a file at an http(s) address: it keeps a copy on disk, which another connector reads.
package download

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"qis/catalog"
	"qis/query"
	"qis/sources"
)

// DefaultTimeout bounds a download where Options do not.
const DefaultTimeout = 5 * time.Minute

// Options says where a download is kept, how it is bounded, and what reads it.
type Options struct {
	// Folder keeps the copy between runs. Empty means a temporary folder that Close removes.
	Folder  string
	MaxSize int64
	Timeout time.Duration
	// Progress is told how far a long download has come, and "" when it ends. It may be nil.
	Progress func(status string)
	// Open makes the connector of the copy, once there is one. Each new version replaces the file at that path.
	Open func(path string) (sources.Connector, error)
}

// Connector is the source at an address.
type Connector struct {
	options Options
	address *url.URL
	// shown is the address less its password and query, either of which may be a secret.
	shown  string
	reader atomic.Pointer[reader]

	// fetching guards the rest.
	fetching  sync.Mutex
	temporary string
	closed    bool
	// restUntil puts off the next check of a server that sends the whole file each time.
	restUntil time.Time
	// foundChange is when Fingerprint last downloaded a new version, which the capture that follows need not ask for again.
	foundChange time.Time
}

type reader struct {
	sources.Connector
	path string
}

var _ sources.Connector = (*Connector)(nil)

// New does no I/O.
func New(address string, options Options) (*Connector, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, errors.New("the address must be like https://HOST/PATH, with any / # ? or % in a password percent-encoded")
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	shown := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}
	return &Connector{options: options, address: parsed, shown: shown.String()}, nil
}

// Fingerprint asks the server whether the file has changed, and downloads it if so.
func (c *Connector) Fingerprint(ctx context.Context) (string, error) {
	c.fetching.Lock()
	defer c.fetching.Unlock()
	if time.Now().After(c.restUntil) {
		if changed, err := c.refresh(ctx); err != nil {
			return "", err
		} else if changed {
			c.foundChange = time.Now()
		}
	}
	fingerprint, err := c.reader.Load().Fingerprint(ctx)
	return fingerprint, c.explain(err)
}

// Capture implements sources.Connector.
func (c *Connector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	c.fetching.Lock()
	defer c.fetching.Unlock()
	if time.Since(c.foundChange) > time.Second {
		if _, err := c.refresh(ctx); err != nil {
			return nil, err
		}
	}
	c.foundChange = time.Time{}
	schema, err := c.reader.Load().Capture(ctx, previous)
	if err != nil {
		return nil, c.explain(err)
	}
	schema.Copied = true
	return schema, nil
}

// refresh brings the copy up to date, and sees to it that it has a reader.
func (c *Connector) refresh(ctx context.Context) (changed bool, err error) {
	c.restUntil = time.Time{}
	path, changed, err := c.fetch(ctx)
	if err == nil && c.reader.Load() == nil {
		var opened sources.Connector
		if opened, err = c.options.Open(path); err == nil {
			c.reader.Store(&reader{opened, path})
		}
	}
	switch {
	case err == nil:
		return changed, nil
	case ctx.Err() != nil:
		return false, ctx.Err()
	}
	c.restUntil = time.Time{}
	return false, sources.Unavailable.Errorf("%s: %w", c.shown, err)
}

// explain names the address where the reader names the copy.
func (c *Connector) explain(err error) error {
	if failure := sources.FailureOf(err); failure != 0 {
		return failure.Wrap(errors.New(strings.ReplaceAll(err.Error(), c.reader.Load().path, c.shown)))
	}
	return err
}

// Compile implements sources.Connector.
func (c *Connector) Compile(tree query.Node, columns []query.Ref, fingerprint string) (sources.Statement, error) {
	current := c.reader.Load()
	if current == nil {
		return nil, sources.Unavailable.Errorf("%s has not been downloaded", c.shown)
	}
	return current.Compile(tree, columns, fingerprint)
}

// Close implements sources.Connector.
func (c *Connector) Close() (err error) {
	c.fetching.Lock()
	defer c.fetching.Unlock()
	c.closed = true
	if current := c.reader.Load(); current != nil {
		err = current.Close()
	}
	return errors.Join(err, os.RemoveAll(c.temporary))
}
