package rest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"qis/catalog"
	"qis/query"
	"qis/sources"
	"qis/sources/rest/endpoint"
	"qis/sources/rest/openapi"
	"qis/sources/rest/shape"
)

// capture is the service as one capture found it. It is immutable.
type capture struct {
	fingerprint string
	lists       []*list
	tables      map[string]*table
	schema      *catalog.Schema
}

// list is nil if the capture has none of the origin. A nil capture has none at all.
func (c *capture) list(origin string) *list {
	if c == nil {
		return nil
	}
	i := slices.IndexFunc(c.lists, func(l *list) bool { return l.origin == origin })
	if i < 0 {
		return nil
	}
	return c.lists[i]
}

// Capture reads the document, and the first page of each list that the document does not describe or that is in doubt.
func (c *Connector) Capture(ctx context.Context, previous *catalog.Schema) (*catalog.Schema, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	thorough := !c.checked
	c.checked = false
	previous = cmp.Or(previous, &catalog.Schema{})

	operations, err := c.operations(ctx, thorough)
	if err != nil {
		return nil, err
	}
	endpoints, unused := c.choice.Endpoints(operations)
	lists := c.survey(ctx, endpoints, previous, thorough)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	next := build(lists, previous)
	if len(next.tables) == 0 {
		for _, l := range lists {
			if errors.Is(l.trouble, sources.ErrNotSent) || sources.FailureOf(l.trouble) == sources.Denied {
				return nil, l.trouble
			}
		}
	}
	for _, include := range unused {
		next.schema.Report(catalog.TableName{}, "include: %s matches no GET that gives a list of objects", include)
	}
	if c.document != nil && c.document.problem() != nil {
		next.schema.Report(catalog.TableName{}, "%v; the last version is in use", c.document.problem())
	}
	next.fingerprint = digestOf([]any{next.schema.Tables, next.schema.Problems, query.Map(lists, func(l *list) *shape.Shape { return l.row })})
	next.schema.Fingerprint = next.fingerprint
	c.current.Store(next)
	return next.schema, nil
}

func digestOf(value any) string {
	text, _ := json.Marshal(value) // it is only ever plain data
	return fmt.Sprintf("%.16x", sha256.Sum256(text))
}

func (c *Connector) operations(ctx context.Context, fetch bool) ([]openapi.Operation, error) {
	if c.document == nil {
		return nil, nil
	}
	if fetch {
		c.document.fetch(ctx)
	}
	err := c.document.parse(ctx, c.choice.Wants)
	return c.document.operations, err
}

// survey brings what is known of each list up to date.
func (c *Connector) survey(ctx context.Context, endpoints []*endpoint.Endpoint, previous *catalog.Schema, thorough bool) []*list {
	doubts := c.doubts.take()
	retrying := c.retryIsDue()
	last := c.current.Load()
	notes := map[string]string{}
	for _, table := range previous.Tables {
		notes[table.Origin] = table.Reading
	}
	var lists []*list
	var unreachable error
	for _, e := range endpoints {
		l := newList(e, lists)
		lists = append(lists, l)
		if e.Refusal != nil {
			continue
		}
		earlier := last.list(l.origin)
		if earlier != nil {
			l.recall(earlier.note())
			l.trouble = earlier.trouble
		}
		l.recall(notes[l.origin])
		doubt, doubted := doubts[l.origin]
		due := doubted || l.isLearned() && (thorough || earlier == nil) || (thorough || retrying) && l.isUnsettled()
		switch {
		case !due:
		case unreachable != nil:
			l.trouble = unreachable
		default:
			c.learn(ctx, l, doubt)
			if errors.Is(l.trouble, sources.ErrNotSent) {
				unreachable = l.trouble
			}
		}
	}
	c.scheduleRetry(slices.ContainsFunc(lists, (*list).isUnsettled), retrying)
	return lists
}

func (c *Connector) scheduleRetry(needed, retried bool) {
	const firstPause, longestPause = 2 * time.Second, 10 * time.Minute
	switch {
	case !needed:
		c.retryAt = time.Time{}
		c.retryPause = 0
	case retried || c.retryAt.IsZero():
		c.retryPause = min(max(2*c.retryPause, firstPause), longestPause)
		c.retryAt = time.Now().Add(c.retryPause)
	}
}
