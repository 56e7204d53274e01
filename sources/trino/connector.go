// Package trino is the connector for Trino, which runs joins and aggregates that outgrow one gateway.
package trino

import (
	"fmt"

	"qis/sources"
)

// Connector reads some schemas, of any catalogs, of one server.
type Connector struct {
	client *client
	scope  scope
}

var _ sources.Connector = (*Connector)(nil)

// New is the connector for a trino:// URL. With no schemas, it reads all that lies under the URL's path.
func New(url string, schemas []string) (*Connector, error) {
	settings, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("the Trino URL is not valid: %w", err)
	}
	scope, err := newScope(settings, schemas)
	if err != nil {
		return nil, err
	}
	return &Connector{newClient(settings), scope}, nil
}

// Close lets running statements finish.
func (c *Connector) Close() error {
	c.client.transport.CloseIdleConnections()
	return nil
}
