package server

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"qis/internal/engine/access"
	"qis/query"
)

// maxInit bounds a message from a client that has not logged in yet.
const maxInit = 64 << 10

// initialize logs the client in.
func (c *socket) initialize(ctx context.Context, payload json.RawMessage) {
	if c.options != nil {
		c.close(closeSecondInit, "Too many initialisation requests")
		return
	}
	if refused := c.takeHeaders(payload); refused != nil {
		c.close(closeBadMessage, refused.message)
		return
	}
	options, refused := readOptions(&c.header, false)
	if refused != nil {
		c.close(closeBadMessage, refused.message)
		return
	}
	credentials := c.credentials.With(c.header)
	if err := c.server.logIn(ctx, c.visit, credentials); err != nil {
		c.forbid(err)
		return
	}
	c.deadline.Stop()
	c.options = &options
	c.conn.SetReadLimit(int64(c.visit.limits.Body))
	c.send("", "connection_ack", nil)
	c.server.watchLogin(access.With(ctx, c.visit.caller), &c.workers, credentials, c.forbid)
}

// takeHeaders reads them from the payload, or its member "headers", since a browser can set none on a socket.
func (c *socket) takeHeaders(payload json.RawMessage) *refusal {
	var given object
	if payload != nil {
		if refused := decode("payload", payload, &given); refused != nil {
			return refused
		}
	}
	nested, _ := given["headers"].(map[string]any)
	for _, headers := range []object{given, nested} {
		// Names that differ only in case are one header given twice, as they would be over HTTP.
		read := http.Header{}
		for name, value := range headers {
			if text, isText := value.(string); isText {
				read.Add(name, text)
			} else if value != nil {
				read.Add(name, string(marshal(value)))
			}
		}
		for name, values := range read {
			slices.Sort(values)
			c.header[name] = slices.Compact(values)
		}
	}
	return nil
}

// forbid closes with the code on which clients connect again, and so ask for a new token.
// The operations end first, since a client can make the closing slow.
func (c *socket) forbid(why *query.Error) {
	c.mutex.Lock()
	c.forbidden = true
	for id := range c.operations {
		c.forget(id)
	}
	c.mutex.Unlock()
	c.close(closeForbidden, why.Message)
}
