// Package resolvers adapts the fields of the static curator API to the services.
package resolvers

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"qis/graph"
	"qis/internal/gateway"
	"qis/internal/service/auth"
	"qis/internal/service/boards"
	"qis/internal/service/continual"
	"qis/internal/service/curator"
	"qis/internal/service/curator/model"
	"qis/internal/service/ontology"
)

// Services are what the API serves beside the gateway. They are built on it, and so are
// set after it has opened, before the first request.
type Services struct {
	Auth      *auth.Authenticator
	Continual *continual.Service
	Boards    *boards.Service
	Ontology  *ontology.Service
	// Sources is nil where the catalog is only read.
	Sources SourceAdmin

	gateway *gateway.Gateway
	curator *curator.Service
}

// Attach sets the gateway, and gives the curator's service that it makes for it.
func (s *Services) Attach(g *gateway.Gateway) *curator.Service {
	s.gateway = g
	s.curator = curator.New(g)
	return s.curator
}

// Static is what a gateway.Config needs to execute the API.
func (s *Services) Static(schema *ast.Schema) graphql.ExecutableSchema {
	return graph.NewExecutableSchema(graph.Config{Schema: schema, Resolvers: root{s}})
}

type root struct{ *Services }

func (r root) Query() graph.QueryResolver               { return queries(r) }
func (r root) Mutation() graph.MutationResolver         { return mutations(r) }
func (r root) Subscription() graph.SubscriptionResolver { return subscriptions(r) }
func (r root) Qis() graph.QisResolver                   { return overview(r) }
func (r root) QisSource() graph.QisSourceResolver       { return sourceFields(r) }
func (r root) QisQuery() graph.QisQueryResolver         { return queryFields(r) }

type (
	queries       root
	mutations     root
	subscriptions root
	overview      root
	sourceFields  root
	queryFields   root
)

func (r queries) Qis(ctx context.Context) (*model.Qis, error) {
	return &model.Qis{Version: r.gateway.Catalog(ctx).Version}, nil
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func pointers[T any](items []T) []*T { return each(items, func(item T) *T { return &item }) }

// optional is null for the zero value.
func optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// given is the zero value for null.
func given[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}
