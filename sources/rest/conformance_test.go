package rest_test

import (
	"context"
	"net/url"
	"testing"

	"qis/catalog"
	"qis/internal/testkit/resttest"
	"qis/sources/rest"
	"qis/sources/rest/endpoint"
	"qis/sources/sourcetest"
)

// late makes its connector at the first capture, when the tables are known whose filters it is to declare.
type late struct {
	*rest.Connector
	server  *resttest.Server
	options rest.Options
}

func (l *late) Capture(ctx context.Context, previous *catalog.Schema) (schema *catalog.Schema, err error) {
	if l.Connector == nil {
		if l.Connector, err = rest.New(rest.Scheme+l.server.URL, l.options); err != nil {
			return nil, err
		}
	}
	return l.Connector.Capture(ctx, previous)
}

func (l *late) Close() error {
	if l.Connector == nil {
		return nil
	}
	return l.Connector.Close()
}

func TestConformance(t *testing.T) {
	for i, style := range resttest.Styles {
		t.Run(string(style), func(t *testing.T) {
			t.Parallel()
			sourcetest.Run(t, func(t *testing.T) sourcetest.Source {
				server := resttest.New(t, style)
				c := &late{server: server, options: rest.Options{OpenAPI: server.Document}}
				write := func(table sourcetest.Table) {
					server.Write(table)
					declared := endpoint.Declared{Name: table.Name, Path: "/" + url.PathEscape(table.Name), Key: table.Key, Filters: map[string]endpoint.Filter{}}
					for _, column := range table.Columns {
						declared.Filters[column.Name] = endpoint.Filter{Parameter: column.Name, Most: 1 + i%3}
					}
					c.options.Endpoints.Declared = append(c.options.Endpoints.Declared, declared)
				}
				return sourcetest.Source{Connector: c, Write: write, Drop: server.Drop, NoForeignKeys: true, CannotHold: []string{"Infinity", "-Infinity"}}
			})
		})
	}
}
