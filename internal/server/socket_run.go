package server

import (
	"context"
	"net/http"
	"time"

	"qis/internal/engine/access"
	"qis/internal/gateway"
	"qis/internal/panics"
	"qis/query"
)

// maxOperations bounds what one socket runs at once.
const maxOperations = 256

func (c *socket) subscribe(ctx context.Context, received message) {
	if c.options == nil {
		c.close(closeUninitialized, "Unauthorized")
		return
	}
	request, refused := received.request(*c.options)
	if refused != nil {
		c.close(closeBadMessage, refused.message)
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	id := received.ID
	if c.forbidden {
		return
	}
	if c.operations[id] != nil {
		c.close(closeDuplicateID, "Subscriber for "+id+" already exists")
		return
	}
	v := visit{ResponseWriter: c.visit.ResponseWriter, id: c.visit.id, route: c.visit.route, span: c.visit.span, address: c.visit.address, caller: c.visit.caller}
	v.started = time.Now()
	v.operation = request.OperationName
	v.limits = c.server.gateway.Limits(v.caller.Role)
	closeStream, err := c.admit(&v)
	if err != nil {
		v.code, v.message = err.Code, err.Message
		c.logOperation(ctx, &v)
		c.send(id, "error", marshal(refusalOf(err).errors()))
		return
	}
	ctx, cancel := context.WithCancel(access.With(ctx, v.caller))
	c.operations[id] = func() {
		cancel()
		closeStream() // at once, since the client may start another in its place
	}
	c.workers.Go(func() {
		defer closeStream()
		panics.Run(c.server.log, "an operation on a socket", func() {
			c.run(ctx, id, request, &v)
			c.logOperation(ctx, &v)
		})
	})
}

func (c *socket) admit(v *visit) (closeStream func(), err *query.Error) {
	if len(c.operations) >= maxOperations {
		return nil, query.Errorf(query.LimitExceeded, "a socket runs at most %d operations at once", maxOperations)
	}
	if _, err := c.server.checkRate(v); err != nil {
		return nil, err
	}
	return c.server.openStream(v, "websocket")
}

func (c *socket) logOperation(ctx context.Context, v *visit) {
	took := time.Since(v.started)
	if level := v.level(took); c.server.log.Enabled(ctx, level) {
		c.server.log.LogAttrs(ctx, level, "operation on a socket", v.logged(http.MethodGet, took)...)
	}
}

func (m message) request(options gateway.Options) (gateway.Request, *refusal) {
	if m.ID == "" || m.Payload == nil {
		return gateway.Request{}, badRequest("subscribe needs an id and a payload")
	}
	var given parameters
	if refused := decode("payload", m.Payload, &given); refused != nil {
		return gateway.Request{}, refused
	}
	return given.request(options)
}

func (c *socket) run(ctx context.Context, id string, request gateway.Request, v *visit) {
	defer func() {
		if failed := c.server.recovered(ctx, recover()); failed != nil {
			c.report(ctx, id, "error", marshal(failed.errors()))
		}
	}()
	for response := range c.server.gateway.Subscribe(ctx, request) {
		v.note(response)
		if response.Data == nil {
			c.report(ctx, id, "error", marshal(response.Errors))
		} else {
			c.report(ctx, id, "next", response.JSON())
		}
		response.Release()
	}
	c.report(ctx, id, "complete", nil)
}

// report sends a message of an operation unless that has ended, since its id may then be another's.
func (c *socket) report(operation context.Context, id, kind string, payload []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if operation.Err() != nil {
		return
	}
	if kind != "next" {
		c.forget(id)
	}
	c.send(id, kind, payload)
}

// forget ends an operation and frees its id. The caller holds the mutex.
func (c *socket) forget(id string) {
	if cancel := c.operations[id]; cancel != nil {
		cancel()
		delete(c.operations, id)
	}
}
