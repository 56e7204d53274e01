// Package files is the connector for data files. Each version of a file, or of a folder of them,
// is loaded once into a SQLite file, which then answers the queries. Package format reads a file as tables
// of text cells, and package infer gives them types.
package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"qis/catalog"
	"qis/internal/panics"
	"qis/sources"
)

// Connector serves a data file, or the data files of a folder.
type Connector struct {
	location string
	settings *settings

	// capturing is held by Capture and Close, and guards the next two fields.
	capturing sync.Mutex
	workspace *workspace
	// refused holds the faults of files by name, so that a bad file is read only once a version.
	refused map[string]refusal

	mu          sync.RWMutex
	current     *loadedCopy
	fingerprint string
	// answers are those that the last capture was given.
	answers []catalog.Answer
	closed  bool

	retiring sync.WaitGroup
}

var _ sources.Connector = (*Connector)(nil)

var errClosed = sources.Unavailable.Errorf("the source is closed")

// New makes a connector for the path of a file or folder. It does no I/O.
func New(location string, options Options) (*Connector, error) {
	switch {
	case location == "":
		return nil, errors.New("the path of the data file is empty")
	case strings.Contains(location, "://"):
		return nil, errors.New("a data file must be given by its path, not by an address")
	}
	checked, err := options.check()
	if err != nil {
		return nil, err
	}
	return &Connector{location: location, settings: checked}, nil
}

func (c *Connector) list() (listing, error) {
	found, err := list(c.location)
	if err != nil {
		return found, sources.Unavailable.Errorf("%s: %w", c.location, err)
	}
	return found, nil
}

// Fingerprint covers the names, sizes and times of the files.
func (c *Connector) Fingerprint(context.Context) (string, error) {
	found, err := c.list()
	if err != nil {
		return "", err
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	return found.fingerprint(c.answers), nil
}

// Capture loads the files that have changed, and serves the result. If it fails, what was served still is.
func (c *Connector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	c.capturing.Lock()
	defer c.capturing.Unlock()
	if c.closed {
		return nil, errClosed
	}
	found, err := c.list()
	if err != nil {
		return nil, err
	}
	previous = cmp.Or(previous, &catalog.Schema{})
	c.mu.Lock()
	c.answers = previous.Answers
	c.mu.Unlock()
	next, problems, err := c.refresh(ctx, found, previous)
	if ctx.Err() != nil && err != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, sources.Unavailable.Wrap(err)
	}
	schema := &catalog.Schema{Fingerprint: found.fingerprint(previous.Answers), Problems: problems, PassedOver: found.passedOver, Copied: true}
	next.manifest.describe(schema)
	c.settings.reportUnmatched(next.manifest, schema)
	c.serve(next, schema.Fingerprint)
	return schema, nil
}

// refresh returns a copy that holds the last good version of each file.
func (c *Connector) refresh(ctx context.Context, found listing, previous *catalog.Schema) (*loadedCopy, []catalog.Problem, error) {
	if c.workspace == nil {
		opened, err := openWorkspace(c.location, c.settings)
		if err != nil {
			return nil, nil, fmt.Errorf("making a folder for the loaded copy of %s: %w", c.location, err)
		}
		c.workspace = opened
	}
	base := c.current
	if base == nil {
		base = c.workspace.adopt(ctx)
	}
	r := &reload{settings: c.settings, workspace: c.workspace, previous: previous, base: base, refusedBefore: c.refused}
	next, err := r.run(ctx, found)
	c.refused = r.refused
	if base != c.current && base != next {
		c.retire(base)
	}
	return next, r.problems, err
}

func (c *Connector) serve(next *loadedCopy, fingerprint string) {
	c.mu.Lock()
	old := c.current
	c.current, c.fingerprint, c.closed = next, fingerprint, next == nil
	c.mu.Unlock()
	if old != next {
		c.retire(old)
	}
}

// retire deletes a copy once the statements that run on it have finished.
func (c *Connector) retire(old *loadedCopy) {
	if old == nil {
		return
	}
	c.retiring.Go(func() {
		old.users.Wait()
		err := panics.Catch(c.settings.Log, "deleting a loaded copy", old.discard)
		if err != nil {
			c.settings.Log.Warn("cannot delete a loaded copy", "error", err)
		}
	})
}

// Close waits for running statements, and deletes all but the copy that CacheDir keeps.
func (c *Connector) Close() error {
	c.capturing.Lock()
	defer c.capturing.Unlock()
	c.serve(nil, "")
	c.retiring.Wait()
	opened := c.workspace
	c.workspace = nil
	if opened == nil {
		return nil
	}
	return opened.close()
}
