package remote

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"qis/catalog"
	"qis/internal/panics"
	"qis/query"
	"qis/sources"
	"qis/sources/wire"
)

const schemaTimeout = 30 * time.Second

// login is one key, with the last schema that the site gave it.
type login struct {
	key, label string
	known      atomic.Pointer[edition]
}

type edition struct {
	version string
	schema  *wire.Schema
}

// refresh asks only for what has changed since the known version.
func (l *login) refresh(ctx context.Context, site *client) (*edition, error) {
	ctx, cancel := context.WithTimeout(ctx, schemaTimeout)
	defer cancel()
	known := l.known.Load()
	now, err := l.fetch(ctx, site, known)
	if errors.Is(err, errMismatch) && known != nil {
		now, err = l.fetch(ctx, site, nil)
	}
	if err == nil {
		l.known.Store(now)
	}
	return now, err
}

var errMismatch = errors.New("the site's answer holds no schema of the version that it names")

func (l *login) fetch(ctx context.Context, site *client, known *edition) (*edition, error) {
	parameters := url.Values{"source": {site.source}}
	if known != nil {
		parameters.Set("since", known.version)
	}
	body, err := site.ask(ctx, l.key, wire.SchemaRoute, parameters, nil, wire.MediaJSON)
	if err != nil {
		return nil, err
	}
	var answer wire.SchemaAnswer
	if err := decode(body, &answer); err != nil {
		return nil, err
	}
	switch {
	case known != nil && answer.Version == known.version:
		return known, nil
	case known != nil && answer.Delta != nil:
		answer.Schema = answer.Delta.Apply(known.schema)
		if answer.Schema.Version() != answer.Version {
			return nil, errMismatch
		}
	case answer.Schema == nil || slices.Contains(answer.Schema.Tables, nil):
		return nil, errMismatch
	}
	return &edition{answer.Version, answer.Schema}, nil
}

// survey is what all the keys see at one time.
type survey struct {
	fingerprint string
	schemas     []*wire.Schema
	// refused has an error for each key that the site no longer takes.
	refused []error
}

// survey goes on without a key that is refused, so that revoking one role's does not stop the others.
func (c *Connector) survey(ctx context.Context) (*survey, error) {
	editions, errs := make([]*edition, len(c.logins)), make([]error, len(c.logins))
	var asking panics.Group
	for i, l := range c.logins {
		asking.Go(func() { editions[i], errs[i] = l.refresh(ctx, c.site) })
	}
	asking.Wait()
	s, versions := &survey{}, make([]string, len(c.logins))
	for i, err := range errs {
		switch code := codeOf(err); {
		case err == nil:
			s.schemas = append(s.schemas, editions[i].schema)
			versions[i] = editions[i].version
		case code == query.Unauthenticated || code == query.Forbidden:
			s.refused = append(s.refused, fmt.Errorf("the site refuses %s: %w", c.logins[i].label, err))
		default:
			return nil, classify(ctx, err)
		}
	}
	if len(s.schemas) == 0 {
		return nil, sources.Denied.Wrap(errors.Join(s.refused...))
	}
	if slices.ContainsFunc(s.schemas, func(schema *wire.Schema) bool { return schema.Source != s.schemas[0].Source }) {
		return nil, sources.Invalid.Errorf("the keys see different sources, so end the URL with the name of one")
	}
	s.fingerprint = strings.Join(versions, " ")
	return s, nil
}

// Fingerprint implements sources.Connector.
func (c *Connector) Fingerprint(ctx context.Context) (string, error) {
	s, err := c.survey(ctx)
	if err != nil {
		return "", err
	}
	return s.fingerprint, nil
}

// Capture implements sources.Connector.
func (c *Connector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	s, err := c.survey(ctx)
	if err != nil {
		return nil, err
	}
	schema, ruled := unite(s.schemas)
	schema.Fingerprint = s.fingerprint
	for _, refusal := range s.refused {
		schema.Report(catalog.TableName{}, "%v", refusal)
	}
	if len(s.refused) > 0 && previous != nil {
		for _, table := range previous.Tables {
			if _, seen := ruled[table.Name]; !seen {
				schema.Report(table.Name, "table %s is kept as it was, until all the keys work", table.Name)
			}
		}
	}
	c.captured.Store(&capture{s.schemas[0].Source, ruled})
	return schema, nil
}
