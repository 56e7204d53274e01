package resolvers

import (
	"context"

	"qis/catalog"
	"qis/graph"
	"qis/internal/service/curator/model"
)

func (r overview) TablesAt(ctx context.Context, _ *model.Qis, name string, version int) ([]*graph.QisTable, error) {
	c, err := r.curator.CatalogAt(ctx, version)
	if err != nil {
		return nil, err
	}
	source := c.Source(name)
	if source == nil {
		// A source that came later had no tables, but a name that none has is a mistake.
		_, err := root(r).source(name, nil)
		return []*graph.QisTable{}, err
	}
	return each(source.Tables, func(table *catalog.Table) *graph.QisTable { return tableOf(c, source, table) }), nil
}

type viewFields root

func (r root) QisView() graph.QisViewResolver { return viewFields(r) }

func (r viewFields) Table(ctx context.Context, view *graph.QisView) (*graph.QisTable, error) {
	c := r.gateway.Catalog(ctx)
	table := c.View(view.Name)
	if table == nil {
		return nil, nil
	}
	return tableOf(c, c.Source(catalog.ViewSource), table), nil
}

func supersededFields(column *catalog.Column) (names []string) {
	for _, field := range column.Fields {
		if field.Name != column.Current().Name && !field.Retired {
			names = append(names, field.Name)
		}
	}
	return names
}

func argumentsOf(c *catalog.Catalog, table *catalog.Table) (arguments []*graph.QisTableArgument) {
	for _, input := range table.Def.Inputs {
		if published := table.ArgumentAt(input.Name, c.Version); published != nil {
			arguments = append(arguments, &graph.QisTableArgument{
				Name: input.Name, Field: published.Published, Type: published.Type.String(), Required: !input.Optional,
			})
		}
	}
	return arguments
}
