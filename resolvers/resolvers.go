// Package resolvers adapts the fields of the static curator API to the gateway.
package resolvers

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"qis/graph"
	"qis/internal/gateway"
)

// Static is the gateway.StaticAPI.
func Static(g *gateway.Gateway, schema *ast.Schema) graphql.ExecutableSchema {
	return graph.NewExecutableSchema(graph.Config{Schema: schema, Resolvers: root{g}})
}

type root struct{ gateway *gateway.Gateway }

func (r root) Query() graph.QueryResolver       { return queries(r) }
func (r root) Mutation() graph.MutationResolver { return mutations(r) }
func (r root) Qis() graph.QisResolver           { return overview(r) }

type (
	queries   root
	mutations root
	overview  root
)

func (queries) Qis(context.Context) (*graph.Qis, error) { return &graph.Qis{}, nil }

func (r mutations) QisCapture(ctx context.Context, name string) (*graph.QisSource, error) {
	source, err := r.gateway.Capture(ctx, name)
	if err != nil {
		return nil, err
	}
	return &graph.QisSource{Name: source.Name, Version: source.Version}, nil
}

func (r overview) Sources(ctx context.Context, _ *graph.Qis) (list []*graph.QisSource, _ error) {
	for _, source := range r.gateway.Catalog(ctx).Sources {
		list = append(list, &graph.QisSource{Name: source.Name, Version: source.Version})
	}
	return list, nil
}

func (r overview) Deltas(ctx context.Context, _ *graph.Qis, source *string) (list []*graph.QisDelta, _ error) {
	if source == nil {
		source = new("")
	}
	deltas, err := r.gateway.Deltas(ctx, *source, 0)
	for _, delta := range deltas {
		list = append(list, &graph.QisDelta{Source: delta.Source, Kind: string(delta.Kind), Element: delta.Element})
	}
	return list, err
}

func (r overview) Queries(ctx context.Context, _ *graph.Qis) (list []*graph.QisQuery, _ error) {
	for _, stored := range r.gateway.Queries(ctx) {
		list = append(list, &graph.QisQuery{Name: stored.Name, Status: string(stored.Grade)})
	}
	return list, nil
}
