package resolvers

import (
	"context"

	"qis/graph"
	"qis/versioning"
)

func (r mutations) QisAddLink(ctx context.Context, from, to string, cast bool, name, reverse *string, many bool) (*graph.QisSource, error) {
	link := versioning.Link{From: []string{from}, To: []string{to}, Cast: cast, Name: given(name), Reverse: given(reverse), Many: many}
	return r.changed(r.curator.AddLink(ctx, link))
}

func (r mutations) QisRemoveLink(ctx context.Context, name, table, relation string, force bool) (*graph.QisSource, error) {
	source, err := r.curator.RemoveLink(ctx, name, table, relation, force)
	if source == nil || err != nil {
		return nil, err
	}
	return root(r).source(name, source)
}
