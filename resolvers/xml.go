package resolvers

import (
	"cmp"
	"context"

	"qis/catalog"
	"qis/graph"
	"qis/internal/service/curator"
	"qis/internal/service/curator/model"
	"qis/internal/service/curator/qisxml"
	"qis/query"
)

func (r overview) ExportQuery(ctx context.Context, _ *model.Qis, name string) (*string, error) {
	stored := r.gateway.Catalog(ctx).Query(name)
	if stored == nil {
		return nil, query.BadInput("there is no stored query %q", name)
	}
	if err := r.curator.Past(ctx).CheckQuery(stored); err != nil {
		return nil, err
	}
	text, err := qisxml.Export(stored)
	if err != nil {
		return nil, query.BadInput("%v", err)
	}
	return &text, nil
}

func (r mutations) QisImportQuery(ctx context.Context, xml string, name *string, revision *int, force bool) (*graph.QisQuery, error) {
	read, err := qisxml.Import(xml)
	if err != nil {
		return nil, query.BadInput("the XML cannot be imported: %v", err)
	}
	if read.Name = cmp.Or(given(name), read.Name); read.Name == "" {
		return nil, query.BadInput("the query needs a name: give one here, or in <info>")
	}
	if read.Params == nil {
		read.Params = map[string]catalog.ParamSpec{} // those of an earlier revision do not carry over
	}
	saved, err := r.curator.SaveQuery(ctx, curator.QueryEdit{
		Name: read.Name, SQL: read.SQL, Params: read.Params, Description: optional(read.Description), Author: optional(read.Author),
		Cache: &read.Cache, Refresh: &read.Refresh, Revision: revision,
	}, force)
	if err != nil {
		return nil, err
	}
	return queryOf(saved), nil
}
