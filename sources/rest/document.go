package rest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"qis/sources"
	"qis/sources/rest/client"
	"qis/sources/rest/openapi"
)

// document keeps a service's OpenAPI document up to date.
type document struct {
	client *client.Client
	// location has no scheme where it is a file's.
	location *url.URL

	// text is set from when a new version is fetched until it is parsed. digest is that of the last fetched.
	text   []byte
	digest [sha256.Size]byte
	// operations are those of the last version that could be parsed.
	operations []openapi.Operation
	parsed     bool
	// incomplete says that a file which it refers to could not be read.
	incomplete bool
	// fetchErr and parseErr say why those are not of the latest version.
	fetchErr, parseErr error
	restUntil          time.Time
}

func newDocument(location string, c *client.Client) (*document, error) {
	if !strings.HasPrefix(location, "http://") && !strings.HasPrefix(location, "https://") {
		path, err := filepath.Abs(location)
		return &document{client: c, location: &url.URL{Path: filepath.ToSlash(path)}}, err
	}
	address, err := url.Parse(location)
	if err != nil || address.Host == "" {
		return nil, errors.New("openapi is not a valid address: percent-encode its special characters")
	}
	return &document{client: c, location: address}, nil
}

// check reports whether a capture would find the document changed. Unless it is urgent, it lets the server rest.
func (d *document) check(ctx context.Context, urgent bool) bool {
	const patience = 10 * time.Second // less than a check has, so that a slow document does not put the service down
	if urgent || time.Now().After(d.restUntil) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		failed := d.fetchErr != nil
		d.fetch(ctx)
		if failed != (d.fetchErr != nil) {
			return true
		}
	}
	return d.text != nil
}

func (d *document) fetch(ctx context.Context) {
	started := time.Now()
	text, cheap, err := d.read(ctx, d.location)
	d.fetchErr = err
	if err != nil {
		return
	}
	d.restUntil = time.Time{}
	if !cheap {
		const restFactor, restPerByte, longestRest = 50, 10 * time.Microsecond, 10 * time.Minute
		rest := max(restFactor*time.Since(started), restPerByte*time.Duration(len(text)))
		d.restUntil = started.Add(min(rest, longestRest))
	}
	if digest := sha256.Sum256(text); digest != d.digest || d.incomplete {
		d.digest = digest
		d.text = text
	}
}

// read gives the document, or a file that it refers to. cheap says that the server can tell when it has not changed.
func (d *document) read(ctx context.Context, location *url.URL) (text []byte, cheap bool, err error) {
	if d.location.Scheme == "" && location.Scheme == "" && location.Host == "" {
		text, err = d.readFile(filepath.FromSlash(location.Path))
		return text, len(text) < 1<<20, err
	}
	if !client.SameOrigin(d.location, location) && !d.client.IsHome(location) {
		return nil, false, errors.New("a $ref may lead only to the origin of the document or of the service")
	}
	answer, err := d.client.Get(ctx, location)
	if err != nil {
		return nil, false, err
	}
	return answer.Body, answer.IsKept(), nil
}

func (d *document) readFile(path string) ([]byte, error) {
	own := filepath.FromSlash(d.location.Path)
	open := os.Open
	if path != own {
		open = func(path string) (*os.File, error) {
			within, err := filepath.Rel(filepath.Dir(own), path)
			if err != nil || !filepath.IsLocal(within) {
				return nil, errors.New("a $ref may lead only to a file under the document's folder")
			}
			return os.OpenInRoot(filepath.Dir(own), within)
		}
	}
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, client.MaxBody+1))
	if len(text) > client.MaxBody {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", client.MaxBody>>20)
	}
	return text, err
}

// parse reads the version that was last fetched, if it is new. It fails only while no version has been read.
func (d *document) parse(ctx context.Context, wanted func(path string) bool) error {
	if d.text != nil {
		d.incomplete = false
		location := *d.location
		location.User = nil // the library's messages show it
		location.RawQuery = ""
		operations, err := openapi.Document{Text: d.text, Location: &location, Read: d.referred(ctx)}.Operations(wanted)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		d.text = nil
		d.parseErr = err
		if err == nil {
			d.operations = operations
			d.parsed = true
		}
	}
	if !d.parsed {
		return sources.Unavailable.Wrap(d.problem())
	}
	return nil
}

// referred reads each file once.
func (d *document) referred(ctx context.Context) func(*url.URL) ([]byte, error) {
	type result struct {
		text []byte
		err  error
	}
	results := map[string]result{}
	return func(location *url.URL) ([]byte, error) {
		found, known := results[location.String()]
		if !known {
			found.text, _, found.err = d.read(ctx, location)
			results[location.String()] = found
			d.incomplete = d.incomplete || sources.FailureOf(found.err) != 0 && !errors.Is(found.err, client.ErrNotFound)
		}
		return found.text, found.err
	}
}

// problem is nil while the latest version is in use.
func (d *document) problem() error {
	err := d.fetchErr
	if err == nil {
		err = d.parseErr
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("its OpenAPI document cannot be read: %w", err)
}
