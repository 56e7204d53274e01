package graphql

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"qis/catalog"
	"qis/sources"
)

const (
	maxSchemaBytes = 64 << 20
	captureTimeout = time.Minute
)

// errRefused is within the error of a query that a service has answered with errors alone.
var errRefused = errors.New("it answered with an error")

// readService asks first in the way that worked last, so that a check is one request.
func (c *Connector) readService(ctx context.Context) (catalog.ServiceSchema, error) {
	ctx, cancel := context.WithTimeout(ctx, captureTimeout)
	defer cancel()
	c.mutex.Lock()
	defer c.mutex.Unlock()

	var refused error
	if !c.plain {
		schema, err := c.readSubgraph(ctx)
		if !errors.Is(err, errRefused) {
			return schema, err
		}
		refused = err
	}
	sdl, isSubgraph, err := c.introspect(ctx)
	switch {
	case errors.Is(err, errRefused) && refused != nil:
		return catalog.ServiceSchema{}, sources.Unavailable.Errorf("its schema cannot be read. To _service %v; to introspection %v", refused, err)
	case errors.Is(err, errRefused):
		c.plain = false // a subgraph may refuse introspection
		return catalog.ServiceSchema{}, err
	case err != nil:
		return catalog.ServiceSchema{}, err
	}
	if c.plain = !isSubgraph; isSubgraph { // a fault in _service must not make it pass for a plain service
		return c.readSubgraph(ctx)
	}
	return catalog.ServiceSchema{Dialect: catalog.Plain, SDL: sdl}, nil
}

func (c *Connector) readSubgraph(ctx context.Context) (catalog.ServiceSchema, error) {
	var data struct {
		Service struct{ SDL string } `json:"_service"`
	}
	err := c.ask(ctx, "query SubgraphSchema{_service{sdl}}", &data)
	if err == nil && data.Service.SDL == "" {
		err = sources.Unavailable.Errorf("%w: its SDL is empty", errRefused)
	}
	return catalog.ServiceSchema{Dialect: catalog.Subgraph, SDL: data.Service.SDL}, err
}

// ask sends a query of qis's own, and takes nothing less than a whole answer.
func (c *Connector) ask(ctx context.Context, text string, data any) error {
	body, _ := json.Marshal(map[string]string{"query": text}) // it holds only text
	answered, err := c.call(ctx, &sources.ServiceRequest{Body: body, MaxBytes: maxSchemaBytes}, nil, true)
	if errors.Is(err, sources.ErrAnswerTooLarge) {
		return sources.Unavailable.Errorf("its schema is larger than %d MiB", maxSchemaBytes>>20)
	}
	if err != nil {
		return err
	}
	var answer struct {
		Data   json.RawMessage
		Errors []struct{ Message string }
	}
	err = json.Unmarshal(answered, &answer)
	switch {
	case err == nil && len(answer.Errors) > 0:
		return sources.Unavailable.Errorf("%w: %.200q", errRefused, answer.Errors[0].Message)
	case err == nil && answer.Data == nil:
		err = errors.New("it has neither data nor errors")
	case err == nil:
		err = json.Unmarshal(answer.Data, data)
	}
	if err != nil {
		return sources.Unavailable.Wrap(fmt.Errorf("its answer is not one of GraphQL: %w", err))
	}
	return nil
}
